#include "modules/cells/cell_numbers.h"

#include <stdlib.h>

static const char *identifier_text(RfPool *pool, const CellNumbers *numbers, int64_t identifier) {
  if (numbers->identifiers.is_unsigned)
    return rf_text(pool, "%llu", (unsigned long long)identifier);
  return rf_text(pool, "%lld", (long long)identifier);
}

const char *cell_name(RfPool *pool, const CellNumbers *numbers, int32_t cell) {
  const int64_t *values = numbers->identifiers.values;
  return identifier_text(pool, numbers, values ? values[cell] : cell);
}

void reject_cell(RfSetup *setup, const CellNumbers *numbers, int32_t cell, const char *format,
                 ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  rf_setup_reject_row(setup, numbers->geometry, numbers->rows ? numbers->rows[cell] : cell,
                      "cell %s %s", cell_name(setup->pool, numbers, cell), cause);
}

static const char *absence(RfPool *pool, const CellNumbers *numbers, const char *what,
                           int64_t identifier) {
  return rf_text(pool, "%s %s is not in the geometry, whose cells are %s%s to %s", what,
                 identifier_text(pool, numbers, identifier),
                 has_own_identifiers(numbers) ? "some of " : "", cell_name(pool, numbers, 0),
                 cell_name(pool, numbers, numbers->identifiers.count - 1));
}

typedef struct {
  uint64_t key;
  int32_t row;
} RankedRow;

static int by_key(const void *first, const void *second) {
  const RankedRow *a = first, *b = second;
  return a->key == b->key ? a->row - b->row : (a->key > b->key) - (a->key < b->key);
}

static const int32_t *rows_in_order(RfPool *pool, const int64_t *given, RfIdentifiers identifiers) {
  const uint64_t sign = identifiers.is_unsigned ? 0 : (uint64_t)1 << 63;
  RfPool *scratch = rf_pool_new(pool);
  RankedRow *ranked = NEW(scratch, RankedRow, identifiers.count);
  for (int32_t row = 0; row < identifiers.count; row++)
    ranked[row] = (RankedRow){(uint64_t)given[row] ^ sign, row};
  qsort(ranked, (size_t)identifiers.count, sizeof *ranked, by_key);
  int32_t *rows = NEW(pool, int32_t, identifiers.count);
  for (int32_t cell = 0; cell < identifiers.count; cell++) rows[cell] = ranked[cell].row;
  rf_pool_free(scratch);
  return rows;
}

static void reorder(RfPool *pool, RfTable *table, const RfTableType *type, const int32_t *rows) {
  for (int column = 0; column < type->n_columns; column++) {
    const char *from = table->columns[column];
    if (!from) continue;
    const size_t size = type->columns[column].size;
    char *to = table->columns[column] = rf_pool_alloc(pool, (size_t)table->rows.count, size);
    for (int32_t cell = 0; cell < table->rows.count; cell++)
      memcpy(to + (size_t)cell * size, from + (size_t)rows[cell] * size, size);
  }
}

static bool counts_from_zero(const int64_t *values, int32_t count) {
  for (int32_t row = 0; row < count; row++)
    if (values[row] != row) return false;
  return true;
}

static void index_identifiers(RfSetup *setup, CellNumbers *numbers, const int64_t *values) {
  CellLookup *lookup = &numbers->lookup;
  while ((int64_t)1 << lookup->slot_bits < 4 * (int64_t)lookup->n_cells) lookup->slot_bits++;
  int32_t *slots = NEW(setup->pool, int32_t, (size_t)1 << lookup->slot_bits);
  lookup->identifiers = numbers->identifiers.values = values;
  lookup->slots = slots;
  for (int32_t cell = 0; cell < lookup->n_cells; cell++) {
    int32_t *slot = &slots[slot_of_identifier(lookup, values[cell])];
    if (*slot) reject_cell(setup, numbers, cell, "is listed twice");
    *slot = cell + 1;
  }
}

