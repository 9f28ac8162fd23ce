#include "engine/sink/bursts.h"

#include "engine/base/system.h"

#define MOST_SECONDS 0.5
enum { MOST_BYTES = 256 << 20, MOST_BATCHES = 1024 };

typedef struct {
  Sink sink;
  Sink *next;
  double passed_on; // when
  size_t bytes;
  int count;
  Batch *held[MOST_BATCHES];
} Bursts;

static void release_held(void *context) {
  Bursts *bursts = context;
  while (bursts->count) batch_release(bursts->held[--bursts->count]);
  bursts->bytes = 0;
}

static void pass_on(Sink *sink) {
  Bursts *bursts = (Bursts *)sink;
  for (int i = 0; i < bursts->count; i++) bursts->next->take(bursts->next, bursts->held[i]);
  release_held(bursts);
  bursts->next->idle(bursts->next);
  bursts->passed_on = seconds_now();
}

static void hold(Sink *sink, Batch *batch) {
  Bursts *bursts = (Bursts *)sink;
  bursts->held[bursts->count++] = batch_retain(batch);
  for (int b = 0; b < batch->graph->n_branches; b++)
    bursts->bytes += batch->branches[b].download_bytes;
  if (bursts->count == MOST_BATCHES || bursts->bytes > MOST_BYTES ||
      seconds_now() - bursts->passed_on > MOST_SECONDS)
    pass_on(sink);
}

Sink *in_bursts(RfPool *pool, Sink *next) {
  Bursts *bursts = NEW(pool, Bursts, 1);
  bursts->sink = (Sink){hold, pass_on};
  bursts->next = next;
  rf_pool_defer(pool, release_held, bursts);
  pass_on(&bursts->sink);
  return &bursts->sink;
}
