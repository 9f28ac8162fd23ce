#include "engine/store/run_writer.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "engine/base/system.h"
#include "engine/store/code.h"
#include "engine/store/column_folder.h"
#include "engine/store/column_writer.h"
#include "engine/store/counts.h"
#include "engine/store/database.h"
#include "engine/store/inserter.h"
#include "engine/store/listing.h"
#include "engine/store/output.h"
#include "engine/store/totals.h"

// Each commit waits for the disk, and a killed run loses what came after the last. The interval is
// the RunWriter's age within these bounds, so that first results show at once.
#define LEAST_COMMIT_SECONDS 0.05
#define MOST_COMMIT_SECONDS 0.5

// The run being written.
typedef struct {
  int64_t number;
  const RunRecord *record;
  Inserter *events, *event_keys, *counts, *node_hashes, *timings;
  int *count_order;       // that of the table's key, in which SQLite inserts fastest
  OutputWriter **outputs; // NULL for those that are not stored in the database
  ColumnWriter *columns;  // NULL for other storages
  double started;
  // What a resumed run had before.
  double earlier_wall_s, earlier_ms;
  int64_t earlier_batches;
  // Since the last commit.
  int64_t n_batches, n_events, n_failed;
  int64_t *cutflow, *tallies, *count_sums;
  bool has_cutflow;
} OpenRun;

struct RunWriter {
  Database *database;
  sqlite3 *db;
  RfPool *run_pool, *scratch;
  OpenRun run;
  double opened, transaction_began;
  bool groups_runs;
  bool torn; // after a failure, the transaction may not hold whole batches
};

// SQLite undoes a transaction by itself after some failures, such as a full disk.
static void note_rollback(void *writer) { ((RunWriter *)writer)->torn = true; }

RunWriter *run_writer_open(RfPool *pool, const char *path, const atomic_bool *cancelled) {
  RunWriter *writer = NEW(pool, RunWriter, 1);
  writer->database = database_write(pool, path);
  writer->database->cancelled = cancelled;
  writer->db = writer->database->db;
  writer->opened = seconds_now();
  sqlite3_rollback_hook(writer->db, note_rollback, writer);
  writer->run_pool = rf_pool_new(pool);
  writer->scratch = rf_pool_new(pool);
  return writer;
}

sqlite3 *run_writer_database(RunWriter *writer) { return writer->db; }

static void begin(RunWriter *writer) {
  if (!sqlite3_get_autocommit(writer->db)) return;
  database_begin(writer->database);
  writer->transaction_began = seconds_now();
}

static bool is_commit_due(const RunWriter *writer) {
  const double age = writer->transaction_began - writer->opened;
  return seconds_now() - writer->transaction_began >
         fmin(fmax(age, LEAST_COMMIT_SECONDS), MOST_COMMIT_SECONDS);
}

void run_writer_group(RunWriter *writer) { writer->groups_runs = true; }

static const char *host_name(RfPool *pool) {
  struct utsname system;
  return uname(&system) == 0 ? rf_text(pool, "%s", system.nodename) : NULL;
}

static SqlValue shard_value(const RunRecord *record, int value) {
  return record->n_shards ? SQL_INT(value) : SQL_NULL;
}

static int by_node_and_name(const void *first, const void *second, void *counts) {
  const CountRecord *a = (CountRecord *)counts + *(const int *)first;
  const CountRecord *b = (CountRecord *)counts + *(const int *)second;
  return rf_same_text(a->node, b->node) ? strcmp(a->name, b->name) : strcmp(a->node, b->node);
}

static int *sorted_counts(RfPool *pool, const RunRecord *record) {
  int *order = NEW(pool, int, record->n_counts);
  for (int i = 0; i < record->n_counts; i++) order[i] = i;
  qsort_r(order, (size_t)record->n_counts, sizeof *order, by_node_and_name, record->counts);
  return order;
}

