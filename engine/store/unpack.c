#include "engine/store/unpack.h"

#include "engine/store/key_order.h"
#include "engine/store/output.h"

SqlValue unpacked_value(const UnpackedEvent *unpacked, int field, int32_t row) {
  const Field *described = &unpacked->layout->fields[field];
  if (unpacked->order) row = unpacked->order[row];
  if (described->role == ROLE_ROW_NUMBER) return SQL_INT(row);
  return field_value(described, unpacked->values[field], row);
}

static void put_sorted(UnpackedEvent *unpacked, const Layout *layout, int64_t event, int32_t n_rows,
                       void **values) {
  KeyOrder keys = key_order(unpacked->pool, layout, (const void *const *)values, n_rows);
  *unpacked = (UnpackedEvent){unpacked->pool, layout, event,
                              n_rows,         values, order_by_key(&keys, 0, n_rows)};
}

void unpack_event(UnpackedEvent *unpacked, const Layout *layout, sqlite3_stmt *place,
                  sqlite3_blob **blob) {
  sqlite3 *db = sqlite3_db_handle(place);
  const int64_t event = sqlite3_column_int64(place, 0), n_rows = sqlite3_column_int64(place, 1);
  const int64_t block = sqlite3_column_int64(place, 2);
  int64_t start = sqlite3_column_int64(place, 3);
  rf_pool_clear(unpacked->pool);
  *unpacked = (UnpackedEvent){.pool = unpacked->pool};

  const int code = *blob ? sqlite3_blob_reopen(*blob, block)
                         : sqlite3_blob_open(db, "main", "packed_blocks", "data", block, 0, blob);
  if (code != SQLITE_OK) db_fail(db);
  void **values = NEW(unpacked->pool, void *, layout->n_fields);
  for (int field = 0; field < layout->n_fields; field++) {
    const int64_t size = (int64_t)packed_size(&layout->fields[field]);
    if (n_rows < 0 || n_rows > INT32_MAX || start < 0 ||
        start > sqlite3_blob_bytes(*blob) - n_rows * size)
      rf_fail(RF_USAGE, "damaged: event %lld of the packed table %s lies outside its block",
              (long long)event, layout->table);
    values[field] = NEW(unpacked->pool, char, n_rows *size);
    if (sqlite3_blob_read(*blob, values[field], (int)(n_rows * size), (int)start) != SQLITE_OK)
      db_fail(db);
    start += n_rows * size;
  }
  put_sorted(unpacked, layout, event, (int32_t)n_rows, values);
}

void unpack_from_block(UnpackedEvent *unpacked, const Layout *layout, const LoadedBlock *block,
                       int64_t event) {
  rf_pool_clear(unpacked->pool);
  *unpacked = (UnpackedEvent){.pool = unpacked->pool};
  const EventRows rows = rows_in_block(block, event);
  void **values = NEW(unpacked->pool, void *, layout->n_fields);
  for (int field = 0; field < layout->n_fields; field++)
    values[field] = block->bytes + block->places[1 + field] +
                    (size_t)rows.first * layout->fields[field].column.size;
  put_sorted(unpacked, layout, event, (int32_t)rows.count, values);
}

int32_t rows_below(const UnpackedEvent *unpacked, int64_t key, bool or_equal) {
  int32_t low = 0, high = unpacked->n_rows;
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    const int64_t found = unpacked_value(unpacked, 0, middle).integer;
    if (found < key || (or_equal && found == key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
