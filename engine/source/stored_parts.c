#include "engine/source/stored_parts.h"

#include "engine/source/feed.h"

static FileRows rows_of(const Provider *provider, const void *part, const RfFileTable *table) {
  return part ? provider->kind->stored(provider, part, table) : (FileRows){0};
}

FileRows take_adjacent_rows(const Provider *provider, ColumnOfParts *wanted) {
  FileRows all = {0};
  for (; wanted->n_parts; wanted->n_parts--, wanted->parts++) {
    const FileRows next = rows_of(provider, *wanted->parts, wanted->table);
    if (!all.rows.count)
      all = next;
    else if (next.file == all.file && next.rows.first == all.rows.first + all.rows.count)
      all.rows.count += next.rows.count;
    else if (next.rows.count)
      break;
  }
  return all;
}

const void *fetch_stored(const Provider *provider, RfPool *pool, const Event *event) {
  (void)pool;
  return event->parts[provider->feed->position];
}

int32_t count_stored_rows(const Provider *provider, const void *part, const RfFileTable *table) {
  return (int32_t)rows_of(provider, part, table).rows.count;
}

// `row` counts from the first part's first.
static _Noreturn void reject_row_of(const Provider *provider, ColumnOfParts wanted, int64_t row) {
  for (const void *const *part = wanted.parts;; part++) {
    const FileRows event = rows_of(provider, *part, wanted.table);
    if (row < event.rows.count)
      table_file_reject(event.file, &event.rows, row, wanted.column, wanted.type);
    row -= event.rows.count;
  }
}

void read_stored_column(const Provider *provider, ColumnOfParts wanted, void *values) {
  int64_t done = 0;
  for (ColumnOfParts left = wanted; left.n_parts;) {
    const FileRows next = take_adjacent_rows(provider, &left);
    if (!next.rows.count) continue;
    const int64_t good = table_file_read_rows(
        next.file, next.rows.first, next.rows.count, wanted.column, wanted.type,
        (char *)values + (size_t)done * rf_value_size(wanted.type));
    done += good;
    if (good < next.rows.count) reject_row_of(provider, wanted, done);
  }
}
