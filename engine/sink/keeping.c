#include "engine/sink/keeping.h"

#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/sink/description.h"
#include "engine/store/run_writer.h"

typedef struct {
  int64_t count;
  Batch **items;
} Batches;

// The run's description, which the keeper and all that it gave away share.
typedef struct {
  RfPool *pool;
  atomic_int n_holders;
  const RunRecord *run;
} Shared;

static void let_go(void *context) {
  Shared *shared = context;
  if (--shared->n_holders > 0) return;
  rf_pool_free(shared->pool);
  free(shared);
}

static void hold(RfPool *pool, Shared *shared) {
  shared->n_holders++;
  rf_pool_defer(pool, let_go, shared);
}

struct Keeper {
  Sink sink;
  RfPool *pool; // of the list alone
  const Session *session;
  Shared *shared;
  Batches batches;
  double began;
};

struct KeptRun {
  const RunRecord *run;
  Batches batches;
  Warnings *warnings;
  double wall_s;
};

static void release_batches(void *context) {
  const Batches *batches = context;
  for (int64_t i = 0; i < batches->count; i++) batch_release(batches->items[i]);
}

static void keep(Sink *sink, Batch *batch) {
  Keeper *keeper = (Keeper *)sink;
  const BatchRecord *record = &batch->record;
  const char *input = NULL;
  for (EventRecord *event = record->events; event < record->events + record->n_events; event++) {
    if (!rf_same_text(input, event->input)) input = rf_text(batch->pool, "%s", event->input);
    event->input = input;
  }
  for (int i = 0; i < record->n_spans; i++)
    record->spans[i].node = rf_text(batch->pool, "%s", record->spans[i].node);
  Batch **slot = APPEND(keeper->pool, keeper->batches.items, keeper->batches.count);
  *slot = batch_retain(batch);
}

Keeper *keeper_new(RfPool *pool, const Session *session) {
  RunRecord *run = describe_run(pool, session->graph, &session->options);
  run->listing = session->feeds->listing;
  Shared *shared = calloc(1, sizeof *shared);
  if (!shared) rf_fail(RF_FAILED, "out of host memory");
  hold(pool, shared);
  shared->pool = rf_pool_new(NULL);
  shared->run = copy_run_record(shared->pool, run);
  Keeper *keeper = NEW(pool, Keeper, 1);
  *keeper = (Keeper){{keep, NULL}, rf_pool_new(pool), session, shared, .began = seconds_now()};
  rf_pool_defer(pool, release_batches, &keeper->batches);
  return keeper;
}

Sink *keeper_sink(Keeper *keeper) { return &keeper->sink; }

KeptRun *keeper_take(RfPool *pool, Keeper *keeper) {
  KeptRun *kept = NEW(pool, KeptRun, 1);
  hold(pool, keeper->shared);
  *kept = (KeptRun){keeper->shared->run, .warnings = warnings_new(pool),
                    .wall_s = seconds_now() - keeper->began};
  kept->warnings->quiet = true;
  const Warnings *given = keeper->session->graph->warnings;
  for (int i = 0; i < given->count; i++) add_warning(kept->warnings, given->items[i]);

  kept->batches.items =
      rf_pool_copy(pool, keeper->batches.items, (size_t)keeper->batches.count * sizeof(Batch *));
  rf_pool_defer(pool, release_batches, &kept->batches); // after the list, so that it comes first
  kept->batches.count = keeper->batches.count;
  keeper->batches = (Batches){0};
  keeper->began = seconds_now();
  rf_pool_clear(keeper->pool);
  return kept;
}

int64_t save_kept_run(RfPool *pool, const KeptRun *kept, const char *database,
                      StorageMode storage) {
  RunRecord *run = rf_pool_copy(pool, kept->run, sizeof *run);
  run->storage = storage;
  RunWriter *writer = run_writer_open(pool, database, NULL);
  const int64_t number = run_writer_begin(writer, run);
  for (int i = 0; i < kept->warnings->count; i++)
    run_writer_add_warning(writer, kept->warnings->items[i].node, kept->warnings->items[i].message);
  for (int64_t i = 0; i < kept->batches.count; i++)
    run_writer_add_batch(writer, &kept->batches.items[i]->record);
  run_writer_end(writer, (RunEnd){.status = "done", .wall_s = kept->wall_s});
  return number;
}
