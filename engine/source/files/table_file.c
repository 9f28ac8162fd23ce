#include "engine/source/files/table_file.h"

#include <limits.h>

#include "engine/source/files/formats.h"
#include "engine/source/files/locate.h"

static const ColumnMapping *find_mapping(const TableRequest *request, const char *column) {
  for (int i = 0; i < request->n_columns; i++)
    if (rf_same_text(request->columns[i].column, column)) return &request->columns[i];
  return NULL;
}

static WantedColumn want_column(RfPool *pool, const TableRequest *request, const char *name,
                                RfValueType type) {
  WantedColumn wanted = {.type = type, .required = rf_has_word(request->table->required, name)};
  wanted.identifier = rf_has_word(request->table->identifiers, name);
  wanted.not_finite = rf_has_word(request->table->not_finite, name);
  if (wanted.identifier) wanted.type = TYPE_I64;
  const ColumnMapping *mapping = find_mapping(request, name);
  if (mapping && mapping->from) {
    rf_add_name(pool, &wanted.names, mapping->from);
    wanted.required = true;
    return wanted;
  }
  const RfNames aliases = rf_split_text(pool, request->table->aliases, " =");
  for (int i = 0; i + 1 < aliases.count; i += 2)
    if (rf_same_text(aliases.items[i], name))
      rf_add_name(pool, &wanted.names, aliases.items[i + 1]);
  rf_add_name(pool, &wanted.names, name);
  return wanted;
}

// The columns of the table's type, then `event`, then one for each filter.
static WantedColumn *want_columns(RfPool *pool, const TableRequest *request) {
  const RfFileTable *table = request->table;
  const RfTableType *type = table->type;
  WantedColumn *wanted = NEW(pool, WantedColumn, type->n_columns + 1 + request->n_filters);
  for (int i = 0; i < type->n_columns; i++) {
    const RfColumn *column = &type->columns[i];
    if (column->type != TYPE_OPAQUE && !rf_same_text(column->name, table->row_column))
      wanted[i] = want_column(pool, request, column->name, column->type);
  }
  if (table->kind == FILE_EVENTS)
    wanted[type->n_columns] = want_column(pool, request, "event", TYPE_I64);
  for (int i = 0; i < request->n_filters; i++) {
    WantedColumn *filtered = &wanted[type->n_columns + 1 + i];
    *filtered = (WantedColumn){.type = TYPE_F64, .required = true};
    rf_add_name(pool, &filtered->names, request->filters[i].from);
  }
  return wanted;
}

static double *column_scales(RfPool *pool, const TableRequest *request) {
  const RfTableType *type = request->table->type;
  double *scales = NEW(pool, double, type->n_columns);
  for (int i = 0; i < type->n_columns; i++) scales[i] = 1;
  for (int i = 0; i < request->n_columns; i++) {
    const ColumnMapping *mapping = &request->columns[i];
    const int column = rf_find_column(type, mapping->column);
    if (column < 0 && !rf_same_text(mapping->column, "event"))
      rf_fail(
          RF_USAGE, "table '%s' has no column '%s'; %s", request->table->name, mapping->column,
          rf_suggest(pool, mapping->column, rf_column_names(pool, type, rf_public_columns(type))));
    if (mapping->scale == 1 || mapping->scale == 0) continue;
    if (column < 0 || !rf_is_real(type->columns[column].type))
      rf_fail(RF_USAGE, "column '%s' of table '%s' holds whole numbers and cannot be scaled",
              mapping->column, request->table->name);
    scales[column] = mapping->scale;
  }
  return scales;
}

// Otherwise all the file's events would silently be taken for one.
static void refuse_other_event_column(RfPool *pool, const RfFileTable *table,
                                      const StoredTable *stored) {
  const WantedColumn likely = {
      .names =
          rf_split_text(pool,
                        "event_id,event_number,event_nr,event_no,event_num,event_index,events,evt,"
                        "evt_id,ievt,ievent,entry",
                        ",")};
  const int found = find_wanted(stored->names, &likely);
  if (found >= 0)
    rf_fail(
        RF_USAGE,
        "%s: no column 'event', but one named '%s'; rename it, or give the source `tables: {%s: "
        "{columns: {event: %s}}}` in YAML",
        stored->file->path, stored->names.items[found], table->name, stored->names.items[found]);
}

