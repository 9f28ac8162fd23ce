// The sink that keeps batches in memory, so that they can be written to a database later, if at
// all.
#pragma once
#include "engine/sink/sink.h"

typedef struct Keeper Keeper;

Keeper *keeper_new(RfPool *pool, const Session *session);
Sink *keeper_sink(Keeper *keeper);

// The batches so far, which then leave the keeper. They need nothing but this pool.
typedef struct KeptRun KeptRun;
KeptRun *keeper_take(RfPool *pool, Keeper *keeper);
// Appends them to a database as a run, and returns its number.
int64_t save_kept_run(RfPool *pool, const KeptRun *kept, const char *database, StorageMode storage);
