#include "engine/run/job.h"

#include "engine/base/system.h"

struct Job {
  JobPlan plan;
  const Caller *caller;
  const Machine *machine;
  Scheduler *scheduler;
  double began;
  EventList events; // the latest that were added
  const Loaded *const *loaded;
  int64_t n_queued; // of those
  int batch_size;
  int64_t n_batches, n_added, n_done;
  Batch *ready, *current;
  bool stopped;
};

// A batch that takes this much of an arena keeps a GPU as busy as any larger one.
enum { AMPLE_BATCH_BYTES = 512 << 20 };

// What a batch should take at most, so that the largest ones fit too.
static size_t batch_budget(const Machine *machine) {
  const size_t most = lane_share(machine) / 3 * 2;
  return machine->options.batch || most < AMPLE_BATCH_BYTES ? most : AMPLE_BATCH_BYTES;
}

// A gate leaves a source so few of a batch's events that they would not repay their launches.
static int64_t liked_on_gpu(const Graph *graph, const Node *source) {
  enum { GATED_FACTOR = 4, LARGE_FACTOR = 2 };
  int64_t factor = 1;
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->module->wants_large_batches) factor = LARGE_FACTOR;
  return source->module->source->gpu_batch * (source->gates.count ? GATED_FACTOR : factor);
}

int choose_batch_size(const Graph *graph, const Machine *machine, int64_t n_events) {
  enum { WORTH_A_LAUNCH = 16 };
  if (machine->options.batch) return machine->options.batch;
  const bool on_gpu = machine->backend.target == TARGET_CUDA;
  int64_t size = n_events / machine->n_threads + 1;
  if (on_gpu && size < WORTH_A_LAUNCH) size = WORTH_A_LAUNCH;
  if (machine->event_bytes * (size_t)size > batch_budget(machine))
    size = max_i32(1, (int)(batch_budget(machine) / machine->event_bytes));
  for (int i = 0; i < graph->n_nodes; i++) {
    const RfSource *source = graph->nodes[i]->module->source;
    if (!source) continue;
    const int64_t liked = on_gpu ? liked_on_gpu(graph, graph->nodes[i]) : source->cpu_batch;
    if (liked > 0 && liked < size) size = liked;
  }
  return (int)size;
}

// Starts no more batches; those under way still come back. Cancelling has the same effect.
static void job_stop(Job *job) {
  job->stopped = true;
  scheduler_withdraw(job->scheduler);
}

bool job_is_done(const Job *job) { return job->n_done == job->n_added && !job->ready; }

static void close_job(void *context) {
  Job *job = context;
  job_stop(job);
  batch_release(job->ready);
  batch_release(job->current);
  while (!scheduler_is_empty(job->scheduler)) batch_release(scheduler_take(job->scheduler, 1));
  if (job->plan.reports_progress) report_progress(job->caller, NULL, 0, 0);
}

Job *job_start(RfPool *pool, const Session *session, JobPlan plan) {
  Job *job = NEW(pool, Job, 1);
  *job = (Job){plan,
               session->caller,
               session->machine,
               session->scheduler,
               .began = seconds_now(),
               .batch_size = plan.batch_size};
  scheduler_use_threads(job->scheduler, plan.n_threads);
  rf_pool_defer(pool, close_job, job);
  return job;
}

static void fill_queue(Job *job) {
  if (job->caller->cancelled) job_stop(job);
  while (!job->stopped && job->n_queued < job->events.count && scheduler_has_room(job->scheduler)) {
    const int64_t first = job->n_queued, left = job->events.count - first;
    const int size = job->batch_size;
    const EventList events = {left < size ? left : size, job->events.items + first};
    Batch *batch = batch_new(job->plan.graph, events, job->n_batches++);
    batch->loaded = job->loaded ? job->loaded[first / size] : NULL;
    batch->options = job->plan.batches;
    batch->began = job->began;
    scheduler_put(job->scheduler, batch);
    job->n_queued = job->plan.endless && events.count == left ? 0 : first + events.count;
  }
}

void job_add(Job *job, EventList events, const Loaded *const *loaded) {
  job->events = events;
  job->loaded = loaded;
  job->n_queued = 0;
  job->n_added += events.count;
  if (job->plan.reports_progress) report_progress(job->caller, "events", job->n_done, job->n_added);
  fill_queue(job);
}

bool job_has_room(const Job *job) {
  return job->n_queued == job->events.count && scheduler_has_room(job->scheduler);
}

// Later batches are half the size of one that was halved, or that took far more memory than the
// first events foretold. They grow back slowly, since one large event may have been to blame.
static void adapt_batch_size(Job *job, const Batch *batch) {
  const size_t budget = batch_budget(job->machine), peak = batch_peak(batch);
  const int count = (int)batch->events.count;
  bool too_large = peak > 2 * budget;
  for (int b = 0; b < batch->graph->n_branches; b++) too_large |= batch->branches[b].was_too_large;
  if (too_large)
    job->batch_size = min_i32(job->batch_size, max_i32(count / 2, 1));
  else if (count >= job->batch_size && peak + peak / (size_t)count <= budget)
    job->batch_size = min_i32(job->plan.batch_size, job->batch_size + job->batch_size / 8 + 1);
}

bool job_wait(Job *job, double seconds) {
  batch_release(job->current);
  job->current = NULL;
  if (job->ready) return true;
  fill_queue(job);
  if (scheduler_is_empty(job->scheduler)) return true;
  job->ready = scheduler_take(job->scheduler, seconds);
  if (job->ready) job->n_done += job->ready->events.count;
  if (job->ready && !job->loaded) adapt_batch_size(job, job->ready);
  if (job->plan.reports_progress) report_progress(job->caller, "events", job->n_done, job->n_added);
  return job->ready != NULL;
}

static void give_warnings(const Batch *batch) {
  for (int b = 0; b < batch->graph->n_branches; b++)
    for (int i = 0; i < batch->branches[b].n_warnings; i++)
      add_warning(batch->graph->warnings, batch->branches[b].warnings[i]);
}

Batch *job_next(Job *job) {
  while (!job_wait(job, 1)) continue;
  job->current = job->ready;
  job->ready = NULL;
  const RfFailure *failure = job->current ? batch_failure(job->current) : NULL;
  if (failure) rf_fail_again(failure);
  if (job->current) give_warnings(job->current);
  return job->current;
}

void run_job(RfPool *pool, const Session *session, JobPlan plan, EventList events,
             const Loaded *const *loaded, bool (*take)(void *context, Batch *batch),
             void *context) {
  RfPool *own = rf_pool_new(pool);
  Job *job = job_start(own, session, plan);
  job_add(job, events, loaded);
  for (Batch *batch; (batch = job_next(job));)
    if (!take(context, batch)) job_stop(job);
  const bool interrupted = session->caller->cancelled && (plan.endless || !job_is_done(job));
  rf_pool_free(own);
  if (interrupted) rf_fail(RF_FAILED, "interrupted");
}
