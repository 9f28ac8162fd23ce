// `recoflow bench`: the clock runs from input columns in pinned host memory to stored tables in
// host memory. Events are cycled, and each is copied and computed every time.
#include <limits.h>
#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/cli/run_options.h"
#include "engine/cli/summary.h"
#include "engine/run/caller.h"
#include "engine/run/preload.h"
#include "engine/store/sql.h"

enum { N_WINDOWS = 3, MAX_CYCLE = 1024 };

static double window_s = 1;

static const struct poptOption options[] = {{"seconds", 0, POPT_ARG_DOUBLE, &window_s, 0,
                                             "length of each of the three windows (default 1)",
                                             "S"},
                                            RUN_OPTION_GROUPS,
                                            OPTION_GROUP(result_options, "Results:"),
                                            POPT_TABLEEND};

static int by_size(const void *a, const void *b) {
  const double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

// Repeats a short list until it fills whole batches, with every event equally often.
static EventList cycled(RfPool *pool, EventList events, int batch_size) {
  int64_t count = events.count;
  while (count < batch_size || (count % batch_size && count + events.count <= MAX_CYCLE))
    count += events.count;
  const EventList list = {count, NEW(pool, Event, count)};
  for (int64_t i = 0; i < count; i++) list.items[i] = events.items[i % events.count];
  return list;
}

// Events in pinned memory, and how they are to be run.
typedef struct {
  RfPool *pool;
  const Session *session;
  JobPlan plan;
  EventList events;
  const Loaded *const *loaded;
} Trial;

static Trial loaded_job(RfPool *pool, const Session *session, EventList events, int batch_size) {
  return (Trial){pool,
                 session,
                 {session->graph, .batch_size = batch_size},
                 events,
                 preload(pool, session->machine, session->graph, events, batch_size, SIZE_MAX)};
}

static void run_to_the_end(Trial job, bool (*deliver)(void *, Batch *), void *context) {
  run_job(job.pool, job.session, job.plan, job.events, job.loaded, deliver, context);
}

// ---- The timed configuration must give the recorded run's output ----

static bool check_batch(void *stored_hash, Batch *batch) {
  for (int e = 0; e < batch->record.n_events; e++) {
    const EventRecord *event = &batch->record.events[e];
    char digits[HASH_TEXT_SIZE];
    hash_to_text(event->hash, digits);
    DB_BIND(stored_hash, SQL_INT(event->number));
    const bool same = db_step(stored_hash) && rf_same_text(db_column(stored_hash, 0), digits);
    sqlite3_reset(stored_hash);
    if (!same)
      rf_fail(RF_FAILED, "event %lld: %s", (long long)event->number,
              event->failure ? event->failure : "the benchmark's output differs from the run's");
  }
  return true;
}

// ---- Throughput ----

typedef struct {
  int64_t events;
  double seconds;
} Window;

typedef struct {
  int64_t warm_batches;
  int n_windows; // -1 while warming up
  double began;
  int64_t events;
  Window windows[N_WINDOWS];
  size_t peak_bytes;
  double upload_bytes, download_bytes, all_events;
  bool halved;
} Throughput;

static bool count_batch(void *context, Batch *batch) {
  Throughput *meter = context;
  size_t peak_bytes = 0;
  for (int b = 0; b < batch->graph->n_branches; b++) {
    const BranchResult *result = &batch->branches[b];
    peak_bytes += result->peak_bytes;
    meter->upload_bytes += (double)result->upload_bytes;
    meter->download_bytes += (double)result->download_bytes;
    meter->halved |= result->read_ms > 0;
  }
  if (peak_bytes > meter->peak_bytes) meter->peak_bytes = peak_bytes;
  meter->all_events += batch->record.n_events;
  meter->events += batch->record.n_events;
  const double now = seconds_now();
  const bool warming = meter->n_windows < 0;
  if (meter->n_windows == N_WINDOWS || now - meter->began < (warming ? window_s / 2 : window_s) ||
      batch->record.number < meter->warm_batches)
    return meter->n_windows < N_WINDOWS;
  if (!warming) meter->windows[meter->n_windows] = (Window){meter->events, now - meter->began};
  meter->began = now;
  meter->events = 0;
  return ++meter->n_windows < N_WINDOWS;
}

static double rate_of(Window window) { return (double)window.events / window.seconds; }

static int by_rate(const void *a, const void *b) {
  const double first = rate_of(*(const Window *)a), second = rate_of(*(const Window *)b);
  return by_size(&first, &second);
}

// ---- One batch at a time: latency, and time per node ----

typedef struct {
  RfPool *pool;
  int64_t round; // batches; the first round warms up, and only whole ones count
  double until;
  int n_times;
  double *times_ms, events;
  RfNames steps;
  double *step_ms;
} Pass;

static bool time_batch(void *context, Batch *batch) {
  Pass *pass = context;
  const int64_t done = batch->record.number + 1;
  if (done == pass->round) pass->until = seconds_now() + window_s / 2;
  if (done <= pass->round || pass->until == 0) return done <= pass->round;
  double ms = 0;
  for (int b = 0; b < batch->graph->n_branches; b++) ms += batch->branches[b].compute_ms;
  *APPEND(pass->pool, pass->times_ms, pass->n_times) = ms;
  pass->events += batch->record.n_events;
  for (int i = 0; i < batch->record.n_spans; i++) {
    const Span *span = &batch->record.spans[i];
    if (rf_find_name(pass->steps, span->node) < 0) {
      int count = pass->steps.count;
      (void)APPEND(pass->pool, pass->step_ms, count);
      rf_add_name(pass->pool, &pass->steps, span->node);
    }
    pass->step_ms[rf_find_name(pass->steps, span->node)] += span->duration_ms;
  }
  if (done % pass->round == 0 && seconds_now() > pass->until) pass->until = 0;
  return pass->until != 0;
}

static Pass one_lane_pass(RfPool *pool, Trial job, bool timed) {
  Pass pass = {.pool = pool,
               .round = (job.events.count + job.plan.batch_size - 1) / job.plan.batch_size};
  job.plan.n_lanes = 1;
  job.plan.endless = true;
  job.plan.batches.timed = timed;
  run_to_the_end(job, time_batch, &pass);
  return pass;
}

static void report_throughput(RfPool *pool, RunWriter *writer, const Trial *job,
                              const Throughput *meter) {
  const double per_event = (double)meter->peak_bytes / job->plan.batch_size;
  const double reserved = (double)machine_reserved(job->session->machine);
  const double up = meter->upload_bytes / meter->all_events;
  const double down = meter->download_bytes / meter->all_events;
  printf("Rate       %s events/s (windows from %s to %s)\n",
         rate_text(pool, rate_of(meter->windows[1])), rate_text(pool, rate_of(meter->windows[0])),
         rate_text(pool, rate_of(meter->windows[2])));
  printf("Memory     %s for each event in flight; %s reserved in all\n",
         rf_size_text(pool, per_event), rf_size_text(pool, reserved));
  printf("Copies     %s in and %s out for each event\n", rf_size_text(pool, up),
         rf_size_text(pool, down));
  run_writer_add_figure(writer, "rate", rate_of(meter->windows[1]), "events/s");
  run_writer_add_figure(writer, "batch", job->plan.batch_size, "events");
  run_writer_add_figure(writer, "lanes", job->session->machine->n_lanes, "");
  run_writer_add_figure(writer, "memory_per_event", per_event, "bytes");
  run_writer_add_figure(writer, "memory_reserved", reserved, "bytes");
  run_writer_add_figure(writer, "input_per_event", up, "bytes");
  run_writer_add_figure(writer, "output_per_event", down, "bytes");
  if (meter->halved) notice("batches were halved to fit, and read again; try a smaller --batch");
}

static void report_latency(RunWriter *writer, Pass pass) {
  qsort(pass.times_ms, (size_t)pass.n_times, sizeof *pass.times_ms, by_size);
  const double median = pass.times_ms[pass.n_times / 2];
  printf("One event  %.3f ms alone (median)\n", median);
  run_writer_add_figure(writer, "latency", median, "ms");
}

static void report_nodes(RfPool *pool, RunWriter *writer, Pass pass) {
  double steps_ms = 0, whole_ms = 0;
  for (int i = 0; i < pass.steps.count; i++) steps_ms += pass.step_ms[i];
  for (int i = 0; i < pass.n_times; i++) whole_ms += pass.times_ms[i];
  puts("\nOne batch at a time, in microseconds for each event");
  for (int i = 0; i < pass.steps.count; i++) {
    const double us = 1e3 * pass.step_ms[i] / pass.events;
    printf("  %-16s %10.2f %4.0f%%\n", pass.steps.items[i], us, 100 * pass.step_ms[i] / steps_ms);
    run_writer_add_figure(writer, rf_text(pool, "time.%s", pass.steps.items[i]), us, "us/event");
  }
  printf("  %-16s %10.2f (%.2f by the host's clock)\n", "all", 1e3 * steps_ms / pass.events,
         1e3 * whole_ms / pass.events);
  run_writer_add_figure(writer, "time", 1e3 * whole_ms / pass.events, "us/event");
}

static RfStatus bench(RfPool *pool, RfNames arguments) {
  if (!(window_s >= 0.001 && window_s <= 3600))
    rf_fail(RF_USAGE, "--seconds: must be from 0.001 to 3600");
  RunOptions chosen =
      read_run_options(pool, given_options(pool, arguments), STORAGE_NONE, DEFAULT_DATABASE);
  chosen.cutflow = chosen.diagnostics = false;
  Session *session = session_open(pool, default_caller(pool), &chosen, NULL);
  const EventList events = session->feeds->events;
  if (events.count == 0) rf_fail(RF_USAGE, "the input has no events");
  RunWriter *writer = run_writer_open(pool, chosen.output);
  const Recording recording = whole_session(session, writer);
  const RunOutcome outcome = record_run(pool, &recording);
  if (outcome.status != RF_OK) return print_summary(pool, &recording, &outcome);

  const int batch_size = choose_batch_size(session->graph, session->machine, INT32_MAX);
  Trial job = loaded_job(pool, session, cycled(pool, events, batch_size), batch_size);
  sqlite3 *db = run_writer_database(writer);
  Trial checked = job;
  checked.plan.batches.hashed = true;
  run_to_the_end(checked, check_batch,
                 db_prepare(pool, db, "SELECT hash FROM events WHERE run = %lld AND event = ?",
                            (long long)outcome.run));

  Throughput meter = {.warm_batches = 4 * (int64_t)session->machine->n_lanes,
                      .n_windows = -1,
                      .began = seconds_now()};
  job.plan.endless = true;
  run_to_the_end(job, count_batch, &meter);
  qsort(meter.windows, N_WINDOWS, sizeof(Window), by_rate);
  const Pass nodes = one_lane_pass(pool, job, true);
  const Pass alone =
      batch_size == 1 ? nodes : one_lane_pass(pool, loaded_job(pool, session, events, 1), false);

  printf("Bench %lld: %s on %s %sevents, in batches of %d\n           %s\n", (long long)outcome.run,
         chosen.pipeline, rf_count_text(pool, events.count),
         session->options.events.simulate ? "simulated " : "", batch_size,
         machine_text(pool, session->machine));
  report_throughput(pool, writer, &job, &meter);
  report_latency(writer, alone);
  printf("Output     hash %s, the same when timed\n", outcome.output_hash);
  report_nodes(pool, writer, nodes);
  run_writer_commit(writer);
  sqlite3_stmt *update =
      db_prepare(pool, db, "UPDATE runs SET events = ?, wall_s = ? WHERE run = ?");
  DB_RUN(update, SQL_INT(meter.windows[1].events), SQL_REAL(meter.windows[1].seconds),
         SQL_INT(outcome.run));
  return RF_OK;
}

const Command bench_command = {
    .name = "bench",
    .arguments = "PIPELINE",
    .summary = "Measure throughput, latency, memory and time per node",
    .examples = "  recoflow bench PIPELINE -g GEOMETRY -i EVENTS\n"
                "  recoflow bench PIPELINE --simulate 16 --backend cpu --threads 1\n",
    .min_arguments = 1,
    .max_arguments = INT_MAX,
    .options = options,
    .main = bench};
