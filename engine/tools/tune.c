// `recoflow tune`: searches on training events, scores the front on others, and writes the choice.
#include <errno.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/config/pipeline.h"
#include "engine/tools/document.h"
#include "engine/tools/search/tables.h"

typedef struct {
  RfPool *pool;
  const Request *request;
  Series series;
  Evolution search;
  Goals goals;
  const char *train, *test;
} Tuning;

typedef enum { UNUSED, TRAINING, TESTING } Use;

static void use_events(RfPool *pool, EventList all, const char *ranges, Use use, Use *uses) {
  const EventList chosen = select_events(pool, all, ranges, use == TRAINING ? "--train" : "--test");
  for (int64_t i = 0, next = 0; next < chosen.count; i++) {
    if (all.items[i].number != chosen.items[next].number) continue;
    if (uses[i] != UNUSED)
      rf_fail(RF_USAGE, "event %lld is in both --train and --test", (long long)all.items[i].number);
    uses[i] = use;
    next++;
  }
}

static void use_rest(Use *uses, int64_t count, Use use) {
  for (int64_t i = 0; i < count; i++)
    if (uses[i] == UNUSED) uses[i] = use;
}

// As --select takes them, and naming no other event, so that `rerun` finds just these.
static const char *ranges_of(RfPool *pool, EventList all, const Use *uses, Use use) {
  RfNames ranges = {0};
  for (int64_t first = 0, last; first < all.count; first = last + 1) {
    last = first;
    if (uses[first] != use) continue;
    const long long low = all.items[first].number;
    long long high = low;
    while (last + 1 < all.count && uses[last + 1] == use && high < INT64_MAX &&
           all.items[last + 1].number == high + 1)
      high = all.items[++last].number;
    rf_add_name(pool, &ranges, rf_text(pool, low == high ? "%lld" : "%lld-%lld", low, high));
  }
  if (ranges.count == 0) rf_fail(RF_USAGE, "tune needs events to train on and others to test on");
  return rf_join_names(pool, ranges, ",");
}

static void split_events(Tuning *tuning, EventList all) {
  RfPool *pool = tuning->pool;
  const char *train = option_text(tuning->request->given, "train", NULL);
  const char *test = option_text(tuning->request->given, "test", NULL);
  Use *uses = NEW(pool, Use, all.count);
  if (train) use_events(pool, all, train, TRAINING, uses);
  if (test) use_events(pool, all, test, TESTING, uses);
  if (!train) use_rest(uses, test ? all.count : all.count / 2, TRAINING);
  if (!test) use_rest(uses, all.count, TESTING);
  tuning->train = ranges_of(pool, all, uses, TRAINING);
  tuning->test = ranges_of(pool, all, uses, TESTING);
}

// The first candidate is the pipeline as it is, whose values may differ from key to key.
static Point point_of(const Tuning *tuning, int candidate) {
  Point point = {0};
  for (int a = 0; a < tuning->search.n_axes && candidate > 0; a++) {
    rf_add_name(tuning->pool, &point.names, tuning->search.axes[a].name);
    rf_add_name(tuning->pool, &point.values,
                rf_real_text(tuning->pool, tuning->search.candidates[candidate].position[a]));
  }
  return point;
}

static int64_t run_candidate(Tuning *tuning, int candidate, const char *sample,
                             const char *events) {
  const int64_t run = run_point(&tuning->series, candidate, point_of(tuning, candidate), events);
  if (!run) {
    close_series(&tuning->series);
    rf_fail(RF_FAILED, "interrupted");
  }
  db_execute(run_writer_database(tuning->series.writer),
             "INSERT INTO tune_points(run, tune, point, sample) VALUES(%lld, %lld, %d, %Q)",
             (long long)run, (long long)tuning->series.first_run, candidate, sample);
  return run;
}

// A point at which events fail would be scored on the easy ones only, so it has no score.
static void score_candidate(const Tuning *tuning, Candidate *candidate, long long run) {
  const Goals *goals = &tuning->goals;
  for (int o = 0; o < goals->n_objectives; o++) {
    const Objective *objective = &goals->objectives[o];
    const double value = db_real(run_writer_database(tuning->series.writer),
                                 "SELECT value FROM metrics JOIN runs USING (run) WHERE run = %lld"
                                 " AND node = %Q AND name = %Q AND failed_events = 0",
                                 run, objective->node, objective->name);
    candidate->costs[o] = isnan(value) ? HUGE_VAL : objective->sign * value;
  }
  for (int r = 0; r < goals->n_requirements; r++)
    candidate->shortfall +=
        fmax(0, candidate->costs[goals->requirements[r].objective] - goals->requirements[r].limit);
}

static void train(Tuning *tuning, int n_points) {
  report_progress(tuning->request->caller, "training points", 0, n_points);
  for (Candidate *candidate;
       tuning->search.count < n_points && (candidate = propose_candidate(&tuning->search));) {
    score_candidate(tuning, candidate,
                    run_candidate(tuning, tuning->search.count - 1, "train", tuning->train));
    report_progress(tuning->request->caller, "training points", tuning->search.count, n_points);
  }
}

// The front, and the pipeline as it was for comparison.
static void test(Tuning *tuning, int chosen) {
  for (int c = 0; c < tuning->search.count; c++) {
    const bool on_front = is_on_front(&tuning->search, c);
    if (!on_front && c != 0 && c != chosen) continue;
    report_progress(tuning->request->caller, "test points", c, tuning->search.count);
    run_candidate(tuning, c, "test", tuning->test);
    db_execute(run_writer_database(tuning->series.writer),
               "UPDATE tune_points SET pareto = %d, chosen = %d WHERE tune = %lld AND point = %d",
               on_front, c == chosen, (long long)tuning->series.first_run, c);
  }
  close_series(&tuning->series);
}

