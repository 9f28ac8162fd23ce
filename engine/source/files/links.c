#include "engine/source/files/links.h"

#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/base/order.h"
#include "engine/source/files/locate.h"

typedef struct {
  int64_t key, row;
} KeyedRow;

static int by_key(const void *first, const void *second) {
  const KeyedRow *a = first, *b = second;
  return COMPARED(a->key, b->key);
}

// One event's rows of the linked table, sorted by their keys or else by their numbers.
static const KeyedRow *keyed_rows(RfPool *pool, const TableFile *linked, const EventRows *event) {
  int64_t *keys = NEW(pool, int64_t, event->count);
  const bool has_keys = find_mapping(linked->request, "link") != NULL;
  if (has_keys) table_file_read(linked, event, LINKED_KEY, TYPE_I64, keys);
  KeyedRow *rows = NEW(pool, KeyedRow, event->count);
  for (int64_t row = 0; row < event->count; row++)
    rows[row] = (KeyedRow){has_keys ? keys[row] : row, row};
  if (has_keys) qsort(rows, (size_t)event->count, sizeof *rows, by_key);
  for (int64_t i = 1; i < event->count; i++)
    if (rows[i].key == rows[i - 1].key)
      rf_fail(RF_USAGE, "%s: %s %lld is there twice, so a link to it is ambiguous",
              table_file_place(pool, linked, event, rows[i].row),
              linked->stored->columns[LINKED_KEY].name, (long long)rows[i].key);
  return rows;
}

typedef struct {
  const TableFile *file, *linked;
  int column;
  RfValueType type; // TYPE_I64 or TYPE_F64, so that a value has eight bytes
  const char *first_loose;
  int64_t n_loose;
} Link;

// Pushed events may repeat a number, and are in the same order in all tables.
static EventRows same_event(const EventIndex *index, int64_t position, int64_t number) {
  if (position < index->count && index->events[position].number == number)
    return index->events[position];
  const EventRows *found = find_event(index, number);
  return found ? *found : (EventRows){.number = number};
}

static const int64_t *linked_values(RfPool *pool, RfPool *scratch, Link *link, int64_t position) {
  const EventRows *event = &link->file->index.events[position];
  const EventRows theirs = same_event(&link->linked->index, position, event->number);
  const KeyedRow *rows = keyed_rows(scratch, link->linked, &theirs);
  int64_t *targets = NEW(scratch, int64_t, theirs.count),
          *values = NEW(scratch, int64_t, event->count);
  table_file_read(link->linked, &theirs, LINKED_VALUE, link->type, targets);
  const StoredColumn *pointers = &link->file->stored->columns[link->column];
  read_identifiers(scratch, link->file->stored, pointers, event->first, event->count, values);
  for (int64_t row = 0; row < event->count; row++) {
    const KeyedRow *found =
        bsearch(&(KeyedRow){values[row], 0}, rows, (size_t)theirs.count, sizeof *rows, by_key);
    const bool means_none = values[row] < 0 || values[row] == UINT32_MAX;
    if (!found && (!means_none || link->type == TYPE_F64) && link->n_loose++ == 0)
      link->first_loose = rf_text(pool, "%s: %s %lld leads to no row of %s",
                                  table_file_place(scratch, link->file, event, row), pointers->name,
                                  (long long)values[row], link->linked->input.path);
    values[row] = found ? targets[found->row] : -1;
  }
  return values;
}

static void follow_link(RfPool *pool, TableFile *file, int column, const TableFile *linked) {
  const RfColumn *about = &file->request->table->type->columns[column];
  Link link = {.file = file,
               .linked = linked,
               .column = column,
               .type = rf_is_real(about->type) ? TYPE_F64 : TYPE_I64};
  StoredTable *stored = file->stored;
  const int64_t size = sizeof(int64_t), start = cache_reserve(stored->cache, stored->n_rows * size);
  RfPool *scratch = rf_pool_new(pool);
  for (int64_t i = 0; i < file->index.count; i++, rf_pool_clear(scratch))
    cache_write(stored->cache, start + file->index.events[i].first * size,
                linked_values(pool, scratch, &link, i),
                (size_t)(file->index.events[i].count * size));
  rf_pool_free(scratch);
  if (link.n_loose && link.type == TYPE_F64) rf_fail(RF_USAGE, "%s", link.first_loose);
  if (link.n_loose)
    warning("%s (%s in all); such rows have -1 for '%s'", link.first_loose,
            rf_count_text(pool, link.n_loose), about->name);
  stored->columns[column] = whole_column(pool, about->name, encoding_of(link.type), start);
}

void follow_links(RfPool *pool, int n_tables, const TableRequest *requests,
                  TableFile *const *files) {
  for (int table = 0; table < n_tables; table++)
    for (int i = 0; files[table] && i < requests[table].n_columns; i++) {
      const ColumnMapping *mapping = &requests[table].columns[i];
      if (!mapping->link) continue;
      int other = 0;
      while (!rf_same_text(requests[other].table->name, mapping->link)) other++;
      const int column = rf_find_column(requests[table].table->type, mapping->column);
      if (files[other])
        follow_link(pool, files[table], column, files[other]);
      else if (rf_has_word(requests[table].table->required, mapping->column))
        rf_fail(RF_USAGE, "%s: no table '%s' goes with it, from which a link takes '%s'",
                files[table]->input.path, table_stem(&requests[other]), mapping->column);
      else
        files[table]->columns &= ~column_bit(column);
    }
}
