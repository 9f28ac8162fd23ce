#include "engine/sink/sink.h"

#define IDLE_SECONDS 0.3

bool deliver_batch(Job *job, int n_sinks, Sink *const *sinks) {
  while (!job_wait(job, IDLE_SECONDS))
    for (int i = 0; i < n_sinks; i++)
      if (sinks[i] && sinks[i]->idle) sinks[i]->idle(sinks[i]);
  Batch *batch = job_next(job);
  for (int i = 0; batch && i < n_sinks; i++)
    if (sinks[i]) sinks[i]->take(sinks[i], batch);
  return batch != NULL;
}
