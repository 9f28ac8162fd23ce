// The library's threads. They compute in the standard mode and leave signals to the host's threads.
#pragma once

#include <pthread.h>

#include "engine/base/allowance.h"
#include "engine/base/log.h"

typedef struct {
  pthread_t handle;
  bool running;
  Log log;
  void (*body)(void *context);
  void *context;
} Thread;

// False if the system has no more. The body must not fail, and *thread must stay where it is.
bool thread_start(Thread *thread, void (*body)(void *context), void *context);
void thread_join(Thread *thread); // does nothing unless it is running

// Calls step(context, i) for each i below `count`, on up to so many threads, the caller's included.
// After a failure no further step begins, and that of the lowest i is passed on: it does not depend
// on timing.
void parallel_for(int n_threads, int64_t count, void (*step)(void *context, int64_t i),
                  void *context);
