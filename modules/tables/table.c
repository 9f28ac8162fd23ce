// A source for any table, with the columns that its input has.
#include <stdlib.h>

#include "kernels/tables/row_numbers.h"
#include "recoflow/module.h"

typedef struct {
  const char *name;
  RfTexts columns;
  RfRecords types;
} TableParams;

typedef struct {
  int32_t type;
} TypeChoice;

typedef struct {
  const RfAnyTable *table;
  RfColumnSet key;
} TableState;

static const RfParam type_field[] = {
    {CHOICE_PARAM(TypeChoice, type, NULL, "The column's type"),
     .choices = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64"},
    {0}};

static const RfParam params[] = {
    {PARAM(TableParams, name, NULL, "", "The table's name, in the input and in the database")},
    {PARAM(TableParams, columns, "[]", "", "The columns to read; none is all")},
    {MAP_PARAM(TableParams, types, type_field, "{}", "By column: its type, if not float64")},
    {0}};

static void configure(RfSetup *setup) {
  const TableParams *given = setup->params;
  RfValueType *types = NEW(setup->pool, RfValueType, given->types.count);
  for (int i = 0; i < given->types.count; i++)
    types[i] = (RfValueType)((const TypeChoice *)given->types.items)[i].type;
  TableState *state = setup->state;
  state->table = rf_setup_any_table(
      setup, (RfTableChoice){given->name,
                             {given->columns.count, (const char **)given->columns.items},
                             {given->types.count, given->types.names},
                             types});
  state->key = rf_column_set(state->table->file.type, state->table->file.type->key);
}

typedef struct {
  const TableState *state;
  const RfTable *table;
} Keys;

static int by_key(const void *first, const void *second, void *context) {
  const Keys *keys = context;
  const RfTableType *type = keys->state->table->file.type;
  FOR_COLUMNS (column, type, keys->state->key) {
    const RfValueType kind = type->columns[column].type;
    const int64_t a = rf_integer_at(kind, keys->table->columns[column], *(const int32_t *)first);
    const int64_t b = rf_integer_at(kind, keys->table->columns[column], *(const int32_t *)second);
    if (a != b) return a < b ? -1 : 1;
  }
  return 0;
}

// The database could not hold two rows with one key.
static void check_keys(RfLoad *load, Keys keys) {
  const Rows rows = keys.table->rows;
  const RfFileTable *file = &keys.state->table->file;
  int32_t *order = LOAD_SCRATCH(load, int32_t, rows.count);
  for (int32_t event = 0; event < rows.n_events; event++) {
    const int32_t first = rows.offsets[event], count = rows.offsets[event + 1] - first;
    bool rising = true;
    for (int32_t i = 0; i < count; i++) {
      order[i] = first + i;
      rising = rising && (i == 0 || by_key(&order[i - 1], &order[i], &keys) < 0);
    }
    if (rising) continue;
    qsort_r(order, (size_t)count, sizeof *order, by_key, &keys);
    for (int32_t i = 1; i < count; i++)
      if (by_key(&order[i - 1], &order[i], &keys) == 0)
        rf_load_reject(load, file, event, max_i32(order[i - 1], order[i]) - first,
                       "an earlier row has the same '%s', which is the key of a table called %s; "
                       "rename that column under the source's `tables`",
                       file->type->key, file->name);
  }
}

static void load(RfLoad *load) {
  const TableState *state = load->state;
  const RfFileTable *file = &state->table->file;
  const bool has_key = !file->row_column;
  RfNames wanted = {0};
  for (int i = 0; i < file->type->n_columns; i++) {
    const char *name = file->type->columns[i].name;
    if (rf_load_wants(load, 0, name) || (has_key && has_column(state->key, i)))
      rf_add_name(load->pool, &wanted, name);
  }
  if (!has_key) load = rf_load_where(load, file);
  rf_load_table(load, file, rf_join_names(load->pool, wanted, " "),
                (RfViewAt){&state->table->view, load->loaded});
  if (has_key) check_keys(load, (Keys){state, load->loaded});
}

static void run(RfWork *work) {
  const RfAnyTable *any = ((const TableState *)work->state)->table;
  const RfTable *loaded = work->loaded;
  RfTable table = *loaded;
  rf_work_output(work, 0, (RfViewAt){&any->view, &table});
  const int numbers = rf_find_column(any->file.type, any->file.row_column);
  if (numbers >= 0 && table.columns[numbers] && !loaded->columns[numbers])
    number_rows(work->on, work->n_events, &(RowNumberArgs){table.rows, table.columns[numbers]});
}

static const RfTableType any_type = {.name = "any", .meaning = "The table that `name` gives"};

const RfModule table_module = {.name = "table",
                               .summary = "Reads any table, with the columns that its input has",
                               .outputs = (const RfOutput[]){{.type = &any_type}, {0}},
                               .params = params,
                               .params_size = sizeof(TableParams),
                               .state_size = sizeof(TableState),
                               .source =
                                   &(const RfSource){.tables = (const RfFileTable *const[]){NULL},
                                                     .loaded_size = sizeof(RfTable),
                                                     .load = load,
                                                     .gpu_batch = 1024,
                                                     .cpu_batch = 16},
                               .configure = configure,
                               .run = run};
