#include "engine/source/files/table_file.h"

#include <limits.h>
#include <math.h>

#include "engine/source/files/binary_table.h"
#include "engine/source/files/derived.h"
#include "engine/source/files/formats.h"
#include "engine/source/files/locate.h"

// What is read from the file: the columns of the table's type, `event`, one for each filter, the
// marks, and then the sources of the derived ones, which are themselves left empty.
typedef struct {
  int count;
  WantedColumn *columns;
  int event, first_filter, first_mark, n_marks;
  int *first_source; // for each of the type's columns, and for `event`
  const ColumnMapping *event_mapping;
} Wants;

static WantedColumn named_column(RfPool *pool, const char *name, RfValueType type) {
  WantedColumn wanted = {.type = type, .required = true, .beside = true};
  rf_add_name(pool, &wanted.names, name);
  return wanted;
}

static WantedColumn identifier_column(RfPool *pool, const char *name) {
  WantedColumn wanted = named_column(pool, name, TYPE_I64);
  wanted.identifier = true;
  return wanted;
}

static WantedColumn want_column(RfPool *pool, const TableRequest *request, const RfColumn *column) {
  const RfFileTable *table = request->table;
  const ColumnMapping *mapping = find_mapping(request, column->name);
  if (column->type == TYPE_OPAQUE || rf_same_text(column->name, table->row_column) ||
      is_derived(mapping))
    return (WantedColumn){0};
  if (mapping && mapping->link) return identifier_column(pool, mapping->from);

  WantedColumn wanted = {.type = column->type,
                         .required = rf_has_word(table->required, column->name)};
  if (mapping && mapping->from) {
    wanted = named_column(pool, mapping->from, column->type);
  } else {
    const RfNames aliases = rf_split_text(pool, table->aliases, " =");
    for (int i = 0; i + 1 < aliases.count; i += 2)
      if (rf_same_text(aliases.items[i], column->name))
        rf_add_name(pool, &wanted.names, aliases.items[i + 1]);
    rf_add_name(pool, &wanted.names, column->name);
  }
  wanted.identifier = rf_has_word(table->identifiers, column->name);
  wanted.in_order = table->file && rf_ends_with(table->file, ".txt");
  wanted.not_finite = rf_has_word(table->not_finite, column->name);
  wanted.as_found = table->as_found && column->type == TYPE_F64;
  if (wanted.identifier) wanted.type = TYPE_I64;
  return wanted;
}

// A derived number must be made alike in all tables, but a plain column may have any name.
static const ColumnMapping *event_mapping_of(const TableRequest *request) {
  const ColumnMapping *own = find_mapping(request, "event");
  return !own && is_derived(request->usual_event) ? request->usual_event : own;
}

static WantedColumn want_event(RfPool *pool, const TableRequest *request,
                               const ColumnMapping *mapping) {
  WantedColumn wanted =
      named_column(pool, mapping && mapping->from ? mapping->from : "event", TYPE_I64);
  wanted.per_event = true;
  if (mapping) return wanted;
  wanted.required = rf_has_word(request->table->required, "event");
  if (request->usual_event) rf_add_name(pool, &wanted.names, request->usual_event->from);
  const RfNames aliases = rf_split_text(pool, EVENT_ALIASES, " ");
  for (int i = 0; i < aliases.count; i++) rf_add_name(pool, &wanted.names, aliases.items[i]);
  return wanted;
}

static bool is_long_identifier(long double number) {
  return fabsl(number) >= 0x1p53L && fabsl(number) < 0x1p64L;
}

static WantedColumn want_filtered(RfPool *pool, const TableRequest *request,
                                  const RowFilter *filter) {
  if (is_derived(find_mapping(request, filter->from))) return (WantedColumn){0};
  bool needs_all_bits = is_long_identifier(filter->min) || is_long_identifier(filter->max);
  for (int i = 0; i < filter->n_values; i++)
    needs_all_bits |= is_long_identifier(filter->values[i]);
  return needs_all_bits ? identifier_column(pool, filter->from)
                        : named_column(pool, filter->from, TYPE_F64);
}

static void want_sources(RfPool *pool, Wants *wants, int column, const ColumnMapping *mapping) {
  if (!is_derived(mapping)) return;
  wants->first_source[column] = wants->count;
  const RfNames sources =
      mapping->n_bits ? (RfNames){1, (const char **)&mapping->from} : mapping->joined;
  for (int i = 0; i < sources.count; i++) {
    WantedColumn *source = APPEND(pool, wants->columns, wants->count);
    *source = identifier_column(pool, sources.items[i]);
    source->per_event = column == wants->event;
  }
}

