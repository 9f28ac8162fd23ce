#include "engine/store/virtual.h"

#include "engine/store/unpack.h"

// Every output table starts with these columns. A plan has a bit for each that a query fixes.
enum { COLUMN_RUN, COLUMN_NODE, COLUMN_EVENT, COLUMN_KEY, N_LOOKUP_COLUMNS };

typedef struct {
  int64_t low, high;
} Range;

// What one node stored in one run. The rest is loaded when a query first comes to its rows.
typedef struct {
  int64_t run;
  const char *node;
  Layout layout;
  const char *folder; // of its Arrow files
  int *fields;        // for each column of the table; -1 where this run lacks it
} Part;

// The parts of one run, or of all.
typedef struct Parts {
  struct Parts *next;
  Range runs;
  int count;
  Part *items;
} Parts;

enum { N_CHAINS = 256 };

typedef struct {
  RfPool *pool;
  sqlite3 *db;
  const char *name, *declaration;
  RfNames columns;
  int n_keys; // with run, node and event
  bool has_real_key;
  Parts *known[N_CHAINS]; // by run
  struct Cursor *idle;    // closed cursors, kept since a subquery opens one for each outer row
} Shown;

typedef struct {
  sqlite3_vtab base;
  Shown *shown;
} VirtualTable;

typedef struct Cursor {
  sqlite3_vtab_cursor base;
  struct Cursor *next_idle;
  Shown *shown;
  sqlite3_stmt *packed_events, *column_events, *plain_rows, *plain_rows_of_event;
  sqlite3_blob *blob;
  LoadedBlock block;
  UnpackedEvent unpacked;
  // What is looked for.
  Range run, event, key;
  sqlite3_value *node; // NULL for any
  // Where it stands. `source` is the statement that gives the part's further events or rows.
  const Parts *parts;
  int part;
  sqlite3_stmt *source;
  int32_t row, end_row;
} Cursor;

// ---- Finding parts ----

static const Parts *parts_of(Shown *shown, Range runs) {
  Parts **chain = &shown->known[(uint64_t)runs.low % N_CHAINS];
  for (const Parts *parts = *chain; parts; parts = parts->next)
    if (parts->runs.low == runs.low && parts->runs.high == runs.high) return parts;
  RfPool *pool = shown->pool, *scratch = rf_pool_new(pool);
  Parts *parts = NEW(pool, Parts, 1);
  *parts = (Parts){*chain, .runs = runs};
  sqlite3_stmt *outputs = db_prepare(scratch, shown->db,
                                     "SELECT run, node FROM main.outputs WHERE table_name = %Q"
                                     " AND run BETWEEN ? AND ? ORDER BY run, node",
                                     shown->name);
  DB_BIND(outputs, SQL_INT(runs.low), SQL_INT(runs.high));
  while (db_step(outputs))
    *APPEND(pool, parts->items, parts->count) =
        (Part){sqlite3_column_int64(outputs, 0), .node = db_column_copy(pool, outputs, 1)};
  rf_pool_free(scratch);
  return *chain = parts;
}

static void load_part(const Shown *shown, Part *part) {
  part->layout = load_layout(shown->pool, shown->db, part->run, shown->name, part->node);
  if (part->layout.storage == STORAGE_COLUMNS)
    part->folder = check_column_files(shown->pool, shown->db, part->run, &part->layout);
  part->fields = NEW(shown->pool, int, shown->columns.count);
  for (int column = 0; column < shown->columns.count; column++)
    part->fields[column] = find_field(&part->layout, shown->columns.items[column]);
}

static bool is_wanted(const Cursor *cursor, const Part *part) {
  return !cursor->node || rf_same_text(part->node, (const char *)sqlite3_value_text(cursor->node));
}

// ---- Finding rows ----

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

static void unpack_next(Cursor *cursor, const Part *part) {
  const bool packed = part->layout.storage == STORAGE_PACKED;
  const int64_t event = sqlite3_column_int64(cursor->source, packed ? 0 : 5);
  if (has_unpacked(cursor, part, event)) return;
  if (packed) {
    unpack_event(&cursor->unpacked, &part->layout, cursor->source, &cursor->blob);
    return;
  }
  cursor->unpacked.layout = NULL; // its values go with the block
  load_block(&cursor->block, part->folder, &part->layout, cursor->source);
  unpack_from_block(&cursor->unpacked, &part->layout, &cursor->block, event);
}

static bool next_in_part(Cursor *cursor) {
  const Part *part = &cursor->parts->items[cursor->part];
  while (cursor->source && db_step(cursor->source)) {
    if (part->layout.storage == STORAGE_ROWS) return true;
    unpack_next(cursor, part);
    if (find_rows_in_event(cursor)) return true;
  }
  cursor->source = NULL;
  return false;
}

