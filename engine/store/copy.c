#include "engine/store/copy.h"

#include "engine/store/counts.h"
#include "engine/store/totals.h"

static const char *columns_but_run(RfPool *pool, sqlite3 *db, const char *table) {
  return db_quoted_names(
      pool,
      db_names(pool, db, "SELECT name FROM pragma_table_info(%Q) WHERE name <> 'run'", table));
}

// The statement gives the new run's number and then the columns.
static void insert_rows(RfPool *pool, sqlite3 *db, const char *table, const char *columns,
                        sqlite3_stmt *rows, const char *on_conflict) {
  const char *places = db_placeholders(pool, sqlite3_column_count(rows));
  db_pour(rows, db_prepare(pool, db, "INSERT INTO \"%w\"(run, %s) VALUES%s %s", table, columns,
                           places, on_conflict));
}

static sqlite3_stmt *rows_of(RfPool *pool, CopyTarget target, StoredRun source, const char *table,
                             const char *columns) {
  return db_prepare(pool, source.db, "SELECT %lld, %s FROM \"%w\" WHERE run = %lld", target.run,
                    columns, table, source.run);
}

static void copy_or_update(RfPool *pool, CopyTarget target, StoredRun source, const char *table,
                           const char *on_conflict) {
  const char *columns = columns_but_run(pool, source.db, table);
  insert_rows(pool, target.db, table, columns, rows_of(pool, target, source, table, columns),
              on_conflict);
}

void copy_table(RfPool *pool, CopyTarget target, StoredRun source, const char *table) {
  copy_or_update(pool, target, source, table, "");
}

CopyTarget copy_description(RfPool *pool, sqlite3 *db, StoredRun source, bool unpack) {
  const CopyTarget target = {db, db_integer(db, "SELECT max(run) FROM runs") + 1, unpack, NULL};
  copy_table(pool, target, source, "runs");
  copy_table(pool, target, source, "nodes");
  copy_table(pool, target, source, "cuts");
  copy_table(pool, target, source, "labels");
  copy_table(pool, target, source, "input_files");
  if (unpack)
    db_execute(db, "UPDATE runs SET storage = 'rows' WHERE run = %lld AND storage <> 'none'",
               target.run);
  int n_layouts;
  Layout *layouts = load_layouts(pool, source.db, source.run, &n_layouts);
  for (int i = 0; i < n_layouts; i++) {
    if (unpack) layouts[i].storage = STORAGE_ROWS;
    save_layout(pool, db, target.run, &layouts[i]);
  }
  return target;
}

// Blocks get new numbers, after those that the target has.
static void copy_packed(RfPool *pool, CopyTarget target, StoredRun source) {
  const int64_t shift =
      db_integer(target.db, "SELECT max(block) FROM packed_blocks") + 1 -
      db_integer(source.db, "SELECT min(block) FROM packed_events WHERE run = %lld", source.run);
  const char *block = rf_text(pool, "block + %lld", (long long)shift);
  insert_rows(pool, target.db, "packed_blocks", "block, data",
              rows_of(pool, target, source, "packed_blocks", rf_text(pool, "%s, data", block)), "");
  const char *others = "table_name, node, event, rows, start";
  insert_rows(
      pool, target.db, "packed_events", rf_text(pool, "block, %s", others),
      rows_of(pool, target, source, "packed_events", rf_text(pool, "%s, %s", block, others)), "");
}

static void copy_outputs(RfPool *pool, CopyTarget target, StoredRun source) {
  int n_layouts;
  const Layout *layouts = load_layouts(pool, source.db, source.run, &n_layouts);
  for (const Layout *layout = layouts; layout < layouts + n_layouts; layout++) {
    if (layout->storage != STORAGE_ROWS && !target.unpack) continue;
    const char *columns =
        rf_text(pool, "node, event, %s", field_list(pool, layout, layout->n_fields));
    sqlite3_stmt *rows =
        db_prepare(pool, source.db, "SELECT %lld, %s FROM \"%w\" WHERE run = %lld AND node = %Q",
                   target.run, columns, layout->table, source.run, layout->node);
    insert_rows(pool, target.db, layout->table, columns, rows, "");
  }
  if (target.columns)
    column_writer_copy(target.columns, source.db, source.run);
  else if (!target.unpack)
    copy_packed(pool, target, source);
}

void copy_events(RfPool *pool, CopyTarget target, StoredRun source) {
  static const char *const plain[] = {"events", "event_keys", "node_hashes", "timings"};
  static const char *const summed[] = {"cutflow", "metrics", "metric_bins", "metric_digits"};
  for (int i = 0; i < COUNT_OF(plain); i++) copy_table(pool, target, source, plain[i]);
  for (int i = 0; i < COUNT_OF(summed); i++)
    copy_or_update(pool, target, source, summed[i], adding_sums(pool, target.db, summed[i]));
  if (target.columns)
    copy_or_update(pool, target, source, "column_counts", ADDING_TOTALS);
  else
    copy_table(pool, target, source, "counts");
  update_metrics(pool, target.db, target.run);
  copy_or_update(pool, target, source, "inputs",
                 db_upsert(pool, target.db, "inputs", "hash = coalesce(hash, excluded.hash)"));
  copy_or_update(pool, target, source, "code", "ON CONFLICT DO NOTHING");
  copy_or_update(pool, target, source, "warnings", "ON CONFLICT DO NOTHING");
  copy_or_update(pool, target, source, "figures",
                 db_upsert(pool, target.db, "figures", "value = max(value, excluded.value)"));
  copy_outputs(pool, target, source);
}
