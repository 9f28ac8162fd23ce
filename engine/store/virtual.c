#include "engine/store/virtual.h"

#include "engine/store/unpack.h"

// Every output table starts with these columns. A plan has a bit for each that a query fixes.
enum { COLUMN_RUN, COLUMN_NODE, COLUMN_EVENT, COLUMN_KEY, N_LOOKUP_COLUMNS };

// What one node stored in one run.
typedef struct {
  int64_t run;
  Layout layout;
  int *fields; // for each column of the table; -1 where this run lacks it
} Part;

typedef struct {
  RfPool *pool;
  sqlite3 *db;
  const char *name, *declaration;
  RfNames columns;
  int n_parts;
  Part *parts;
  struct Cursor *idle; // closed cursors, kept since a subquery opens one for each outer row
} Shown;

typedef struct {
  sqlite3_vtab base;
  Shown *shown;
} VirtualTable;

typedef struct {
  int64_t low, high;
} Range;

typedef struct Cursor {
  sqlite3_vtab_cursor base;
  struct Cursor *next_idle;
  Shown *shown;
  sqlite3_stmt *packed_events, *plain_rows, *plain_rows_of_event;
  sqlite3_blob *blob;
  UnpackedEvent unpacked;
  // What is looked for.
  Range run, event, key;
  sqlite3_value *node; // NULL for any
  // Where it stands. `source` is the statement that gives the part's further events or rows.
  int part;
  sqlite3_stmt *source;
  int32_t row, end_row;
} Cursor;

// ---- Finding rows ----

static bool is_wanted(const Cursor *cursor, const Part *part) {
  return part->run >= cursor->run.low && part->run <= cursor->run.high &&
         (!cursor->node ||
          rf_same_text(part->layout.node, (const char *)sqlite3_value_text(cursor->node)));
}

static bool find_rows_in_event(Cursor *cursor) {
  const bool by_key = cursor->key.low == cursor->key.high;
  cursor->row = by_key ? rows_below(&cursor->unpacked, cursor->key.low, false) : 0;
  cursor->end_row =
      by_key ? rows_below(&cursor->unpacked, cursor->key.high, true) : cursor->unpacked.n_rows;
  return cursor->row < cursor->end_row;
}

static bool has_unpacked(const Cursor *cursor, const Part *part, int64_t event) {
  return cursor->unpacked.layout == &part->layout && cursor->unpacked.event == event;
}

static bool next_in_part(Cursor *cursor) {
  const Part *part = &cursor->shown->parts[cursor->part];
  while (cursor->source && db_step(cursor->source)) {
    if (!part->layout.packed) return true;
    if (!has_unpacked(cursor, part, sqlite3_column_int64(cursor->source, 0)))
      unpack_event(&cursor->unpacked, &part->layout, cursor->source, &cursor->blob);
    if (find_rows_in_event(cursor)) return true;
  }
  cursor->source = NULL;
  return false;
}

static bool first_in_part(Cursor *cursor) {
  const Part *part = &cursor->shown->parts[cursor->part];
  const bool one_event = cursor->event.low == cursor->event.high;
  if (one_event && has_unpacked(cursor, part, cursor->event.low)) return find_rows_in_event(cursor);
  const bool by_key = one_event && cursor->key.low == cursor->key.high && !part->layout.packed;
  cursor->source = part->layout.packed ? cursor->packed_events
                   : by_key            ? cursor->plain_rows_of_event
                                       : cursor->plain_rows;
  DB_BIND(cursor->source, SQL_INT(part->run), SQL_TEXT(part->layout.node),
          SQL_INT(cursor->event.low), SQL_INT(by_key ? cursor->key.low : cursor->event.high));
  return next_in_part(cursor);
}

static void advance(void *context) {
  Cursor *cursor = context;
  const Shown *shown = cursor->shown;
  if (cursor->source && next_in_part(cursor)) return;
  cursor->row = cursor->end_row = 0;
  while (++cursor->part < shown->n_parts)
    if (is_wanted(cursor, &shown->parts[cursor->part]) && first_in_part(cursor)) return;
}

// ---- SQLite's callbacks ----

// A failure must not jump through SQLite.
static int guarded(sqlite3_vtab *table, void (*body)(void *), void *context) {
  RfFailure failure;
  if (rf_attempt(body, context, &failure)) return SQLITE_OK;
  sqlite3_free(table->zErrMsg);
  table->zErrMsg = sqlite3_mprintf("%s", failure.message);
  return failure.status == RF_USAGE ? SQLITE_CORRUPT : SQLITE_ERROR;
}

