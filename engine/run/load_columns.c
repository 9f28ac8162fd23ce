// Reads a table's columns for load(): on the host, or by a kernel where they lie on the GPU.
#include "engine/backend/gpu_memory.h"
#include "engine/graph/ports.h"
#include "engine/run/conversion.h"
#include "engine/run/loader.h"
#include "engine/source/stored_parts.h"

static bool is_on_our_gpu(const Loader *loader, const StoredColumn *column) {
  return column->on_gpu &&
         gpu_holding(column->memory) == loader->all->plan.machine->backend.ordinal;
}

static bool lies_on_gpu(const Loader *loader, const RfFileTable *table) {
  const Provider *provider = loader->all->provider;
  RfColumnSet columns = 0;
  if (!provider->kind->stored || !provider->kind->columns(provider, table, &columns)) return false;
  ColumnOfParts all = {loader->load.n_events, loader->parts, .table = table};
  const FileRows first = take_adjacent_rows(provider, &all);
  FOR_COLUMNS (column, table->type, first.rows.count ? columns : 0)
    if (is_on_our_gpu(loader, &first.file->stored->columns[column])) return true;
  return false;
}

RfLoad *rf_load_where(RfLoad *load, const RfFileTable *table) {
  Loading *loading = ((Loader *)load)->all;
  const LoadPlan *plan = &loading->plan;
  Loader *twin = &loading->on_gpu;
  if (!plan->thread || plan->machine->backend.target != TARGET_CUDA ||
      !lies_on_gpu(&loading->whole, table))
    return &loading->whole.load;
  if (twin->lane) return &twin->load;
  *twin = loading->whole;
  twin->lane = lane_borrow(twin->load.pool, plan->machine, *plan->thread);
  twin->load.on = &twin->lane->on;
  twin->load.first_bad =
      (int32_t *)rf_load_constant(&twin->load, &(int32_t){INT32_MAX}, sizeof(int32_t));
  return &twin->load;
}

// TYPE_OPAQUE if the kernel cannot read it.
static RfValueType type_on_gpu(const Loader *loader, const StoredColumn *column) {
  RfValueType type = is_on_our_gpu(loader, column) ? TYPE_I8 : TYPE_OPAQUE;
  while (type < TYPE_OPAQUE && !is_native(column->encoding, type)) type++;
  return type;
}

static void convert_on_gpu(const Loader *loader, ColumnOfParts wanted, FileRows from,
                           void *values) {
  const StoredColumn *column = &from.file->stored->columns[wanted.column];
  const Encoding encoding = column->encoding;
  const RfValueType type = checked_type(from.file, wanted.column, wanted.type);
  const IntegerRange range = range_to_fit(encoding.kind, encoding_of(type));
  const ConversionArgs args = {.from = column->memory + from.rows.first * encoding.size,
                               .to = values,
                               .from_type = type_on_gpu(loader, column),
                               .to_type = type,
                               .low = range.low,
                               .high = range.high,
                               .exact_below = exact_below(encoding),
                               .scale = from.file->scales[wanted.column],
                               .finite = must_be_finite(from.file, wanted.column),
                               .first_bad = loader->load.first_bad};
  convert_column(loader->load.on, (int32_t)from.rows.count, &args);
}

// Some columns of such a table may still lie elsewhere, and come through the host.
static void read_on_gpu(const Loader *loader, ColumnOfParts wanted, char *values) {
  const Provider *provider = loader->all->provider;
  for (ColumnOfParts left = wanted; left.n_parts; wanted = left) {
    const FileRows next = take_adjacent_rows(provider, &left);
    const size_t bytes = (size_t)next.rows.count * rf_value_size(wanted.type);
    if (bytes && type_on_gpu(loader, &next.file->stored->columns[wanted.column]) != TYPE_OPAQUE &&
        !must_be_exact(next.file, wanted.column)) {
      convert_on_gpu(loader, wanted, next, values);
    } else if (bytes) {
      void *staged = loader_staging(loader, bytes);
      wanted.n_parts -= left.n_parts;
      provider->kind->read(provider, wanted, staged);
      loader_upload(loader, values, staged, bytes);
    }
    values += bytes;
  }
}

static void read_column(const Loader *loader, const RfFileTable *table, int column,
                        RfValueType type, void *values) {
  const Provider *provider = loader->all->provider;
  const ColumnOfParts wanted = {loader->load.n_events, loader->parts, table, column, type};
  if (loader->lane)
    read_on_gpu(loader, wanted, values);
  else
    provider->kind->read(provider, wanted, values);
}

