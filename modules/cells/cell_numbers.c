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

// Where an identifier is in the hash table, or would be. Fibonacci hashing spreads bit fields well.
static uint64_t slot_of(const CellNumbers *numbers, int64_t identifier) {
  uint64_t slot = (uint64_t)identifier * 0x9e3779b97f4a7c15U >> (64 - numbers->slot_bits);
  while (numbers->slots[slot] &&
         numbers->identifiers.values[numbers->slots[slot] - 1] != identifier)
    slot = (slot + 1) & (((uint64_t)1 << numbers->slot_bits) - 1);
  return slot;
}

// -1 if the geometry has no such cell.
static int32_t find_cell(const CellNumbers *numbers, int64_t identifier) {
  if (has_own_identifiers(numbers)) return numbers->slots[slot_of(numbers, identifier)] - 1;
  return identifier >= 0 && identifier < numbers->identifiers.count ? (int32_t)identifier : -1;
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
  const int32_t count = numbers->identifiers.count;
  while ((int64_t)1 << numbers->slot_bits < 4 * (int64_t)count) numbers->slot_bits++;
  int32_t *slots = NEW(setup->pool, int32_t, (size_t)1 << numbers->slot_bits);
  numbers->identifiers.values = values;
  numbers->slots = slots;
  for (int32_t cell = 0; cell < count; cell++) {
    int32_t *slot = &slots[slot_of(numbers, values[cell])];
    if (*slot) reject_cell(setup, numbers, cell, "is listed twice");
    *slot = cell + 1;
  }
}

CellNumbers read_cells(RfSetup *setup, const RfFileTable *geometry, RfViewAt view) {
  rf_setup_table(setup, geometry, view);
  RfTable table;
  rf_table_from_view(&table, geometry->type, view);
  const int32_t count = table.rows.count;
  if (count == 0) rf_setup_reject_row(setup, geometry, -1, "the geometry has no cells");

  CellNumbers numbers = {.identifiers.count = count, .geometry = geometry};
  const int column = rf_find_column(geometry->type, "cell");
  const int64_t *given = table.columns[column];
  if (given && !counts_from_zero(given, count)) {
    // Only values decide the results' type, so that it is the same for every file format.
    const bool came_unsigned = rf_setup_is_unsigned(setup, geometry, "cell");
    for (int32_t row = 0; row < count; row++)
      numbers.identifiers.is_unsigned |= came_unsigned && given[row] < 0;
    numbers.rows = rows_in_order(setup->pool, given, numbers.identifiers);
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
  const int32_t cell = find_cell(numbers, identifier);
  if (cell < 0)
    rf_setup_reject_row(setup, table, row, "%s", absence(setup->pool, numbers, what, identifier));
  return cell;
}

void load_cell_numbers(RfLoad *load, const CellNumbers *numbers, const RfFileTable *table,
                       const char *column, Rows rows, int32_t *cells) {
  const int64_t *given =
      has_own_identifiers(numbers) ? rf_load_identifiers(load, table, column, rows) : NULL;
  for (int32_t row = 0; given && row < rows.count; row++)
    cells[row] = find_cell(numbers, given[row]);

  const uint32_t n_cells = (uint32_t)numbers->identifiers.count;
  int32_t n_unknown = 0, row = 0;
  for (int32_t i = 0; i < rows.count; i++) n_unknown += (uint32_t)cells[i] >= n_cells;
  if (!n_unknown) return;
  while ((uint32_t)cells[row] < n_cells) row++;
  const int32_t event = event_of(rows, row);
  rf_load_reject(load, table, event, row - rows.offsets[event], "%s",
                 absence(load->pool, numbers, column, given ? given[row] : cells[row]));
}