static void open_writers(RunWriter *writer, int64_t number, const RunRecord *record, bool is_new) {
  RfPool *pool = writer->run_pool;
  sqlite3 *db = writer->db;
  rf_pool_clear(pool);
  database_expect_blocks(writer->database, record->storage == STORAGE_PACKED);
  writer->run = (OpenRun){
      .number = number,
      .record = record,
      .events = inserter_new(pool, db, "events", "run, event, input, status, message, hash"),
      .event_keys = inserter_new(pool, db, "event_keys", "run, event, position, name, value"),
      .counts = inserter_new(pool, db, "counts", "run, event, node, name, value"),
      .node_hashes = inserter_new(pool, db, "node_hashes", "run, event, node, hash"),
      .timings = inserter_new(pool, db, "timings",
                              "run, shard, batch, node, stream, start_ms, duration_ms"),
      .count_order = sorted_counts(pool, record),
      .outputs = NEW(pool, OutputWriter *, record->n_outputs),
      .started = seconds_now(),
      .cutflow = NEW(pool, int64_t, record->cutflow_size),
      .tallies = NEW(pool, int64_t, record->n_metrics * TALLY_SIZE),
      .count_sums = NEW(pool, int64_t, record->n_counts)};
  Layout *layouts = NEW(pool, Layout, record->n_outputs);
  for (int i = 0; i < record->n_outputs; i++) {
    const StorageMode storage = record->outputs[i].always ? STORAGE_ROWS : record->storage;
    if (storage == STORAGE_NONE) continue;
    layouts[i] = layout_of_output(pool, &record->outputs[i], storage);
    if (is_new) save_layout(writer->scratch, db, number, &layouts[i]);
    if (storage != STORAGE_COLUMNS)
      writer->run.outputs[i] = output_writer_new(pool, db, number, &layouts[i], i);
  }
  if (record->storage != STORAGE_COLUMNS) return;
  if (is_new) set_strays_aside(writer->scratch, db, number);
  save_count_names(writer->scratch, db, number, record);
  writer->run.columns = column_writer_new(pool, db, number, record->n_outputs, layouts);
}