static Rows read_rows(Loader *loader, const RfFileTable *file, bool present, bool stays) {
  const Provider *provider = loader->all->provider;
  const int32_t n_events = loader->load.n_events;
  const size_t bytes = ((size_t)n_events + 1) * sizeof(int32_t);
  int32_t *placed = loader_memory(loader, bytes, stays);
  int32_t *offsets = loader->lane ? loader_staging(loader, bytes) : placed;
  offsets[0] = 0;
  for (int32_t event = 0; event < n_events; event++) {
    const void *part = loader->parts[event];
    const int32_t n_rows = present && part ? provider->kind->rows(provider, part, file) : 0;
    if (__builtin_add_overflow(offsets[event], n_rows, &offsets[event + 1]))
      rf_fail(STATUS_TOO_MUCH_WORK, "more than 2^31 rows of %s", file->name);
  }
  if (loader->lane) loader_upload(loader, placed, offsets, bytes);
  return (Rows){offsets[n_events], n_events, placed};
}

static void read_table(Loader *loader, const RfFileTable *file, const char *columns, RfViewAt view,
                       bool stays) {
  const Provider *provider = loader->all->provider;
  expect_file_view(loader->all->plan.source, file, view);
  RfColumnSet available = 0;
  const bool present = provider->kind->columns(provider, file, &available);
  RfTable table = {.rows = read_rows(loader, file, present, stays)};
  const RfColumnSet chosen = rf_column_set(file->type, columns) & available;
  FOR_COLUMNS (column, file->type, chosen) {
    const RfColumn *about = &file->type->columns[column];
    table.columns[column] = loader_memory(loader, (size_t)table.rows.count * about->size, stays);
    read_column(loader, file, column, about->type, table.columns[column]);
  }
  rf_table_to_view(&table, file->type, view);
}

void rf_load_table(RfLoad *load, const RfFileTable *table, const char *columns, RfViewAt view) {
  // A view's columns follow the pointer to its offsets.
  note_pointers((Loader *)load, &view_rows(view)->offsets, 1 + view.view->n_columns);
  read_table((Loader *)load, table, columns, view, true);
}

void rf_load_table_aside(RfLoad *load, const RfFileTable *table, const char *columns,
                         RfViewAt view) {
  read_table((Loader *)load, table, columns, view, false);
}

// -1 if the input lacks it.
static int find_input_column(const Loader *loader, const RfFileTable *table, const char *column) {
  const Provider *provider = loader->all->provider;
  const int number = rf_find_column(table->type, column);
  RfColumnSet available = 0;
  if (number < 0 || !provider->kind->columns(provider, table, &available)) return -1;
  return has_column(available, number) ? number : -1;
}

void rf_load_column(RfLoad *load, const RfFileTable *table, const char *column, void *values) {
  const Loader *loader = (Loader *)load;
  const int number = find_input_column(loader, table, column);
  if (number < 0)
    reject_module(loader->all->plan.source, NULL, "the input has no column %s.%s", table->name,
                  column);
  read_column(loader, table, number, table->type->columns[number].type, values);
}

// NULL unless the rows lie in the host's memory in one piece, and need no conversion or check.
static const void *values_at_hand(const Provider *provider, ColumnOfParts wanted) {
  const FileRows from =
      provider->kind->stored ? take_adjacent_rows(provider, &wanted) : (FileRows){0};
  if (wanted.n_parts || !from.rows.count) return NULL;
  const StoredColumn *column = &from.file->stored->columns[wanted.column];
  const bool is_checked = (rf_is_real(wanted.type) && must_be_finite(from.file, wanted.column)) ||
                          from.file->stored->broken_end;
  if (!column->memory || column->on_gpu || column->decoding || is_checked ||
      !is_native(column->encoding, wanted.type) || from.file->scales[wanted.column] != 1 ||
      (uintptr_t)column->memory % (size_t)column->encoding.size)
    return NULL;
  return column->memory + from.rows.first * column->encoding.size;
}

const void *rf_load_borrow(RfLoad *load, const RfFileTable *table, const char *column, Rows rows) {
  const Loader *loader = (Loader *)load;
  const int number = find_input_column(loader, table, column);
  if (number < 0) return NULL;
  const RfValueType type = table->type->columns[number].type;
  const ColumnOfParts wanted = {load->n_events, loader->parts, table, number, type};
  const void *at_hand = loader->lane ? NULL : values_at_hand(loader->all->provider, wanted);
  if (at_hand) return at_hand;
  void *values = rf_load_scratch(load, rows.count, rf_value_size(type));
  read_column(loader, table, number, type, values);
  return values;
}

const int64_t *rf_load_identifiers(RfLoad *load, const RfFileTable *table, const char *column,
                                   Rows rows) {
  Loader *loader = (Loader *)load;
  if (!rf_has_word(table->identifiers, column))
    reject_module(loader->all->plan.source, NULL, "%s.%s is none of its `identifiers`", table->name,
                  column);
  void *values = rf_load_scratch(load, rows.count, sizeof(int64_t));
  if (rows.count) read_column(loader, table, rf_find_column(table->type, column), TYPE_I64, values);
  return values;
}