static const int32_t *inverted(RfPool *pool, const int32_t *order, int32_t count) {
  int32_t *inverse = NEW(pool, int32_t, count);
  for (int32_t i = 0; i < count; i++) inverse[order[i]] = i;
  return inverse;
}

CellNumbers read_cells(RfSetup *setup, const RfFileTable *geometry, RfViewAt view) {
  rf_setup_table(setup, geometry, view);
  RfTable table;
  rf_table_from_view(&table, geometry->type, view);
  const int32_t count = table.rows.count;
  if (count == 0) rf_setup_reject_row(setup, geometry, -1, "the geometry has no cells");

  CellNumbers numbers = {.identifiers.count = count, .geometry = geometry, .lookup.n_cells = count};
  const int column = rf_find_column(geometry->type, "cell");
  const int64_t *given = table.columns[column];
  if (given && !counts_from_zero(given, count)) {
    // Only values decide the results' type, so that it is the same for every file format.
    const bool came_unsigned = rf_setup_is_unsigned(setup, geometry, "cell");
    for (int32_t row = 0; row < count; row++)
      numbers.identifiers.is_unsigned |= came_unsigned && given[row] < 0;
    numbers.rows = rows_in_order(setup->pool, given, numbers.identifiers);
    numbers.cells_by_row = inverted(setup->pool, numbers.rows, count);
    reorder(setup->pool, &table, geometry->type, numbers.rows);
    rf_table_to_view(&table, geometry->type, view);
    if (!counts_from_zero(table.columns[column], count))
      index_identifiers(setup, &numbers, table.columns[column]);
  }
  *NEW_CONSTANT(setup, RfIdentifiers) = numbers.identifiers;
  return numbers;
}

int32_t cell_in_table(RfSetup *setup, const CellNumbers *numbers, const RfFileTable *table,
                      int32_t row, const char *what, int64_t identifier) {
  const int32_t cell = find_cell(&numbers->lookup, identifier);
  if (cell < 0)
    rf_setup_reject_row(setup, table, row, "%s", absence(setup->pool, numbers, what, identifier));
  return cell;
}

void load_cell_numbers(RfLoad *load, const CellNumbers *numbers, const RfFileTable *table,
                       const char *column, Rows rows, int32_t *cells) {
  NumberingArgs args = {rows, numbers->lookup, .cells = cells, .first_bad = load->first_bad};
  CellLookup *lookup = &args.lookup;
  if (has_own_identifiers(numbers)) args.given = rf_load_identifiers(load, table, column, rows);
  lookup->identifiers = LOAD_CONSTANT(load, lookup->identifiers, lookup->n_cells);
  lookup->slots = LOAD_CONSTANT(load, lookup->slots, (size_t)1 << lookup->slot_bits);
  number_listed_cells(load->on, rows.n_events, &args);
  const int32_t row = rf_load_bad_row(load);
  if (row < 0) return;
  const int32_t event = event_of(rows, row);
  rf_load_reject(load, table, event, row - rows.offsets[event], "%s",
                 absence(load->pool, numbers, column, args.given ? args.given[row] : cells[row]));
}

void load_dense_numbers(RfLoad *load, const CellNumbers *numbers, const RfFileTable *table,
                        Rows rows, int32_t *cells) {
  const int32_t n_cells = numbers->lookup.n_cells;
  NumberingArgs args = {rows, numbers->lookup, .first_bad = load->first_bad};
  args.cells = cells;
  args.cells_by_row = LOAD_CONSTANT(load, numbers->cells_by_row, n_cells);
  number_dense_cells(load->on, rows.n_events, &args);
  const int32_t row = rf_load_bad_row(load);
  if (row < 0) return;
  const int32_t event = event_of(rows, row);
  rf_load_reject(load, table, event, -1,
                 "no column 'cell', and %d rows; without it an event needs one for each of the "
                 "geometry's %d cells. A source's `tables` key in YAML maps other names",
                 rows.offsets[event + 1] - row, n_cells);
}
