#include "engine/source/files/derived.h"

#include "engine/base/hash.h"

// It depends on the values alone, so every file, table and shard gives an event the same number.
// Where (run, event) or (run, lumi, event) fit, they stand side by side in decimal; else a hash.
static int64_t join_values(const int64_t *values, int count) {
  static const int64_t limits[][3] = {{9000000, 1000000000000}, {900000, 10000, 1000000000}};
  if (count == 1) return values[0];
  bool fit = count <= 3;
  int64_t key = 0;
  for (int i = 0; fit && i < count; i++) {
    const int64_t limit = limits[count - 2][i];
    fit = values[i] >= 0 && values[i] < limit;
    if (fit) key = key * limit + values[i];
  }
  return fit ? key
             : (int64_t)(hash_more((Hash){0}, values, (size_t)count * sizeof *values).low >> 1);
}

// The position of the first value that is wider than its field, or -1.
static int pack_values(const int64_t *values, const ColumnMapping *mapping, uint64_t *key) {
  *key = 0;
  for (int i = 0; i < mapping->joined.count; i++) {
    if ((uint64_t)values[i] >> mapping->widths[i]) return i;
    *key = *key << mapping->widths[i] | (uint64_t)values[i];
  }
  return -1;
}

StoredColumn derive_column(RfPool *pool, const StoredTable *table, const ColumnMapping *mapping,
                           const StoredColumn *sources) {
  const int n_sources = mapping->n_bits ? 1 : mapping->joined.count;
  RfPool *scratch = rf_pool_new(pool);
  const int room = block_rows(table, 0);
  int64_t *given = NEW(scratch, int64_t, n_sources * room);
  uint64_t *made = NEW(scratch, uint64_t, room);
  const int64_t start = cache_reserve(table->cache, table->n_rows * (int64_t)sizeof *made);
  for (int64_t first = 0; first < table->n_rows; first += room) {
    const int count = block_rows(table, first);
    for (int i = 0; i < n_sources; i++)
      read_identifiers(scratch, table, &sources[i], first, count, given + i * room);
    for (int row = 0; row < count; row++) {
      int64_t values[MAX_JOINED] = {0};
      for (int i = 0; i < n_sources; i++) values[i] = given[i * room + row];
      int wide = -1;
      if (mapping->n_bits)
        made[row] =
            (uint64_t)values[0] >> mapping->first_bit & UINT64_MAX >> (64 - mapping->n_bits);
      else if (mapping->widths)
        wide = pack_values(values, mapping, &made[row]);
      else
        made[row] = (uint64_t)join_values(values, n_sources);
      if (wide >= 0)
        rf_fail(RF_USAGE,
                "%s, row %lld: column '%s' is %lld, which does not fit its %d bits of the `widths` "
                "of '%s'",
                stored_place(scratch, table, first + row), (long long)first + row,
                sources[wide].name, (long long)values[wide], mapping->widths[wide],
                mapping->column);
    }
    cache_write(table->cache, start + first * (int64_t)sizeof *made, made,
                (size_t)count * sizeof *made);
  }
  rf_pool_free(scratch);
  const bool is_unsigned = mapping->n_bits || mapping->widths;
  return whole_column(pool, mapping->column, encoding_of(is_unsigned ? TYPE_U64 : TYPE_I64), start);
}
