#include "engine/tools/export_files.h"

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/store/layout.h"

enum { ROWS_AT_ONCE = 16384 };

static void put_value(const RfColumn *column, void *values, int row, sqlite3_stmt *from,
                      int source) {
  const bool missing = sqlite3_column_type(from, source) == SQLITE_NULL;
  const double real = missing ? (double)NAN : sqlite3_column_double(from, source);
  const int64_t integer = missing ? -1 : sqlite3_column_int64(from, source);
  if (column->type == TYPE_F32)
    ((float *)values)[row] = (float)real;
  else if (column->type == TYPE_F64)
    ((double *)values)[row] = real;
  else // little-endian, so a narrower integer is the first bytes
    memcpy((char *)values + (size_t)row * column->size, &integer, column->size);
}

static void write_file(RfPool *pool, Destination to, const char *name, const RfColumn *columns,
                       sqlite3_stmt *rows) {
  const int n_columns = sqlite3_column_count(rows);
  TableWriter *writer = table_writer_open(pool, to, name, n_columns, columns);
  void **values = NEW(pool, void *, n_columns);
  for (int i = 0; i < n_columns; i++)
    values[i] = rf_pool_alloc(pool, ROWS_AT_ONCE, columns[i].size);
  for (int n_rows = ROWS_AT_ONCE; n_rows == ROWS_AT_ONCE;) {
    for (n_rows = 0; n_rows < ROWS_AT_ONCE && db_step(rows); n_rows++)
      for (int i = 0; i < n_columns; i++) put_value(&columns[i], values[i], n_rows, rows, i);
    table_writer_add(writer, n_rows, (const void *const *)values);
  }
  table_writer_finish(writer);
}

static void write_output(RfPool *pool, StoredRun run, const Layout *layout, Destination to,
                         const char *name) {
  RfColumn *columns = NEW(pool, RfColumn, 1 + layout->n_fields);
  columns[0] = event_column;
  for (int i = 0; i < layout->n_fields; i++) columns[1 + i] = layout->fields[i].column;
  write_file(
      pool, to, name, columns,
      db_prepare(pool, run.db,
                 "SELECT event, %s FROM \"%w\" WHERE run = %lld AND node = %Q ORDER BY event, %s",
                 field_list(pool, layout, layout->n_fields), layout->table, run.run, layout->node,
                 field_list(pool, layout, layout->n_keys)));
}

// With the columns that identify them, if there are such.
static void write_events(RfPool *pool, StoredRun run, Destination to) {
  const RfNames key =
      db_names(pool, run.db,
               "SELECT name FROM event_keys WHERE run = %lld AND event ="
               " (SELECT min(event) FROM event_keys WHERE run = %lld) ORDER BY position",
               run.run, run.run);
  RfColumn *columns = NEW(pool, RfColumn, 1 + key.count);
  const char *values = "event";
  for (int i = 0; i <= key.count; i++) columns[i] = event_column;
  for (int i = 0; i < key.count; i++) {
    columns[1 + i].name = rf_text(pool, "key_%s", key.items[i]);
    values = rf_text(pool,
                     "%s, (SELECT value FROM event_keys WHERE run = events.run AND event = "
                     "events.event AND position = %d)",
                     values, i);
  }
  write_file(pool, to, "events", columns,
             db_prepare(pool, run.db,
                        "SELECT %s FROM events WHERE run = %lld AND status = 'done' ORDER BY event",
                        values, run.run));
}

static void warn_of_other_tables(RfPool *pool, const char *folder, RfNames written) {
  static const char *const endings[] = {".csv", ".npz", ".parquet", ".root"};
  RfNames others = {0};
  for (int e = 0; e < COUNT_OF(endings); e++) {
    const RfNames stems = list_folder(pool, folder, endings[e]);
    for (int i = 0; i < stems.count; i++) {
      const char *name = rf_text(pool, "%s%s", stems.items[i], endings[e]);
      if (rf_find_name(written, name) < 0) rf_add_name(pool, &others, name);
    }
  }
  if (others.count)
    warning("%s also holds older files, which are not of this export: %.300s", folder,
            rf_join_names(pool, others, ", "));
}

void export_files(RfPool *pool, RfResult *result, StoredRun run, Destination to, RfNames chosen) {
  int n_layouts;
  const Layout *layouts = load_layouts(pool, run.db, run.run, &n_layouts);
  if (n_layouts == 0)
    rf_fail(RF_USAGE, "%s: run %lld stored no tables; see its --storage and `store`", run.path,
            (long long)run.run);
  RfNames names = {0};
  for (int i = 0; i < n_layouts; i++)
    rf_add_name(pool, &names, output_name(pool, run.db, run.run, &layouts[i]));
  rf_add_name(pool, &names, "events");
  for (int i = 0; i < chosen.count; i++)
    if (rf_find_name(names, chosen.items[i]) < 0)
      rf_fail(RF_USAGE, "--tables: run %lld stored no '%s'; %s", (long long)run.run,
              chosen.items[i], rf_suggest(pool, chosen.items[i], names));

  const RfCursor *files = result_table(result, "files", "path");
  RfNames written = {0};
  for (int i = 0; i < names.count; i++) {
    if (chosen.count && rf_find_name(chosen, names.items[i]) < 0) continue;
    const char *path = table_path(pool, to, names.items[i]);
    if (db_integer(run.db, "SELECT count(*) FROM inputs WHERE path = %Q",
                   absolute_path(pool, path)))
      rf_fail(RF_USAGE, "%s: a run's input, which the export would replace; name another folder",
              path);
    if (i < n_layouts)
      write_output(pool, run, &layouts[i], to, names.items[i]);
    else
      write_events(pool, run, to);
    if (!to.file) ADD_ROW(files, SQL_TEXT(path));
    rf_add_name(pool, &written, rf_text(pool, "%s%s", names.items[i], to.ending));
  }
  if (!to.file) {
    warn_of_other_tables(pool, to.folder, written);
    return;
  }
  output_file_finish(to.file);
  ADD_ROW(files, SQL_TEXT(to.file->path));
}
