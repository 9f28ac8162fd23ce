#include "engine/base/crew.h"

#include <stdatomic.h>
#include <sys/queue.h>
#include <time.h>

#include "engine/base/threads.h"

enum { MAX_WORKERS = 64 };

typedef enum { FINISHED, QUEUED, RUNNING } ChoreState;

struct Chore {
  Crew *crew;
  void (*body)(RfPool *scratch, void *context);
  void *context;
  _Atomic ChoreState state; // changes under the crew's lock
  _Atomic bool dropped;
  TAILQ_ENTRY(Chore) in_queue;
  pthread_cond_t finished;
  RfPool *scratch;
  bool failed;
  RfFailure failure;
};

typedef struct {
  Crew *crew;
  Thread thread;
  bool present;
} Worker;

struct Crew {
  int n_threads;
  _Atomic int n_joined;
  pthread_mutex_t lock; // guards what follows
  pthread_cond_t called;
  TAILQ_HEAD(, Chore) queue;
  int n_queued, n_idle;
  bool closed;
  Worker workers[MAX_WORKERS];
};

static void call_body(void *context) {
  Chore *chore = context;
  chore->scratch = rf_pool_new(NULL);
  chore->body(chore->scratch, chore->context);
}

// Takes a chore from the queue and does it. The lock is held before and after, but not meanwhile.
static void do_chore(Crew *crew, Chore *chore) {
  TAILQ_REMOVE(&crew->queue, chore, in_queue);
  crew->n_queued--;
  chore->state = RUNNING;
  pthread_mutex_unlock(&crew->lock);
  chore->scratch = NULL;
  chore->failed = !chore->dropped && !rf_attempt(call_body, chore, &chore->failure);
  rf_pool_free(chore->scratch);
  pthread_mutex_lock(&crew->lock);
  chore->state = FINISHED;
  pthread_cond_broadcast(&chore->finished);
}

// A worker stays for a second, since starting a thread for each short chore would hold up its
// giver.
static bool await_chore(Crew *crew) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec++;
  crew->n_idle++;
  for (int status = 0; status == 0 && !crew->n_queued && !crew->closed;)
    status = pthread_cond_timedwait(&crew->called, &crew->lock, &until);
  crew->n_idle--;
  return crew->n_queued > 0;
}

static void work(void *context) {
  Worker *worker = context;
  Crew *crew = worker->crew;
  pthread_mutex_lock(&crew->lock);
  while (await_chore(crew)) do_chore(crew, TAILQ_FIRST(&crew->queue));
  worker->present = false;
  pthread_mutex_unlock(&crew->lock);
}

// If the system has no more threads, chore_finish() does the work.
static void add_worker(Crew *crew) {
  for (Worker *worker = crew->workers; worker < crew->workers + crew->n_threads; worker++) {
    if (worker->present) continue;
    thread_join(&worker->thread);
    worker->crew = crew;
    worker->present = thread_start(&worker->thread, work, worker);
    return;
  }
}

static void close_crew(void *resource) {
  Crew *crew = resource;
  pthread_mutex_lock(&crew->lock);
  crew->closed = true;
  pthread_cond_broadcast(&crew->called);
  pthread_mutex_unlock(&crew->lock);
  for (int i = 0; i < crew->n_threads; i++) thread_join(&crew->workers[i].thread);
  pthread_cond_destroy(&crew->called);
  pthread_mutex_destroy(&crew->lock);
}

Crew *crew_new(RfPool *pool, int n_threads) {
  Crew *crew = NEW(pool, Crew, 1);
  crew->n_threads = n_threads < MAX_WORKERS ? n_threads : MAX_WORKERS;
  TAILQ_INIT(&crew->queue);
  pthread_mutex_init(&crew->lock, NULL);
  pthread_cond_init(&crew->called, NULL);
  rf_pool_defer(pool, close_crew, crew);
  return crew;
}

static void leave_crew(void *crew) { ((Crew *)crew)->n_joined--; }

void crew_join(RfPool *pool, Crew *crew) {
  crew->n_joined++;
  rf_pool_defer(pool, leave_crew, crew);
}

int crew_share(const Crew *crew) {
  const int n_joined = crew->n_joined;
  return 1 + (crew->n_threads - 1) / (n_joined > 1 ? n_joined : 1);
}

static void see_through(Chore *chore) {
  Crew *crew = chore->crew;
  pthread_mutex_lock(&crew->lock);
  if (chore->state == QUEUED) do_chore(crew, chore);
  while (chore->state == RUNNING) pthread_cond_wait(&chore->finished, &crew->lock);
  pthread_mutex_unlock(&crew->lock);
}

static void drop_chore(void *resource) {
  Chore *chore = resource;
  chore->dropped = true;
  see_through(chore);
  pthread_cond_destroy(&chore->finished);
}

Chore *chore_new(RfPool *pool, Crew *crew, void (*body)(RfPool *scratch, void *context),
                 void *context) {
  Chore *chore = NEW(pool, Chore, 1);
  chore->crew = crew;
  chore->body = body;
  chore->context = context;
  pthread_cond_init(&chore->finished, NULL);
  rf_pool_defer(pool, drop_chore, chore);
  return chore;
}

void chore_start(Chore *chore) {
  Crew *crew = chore->crew;
  pthread_mutex_lock(&crew->lock);
  chore->state = QUEUED;
  TAILQ_INSERT_TAIL(&crew->queue, chore, in_queue);
  if (++crew->n_queued > crew->n_idle && crew->n_threads > 1) add_worker(crew);
  pthread_mutex_unlock(&crew->lock);
  pthread_cond_signal(&crew->called);
}

void chore_finish(Chore *chore) {
  if (chore->state != FINISHED) see_through(chore);
  if (chore->failed) rf_fail_again(&chore->failure);
}

bool chore_is_dropped(const Chore *chore) { return chore->dropped; }
