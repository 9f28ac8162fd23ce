#include "engine/store/key_order.h"

#include <stdlib.h>

#include "engine/base/allowance.h"
#include "engine/base/order.h"

KeyOrder key_order(RfPool *pool, const Layout *layout, const void *const *values,
                   int32_t most_rows) {
  return (KeyOrder){layout, values, .tied = NEW(pool, uint8_t, most_rows),
                    .falls = NEW(pool, uint8_t, most_rows), .order = NEW(pool, int32_t, most_rows)};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COMPARE(Type) \
  for (int32_t row = 1; row < count; row++) { \
    const Type before = ((const Type *)values)[row - 1], own = ((const Type *)values)[row]; \
    falls[row] = tied[row] & (own < before); \
    tied[row] &= (own == before) | is_last; \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Marks the rows whose key is below that of the row before, with which they are `tied` in the
// earlier keys. Unless the key is the last, it then breaks ties. False for a type that keys seldom
// have.
static bool find_falls(RfValueType type, const void *values, int32_t count, bool is_last,
                       uint8_t *restrict tied, uint8_t *restrict falls) {
  if (type == TYPE_I16)
    COMPARE(int16_t)
  else if (type == TYPE_I32)
    COMPARE(int32_t)
  else if (type == TYPE_I64 || type == TYPE_U64) // SQL has only signed ones
    COMPARE(int64_t)
  else
    return false;
  return true;
}

#ifdef HAVE_AVX2
#define FOR_AVX2 __attribute__((target("avx2"), flatten))
#else
#define FOR_AVX2
#endif

FOR_AVX2 static bool find_falls_avx2(RfValueType type, const void *values, int32_t count,
                                     bool is_last, uint8_t *restrict tied,
                                     uint8_t *restrict falls) {
  return find_falls(type, values, count, is_last, tied, falls);
}

static inline int64_t key_at(const void *values, size_t size, int32_t row) {
  return size == sizeof(int32_t)   ? ((const int32_t *)values)[row]
         : size == sizeof(int64_t) ? ((const int64_t *)values)[row]
                                   : ((const int16_t *)values)[row];
}

// An insertion sort among tied rows, backwards from each fall, for tables such as a cluster's cells
// with its seed first. False if it gave up, since they were far from sorted.
static bool sort_by_last_key(const KeyOrder *keys, const void *values, size_t size, int32_t count) {
  enum { MOVES_FOR_A_ROW = 16 };
  int64_t moves_left = MOVES_FOR_A_ROW * (int64_t)count;
  int32_t *order = keys->order;
  for (int32_t row = count - 1; row >= 0 && moves_left >= 0;) {
    const int64_t own = key_at(values, size, row);
    int32_t to = row;
    for (; to + 1 < count && keys->tied[to + 1] && own > key_at(values, size, order[to + 1]); to++)
      order[to] = order[to + 1];
    order[to] = row;
    moves_left -= to - row;
    // Rows before one that stays are in place too, back to the next fall.
    const uint8_t *fall = to > row ? keys->falls + row : memrchr(keys->falls, 1, (size_t)row + 1);
    row = fall ? (int32_t)(fall - keys->falls) - 1 : -1;
  }
  return moves_left >= 0;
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
    const int order =
        a.type == SQLITE_FLOAT ? COMPARED(a.real, b.real) : COMPARED(a.integer, b.integer);
    if (order) return order;
  }
  return 0;
}

const int32_t *order_by_key(KeyOrder *keys, int32_t begin, int32_t end) {
  const Layout *layout = keys->layout;
  const int32_t count = end - begin;
  if (count < 2 || layout->fields[0].role == ROLE_ROW_NUMBER) return NULL;
  memset(keys->tied, 1, (size_t)count);
  for (int key = 0; key < layout->n_keys; key++) {
    const Field *field = &layout->fields[key];
    const void *values = (const char *)keys->values[key] + (size_t)begin * field->column.size;
    const bool is_last = key == layout->n_keys - 1;
    const bool known = (has_avx2() ? find_falls_avx2 : find_falls)(
        field->column.type, values, count, is_last, keys->tied, keys->falls);
    if (known && !memchr(keys->falls, 1, (size_t)count)) continue;
    for (int32_t row = 0; row < count; row++) keys->order[row] = row;
    if (!known || !is_last || !sort_by_last_key(keys, values, field->column.size, count))
      qsort_r(keys->order, (size_t)count, sizeof *keys->order, by_key, &(Sorting){keys, begin});
    keys->n_unmoved = key;
    return keys->order;
  }
  return NULL;
}