static const TableFile *index_table(RfPool *pool, const TableRequest *request, StoredTable *stored,
                                    Grouping grouping) {
  const RfFileTable *table = request->table;
  const int n_columns = table->type->n_columns;
  TableFile *file = NEW(pool, TableFile, 1);
  *file = (TableFile){.request = request,
                      .input = {stored->file->path, table->name, stored->n_rows, NULL},
                      .stored = stored,
                      .scales = column_scales(pool, request)};
  grouping.event = &stored->columns[n_columns];
  grouping.n_filters = request->n_filters;
  grouping.filters = request->filters;
  grouping.filtered = &stored->columns[n_columns + 1];
  stored->n_columns = n_columns; // the others have served once the events are indexed
  file->index = index_events(pool, stored, &grouping);
  if (table->row_column)
    stored->columns[rf_find_column(table->type, table->row_column)] = file->index.own_row;
  for (int i = 0; i < n_columns; i++)
    if (stored->columns[i].name) file->columns |= column_bit(i);
  return file;
}

const TableFile *open_table_file(RfPool *pool, Readers readers, FileCache *cache,
                                 const TableRequest *request, const char *path, int64_t number) {
  const int n_columns = request->table->type->n_columns;
  RfPool *scratch = rf_pool_new(pool);
  StoredTable *stored =
      read_table_file(pool, readers, cache, path, table_stem(request),
                      n_columns + 1 + request->n_filters, want_columns(scratch, request));
  if (request->table->kind == FILE_EVENTS && !stored->columns[n_columns].name && !stored->entries)
    refuse_other_event_column(scratch, request->table, stored);
  if (request->table->kind != FILE_EVENTS) stored->entries = NULL;
  rf_pool_free(scratch);
  return index_table(pool, request, stored, (Grouping){.number = number});
}

const TableFile *open_memory_table(RfPool *pool, const TableRequest *request,
                                   const MemoryTable *given) {
  const int n_columns = request->table->type->n_columns;
  WantedColumn *wanted = want_columns(pool, request);
  wanted[n_columns] = (WantedColumn){0}; // its rows need no `event`
  StoredTable *stored = read_memory_table(pool, given, n_columns + 1 + request->n_filters, wanted);
  return index_table(pool, request, stored, (Grouping){.known = &given->index});
}

const char *table_file_place(RfPool *pool, const TableFile *file, const EventRows *event,
                             int64_t row) {
  const StoredTable *stored = file->stored;
  const bool exists = row >= 0 && row < event->count;
  const char *place = stored_place(pool, stored, exists ? event->first + row : -1);
  if (exists && file->index.own_row.name)
    read_converted(stored, &file->index.own_row, event->first + row, 1, TYPE_I64, &row);
  if (file->request->table->kind != FILE_EVENTS)
    return exists && !stored->lines.name ? rf_text(pool, "%s, row %lld", place, (long long)row)
                                         : place;
  if (!exists) return rf_text(pool, "%s (event %lld)", place, (long long)event->number);
  return rf_text(pool, "%s (event %lld, row %lld)", place, (long long)event->number,
                 (long long)row);
}

void table_file_read(const TableFile *file, const EventRows *event, int column, RfValueType type,
                     void *values) {
  const StoredColumn *stored = &file->stored->columns[column];
  const RfFileTable *table = file->request->table;
  if (type == TYPE_I64 && stored->encoding.kind == KIND_UNSIGNED &&
      rf_has_word(table->identifiers, table->type->columns[column].name))
    type = TYPE_U64;
  int64_t good = read_converted(file->stored, stored, event->first, event->count, type, values);
  if (file->scales[column] != 1) scale_values(type, values, good, file->scales[column]);
  if (!rf_has_word(table->not_finite, table->type->columns[column].name))
    good = count_finite(type, values, good);
  if (good == event->count) return;

  // No pool is at hand that would outlive the failure.
  char place[PATH_MAX];
  RfPool *scratch = rf_pool_new(NULL);
  snprintf(place, sizeof place, "%s", table_file_place(scratch, file, event, good));
  rf_pool_free(scratch);
  reject_value(file->stored, stored, event->first + good, type, place);
}