static bool first_in_part(Cursor *cursor) {
  Part *part = &cursor->parts->items[cursor->part];
  if (!part->fields) load_part(cursor->shown, part);
  const StorageMode storage = part->layout.storage;
  const bool one_event = cursor->event.low == cursor->event.high;
  if (one_event && has_unpacked(cursor, part, cursor->event.low)) return find_rows_in_event(cursor);
  const bool by_key = one_event && cursor->key.low == cursor->key.high && storage == STORAGE_ROWS;
  cursor->source = storage == STORAGE_PACKED    ? cursor->packed_events
                   : storage == STORAGE_COLUMNS ? cursor->column_events
                   : by_key                     ? cursor->plain_rows_of_event
                                                : cursor->plain_rows;
  DB_BIND(cursor->source, SQL_INT(part->run), SQL_TEXT(part->layout.node),
          SQL_INT(cursor->event.low), SQL_INT(by_key ? cursor->key.low : cursor->event.high));
  return next_in_part(cursor);
}

static void advance(void *context) {
  Cursor *cursor = context;
  if (cursor->source && next_in_part(cursor)) return;
  cursor->row = cursor->end_row = 0;
  while (++cursor->part < cursor->parts->count)
    if (is_wanted(cursor, &cursor->parts->items[cursor->part]) && first_in_part(cursor)) return;
}

static void find_first_row(void *context) {
  Cursor *cursor = context;
  cursor->parts = parts_of(cursor->shown, cursor->run);
  cursor->source = NULL;
  cursor->part = -1;
  advance(cursor);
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
  const Shown *shown = ((VirtualTable *)table)->shown;
  const int n_usable = shown->has_real_key ? COLUMN_KEY : N_LOOKUP_COLUMNS;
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
  query->orderByConsumed = is_in_key_order(query, shown->n_keys);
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
  cursor->block.pool = rf_pool_new(pool);
  cursor->column_events = db_prepare(
      pool, shown->db,
      "SELECT " BLOCK_COLUMNS
      ", event FROM column_events CROSS JOIN column_blocks USING(run, block)"
      " WHERE table_name = %Q AND run = ? AND node = ? AND event BETWEEN ? AND ? ORDER BY event",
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
  sqlite3_reset(cursor->column_events);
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
  cursor->parts = NULL;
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
  return guarded(base->pVtab, find_first_row, cursor);
}

static int next_row(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  return ++cursor->row < cursor->end_row ? SQLITE_OK : guarded(base->pVtab, advance, cursor);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
  const Cursor *cursor = (Cursor *)base;
  return !cursor->parts || cursor->part >= cursor->parts->count;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
  const Cursor *cursor = (Cursor *)base;
  const Part *part = &cursor->parts->items[cursor->part];
  if (part->layout.storage == STORAGE_ROWS) {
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

static void show_table(RfPool *pool, sqlite3 *db, const char *name) {
  Shown *shown = NEW(pool, Shown, 1);
  *shown = (Shown){.pool = pool, .db = db, .name = name};
  shown->columns = db_names(pool, db, "SELECT name FROM pragma_table_info(%Q)", name);
  if (shown->columns.count < N_LOOKUP_COLUMNS) return; // its owner has replaced it
  shown->declaration = db_text(pool, db, "SELECT sql FROM sqlite_schema WHERE name = %Q", name);
  shown->n_keys = (int)db_integer(db, "SELECT max(pk) FROM pragma_table_info(%Q)", name);
  shown->has_real_key = db_integer(
      db, "SELECT type = 'REAL' FROM pragma_table_info(%Q) WHERE cid = %d", name, COLUMN_KEY);
  const char *module = rf_text(pool, "unpack_%s", name);
  if (sqlite3_create_module(db, module, &callbacks, shown) != SQLITE_OK) db_fail(db);
  db_execute(db, "CREATE VIRTUAL TABLE temp.\"%w\" USING \"%w\"", name, module);
}

void show_stored_tables(RfPool *pool, sqlite3 *db) {
  pool = rf_pool_new(pool); // cursors are made later, but must outlive the statements that use them
  // Primary keys answer this, however many runs there are. The last may be about to get its rows.
  const RfNames names =
      db_names(pool, db,
               "SELECT name FROM sqlite_schema WHERE type = 'table' AND"
               " (EXISTS(SELECT * FROM packed_events WHERE table_name = name) OR"
               "  EXISTS(SELECT * FROM column_files WHERE table_name = name) OR"
               "  EXISTS(SELECT * FROM outputs WHERE run = (SELECT max(run) FROM runs)"
               "   AND table_name = name AND storage <> 'rows'))");
  for (int i = 0; i < names.count; i++) show_table(pool, db, names.items[i]);
}
