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

typedef struct {
  RfPool *pool;
  Keeper *keeper;
  RfRecord *record;
  RfDatabase *database;
} Creation;

static void take_batches(void *context) {
  Creation *creation = context;
  creation->record = NEW(creation->pool, RfRecord, 1);
  *creation->record = (RfRecord){creation->pool, keeper_take(creation->pool, creation->keeper)};
}

RfRecord *record_new(Keeper *keeper) {
  Creation creation = {rf_pool_new(NULL), .keeper = keeper};
  RfFailure failure;
  if (rf_attempt(take_batches, &creation, &failure)) return creation.record;
  rf_pool_free(creation.pool);
  rf_fail(failure.status, "%s", failure.message);
}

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

static RfStatus create_database(void *arguments) {
  Creation *creation = arguments;
  RfPool *pool = creation->pool = rf_pool_new(NULL);
  const RfDatabase database = {pool, database_in_memory(pool)};
  creation->database = rf_pool_copy(pool, &database, sizeof database);
  return RF_OK;
}

RfStatus rf_database_new(RfDatabase **database) {
  if (!database) return refuse_null(__func__);
  Creation creation = {0};
  const RfStatus status = library_call(NULL, create_database, &creation);
  if (status != RF_OK) rf_pool_free(creation.pool);
  *database = creation.database;
  return status;
}

const char *rf_database_name(const RfDatabase *database) { return database->name; }

void rf_database_free(RfDatabase *database) {
  if (database) rf_pool_free(database->pool);
}
