// Ntuplets wait in a queue for their length until there is one for every lane.
#include "kernels/tracking/fit.h"

enum { QUEUES = 8 }; // lengths that differ by a multiple of this take turns in one queue

typedef struct {
  int32_t n_fitted, count;
  int32_t ntuplets[LANES];
} Queue;

static void empty_queue(const FitArgs *args, Queue *queue) {
  if (!queue->count) return;
  for (int lane = queue->count; lane < LANES; lane++) queue->ntuplets[lane] = queue->ntuplets[0];
  fit_together(args, queue->ntuplets, queue->n_fitted);
  queue->count = 0;
}

static KERNEL_SIGNATURE(fit_by_length, FitArgs) {
  (void)on;
  Queue queues[QUEUES] = {0};
  for (int32_t ntuplet = 0; ntuplet < count; ntuplet++) {
    const int32_t n_fitted = hits_to_fit(args, ntuplet);
    if (!n_fitted) continue;
    Queue *queue = &queues[n_fitted % QUEUES];
    if (queue->count == LANES || queue->n_fitted != n_fitted) empty_queue(args, queue);
    queue->n_fitted = n_fitted;
    queue->ntuplets[queue->count++] = ntuplet;
  }
  for (int i = 0; i < QUEUES; i++) empty_queue(args, &queues[i]);
}

DRIVER_KERNEL(fit_ntuplets, FitArgs, fit_by_length)
