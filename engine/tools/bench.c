// `recoflow bench`: the clock runs from input columns in pinned host memory to stored tables in
// host memory. Events are cycled, and each is copied and computed every time.
#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/base/order.h"
#include "engine/base/system.h"
#include "engine/run/preload.h"
#include "engine/tools/summary.h"
#include "engine/tools/tool.h"

enum { N_WINDOWS = 3, MAX_CYCLE = 1024 };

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
  Trial job = {pool,
               session,
               {session->graph, .batch_size = batch_size},
               events,
               preload(pool, session->machine, session->graph, events, batch_size, SIZE_MAX)};
  preload_stages(pool, session, job.plan, events, job.loaded);
  job.plan.batches.stages_loaded = true;
  return job;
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
  double window_s;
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
  if (meter->n_windows == N_WINDOWS || now - meter->began < meter->window_s / (warming ? 2 : 1) ||
      batch->record.number < meter->warm_batches)
    return meter->n_windows < N_WINDOWS;
  if (!warming) meter->windows[meter->n_windows] = (Window){meter->events, now - meter->began};
  meter->began = now;
  meter->events = 0;
  return ++meter->n_windows < N_WINDOWS;
}

static double rate_of(Window window) { return (double)window.events / window.seconds; }

static int by_rate(const void *a, const void *b) {
  return COMPARED(rate_of(*(const Window *)a), rate_of(*(const Window *)b));
}

// ---- One batch at a time: latency, and time per node ----

typedef struct {
  RfPool *pool;
  int64_t round; // batches; the first round warms up, and only whole ones count
  double seconds, until;
  int n_times;
  double *times_ms, events;
  RfNames steps;
  double *step_ms;
} Pass;

