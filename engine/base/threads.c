#include "engine/base/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "engine/base/thread_mode.h"
#include "recoflow/pool.h"

static void *begin_thread(void *context) {
  const Thread *thread = context;
  enter_standard_mode();
  use_log(thread->log);
  thread->body(thread->context);
  return NULL;
}

bool thread_start(Thread *thread, void (*body)(void *context), void *context) {
  // A thread's own faults stay open, for debuggers and sanitizers.
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (int i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
  *thread = (Thread){.log = current_log(), .body = body, .context = context};
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  thread->running = pthread_create(&thread->handle, NULL, begin_thread, thread) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return thread->running;
}

void thread_join(Thread *thread) {
  if (thread->running) pthread_join(thread->handle, NULL);
  thread->running = false;
}

typedef struct {
  void (*step)(void *context, int64_t i);
  void *context;
  int64_t count;
  _Atomic int64_t next;
} Loop;

typedef struct {
  Loop *loop;
  Thread thread;
  int64_t at; // where it failed, or else past the end
  RfFailure failure;
} Stepper;

static void take_steps(void *context) {
  Stepper *stepper = context;
  Loop *loop = stepper->loop;
  while ((stepper->at = loop->next++) < loop->count) loop->step(loop->context, stepper->at);
}

static void attempt_steps(void *context) {
  Stepper *stepper = context;
  if (!rf_attempt(take_steps, stepper, &stepper->failure))
    stepper->loop->next = stepper->loop->count;
}

static void run_steppers(Stepper *steppers, int n_threads, Stepper *first) {
  int started = 1;
  while (started < n_threads &&
         thread_start(&steppers[started].thread, attempt_steps, &steppers[started]))
    started++;
  attempt_steps(&steppers[0]);
  for (int i = 0; i < started; i++) {
    thread_join(&steppers[i].thread);
    if (steppers[i].at < first->at) *first = steppers[i];
  }
}

void parallel_for(int n_threads, int64_t count, void (*step)(void *context, int64_t i),
                  void *context) {
  Loop loop = {step, context, count, 0};
  if (n_threads > count) n_threads = (int)count;
  if (n_threads < 1) n_threads = 1;
  Stepper first = {.at = count}, *steppers = calloc((size_t)n_threads, sizeof *steppers);
  if (!steppers) rf_fail(RF_FAILED, "out of host memory");
  for (int i = 0; i < n_threads; i++) steppers[i].loop = &loop;
  run_steppers(steppers, n_threads, &first);
  free(steppers);
  if (first.at < count) rf_fail_again(&first.failure);
}
