#include "engine/run/scheduler.h"

#include "engine/base/threads.h"
#include "engine/run/compute.h"

// A finished batch has -1 branches left, since the thread that ends the last one still hashes it.
enum { FINISHED = -1 };

typedef struct {
  Worker worker;
  Scheduler *scheduler;
  Thread thread;
} WorkerThread;

struct Scheduler {
  Machine *machine;
  WorkerThread *threads;
  int depth; // batches in the queue for each thread
  int n_started;
  int ring_size;
  Batch **ring; // the b-th batch is at b % ring_size

  pthread_mutex_t lock; // for what follows, and each batch's `unfinished`
  pthread_cond_t has_task, has_result;
  int n_threads; // in use
  int64_t n_put, n_taken;
  int64_t next_batch; // with next_branch, the first task that no thread has begun
  int next_branch;
  bool closed;
};

typedef struct {
  Worker *worker;
  Batch *batch;
  int branch;
} Task;

static Batch *batch_at(const Scheduler *scheduler, int64_t number) {
  return scheduler->ring[number % scheduler->ring_size];
}

// False when there will be no more.
static bool take_task(Scheduler *scheduler, Task *task) {
  pthread_mutex_lock(&scheduler->lock);
  while (!scheduler->closed && (scheduler->next_batch == scheduler->n_put ||
                                task->worker->number >= scheduler->n_threads))
    pthread_cond_wait(&scheduler->has_task, &scheduler->lock);
  const bool open = !scheduler->closed;
  if (open) {
    task->batch = batch_at(scheduler, scheduler->next_batch);
    task->branch = scheduler->next_branch;
    scheduler->next_branch = (task->branch + 1) % task->batch->graph->n_branches;
    scheduler->next_batch += scheduler->next_branch == 0;
  }
  pthread_mutex_unlock(&scheduler->lock);
  return open;
}

static int count_down(Scheduler *scheduler, Batch *batch) {
  pthread_mutex_lock(&scheduler->lock);
  const int left = --batch->unfinished;
  if (left == FINISHED && batch == batch_at(scheduler, scheduler->n_taken))
    pthread_cond_signal(&scheduler->has_result);
  pthread_mutex_unlock(&scheduler->lock);
  return left;
}

static void compute(void *context) {
  const Task *task = context;
  compute_branch(task->batch, task->branch, task->worker);
}

static void finish(void *context) {
  const Task *task = context;
  leave_out_failed_events(task->batch, task->worker);
  batch_finish(task->batch, task->worker->number);
}

// A failure stays with its batch, and so is met in order, whatever the threads' timing.
static void work(void *context) {
  WorkerThread *own = context;
  Task task = {.worker = &own->worker};
  Scheduler *scheduler = own->scheduler;
  const Backend *backend = &scheduler->machine->backend;
  backend->enter_thread(backend);
  while (take_task(scheduler, &task)) {
    RfFailure *failure = &task.batch->branches[task.branch].failure;
    rf_attempt(compute, &task, failure);
    if (count_down(scheduler, task.batch) > 0) continue;
    if (!batch_failure(task.batch)) rf_attempt(finish, &task, failure);
    count_down(scheduler, task.batch);
  }
}

static void close_scheduler(void *context) {
  Scheduler *scheduler = context;
  pthread_mutex_lock(&scheduler->lock);
  scheduler->closed = true;
  pthread_cond_broadcast(&scheduler->has_task);
  pthread_mutex_unlock(&scheduler->lock);
  for (int i = 0; i < scheduler->n_started; i++) thread_join(&scheduler->threads[i].thread);
}

Scheduler *scheduler_open(RfPool *pool, Machine *machine) {
  // The CPU's batches are single events, whose times vary; a GPU's hold much pinned memory.
  const int depth = machine->backend.target == TARGET_CUDA ? 2 : 8;
  Scheduler *scheduler = NEW(pool, Scheduler, 1);
  *scheduler = (Scheduler){.machine = machine,
                           .threads = NEW(pool, WorkerThread, machine->n_threads),
                           .depth = depth,
                           .ring_size = depth * machine->n_threads,
                           .ring = NEW(pool, Batch *, depth * machine->n_threads),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .has_task = PTHREAD_COND_INITIALIZER,
                           .has_result = PTHREAD_COND_INITIALIZER,
                           .n_threads = machine->n_threads};
  rf_pool_defer(pool, close_scheduler, scheduler);
  return scheduler;
}

void scheduler_use_threads(Scheduler *scheduler, int n_threads) {
  pthread_mutex_lock(&scheduler->lock);
  scheduler->n_threads = n_threads ? n_threads : scheduler->machine->n_threads;
  pthread_mutex_unlock(&scheduler->lock);
}

bool scheduler_has_room(const Scheduler *scheduler) {
  return scheduler->n_put - scheduler->n_taken < scheduler->depth * scheduler->n_threads;
}

bool scheduler_is_empty(const Scheduler *scheduler) {
  return scheduler->n_put == scheduler->n_taken;
}

static bool start_threads(Scheduler *scheduler, int64_t n_tasks) {
  while (scheduler->n_started < scheduler->n_threads && scheduler->n_started < n_tasks) {
    WorkerThread *own = &scheduler->threads[scheduler->n_started];
    *own = (WorkerThread){{scheduler->machine, .number = scheduler->n_started},
                          .scheduler = scheduler};
    if (!thread_start(&own->thread, work, own)) return false;
    scheduler->n_started++;
  }
  return true;
}

void scheduler_put(Scheduler *scheduler, Batch *batch) {
  const int n_branches = batch->graph->n_branches;
  if (!start_threads(scheduler, (scheduler->n_put + 1 - scheduler->n_taken) * n_branches)) {
    batch_release(batch);
    rf_fail(RF_FAILED, "cannot start a thread; try fewer --threads or --streams");
  }
  pthread_mutex_lock(&scheduler->lock);
  scheduler->ring[scheduler->n_put++ % scheduler->ring_size] = batch;
  pthread_mutex_unlock(&scheduler->lock);
  // A single wake-up could go to a thread that is not in use.
  if (scheduler->n_threads < scheduler->n_started) pthread_cond_broadcast(&scheduler->has_task);
  for (int b = 0; b < n_branches; b++) pthread_cond_signal(&scheduler->has_task);
}

Batch *scheduler_take(Scheduler *scheduler, double seconds) {
  enum { GIGA = 1000000000 };
  struct timespec limit;
  clock_gettime(CLOCK_MONOTONIC, &limit);
  const int64_t nanoseconds = limit.tv_nsec + (int64_t)(seconds * GIGA);
  limit = (struct timespec){limit.tv_sec + nanoseconds / GIGA, nanoseconds % GIGA};

  Batch *batch = batch_at(scheduler, scheduler->n_taken);
  pthread_mutex_lock(&scheduler->lock);
  for (int late = 0; batch->unfinished != FINISHED && !late;)
    late =
        pthread_cond_clockwait(&scheduler->has_result, &scheduler->lock, CLOCK_MONOTONIC, &limit);
  const bool finished = batch->unfinished == FINISHED;
  scheduler->n_taken += finished;
  pthread_mutex_unlock(&scheduler->lock);
  return finished ? batch : NULL;
}

void scheduler_withdraw(Scheduler *scheduler) {
  pthread_mutex_lock(&scheduler->lock);
  const int64_t end = scheduler->n_put;
  scheduler->n_put = scheduler->next_batch + (scheduler->next_branch > 0);
  pthread_mutex_unlock(&scheduler->lock);
  for (int64_t b = scheduler->n_put; b < end; b++) batch_release(batch_at(scheduler, b));
}