static bool time_batch(void *context, Batch *batch) {
  Pass *pass = context;
  const int64_t done = batch->record.number + 1;
  if (done == pass->round) pass->until = seconds_now() + pass->seconds;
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

static Pass one_lane_pass(RfPool *pool, Trial job, double seconds, bool timed) {
  Pass pass = {.pool = pool,
               .seconds = seconds,
               .round = (job.events.count + job.plan.batch_size - 1) / job.plan.batch_size};
  job.plan.n_threads = 1;
  job.plan.endless = true;
  job.plan.batches.timed = timed;
  run_to_the_end(job, time_batch, &pass);
  return pass;
}

// ---- Figures go to the result and to the database ----

typedef struct {
  RunWriter *writer;
  RfCursor *table;
} Figures;

static void add_figure(Figures figures, const char *name, double value, const char *unit) {
  run_writer_add_figure(figures.writer, name, value, unit);
  ADD_ROW(figures.table, SQL_TEXT(name), SQL_REAL(value), SQL_TEXT(unit));
}

static void add_throughput(Figures figures, const Trial *job, const Throughput *meter) {
  add_figure(figures, "rate", rate_of(meter->windows[1]), "events/s");
  add_figure(figures, "batch", job->plan.batch_size, "events");
  add_figure(figures, "lanes", job->session->machine->n_lanes, "");
  add_figure(figures, "memory_per_event", (double)meter->peak_bytes / job->plan.batch_size,
             "bytes");
  add_figure(figures, "memory_reserved", (double)machine_reserved(job->session->machine), "bytes");
  add_figure(figures, "input_per_event", meter->upload_bytes / meter->all_events, "bytes");
  add_figure(figures, "output_per_event", meter->download_bytes / meter->all_events, "bytes");
  if (meter->halved) notice("batches were halved to fit, and read again; try a smaller --batch");
}

static void add_latency(Figures figures, Pass pass) {
  qsort(pass.times_ms, (size_t)pass.n_times, sizeof *pass.times_ms, by_double);
  add_figure(figures, "latency", pass.times_ms[pass.n_times / 2], "ms");
}

static void add_steps(Figures figures, Pass pass) {
  double steps_ms = 0, whole_ms = 0;
  for (int i = 0; i < pass.steps.count; i++) steps_ms += pass.step_ms[i];
  for (int i = 0; i < pass.n_times; i++) whole_ms += pass.times_ms[i];
  const RfCursor *steps = result_table(figures.table->result, "steps", "step us_per_event share");
  for (int i = 0; i < pass.steps.count; i++) {
    const double us = 1e3 * pass.step_ms[i] / pass.events;
    ADD_ROW(steps, SQL_TEXT(pass.steps.items[i]), SQL_REAL(us),
            SQL_REAL(pass.step_ms[i] / steps_ms));
    add_figure(figures, rf_text(pass.pool, "time.%s", pass.steps.items[i]), us, "us/event");
  }
  add_figure(figures, "time", 1e3 * whole_ms / pass.events, "us/event");
}

static void bench(const Request *request) {
  RfPool *pool = request->pool;
  RfResult *result = request->result;
  const double window_s = option_real(request->given, "seconds", 0.001, 3600, 1);
  RunOptions chosen = read_run_options(pool, request->given, STORAGE_NONE, RF_DEFAULT_DATABASE);
  chosen.cutflow = chosen.diagnostics = false;
  Session *session = session_open(pool, request->caller, &chosen, NULL);
  const EventList events = session->feeds->events;
  if (events.count == 0) rf_fail(RF_USAGE, "the input has no events");
  RunWriter *writer = run_writer_open(pool, chosen.output, &request->caller->cancelled);
  const Recording recording = whole_session(session, writer);
  const RunOutcome outcome = record_run(pool, &recording);
  if (outcome.status != RF_OK) {
    summarize_run(result, &recording, &outcome);
    return;
  }

  const int batch_size = choose_batch_size(session->graph, session->machine, INT32_MAX);
  Trial job = loaded_job(pool, session, cycled(pool, events, batch_size), batch_size);
  sqlite3 *db = run_writer_database(writer);
  Trial checked = job;
  checked.plan.batches.hashed = true;
  run_to_the_end(checked, check_batch,
                 db_prepare(pool, db, "SELECT hash FROM events WHERE run = %lld AND event = ?",
                            (long long)outcome.run));

  Throughput meter = {.window_s = window_s,
                      .warm_batches =
                          2 * (int64_t)(session->machine->n_lanes + session->machine->n_threads),
                      .n_windows = -1,
                      .began = seconds_now()};
  job.plan.endless = true;
  run_to_the_end(job, count_batch, &meter);
  qsort(meter.windows, N_WINDOWS, sizeof(Window), by_rate);
  const Pass nodes = one_lane_pass(pool, job, window_s / 2, true);
  const Pass alone = batch_size == 1 ? nodes
                                     : one_lane_pass(pool, loaded_job(pool, session, events, 1),
                                                     window_s / 2, false);

  describe_machine(result, session->machine);
  const Figures figures = {writer, result_table(result, "figures", "name value unit")};
  add_throughput(figures, &job, &meter);
  add_latency(figures, alone);
  add_steps(figures, nodes);
  run_writer_set_rate(writer, meter.windows[1].events, meter.windows[1].seconds);
  ADD_FACTS(result, "bench", {"run", SQL_INT(outcome.run)}, {"pipeline", SQL_TEXT(chosen.pipeline)},
            {"database", SQL_TEXT(chosen.output)}, {"output_hash", SQL_TEXT(outcome.output_hash)},
            {"events", SQL_INT(events.count)},
            {"simulated", SQL_INT(session->options.events.simulate != 0)},
            {"lowest_rate", SQL_REAL(rate_of(meter.windows[0]))},
            {"highest_rate", SQL_REAL(rate_of(meter.windows[2]))});
}

const Tool bench_tool = {"bench", RUN_OPTIONS RESULT_OPTIONS "seconds=", 1, INT_MAX, bench};
