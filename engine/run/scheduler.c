#include "engine/run/scheduler.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

#include "engine/base/system.h"

enum { IDLE_NANOSECONDS = 300000000 };

typedef struct {
  const Job *job;
  RfPool *pool;
  double began;
  int64_t n_batches; // in one round of the events
  int window;
  Batch **ring; // batch b is at b % window

  pthread_mutex_t lock; // for what follows, and each batch's `unfinished`
  pthread_cond_t has_task, has_result;
  int64_t n_issued, n_delivered; // batches
  int64_t n_taken;               // tasks, of which each batch has one for each branch
  bool closed, failed;
  int64_t failed_task;
  RfFailure failure;
} Scheduler;

typedef struct {
  Scheduler *scheduler;
  Lane *lane;
  pthread_t thread;
  Batch *batch;
  int branch;
} Worker;

static atomic_bool interrupted;

static void note_interruption(int signal) {
  (void)signal;
  interrupted = true;
}

void catch_interruptions(void) {
  const struct sigaction action = {.sa_handler = note_interruption,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

bool was_interrupted(void) { return interrupted; }

int choose_batch_size(const Graph *graph, const Machine *machine, int64_t n_events) {
  enum { WORTH_A_LAUNCH = 16 };
  if (machine->options.batch) return machine->options.batch;
  const bool on_gpu = machine->backend.target == TARGET_CUDA;
  int64_t size = n_events / machine->n_lanes + 1;
  if (on_gpu && size < WORTH_A_LAUNCH) size = WORTH_A_LAUNCH;
  for (int i = 0; i < graph->n_nodes; i++) {
    const RfSource *source = graph->nodes[i]->module->source;
    const int liked = !source ? 0 : on_gpu ? source->gpu_batch : source->cpu_batch;
    if (liked > 0 && liked < size) size = liked;
  }
  return (int)size;
}

// A finished batch has -1 branches left, since the lane that ends the last one still hashes it.
enum { FINISHED = -1 };

static int count_down(Scheduler *scheduler, Batch *batch) {
  pthread_mutex_lock(&scheduler->lock);
  const int left = --batch->unfinished;
  if (left == FINISHED && batch->record.number == scheduler->n_delivered)
    pthread_cond_signal(&scheduler->has_result);
  pthread_mutex_unlock(&scheduler->lock);
  return left;
}

static void do_task(void *context) {
  const Worker *worker = context;
  compute_branch(worker->batch, worker->branch, worker->lane);
  if (count_down(worker->scheduler, worker->batch) > 0) return;
  batch_finish(worker->batch);
  if (worker->scheduler->job->hashed) batch_hash(worker->batch, worker->lane);
  count_down(worker->scheduler, worker->batch);
}

// Returns the task's number, or -1 when there will be no more.
static int64_t take_task(Worker *worker) {
  Scheduler *scheduler = worker->scheduler;
  const int n_branches = scheduler->job->graph->n_branches;
  pthread_mutex_lock(&scheduler->lock);
  while (!scheduler->closed && scheduler->n_taken >= scheduler->n_issued * n_branches)
    pthread_cond_wait(&scheduler->has_task, &scheduler->lock);
  const int64_t task = scheduler->closed ? -1 : scheduler->n_taken++;
  if (task >= 0) {
    worker->batch = scheduler->ring[task / n_branches % scheduler->window];
    worker->branch = (int)(task % n_branches);
  }
  pthread_mutex_unlock(&scheduler->lock);
  return task;
}

static void close_queue(Scheduler *scheduler) {
  scheduler->closed = true;
  pthread_cond_broadcast(&scheduler->has_task);
  pthread_cond_signal(&scheduler->has_result);
}

static void *work(void *context) {
  Worker *worker = context;
  Scheduler *scheduler = worker->scheduler;
  scheduler->job->machine->backend.enter_thread();
  RfFailure failure;
  int64_t task;
  do task = take_task(worker);
  while (task >= 0 && rf_attempt(do_task, worker, &failure));
  if (task < 0) return NULL;
  pthread_mutex_lock(&scheduler->lock);
  // The earliest failure is reported, so that the message does not depend on thread timing.
  if (!scheduler->failed || task < scheduler->failed_task) {
    scheduler->failure = failure;
    scheduler->failed_task = task;
  }
  scheduler->failed = true;
  close_queue(scheduler);
  pthread_mutex_unlock(&scheduler->lock);
  return NULL;
}

static void issue_batch(Scheduler *scheduler) {
  const Job *job = scheduler->job;
  const int64_t number = scheduler->n_issued, in_round = number % scheduler->n_batches;
  const int64_t first = in_round * job->batch_size, left = job->events.count - first;
  const EventList events = {left < job->batch_size ? left : job->batch_size,
                            job->events.items + first};
  Batch *batch = batch_new(scheduler->pool, job->graph, events, number);
  batch->loaded = job->loaded ? job->loaded[in_round] : NULL;
  batch->cutflow = job->cutflow;
  batch->timed = job->timed;
  batch->began = scheduler->began;
  pthread_mutex_lock(&scheduler->lock);
  scheduler->ring[scheduler->n_issued++ % scheduler->window] = batch;
  pthread_mutex_unlock(&scheduler->lock);
  for (int b = 0; b < job->graph->n_branches; b++) pthread_cond_signal(&scheduler->has_task);
}

// The next batch in order; NULL if a lane failed.
static Batch *await_batch(Scheduler *scheduler) {
  Batch *batch = scheduler->ring[scheduler->n_delivered % scheduler->window];
  for (;;) {
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec += (limit.tv_nsec + IDLE_NANOSECONDS) / 1000000000;
    limit.tv_nsec = (limit.tv_nsec + IDLE_NANOSECONDS) % 1000000000;
    pthread_mutex_lock(&scheduler->lock);
    int waited = 0;
    while (batch->unfinished != FINISHED && !scheduler->failed && waited != ETIMEDOUT)
      waited =
          pthread_cond_clockwait(&scheduler->has_result, &scheduler->lock, CLOCK_MONOTONIC, &limit);
    const bool finished = batch->unfinished == FINISHED, failed = scheduler->failed;
    if (finished) scheduler->n_delivered++;
    pthread_mutex_unlock(&scheduler->lock);
    if (finished || failed) return finished ? batch : NULL;
    if (scheduler->job->idle) scheduler->job->idle(scheduler->job->context);
  }
}

// Takes back the batches that no lane has begun.
static void withdraw_batches(Scheduler *scheduler) {
  const int n_branches = scheduler->job->graph->n_branches;
  pthread_mutex_lock(&scheduler->lock);
  scheduler->n_issued = (scheduler->n_taken + n_branches - 1) / n_branches;
  pthread_mutex_unlock(&scheduler->lock);
}

static void deliver_all(void *context) {
  Scheduler *scheduler = context;
  const Job *job = scheduler->job;
  for (bool going = true;;) {
    going &= !interrupted;
    if (!going) withdraw_batches(scheduler);
    while (going && scheduler->n_issued < scheduler->n_delivered + scheduler->window &&
           (job->endless || scheduler->n_issued < scheduler->n_batches))
      issue_batch(scheduler);
    Batch *batch = scheduler->n_delivered < scheduler->n_issued ? await_batch(scheduler) : NULL;
    if (!batch) return;
    going &= job->deliver(job->context, batch);
    rf_pool_free(batch->pool);
  }
}

static int count_lanes(const Job *job, int64_t n_batches) {
  const int64_t n_tasks = n_batches * job->graph->n_branches;
  const int n_lanes = job->n_lanes ? job->n_lanes : job->machine->n_lanes;
  return job->endless || n_lanes < n_tasks ? n_lanes : (int)n_tasks;
}

bool run_job(const Job *job) {
  if (job->events.count == 0) return true;
  Scheduler scheduler = {.job = job,
                         .pool = rf_pool_new(job->graph->pool),
                         .began = seconds_now(),
                         .n_batches = (job->events.count + job->batch_size - 1) / job->batch_size,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_task = PTHREAD_COND_INITIALIZER,
                         .has_result = PTHREAD_COND_INITIALIZER};
  const int n_lanes = count_lanes(job, scheduler.n_batches);
  // The CPU's batches are single events, whose times vary; a GPU's hold much pinned memory.
  scheduler.window = n_lanes * (job->machine->backend.target == TARGET_CUDA ? 2 : 8);
  scheduler.ring = NEW(scheduler.pool, Batch *, scheduler.window);
  Worker *workers = NEW(scheduler.pool, Worker, n_lanes);
  int n_started = 0;
  for (; n_started < n_lanes; n_started++) {
    workers[n_started] = (Worker){.scheduler = &scheduler, .lane = &job->machine->lanes[n_started]};
    if (pthread_create(&workers[n_started].thread, NULL, work, &workers[n_started]) != 0) break;
  }
  RfFailure failure = {RF_FAILED, "cannot start a thread; try fewer --threads or --streams"};
  const bool delivered = n_started == n_lanes && rf_attempt(deliver_all, &scheduler, &failure);

  pthread_mutex_lock(&scheduler.lock);
  close_queue(&scheduler);
  pthread_mutex_unlock(&scheduler.lock);
  for (int i = 0; i < n_started; i++) pthread_join(workers[i].thread, NULL);
  rf_pool_free(scheduler.pool);
  if (scheduler.failed) rf_fail(scheduler.failure.status, "%s", scheduler.failure.message);
  if (!delivered) rf_fail(failure.status, "%s", failure.message);
  return !interrupted || (!job->endless && scheduler.n_delivered == scheduler.n_batches);
}
