#include "engine/store/key_order.h"

#include <stdlib.h>

KeyOrder key_order(RfPool *pool, const Layout *layout, const void *const *values,
                   int32_t most_rows) {
  return (KeyOrder){layout, values, NEW(pool, uint8_t, most_rows), NEW(pool, int64_t, most_rows),
                    NEW(pool, int32_t, most_rows)};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COMPARE(Type) \
  for (int32_t row = 1; row < count; row++) { \
    const Type before = ((const Type *)values)[row - 1], own = ((const Type *)values)[row]; \
    falls |= tied[row] & (own < before); \
    tied[row] &= (own == before) | is_last; \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Whether a key may fall between two rows that are `tied` in the keys before it. Unless it is the
// last, it then breaks ties. A type that keys seldom have is left to the sort.
static bool may_fall(RfValueType type, const void *values, int32_t count, bool is_last,
                     uint8_t *restrict tied) {
  uint8_t falls = 0;
  if (type == TYPE_I16)
    COMPARE(int16_t)
  else if (type == TYPE_I32)
    COMPARE(int32_t)
  else if (type == TYPE_I64 || type == TYPE_U64) // SQL has only signed ones
    COMPARE(int64_t)
  else
    return true;
  return falls;
}

// An insertion sort among tied rows, for tables such as a cluster's cells with its seed first.
// False if it gave up, since they were far from sorted.
static bool sort_by_last_key(const KeyOrder *keys, const Field *field, const void *values,
                             int32_t count) {
  enum { MOVES_FOR_A_ROW = 16 };
  int64_t *last = keys->last_keys, moves_left = MOVES_FOR_A_ROW * (int64_t)count;
  int32_t *order = keys->order;
  const uint8_t *tied = keys->tied;
  if (field->column.type == TYPE_I32)
    for (int32_t row = 0; row < count; row++) last[row] = ((const int32_t *)values)[row];
  else
    for (int32_t row = 0; row < count; row++) last[row] = field_value(field, values, row).integer;
  for (int32_t row = count - 2; row >= 0; row--) {
    const int64_t own = last[row];
    if (!(tied[row + 1] & (own > last[row + 1]))) continue;
    int32_t to = row;
    for (; to + 1 < count && tied[to + 1] && own > last[to + 1]; to++)
      last[to] = last[to + 1], order[to] = order[to + 1];
    last[to] = own, order[to] = row;
    if ((moves_left -= to - row) < 0) return false;
  }
  return true;
}

typedef struct {
  const KeyOrder *keys;
  int32_t begin;
} Sorting;

static int by_key(const void *first, const void *second, void *context) {
  const Sorting *sorting = context;
  const Layout *layout = sorting->keys->layout;
  for (int key = 0; key < layout->n_keys; key++) {
    const void *values = sorting->keys->values[key];
    const SqlValue a =
        field_value(&layout->fields[key], values, sorting->begin + *(const int32_t *)first);
    const SqlValue b =
        field_value(&layout->fields[key], values, sorting->begin + *(const int32_t *)second);
    const int order = a.type == SQLITE_FLOAT ? (a.real > b.real) - (a.real < b.real)
                                             : (a.integer > b.integer) - (a.integer < b.integer);
    if (order) return order;
  }
  return 0;
}

const int32_t *order_by_key(const KeyOrder *keys, int32_t begin, int32_t end) {
  const Layout *layout = keys->layout;
  const int32_t count = end - begin;
  if (count < 2 || layout->fields[0].role == ROLE_ROW_NUMBER) return NULL;
  memset(keys->tied, 1, (size_t)count);
  for (int key = 0; key < layout->n_keys; key++) {
    const Field *field = &layout->fields[key];
    const void *values = (const char *)keys->values[key] + (size_t)begin * field->column.size;
    const bool is_last = key == layout->n_keys - 1;
    if (!may_fall(field->column.type, values, count, is_last, keys->tied)) continue;
    for (int32_t row = 0; row < count; row++) keys->order[row] = row;
    if (!is_last || rf_is_real(field->column.type) || !sort_by_last_key(keys, field, values, count))
      qsort_r(keys->order, (size_t)count, sizeof *keys->order, by_key, &(Sorting){keys, begin});
    return keys->order;
  }
  return NULL;
}