static int connect_table(sqlite3 *db, void *shown, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **message) {
  (void)argc, (void)argv, (void)message;
  const int code = sqlite3_declare_vtab(db, ((Shown *)shown)->declaration);
  if (code != SQLITE_OK) return code;
  VirtualTable *table = sqlite3_malloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = (VirtualTable){.shown = shown};
  *result = &table->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
  sqlite3_free(table);
  return SQLITE_OK;
}

// Whether the order asked for is that of the key, given the columns that are fixed.
static bool is_in_key_order(const sqlite3_index_info *query, int n_key_columns) {
  int column = 0;
  for (int i = 0; i < query->nOrderBy; i++, column++) {
    while (column < query->aOrderBy[i].iColumn && (query->idxNum >> column & 1)) column++;
    if (query->aOrderBy[i].desc || query->aOrderBy[i].iColumn != column) return false;
  }
  return column <= n_key_columns;
}

// SQLite checks each condition again, so looking rows up need only narrow the search.
static int plan_lookup(sqlite3_vtab *table, sqlite3_index_info *query) {
  static const double narrowing[N_LOOKUP_COLUMNS] = {2, 2, 1000, 250};
  const Layout *layout = &((VirtualTable *)table)->shown->parts[0].layout;
  const int n_usable = rf_is_real(layout->fields[0].column.type) ? COLUMN_KEY : N_LOOKUP_COLUMNS;
  double rows = 1e6;
  for (int column = 0, n_fixed = 0; column < n_usable; column++)
    for (int i = 0; i < query->nConstraint && !(query->idxNum >> column & 1); i++) {
      const struct sqlite3_index_constraint *condition = &query->aConstraint[i];
      if (!condition->usable || condition->iColumn != column ||
          condition->op != SQLITE_INDEX_CONSTRAINT_EQ ||
          sqlite3_stricmp(sqlite3_vtab_collation(query, i), "BINARY") != 0)
        continue;
      query->aConstraintUsage[i].argvIndex = ++n_fixed;
      query->idxNum |= 1 << column;
      rows /= narrowing[column];
    }
  query->estimatedRows = (sqlite3_int64)rows;
  query->estimatedCost = query->idxNum >> COLUMN_EVENT & 1 ? rows : rows + 1e5;
  query->orderByConsumed = is_in_key_order(query, COLUMN_KEY + layout->n_keys);
  return SQLITE_OK;
}

static void add_idle_cursor(void *context) {
  Shown *shown = context;
  RfPool *pool = shown->pool;
  Cursor *cursor = NEW(pool, Cursor, 1);
  cursor->shown = shown;
  cursor->unpacked.pool = rf_pool_new(pool);
  cursor->packed_events =
      db_prepare(pool, shown->db,
                 "SELECT event, rows, block, start FROM main.packed_events WHERE table_name = %Q"
                 " AND run = ? AND node = ? AND event BETWEEN ? AND ? ORDER BY event",
                 shown->name);
  const char *columns = db_quoted_names(pool, shown->columns);
  cursor->plain_rows =
      db_prepare(pool, shown->db,
                 "SELECT %s FROM main.\"%w\" WHERE run = ? AND node = ? AND event BETWEEN ? AND ?",
                 columns, shown->name);
  cursor->plain_rows_of_event = db_prepare(
      pool, shown->db,
      "SELECT %s FROM main.\"%w\" WHERE run = ? AND node = ? AND event = ? AND \"%w\" = ?", columns,
      shown->name, shown->columns.items[COLUMN_KEY]);
  shown->idle = cursor;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
  Shown *shown = ((VirtualTable *)table)->shown;
  const int code = shown->idle ? SQLITE_OK : guarded(table, add_idle_cursor, shown);
  if (!shown->idle) return code;
  *result = &shown->idle->base;
  shown->idle = shown->idle->next_idle;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  sqlite3_reset(cursor->packed_events);
  sqlite3_reset(cursor->plain_rows);
  sqlite3_reset(cursor->plain_rows_of_event);
  sqlite3_blob_close(cursor->blob);
  sqlite3_value_free(cursor->node);
  cursor->blob = NULL;
  cursor->node = NULL;
  cursor->next_idle = cursor->shown->idle;
  cursor->shown->idle = cursor;
  return SQLITE_OK;
}

static Range range_equal_to(sqlite3_value *value) {
  if (!value || sqlite3_value_type(value) != SQLITE_INTEGER) return (Range){INT64_MIN, INT64_MAX};
  return (Range){sqlite3_value_int64(value), sqlite3_value_int64(value)};
}