// By name, or by a path that holds wherever the written file is.
static const char *original_pipeline(RfPool *pool, const char *original, const char *written) {
  if (rf_find_name(named_pipelines(pool), original) >= 0) return original;
  const char *name = basename(original);
  const char *beside = rf_text(pool, "%s/%s", parent_folder(pool, written), name);
  return same_file(beside, original) ? rf_text(pool, "./%s", name) : absolute_path(pool, original);
}

static void write_choice(const Tuning *tuning, int chosen, const char *path) {
  RfPool *pool = tuning->pool;
  const Session *session = tuning->series.session;
  const RunOptions *chosen_options = &session->options;
  const char *original = chosen_options->pipeline;
  Value *head = new_value(pool, VALUE_MAP, NULL);
  put_member(pool, head, "description",
             new_string(pool, rf_text(pool, "Point %d of tune %lld in %s, trained on events %s",
                                      chosen, (long long)tuning->series.first_run,
                                      chosen_options->output, tuning->train)));
  put_member(pool, head, "extends", new_string(pool, original_pipeline(pool, original, path)));
  const Value *file = head, *pipeline = load_pipeline(pool, original);
  const RfNames lists[] = {chosen_options->settings,
                           point_settings(pool, point_of(tuning, chosen))};
  for (int l = 0; l < COUNT_OF(lists); l++)
    for (int i = 0; i < lists[l].count; i++) {
      const Value *change = setting_as_yaml(pool, pipeline, lists[l].items[i]);
      pipeline = apply_settings(pool, pipeline, (RfNames){1, &lists[l].items[i]});
      file = merge_values(pool, file, change, false);
    }
  Document *document = document_open(tuning->request, path);
  fputs(yaml_text(pool, file), document->to);
  document_finish(document);
}

// A search is too long to learn at its end that the choice cannot be written.
static void check_destination(RfPool *pool, const char *path, const RunOptions *run) {
  if (rf_same_text(path, "-")) return;
  if (same_file(path, run->pipeline))
    rf_fail(RF_USAGE, "%s would replace the pipeline that it extends; give --write another name",
            path);
  if (rf_same_text(path, run->output) || same_file(path, run->output) || is_folder(path))
    rf_fail(RF_USAGE, "--write %s: is the database or a folder; name a YAML file", path);
  make_parent_folders(pool, path);
  if (access(is_file(path) ? path : parent_folder(pool, path), W_OK) != 0)
    rf_fail(RF_USAGE, "--write %s: cannot write: %s", path, strerror(errno));
}

static void require_score(const Tuning *tuning, int chosen) {
  for (int o = 0; o < tuning->goals.n_objectives; o++) {
    if (isfinite(tuning->search.candidates[chosen].costs[o])) continue;
    close_series(&tuning->series);
    rf_fail(RF_FAILED, "no point has a value of %s: %s", tuning->goals.objectives[o].name,
            tuning->series.had_failed_events ? "events failed; see the query failed_events"
                                             : "the training events have nothing that it counts");
  }
}

static void tune(const Request *request) {
  RfPool *pool = request->pool;
  const Options *given = request->given;
  const RfNames varied = option_list(pool, given, "vary");
  if (varied.count == 0) rf_fail(RF_USAGE, "tune needs --vary NODE.PARAM=LOW:HIGH");
  const int n_points = (int)option_integer(given, "points", 1, 10000, 300);
  const char *path = option_text(given, "write", "tuned.yaml");
  const RunOptions chosen_options =
      read_run_options(pool, given, STORAGE_NONE, RF_DEFAULT_DATABASE);
  check_destination(pool, path, &chosen_options);
  Session *session = session_open(pool, request->caller, &chosen_options, NULL);
  Tuning tuning = {.pool = pool, .request = request, .search.pool = pool};
  tuning.goals =
      read_goals(pool, session->graph, option_list(pool, given, "maximize"),
                 option_list(pool, given, "minimize"), option_list(pool, given, "require"));
  tuning.search.n_costs = tuning.goals.n_objectives;
  tuning.search.deciding_cost = deciding_objective(&tuning.goals);
  seed_evolution(&tuning.search, chosen_options.events.seed);
  for (int i = 0; i < varied.count; i++) add_axes(&tuning.search, session->graph, varied.items[i]);
  split_events(&tuning, session->feeds->events);
  tuning.series = open_series(pool, session);

  train(&tuning, n_points);
  const int chosen = best_candidate(&tuning.search);
  require_score(&tuning, chosen);
  test(&tuning, chosen);
  write_choice(&tuning, chosen, path);
  tabulate_front(pool, request->result, &tuning.series, &tuning.goals);
  ADD_FACTS(request->result, "tune", {"tune", SQL_INT(tuning.series.first_run)},
            {"database", SQL_TEXT(chosen_options.output)}, {"points", SQL_INT(tuning.search.count)},
            {"train", SQL_TEXT(tuning.train)}, {"test", SQL_TEXT(tuning.test)},
            {"chosen", SQL_INT(chosen)}, {"written", SQL_TEXT(path)});
  if (tuning.search.candidates[chosen].shortfall > 0)
    rf_fail(RF_FAILED, "no point met --require; the nearest was chosen");
}

const Tool tune_tool = {
    "tune",
    RUN_OPTIONS RESULT_OPTIONS "vary= maximize= minimize= require= train= test= points= write=", 1,
    INT_MAX, tune};
