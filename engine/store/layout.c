#include "engine/store/layout.h"

#include <string.h>
#include <strings.h>

#include "engine/store/schema.h"

static const char *const type_names[] = {
    [TYPE_I8] = "int8",     [TYPE_U8] = "uint8",   [TYPE_I16] = "int16", [TYPE_U16] = "uint16",
    [TYPE_I32] = "int32",   [TYPE_U32] = "uint32", [TYPE_I64] = "int64", [TYPE_U64] = "uint64",
    [TYPE_F32] = "float32", [TYPE_F64] = "float64"};
static const char *const role_names[] = {[ROLE_ROW_NUMBER] = "row_number",
                                         [ROLE_KEY] = "key",
                                         [ROLE_VALUE] = "value",
                                         [ROLE_NULLABLE] = "nullable"};

static void add_field(RfPool *pool, Layout *layout, Field field) {
  *APPEND(pool, layout->fields, layout->n_fields) = field;
  layout->n_keys += field.role <= ROLE_KEY;
}

Layout layout_of_output(RfPool *pool, const OutputRecord *output, StorageMode storage) {
  const RfTableType *type = output->type;
  Layout layout = {
      .table = type->name, .node = output->node, .meaning = type->meaning, .storage = storage};
  const RfNames keys = rf_split_text(pool, type->row_name ? NULL : type->key, " ");
  if (keys.count == 0) {
    const RfColumn number = {type->row_name ? type->row_name : "row", TYPE_I32, sizeof(int32_t), "",
                             "number of the row within its event, from 0"};
    add_field(pool, &layout, (Field){number, ROLE_ROW_NUMBER, -1});
  }
  for (int i = 0; i < keys.count; i++) {
    const int column = rf_find_column(type, keys.items[i]);
    add_field(pool, &layout, (Field){type->columns[column], ROLE_KEY, column});
  }
  FOR_COLUMNS (column, type, output->columns) {
    const char *name = type->columns[column].name;
    const Role role = rf_has_word(type->nullable, name) ? ROLE_NULLABLE : ROLE_VALUE;
    if (rf_find_name(keys, name) < 0)
      add_field(pool, &layout, (Field){type->columns[column], role, column});
  }
  return layout;
}

const char *output_name(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout) {
  const int64_t n_nodes = db_integer(
      db, "SELECT count(*) FROM outputs WHERE run = %lld AND table_name = %Q", run, layout->table);
  const char *name =
      n_nodes > 1 ? rf_text(pool, "%s.%s", layout->node, layout->table) : layout->table;
  if (!*name || *name == '.' || strchr(name, '/'))
    rf_fail(RF_USAGE, "%s: '%s' cannot be a file's name", sqlite3_db_filename(db, "main"), name);
  return name;
}

const char *field_list(RfPool *pool, const Layout *layout, int count) {
  RfNames names = {0};
  for (int i = 0; i < count; i++) rf_add_name(pool, &names, layout->fields[i].column.name);
  return db_quoted_names(pool, names);
}

int find_field(const Layout *layout, const char *name) {
  for (int i = 0; i < layout->n_fields; i++)
    if (rf_same_text(layout->fields[i].column.name, name)) return i;
  return -1;
}

static const char *declaration(RfPool *pool, const Field *field) {
  const char *name = field->column.name;
  return rf_text(pool, "%s %s", db_quoted_names(pool, (RfNames){1, &name}),
                 rf_is_real(field->column.type) ? "REAL" : "INTEGER");
}

static void create_table(RfPool *pool, sqlite3 *db, const Layout *layout) {
  RfNames columns = {0};
  for (int i = 0; i < layout->n_fields; i++)
    rf_add_name(pool, &columns, declaration(pool, &layout->fields[i]));
  db_execute(db,
             "CREATE TABLE \"%w\"(run INTEGER, node TEXT, event INTEGER, %s,"
             " PRIMARY KEY(run, node, event, %s)) WITHOUT ROWID",
             layout->table, rf_join_names(pool, columns, ", "),
             field_list(pool, layout, layout->n_keys));
  describe_output_key(pool, db, layout->table, layout->n_keys);
}

// To SQL they would be one name, and to the catalogue two.
static void check_spelling(sqlite3 *db, RfNames known, const char *name) {
  for (int i = 0; i < known.count; i++)
    if (strcasecmp(known.items[i], name) == 0 && !rf_same_text(known.items[i], name))
      rf_fail(RF_USAGE,
              "%s: it has '%s', which SQL does not tell from '%s'; spell them alike, or store this "
              "run in another database",
              sqlite3_db_filename(db, "main"), known.items[i], name);
}