static Wants want_columns(RfPool *pool, const TableRequest *request, bool has_events) {
  const RfTableType *type = request->table->type;
  const ColumnMapping *event = has_events ? event_mapping_of(request) : NULL;
  Wants wants = {.event = type->n_columns,
                 .first_filter = type->n_columns + 1,
                 .first_mark = type->n_columns + 1 + request->n_filters,
                 .n_marks = FIRST_KEY_MARK + (event ? event->joined.count : 0),
                 .first_source = NEW(pool, int, type->n_columns + 1),
                 .event_mapping = event};
  do (void)APPEND(pool, wants.columns, wants.count);
  while (wants.count < wants.first_mark + FIRST_KEY_MARK);
  for (int i = 0; i < type->n_columns; i++)
    wants.columns[i] = want_column(pool, request, &type->columns[i]);
  if (has_events && !is_derived(event))
    wants.columns[wants.event] = want_event(pool, request, event);
  for (int i = 0; i < request->n_filters; i++)
    wants.columns[wants.first_filter + i] = want_filtered(pool, request, &request->filters[i]);
  // A list of one says that this column alone identifies an event.
  for (int mark = 0; mark < FIRST_KEY_MARK && has_events && !(event && event->joined.count == 1);
       mark++)
    wants.columns[wants.first_mark + mark] = wanted_mark(pool, mark);
  want_sources(pool, &wants, wants.event, event);
  for (int i = 0; i < type->n_columns; i++)
    want_sources(pool, &wants, i, find_mapping(request, type->columns[i].name));
  return wants;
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

static void derive_event(RfPool *pool, StoredTable *stored, const Wants *wants) {
  if (!is_derived(wants->event_mapping)) return;
  const int first = wants->first_source[wants->event];
  StoredTable *holder = stored->columns[first].name ? stored : stored->entries;
  for (int i = 0; i < wants->event_mapping->joined.count; i++)
    if (!holder->columns[first + i].name)
      rf_fail(RF_USAGE,
              "%s: of the columns that identify an event, some are lists and some are not",
              stored->file->path);
  holder->columns[wants->event] =
      derive_column(pool, holder, wants->event_mapping, &holder->columns[first]);
}

static void derive_columns(RfPool *pool, const TableRequest *request, StoredTable *stored,
                           const Wants *wants) {
  const RfTableType *type = request->table->type;
  for (int i = 0; i < type->n_columns; i++) {
    if (!wants->first_source[i]) continue;
    const char *name = type->columns[i].name;
    stored->columns[i] = derive_column(pool, stored, find_mapping(request, name),
                                       &stored->columns[wants->first_source[i]]);
    for (int filter = 0; filter < request->n_filters; filter++)
      if (rf_same_text(request->filters[filter].from, name))
        stored->columns[wants->first_filter + filter] = stored->columns[i];
  }
  derive_event(pool, stored, wants);
  for (int filter = 0; filter < request->n_filters; filter++)
    if (!stored->columns[wants->first_filter + filter].name)
      rf_fail(
          RF_USAGE,
          "%s: `where` cannot pick by the joined '%s'; name the file's columns, or use --select",
          stored->file->path, request->filters[filter].from);
}

static TableFile *index_table(RfPool *pool, const TableRequest *request, StoredTable *stored,
                              const Wants *wants, Grouping grouping) {
  const RfFileTable *table = request->table;
  if (table->kind != FILE_EVENTS) stored->entries = NULL;
  TableFile *file = NEW(pool, TableFile, 1);
  *file = (TableFile){
      .request = request,
      .input = {.path = stored->file->path, .table = table->name, .rows = stored->n_rows},
      .stored = stored,
      .scales = column_scales(pool, request)};
  derive_columns(pool, request, stored, wants);

  const bool by_entry = stored->entries && !stored->columns[wants->event].name;
  const StoredTable marked = by_entry ? *stored->entries : *stored;
  if (marked.columns[wants->event].name) marked.columns[wants->first_mark + MARK_EVENT].name = NULL;

  grouping.event = &stored->columns[wants->event];
  grouping.n_filters = request->n_filters;
  grouping.filters = request->filters;
  grouping.filtered = &stored->columns[wants->first_filter];
  stored->n_columns = table->type->n_columns; // the others have served once the events are indexed
  file->index = index_events(pool, stored, &grouping);
  file->marks = read_marks(pool, &file->index,
                           (MarkedRows){&marked, &marked.columns[wants->event],
                                        &marked.columns[wants->first_mark], wants->n_marks,
                                        by_entry, table->name});
  if (table->row_column)
    stored->columns[rf_find_column(table->type, table->row_column)] = file->index.own_row;
  for (int i = 0; i < stored->n_columns; i++)
    if (stored->columns[i].name) file->columns |= column_bit(i);
  return file;
}

TableFile *open_table_file(RfPool *pool, Readers readers, FileCache *cache,
                           const TableRequest *request, const char *path, int64_t number) {
  RfPool *scratch = rf_pool_new(pool);
  const Wants wants = want_columns(scratch, request, request->table->kind == FILE_EVENTS);
  StoredTable *stored =
      request->table->binary && is_binary_file(readers, path)
          ? read_binary_table(pool, cache, path, request->table, wants.count, wants.columns)
          : read_table_file(pool, readers, cache, path, table_stem(request), wants.count,
                            wants.columns);
  TableFile *file = index_table(pool, request, stored, &wants, (Grouping){.number = number});
  rf_pool_free(scratch);
  return file;
}

TableFile *open_memory_table(RfPool *pool, const TableRequest *request, const MemoryTable *given,
                             int threads) {
  const Wants wants =
      want_columns(pool, request, request->table->kind == FILE_EVENTS && !given->index);
  StoredTable *stored = read_memory_table(pool, given, wants.count, wants.columns);
  if (given->index && stored->entries)
    rf_fail(RF_USAGE, "%s: its columns hold lists, and not plain numbers", given->place);
  return index_table(pool, request, stored, &wants,
                     (Grouping){.known = given->index, .threads = threads});
}

Marks marks_of(const TableFile *file, const EventRows *event) {
  Marks marks = file->marks;
  if (marks.values) marks.values += (event - file->index.events) * marks.names.count;
  return marks;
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

RfValueType checked_type(const TableFile *file, int column, RfValueType type) {
  const RfFileTable *table = file->request->table;
  const bool is_unsigned = file->stored->columns[column].encoding.kind == KIND_UNSIGNED;
  return type == TYPE_I64 && is_unsigned &&
                 rf_has_word(table->identifiers, table->type->columns[column].name)
             ? TYPE_U64
             : type;
}

bool must_be_finite(const TableFile *file, int column) {
  const RfFileTable *table = file->request->table;
  return !rf_has_word(table->not_finite, table->type->columns[column].name);
}

bool must_be_exact(const TableFile *file, int column) {
  const RfFileTable *table = file->request->table;
  return table->as_found && table->type->columns[column].type == TYPE_F64 &&
         may_be_rounded(file->stored->columns[column].encoding);
}

static int64_t count_exact(const double *values, int64_t count) {
  int64_t row = 0;
  while (row < count && fabs(values[row]) < 0x1p53) row++;
  return row;
}

// In pieces, which are checked while they are in the processor's cache.
int64_t table_file_read_rows(const TableFile *file, int64_t first, int64_t count, int column,
                             RfValueType type, void *values) {
  const bool finite = must_be_finite(file, column);
  type = checked_type(file, column, type);
  for (int64_t done = 0; done < count; done += ROWS_IN_BLOCK) {
    const int64_t rows = count - done < ROWS_IN_BLOCK ? count - done : ROWS_IN_BLOCK;
    void *piece = (char *)values + (size_t)done * rf_value_size(type);
    int64_t good = read_converted(file->stored, &file->stored->columns[column], first + done, rows,
                                  type, piece);
    if (must_be_exact(file, column)) good = count_exact(piece, good);
    if (file->scales[column] != 1) scale_values(type, piece, good, file->scales[column]);
    if (finite) good = count_finite(type, piece, good);
    if (good < rows) return done + good;
  }
  return count;
}

void table_file_reject(const TableFile *file, const EventRows *event, int64_t row, int column,
                       RfValueType type) {
  // No pool is at hand that would outlive the failure.
  char place[PATH_MAX];
  RfPool *scratch = rf_pool_new(NULL);
  snprintf(place, sizeof place, "%s", table_file_place(scratch, file, event, row));
  rf_pool_free(scratch);
  if (must_be_exact(file, column))
    rf_fail(RF_USAGE, "%s: column '%s' has " ROUNDING_ADVICE, place,
            file->stored->columns[column].name);
  reject_value(file->stored, &file->stored->columns[column], event->first + row,
               checked_type(file, column, type), place);
}

void table_file_read(const TableFile *file, const EventRows *event, int column, RfValueType type,
                     void *values) {
  const int64_t good = table_file_read_rows(file, event->first, event->count, column, type, values);
  if (good < event->count) table_file_reject(file, event, good, column, type);
}