static int64_t insert_run(RunWriter *writer, const RunRecord *record) {
  sqlite3_stmt *insert = db_prepare(
      writer->scratch, writer->db,
      "INSERT INTO runs(status, started, version, pipeline, label, backend, device, host, storage,"
      " shard, n_shards, options, config)"
      " VALUES('running', datetime('now'), %Q, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      RECOFLOW_VERSION);
  const char *host = host_name(writer->scratch);
  DB_RUN(insert, SQL_TEXT(record->pipeline), SQL_TEXT(record->label), SQL_TEXT(record->backend),
         SQL_TEXT(record->device), SQL_TEXT(host), SQL_TEXT(storage_name(record->storage)),
         shard_value(record, record->shard), shard_value(record, record->n_shards),
         SQL_TEXT(record->options), SQL_TEXT(record->config));
  return sqlite3_last_insert_rowid(writer->db);
}

// Whole numbers are stored as integers, so that they print as such.
static SqlValue cut_value(const CutRecord *cut) {
  if (cut->text) return SQL_TEXT(cut->text);
  const bool whole = fabs(cut->number) < 0x1p53 && cut->number == floor(cut->number);
  return whole ? SQL_INT((int64_t)cut->number) : SQL_REAL(cut->number);
}

static void insert_graph(RunWriter *writer, int64_t number, const RunRecord *record) {
  Inserter *nodes =
      inserter_new(writer->scratch, writer->db, "nodes", "run, position, node, module, inputs");
  for (int i = 0; i < record->n_nodes; i++) {
    const NodeRecord *node = &record->nodes[i];
    INSERT(nodes, SQL_INT(number), SQL_INT(i), SQL_TEXT(node->node), SQL_TEXT(node->module),
           SQL_TEXT(node->inputs));
  }
  inserter_flush(nodes);
  Inserter *cuts =
      inserter_new(writer->scratch, writer->db, "cuts", "run, node, name, key, value, unit");
  for (int i = 0; i < record->n_cuts; i++) {
    const CutRecord *cut = &record->cuts[i];
    INSERT(cuts, SQL_INT(number), SQL_TEXT(cut->node), SQL_TEXT(cut->name),
           SQL_TEXT(cut->key ? cut->key : ""), cut_value(cut),
           SQL_TEXT(cut->unit ? cut->unit : ""));
  }
  inserter_flush(cuts);
}

static void insert_labels(RunWriter *writer, int64_t number, const RunRecord *record) {
  Inserter *labels = inserter_new(writer->scratch, writer->db, "labels",
                                  "run, node, table_name, column_name, value, label");
  for (int i = 0; i < record->n_labels; i++) {
    const LabelRecord *named = &record->labels[i];
    for (int value = 0; value < named->labels.count; value++)
      INSERT(labels, SQL_INT(number), SQL_TEXT(named->node), SQL_TEXT(named->table),
             SQL_TEXT(named->column), SQL_INT(value), SQL_TEXT(named->labels.items[value]));
  }
  inserter_flush(labels);
}

int64_t run_writer_begin(RunWriter *writer, const RunRecord *run) {
  if (is_commit_due(writer)) run_writer_commit(writer);
  begin(writer);
  const int64_t number = insert_run(writer, run);
  database_claim_run(writer->database, number);
  insert_graph(writer, number, run);
  insert_labels(writer, number, run);
  save_listing(writer->scratch, writer->db, number, run->listing);
  add_code(writer->db, number, run->n_codes, run->codes);
  open_writers(writer, number, run, true);
  if (!writer->groups_runs) run_writer_commit(writer);
  return number;
}

// Otherwise the table would hold only some of the run's events.
static void require_as_begun(sqlite3 *db, int64_t number, const char *table, bool fills,
                             const char *option) {
  if (db_integer(db, "SELECT 1 FROM events WHERE run = %lld AND status = 'done'", number) &&
      db_integer(db, "SELECT 1 FROM %s WHERE run = %lld", table, number) != fills)
    rf_fail(RF_USAGE, "run %lld began with another choice of %s; resume it with the same",
            (long long)number, option);
}

// The timeline goes on where it stopped. Failed events, which left nothing but their row, are tried
// again, since a limit may have been raised.
static void continue_run(RunWriter *writer, int64_t number, const RunRecord *record) {
  sqlite3 *db = writer->db;
  OpenRun *run = &writer->run;
  require_as_begun(db, number, "cutflow", record->n_cutflows > 0, "--no-cutflow");
  require_as_begun(db, number, "node_hashes", record->hash_nodes, "--hash-nodes");
  add_code(db, number, record->n_codes, record->codes);
  open_writers(writer, number, record, false);
  run->earlier_wall_s = db_real(db, "SELECT wall_s FROM runs WHERE run = %lld", number);
  run->earlier_ms = db_real(
      db, "SELECT coalesce(max(start_ms + duration_ms), 0) FROM timings WHERE run = %lld", number);
  run->earlier_batches =
      db_integer(db, "SELECT max(batch) + 1 FROM timings WHERE run = %lld", number);
  db_execute(db,
             "DELETE FROM event_keys WHERE run = %lld AND event IN"
             " (SELECT event FROM events WHERE run = %lld AND status = 'failed');"
             "DELETE FROM events WHERE run = %lld AND status = 'failed'",
             number, number, number);
  db_execute(db,
             "UPDATE runs SET status = 'running', message = NULL, output_hash = NULL, host = %Q,"
             " backend = %Q, device = %Q, config = %Q, events = events - failed_events,"
             " failed_events = 0 WHERE run = %lld",
             host_name(writer->scratch), record->backend, record->device, record->config, number);
  if (db_integer(db, "SELECT options IS NOT %Q FROM runs WHERE run = %lld", record->options,
                 number))
    db_execute(db,
               "DELETE FROM inputs WHERE run = %lld; UPDATE runs SET options = %Q WHERE run = %lld",
               number, record->options, number);
  save_listing(writer->scratch, db, number, record->listing);
}

int64_t run_writer_resume(RunWriter *writer, const Wanted *wanted, const int64_t **stored_events,
                          int64_t *n_stored, bool *finished) {
  begin(writer);
  const RunRecord *run = wanted->record;
  const int64_t number = claim_resumable(writer->scratch, writer->database, wanted);
  *finished = is_finished(writer->db, number);
  const char *plugin =
      changed_plugin(writer->scratch, writer->db, number, run->n_codes, run->codes);
  if (plugin)
    rf_fail(RF_USAGE,
            "the plug-in %s has changed since run %lld began, or is not loaded; run again without "
            "--resume",
            plugin, (long long)number);
  if (number && !*finished) continue_run(writer, number, run);

  sqlite3_stmt *rows =
      db_prepare(writer->scratch, writer->db,
                 "SELECT event FROM events WHERE run = %lld ORDER BY event", number);
  int64_t *events = NULL;
  for (*n_stored = 0; db_step(rows);)
    *APPEND(writer->run_pool, events, *n_stored) = sqlite3_column_int64(rows, 0);
  *stored_events = events;
  return number;
}

void run_writer_add_input(RunWriter *writer, const char *path, int64_t rows, const Hash *hash) {
  char digits[HASH_TEXT_SIZE];
  if (hash) hash_to_text(*hash, digits);
  const int64_t run = writer->run.number;
  begin(writer);
  if (db_integer(writer->db,
                 "SELECT rows <> %lld OR hash <> %Q FROM inputs WHERE run = %lld AND path = %Q",
                 rows, hash ? digits : NULL, run, path))
    rf_fail(RF_USAGE, "%s has changed since run %lld began; run again without --resume", path,
            (long long)run);
  db_execute(writer->db,
             "INSERT INTO inputs VALUES(%lld, %Q, %Q, %lld)"
             " ON CONFLICT(run, path) DO UPDATE SET hash = coalesce(excluded.hash, hash)",
             run, path, hash ? digits : NULL, rows);
}

void run_writer_add_warning(RunWriter *writer, const char *node, const char *message) {
  begin(writer);
  db_execute(writer->db, "INSERT OR IGNORE INTO warnings VALUES(%lld, %Q, %Q)", writer->run.number,
             node ? node : "", message);
}

void run_writer_add_figure(RunWriter *writer, const char *name, double value, const char *unit) {
  begin(writer);
  sqlite3_stmt *insert =
      db_prepare(writer->scratch, writer->db, "INSERT OR REPLACE INTO figures VALUES(?, ?, ?, ?)");
  DB_RUN(insert, SQL_INT(writer->run.number), SQL_TEXT(name), SQL_REAL(value), SQL_TEXT(unit));
}

static void add_event(OpenRun *run, RfPool *scratch, const EventRecord *event) {
  const RunRecord *record = run->record;
  const SqlValue run_number = SQL_INT(run->number), event_number = SQL_INT(event->number);
  const char *hash = event->failure ? NULL : hash_text(scratch, event->hash);
  INSERT(run->events, run_number, event_number, SQL_TEXT(event->input),
         SQL_TEXT(event->failure ? "failed" : "done"), SQL_TEXT(event->failure), SQL_TEXT(hash));
  for (int i = 0; i < event->key.names.count; i++)
    INSERT(run->event_keys, run_number, event_number, SQL_INT(i),
           SQL_TEXT(event->key.names.items[i]), SQL_INT(event->key.values[i]));
  run->n_events++;
  run->n_failed += event->failure != NULL;
  if (event->failure) return;

  if (run->columns)
    for (int i = 0; i < record->n_counts; i++) run->count_sums[i] += event->counts[i];
  else
    for (const int *i = run->count_order; i < run->count_order + record->n_counts; i++)
      INSERT(run->counts, run_number, event_number, SQL_TEXT(record->counts[*i].node),
             SQL_TEXT(record->counts[*i].name), SQL_INT(event->counts[*i]));
  for (int i = 0; record->hash_nodes && i < record->n_nodes; i++) {
    hash = hash_text(scratch, event->node_hashes[i]);
    INSERT(run->node_hashes, run_number, event_number, SQL_TEXT(record->nodes[i].node),
           SQL_TEXT(hash));
  }
}

static void add_sums(OpenRun *run, const BatchRecord *batch) {
  for (int i = 0; batch->cutflow && i < run->record->cutflow_size; i++)
    run->cutflow[i] += batch->cutflow[i];
  for (int i = 0; batch->tallies && i < run->record->n_metrics * TALLY_SIZE; i++)
    run->tallies[i] += batch->tallies[i];
  run->has_cutflow |= batch->cutflow != NULL;
  run->n_batches++;
}

FileSets *run_writer_files(RunWriter *writer) {
  return writer->run.columns ? column_writer_files(writer->run.columns) : NULL;
}

void run_writer_add_batch(RunWriter *writer, const BatchRecord *batch) {
  FileSets *files = batch->n_events ? run_writer_files(writer) : NULL;
  run_writer_add_written(writer, batch, files ? write_blocks(writer->scratch, files, batch) : NULL);
}

void run_writer_add_written(RunWriter *writer, const BatchRecord *batch,
                            const WrittenBatch *written) {
  OpenRun *run = &writer->run;
  begin(writer);
  writer->torn = true;
  if (written) column_writer_add(run->columns, batch, written, run->record->n_counts);
  for (int i = 0; i < batch->n_events; i++) add_event(run, writer->scratch, &batch->events[i]);
  for (int i = 0; i < run->record->n_outputs; i++)
    if (run->outputs[i]) output_writer_add(run->outputs[i], batch);
  for (int i = 0; i < batch->n_spans; i++) {
    const Span *span = &batch->spans[i];
    INSERT(run->timings, SQL_INT(run->number), shard_value(run->record, run->record->shard),
           SQL_INT(run->earlier_batches + batch->number), SQL_TEXT(span->node),
           SQL_INT(span->stream), SQL_REAL(run->earlier_ms + span->start_ms),
           SQL_REAL(span->duration_ms));
  }
  // These rows point to text that goes with the batch.
  inserter_flush(run->events);
  inserter_flush(run->event_keys);
  inserter_flush(run->node_hashes);
  inserter_flush(run->timings);
  rf_pool_clear(writer->scratch);
  add_sums(run, batch);
  writer->torn = false;
  database_start_writeback(writer->database);
  if (is_commit_due(writer)) run_writer_commit(writer);
}

// Writes what the batches since the last commit left in memory.
static void flush_batches(RunWriter *writer) {
  OpenRun *run = &writer->run;
  const RunRecord *record = run->record;
  if (run->n_batches == 0) return;
  inserter_flush(run->counts);
  for (int i = 0; i < record->n_outputs; i++)
    if (run->outputs[i]) output_writer_flush(run->outputs[i]);
  if (run->columns && run->n_events > run->n_failed)
    add_count_totals(writer->scratch, writer->db, run->number, record, run->count_sums);
  if (run->has_cutflow)
    add_cutflows(writer->scratch, writer->db, run->number, record, run->cutflow);
  if (record->n_metrics) {
    add_metrics(writer->scratch, writer->db, run->number, record, run->tallies);
    update_metrics(writer->scratch, writer->db, run->number);
  }
  sqlite3_stmt *progress = db_prepare(writer->scratch, writer->db,
                                      "UPDATE runs SET events = events + ?, failed_events ="
                                      " failed_events + ?, wall_s = ? WHERE run = ?");
  const double wall_s = run->earlier_wall_s + seconds_now() - run->started;
  DB_RUN(progress, SQL_INT(run->n_events), SQL_INT(run->n_failed), SQL_REAL(wall_s),
         SQL_INT(run->number));
  run->n_batches = run->n_events = run->n_failed = 0;
  memset(run->count_sums, 0, (size_t)record->n_counts * sizeof *run->count_sums);
  memset(run->cutflow, 0, (size_t)record->cutflow_size * sizeof *run->cutflow);
  memset(run->tallies, 0, (size_t)record->n_metrics * TALLY_SIZE * sizeof *run->tallies);
}

void run_writer_commit(RunWriter *writer) {
  if (writer->torn) return; // run_writer_end() undoes it
  writer->torn = true;
  flush_batches(writer);
  if (writer->run.columns) column_writer_sync(writer->run.columns);
  database_commit(writer->database);
  rf_pool_clear(writer->scratch);
  writer->torn = false;
}

const char *run_writer_end(RunWriter *writer, RunEnd end) {
  OpenRun *run = &writer->run;
  if (writer->torn) {
    database_undo(writer->database);
    run->n_batches = 0;
  }
  begin(writer);
  writer->torn = true;
  flush_batches(writer);
  // The beginning of a run in a group may have been undone.
  if (run->columns && run_integer(writer->db, run->number, "true"))
    column_writer_finish(run->columns);
  const char *hash = total_events(writer->run_pool, writer->db, run->number);
  sqlite3_stmt *update =
      db_prepare(writer->scratch, writer->db,
                 "UPDATE runs SET status = ?, message = ?, wall_s = ? WHERE run = ?");
  DB_RUN(update, SQL_TEXT(end.status), SQL_TEXT(end.message),
         SQL_REAL(run->earlier_wall_s + end.wall_s), SQL_INT(run->number));
  writer->torn = false;
  if (!writer->groups_runs || !rf_same_text(end.status, "done")) run_writer_commit(writer);
  return hash;
}

void run_writer_set_rate(RunWriter *writer, int64_t events, double wall_s) {
  begin(writer);
  sqlite3_stmt *update = db_prepare(writer->scratch, writer->db,
                                    "UPDATE runs SET events = ?, wall_s = ? WHERE run = ?");
  DB_RUN(update, SQL_INT(events), SQL_REAL(wall_s), SQL_INT(writer->run.number));
  run_writer_commit(writer);
}
