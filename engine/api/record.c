#include "engine/api/record.h"

#include "engine/api/call.h"
#include "engine/store/database.h"

struct RfRecord {
  RfPool *pool;
  const KeptRun *kept;
};

struct RfDatabase {
  RfPool *pool;
  const char *name;
};

static void *take_batches(RfPool *pool, const void *keeper) {
  RfRecord *record = NEW(pool, RfRecord, 1);
  *record = (RfRecord){pool, keeper_take(pool, (Keeper *)keeper)};
  return record;
}

RfRecord *record_new(Keeper *keeper) { return make_in_own_pool(NULL, take_batches, keeper); }

typedef struct {
  RfPool *pool;
  const RfRecord *record;
  const char *database, *storage;
  int64_t run;
} Saving;

static RfStatus save(void *arguments) {
  Saving *saving = arguments;
  RfPool *pool = saving->pool = rf_pool_new(NULL);
  saving->run = save_kept_run(pool, saving->record->kept, saving->database,
                              storage_named(pool, saving->storage));
  return RF_OK;
}

RfStatus rf_record_save(const RfRecord *record, const char *database, const char *storage,
                        int64_t *run) {
  if (!record || !database || !storage || !run) return refuse_null(__func__);
  Saving saving = {.record = record, .database = database, .storage = storage};
  const RfStatus status = library_call(NULL, save, &saving);
  rf_pool_free(saving.pool);
  *run = saving.run;
  return status;
}

void rf_record_free(RfRecord *record) {
  if (record) rf_pool_free(record->pool);
}

static void *create_database(RfPool *pool, const void *nothing) {
  (void)nothing;
  const RfDatabase database = {pool, database_in_memory(pool)};
  return rf_pool_copy(pool, &database, sizeof database);
}

RfStatus rf_database_new(RfDatabase **database) {
  return database ? library_create(NULL, create_database, NULL, database) : refuse_null(__func__);
}

const char *rf_database_name(const RfDatabase *database) { return database->name; }

void rf_database_free(RfDatabase *database) {
  if (database) rf_pool_free(database->pool);
}