static void widen_table(RfPool *pool, sqlite3 *db, const Layout *layout, RfNames columns) {
  const char *key = db_quoted_names(
      pool, db_names(pool, db, "SELECT name FROM pragma_table_info(%Q) WHERE pk ORDER BY pk",
                     layout->table));
  const char *wanted =
      rf_text(pool, "\"run\", \"node\", \"event\", %s", field_list(pool, layout, layout->n_keys));
  if (!rf_same_text(key, wanted))
    rf_fail(RF_USAGE, "%s: its table %s is not keyed on %s; store this run in another database",
            sqlite3_db_filename(db, "main"), layout->table, wanted);
  check_spelling(db, db_names(pool, db, "SELECT name FROM sqlite_master"), layout->table);
  for (int i = 0; i < layout->n_fields; i++)
    check_spelling(db, columns, layout->fields[i].column.name);
  for (int i = 0; i < layout->n_fields; i++)
    if (rf_find_name(columns, layout->fields[i].column.name) < 0)
      db_execute(db, "ALTER TABLE \"%w\" ADD COLUMN %s", layout->table,
                 declaration(pool, &layout->fields[i]));
}

void save_layout(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout) {
  const RfNames columns =
      db_names(pool, db, "SELECT name FROM pragma_table_info(%Q)", layout->table);
  if (columns.count)
    widen_table(pool, db, layout, columns);
  else
    create_table(pool, db, layout);

  db_execute(db, "INSERT INTO outputs VALUES(%lld, %Q, %Q, %Q, %Q)", run, layout->table,
             layout->node, storage_name(layout->storage), layout->meaning);
  sqlite3_stmt *insert =
      db_prepare(pool, db, "INSERT INTO output_columns VALUES(%lld, %Q, %Q, ?, ?, ?, ?, ?, ?)", run,
                 layout->table, layout->node);
  for (int i = 0; i < layout->n_fields; i++) {
    const RfColumn *column = &layout->fields[i].column;
    DB_RUN(insert, SQL_INT(i), SQL_TEXT(column->name), SQL_TEXT(type_names[column->type]),
           SQL_TEXT(role_names[layout->fields[i].role]), SQL_TEXT(column->unit ? column->unit : ""),
           SQL_TEXT(column->meaning));
  }
}

static _Noreturn void refuse_layout(sqlite3 *db, const char *table) {
  rf_fail(RF_USAGE, "%s: damaged: output_columns does not describe the table %s",
          sqlite3_db_filename(db, "main"), table);
}

Layout load_layout(RfPool *pool, sqlite3 *db, int64_t run, const char *table, const char *node) {
  Layout layout = {.table = rf_text(pool, "%s", table), .node = rf_text(pool, "%s", node)};
  RfPool *scratch = rf_pool_new(pool);
  sqlite3_stmt *rows =
      db_prepare(scratch, db,
                 "SELECT name, type, role, unit, output_columns.meaning, outputs.meaning, storage"
                 " FROM output_columns JOIN outputs USING(run, table_name, node)"
                 " WHERE run = %lld AND table_name = %Q AND node = %Q ORDER BY position",
                 run, table, node);
  while (db_step(rows)) {
    const int type = rf_find_name((RfNames){COUNT_OF(type_names), (const char **)type_names},
                                  db_column(rows, 1));
    const int role = rf_find_name((RfNames){COUNT_OF(role_names), (const char **)role_names},
                                  db_column(rows, 2));
    if (type < 0 || role < 0) refuse_layout(db, table);
    const RfColumn column = {db_column_copy(pool, rows, 0), (RfValueType)type,
                             rf_value_size((RfValueType)type), db_column_copy(pool, rows, 3),
                             db_column_copy(pool, rows, 4)};
    add_field(pool, &layout, (Field){column, (Role)role, -1});
    if (!layout.meaning) layout.meaning = db_column_copy(pool, rows, 5);
    layout.storage = stored_as(db_column(rows, 6));
  }
  rf_pool_free(scratch);
  if (layout.n_keys == 0 || layout.storage == STORAGE_NONE) refuse_layout(db, table);
  return layout;
}

Layout *load_layouts(RfPool *pool, sqlite3 *db, int64_t run, int *count) {
  sqlite3_stmt *outputs = db_prepare(pool, db,
                                     "SELECT table_name, node FROM outputs"
                                     " LEFT JOIN nodes USING(run, node) WHERE run = %lld"
                                     " ORDER BY position, table_name",
                                     run);
  Layout *layouts = NULL;
  for (*count = 0; db_step(outputs);)
    *APPEND(pool, layouts, *count) =
        load_layout(pool, db, run, db_column(outputs, 0), db_column(outputs, 1));
  return layouts;
}