static int start_lookup(sqlite3_vtab_cursor *base, int plan, const char *unused, int argc,
                        sqlite3_value **argv) {
  (void)unused;
  Cursor *cursor = (Cursor *)base;
  cursor->source = NULL;
  cursor->part = cursor->shown->n_parts;
  for (int i = 0; i < argc; i++)
    if (sqlite3_value_type(argv[i]) == SQLITE_NULL) return SQLITE_OK; // nothing equals NULL

  sqlite3_value *fixed[N_LOOKUP_COLUMNS];
  for (int column = 0; column < N_LOOKUP_COLUMNS; column++)
    fixed[column] = plan >> column & 1 ? *argv++ : NULL;
  cursor->run = range_equal_to(fixed[COLUMN_RUN]);
  cursor->event = range_equal_to(fixed[COLUMN_EVENT]);
  cursor->key = range_equal_to(fixed[COLUMN_KEY]);
  sqlite3_value_free(cursor->node);
  cursor->node = sqlite3_value_dup(fixed[COLUMN_NODE]);
  cursor->part = -1;
  return guarded(base->pVtab, advance, cursor);
}

static int next_row(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  return ++cursor->row < cursor->end_row ? SQLITE_OK : guarded(base->pVtab, advance, cursor);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
  return ((Cursor *)base)->part >= ((Cursor *)base)->shown->n_parts;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  const Cursor *cursor = (Cursor *)base;
  const Part *part = &cursor->shown->parts[cursor->part];
  if (!part->layout.packed) {
    sqlite3_result_value(result, sqlite3_column_value(cursor->source, column));
  } else if (column == COLUMN_NODE) {
    sqlite3_result_text(result, part->layout.node, -1, SQLITE_STATIC);
  } else if (column < COLUMN_KEY) {
    sqlite3_result_int64(result, column == COLUMN_RUN ? part->run : cursor->unpacked.event);
  } else if (part->fields[column] >= 0) {
    const SqlValue value = unpacked_value(&cursor->unpacked, part->fields[column], cursor->row);
    if (value.type == SQLITE_INTEGER) sqlite3_result_int64(result, value.integer);
    if (value.type == SQLITE_FLOAT) sqlite3_result_double(result, value.real);
  }
  return SQLITE_OK;
}

static const sqlite3_module callbacks = {.xCreate = connect_table,
                                         .xConnect = connect_table,
                                         .xBestIndex = plan_lookup,
                                         .xDisconnect = disconnect_table,
                                         .xDestroy = disconnect_table,
                                         .xOpen = open_cursor,
                                         .xClose = close_cursor,
                                         .xFilter = start_lookup,
                                         .xNext = next_row,
                                         .xEof = is_at_end,
                                         .xColumn = read_column};

// ---- Declaring the tables ----

static void load_parts(Shown *shown) {
  RfPool *pool = shown->pool;
  sqlite3_stmt *outputs = db_prepare(
      pool, shown->db, "SELECT run, node FROM outputs WHERE table_name = %Q ORDER BY run, node",
      shown->name);
  while (db_step(outputs)) {
    Part *part = APPEND(pool, shown->parts, shown->n_parts);
    part->run = sqlite3_column_int64(outputs, 0);
    part->layout = load_layout(pool, shown->db, part->run, shown->name, db_column(outputs, 1));
    part->fields = NEW(pool, int, shown->columns.count);
    for (int column = 0; column < shown->columns.count; column++)
      part->fields[column] = find_field(&part->layout, shown->columns.items[column]);
  }
}

static void show_table(RfPool *pool, sqlite3 *db, const char *name) {
  Shown *shown = NEW(pool, Shown, 1);
  *shown = (Shown){.pool = pool, .db = db, .name = name};
  shown->columns = db_names(pool, db, "SELECT name FROM pragma_table_info(%Q)", name);
  if (shown->columns.count < N_LOOKUP_COLUMNS) return; // its owner has dropped it
  shown->declaration = db_text(pool, db, "SELECT sql FROM sqlite_schema WHERE name = %Q", name);
  load_parts(shown);
  const char *module = rf_text(pool, "unpack_%s", name);
  if (sqlite3_create_module(db, module, &callbacks, shown) != SQLITE_OK) db_fail(db);
  db_execute(db, "CREATE VIRTUAL TABLE temp.\"%w\" USING \"%w\"", name, module);
}

void show_packed_tables(RfPool *pool, sqlite3 *db) {
  pool = rf_pool_new(pool); // cursors are made later, but must outlive the statements that use them
  const RfNames names =
      db_names(pool, db, "SELECT DISTINCT table_name FROM outputs WHERE storage = 'packed'");
  for (int i = 0; i < names.count; i++) show_table(pool, db, names.items[i]);
}
