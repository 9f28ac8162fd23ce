#include "engine/run/load.h"

#include "engine/graph/ports.h"
#include "engine/source/simulation.h"

typedef struct {
  RfLoad load; // first, so that the module's Load leads back here
  RfPool *pool;
  Machine *machine;
  const Node *source;
  EventList events;
  const SimulatedTables **simulated; // by event; NULL when reading files
  size_t size_hint;
  Loaded loaded;
} Loader;

size_t loaded_bytes(const Loaded *loaded) {
  size_t bytes = 0;
  for (int i = 0; i < loaded->n_blocks; i++) bytes += loaded->blocks[i].used;
  return bytes;
}

static void *travelling_memory(Loader *loader, size_t bytes) {
  Loaded *loaded = &loader->loaded;
  const size_t room = (bytes / MEMORY_ALIGNMENT + 1) * MEMORY_ALIGNMENT;
  Block *block = loaded->n_blocks ? &loaded->blocks[loaded->n_blocks - 1] : NULL;
  if (!block || block->used + room > block->size) {
    const size_t size = room > loader->size_hint ? room : loader->size_hint;
    char *memory = host_buffer(loader->pool, loader->machine, HOST_PINNED, size);
    block = APPEND(loader->pool, loaded->blocks, loaded->n_blocks);
    *block = (Block){memory, size, 0};
  }
  block->used += room;
  return block->memory + block->used - room;
}

static void *host_memory(Loader *loader, size_t bytes) {
  return host_buffer(loader->load.pool, loader->machine, HOST_PLAIN, bytes);
}

void *rf_load_buffer(RfLoad *load, void *member, int64_t count, size_t size) {
  void *memory = travelling_memory((Loader *)load, (size_t)count * size);
  memcpy(member, &memory, sizeof memory);
  return memory;
}

// One table of the batch's events, from files or from the simulator.
typedef struct {
  const Loader *loader;
  const RfFileTable *file;
  int position; // in the data set
} Reading;

static const RfTable *simulated_rows(Reading reading, int32_t event) {
  const SimulatedTable *made = find_simulated(reading.loader->simulated[event], reading.file);
  return made ? &made->table : NULL;
}

static int64_t position_of(const Loader *loader, int32_t event) {
  return loader->events.items[event].positions[loader->source->source->feed->position];
}

static RfColumnSet available_columns(Reading reading) {
  const Node *source = reading.loader->source;
  if (!source->source->simulated)
    return dataset_has_table(source->source->feed->dataset, reading.position)
               ? dataset_columns(source->source->feed->dataset, reading.position)
               : 0;
  const SimulatedTable *made = find_simulated(source->source->simulated->sample, reading.file);
  return made ? filled_columns(&made->table, reading.file->type) : 0;
}

static int32_t rows_of(Reading reading, int32_t event) {
  const Loader *loader = reading.loader;
  if (loader->simulated) {
    const RfTable *table = simulated_rows(reading, event);
    return table ? table->rows.count : 0;
  }
  const Dataset *dataset = loader->source->source->feed->dataset;
  const int64_t at = position_of(loader, event);
  return at >= 0 && dataset_has_table(dataset, reading.position)
             ? dataset_rows(dataset, reading.position, at)
             : 0;
}

static void read_column(Reading reading, Rows rows, int column, char *values) {
  const Loader *loader = reading.loader;
  const size_t size = reading.file->type->columns[column].size;
  for (int32_t event = 0; event < rows.n_events; event++) {
    const size_t count = (size_t)(rows.offsets[event + 1] - rows.offsets[event]);
    char *to = values + (size_t)rows.offsets[event] * size;
    if (count && loader->simulated)
      memcpy(to, simulated_rows(reading, event)->columns[column], count * size);
    else if (count)
      dataset_read(loader->source->source->feed->dataset, reading.position,
                   position_of(loader, event), column, to);
  }
}

static void read_table(Loader *loader, const RfFileTable *file, const char *columns, RfViewAt view,
                       void *(*memory)(Loader *, size_t)) {
  expect_file_view(loader->source, file, view);
  const Reading reading = {loader, file,
                           rf_find_name(loader->source->source->feed->event_tables, file->name)};
  const int32_t n_events = loader->load.n_events;
  int32_t *offsets = memory(loader, ((size_t)n_events + 1) * sizeof *offsets);
  offsets[0] = 0;
  for (int32_t event = 0; event < n_events; event++)
    if (__builtin_add_overflow(offsets[event], rows_of(reading, event), &offsets[event + 1]))
      rf_fail(STATUS_TOO_MUCH_WORK, "more than 2^31 rows of %s", file->name);
  RfTable table = {.rows = {offsets[n_events], n_events, offsets}};
  const RfColumnSet chosen = rf_column_set(file->type, columns) & available_columns(reading);
  FOR_COLUMNS (column, file->type, chosen) {
    table.columns[column] =
        memory(loader, (size_t)table.rows.count * file->type->columns[column].size);
    read_column(reading, table.rows, column, table.columns[column]);
  }
  rf_table_to_view(&table, file->type, view);
}

void rf_load_table(RfLoad *load, const RfFileTable *table, const char *columns, RfViewAt view) {
  read_table((Loader *)load, table, columns, view, travelling_memory);
}

void rf_load_table_aside(RfLoad *load, const RfFileTable *table, const char *columns,
                         RfViewAt view) {
  read_table((Loader *)load, table, columns, view, host_memory);
}

bool rf_load_wants(RfLoad *load, int output, const char *columns) {
  const Product *product = output_of(((Loader *)load)->source, output);
  return columns ? (product->wanted & output_columns(product, columns)) != 0 : product->read;
}

void rf_load_reject(RfLoad *load, const RfFileTable *table, int32_t event, int32_t row,
                    const char *format, ...) {
  const Loader *loader = (Loader *)load;
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(load->pool, format, arguments);
  va_end(arguments);
  const Feed *feed = loader->source->source->feed;
  if (loader->simulated)
    rf_fail(RF_USAGE, "simulated %s (event %lld, row %d): %s", table->name,
            (long long)loader->events.items[event].number, row, cause);
  rf_fail(RF_USAGE, "%s: %s",
          dataset_place(load->pool, feed->dataset, rf_find_name(feed->event_tables, table->name),
                        position_of(loader, event), row),
          cause);
}

// From its first event, so that a lane's first batch too pins one block and not one for each
// column.
static size_t guess_size(RfPool *pool, Machine *machine, const Node *source, EventList events) {
  RfPool *trial = rf_pool_new(pool);
  size_t ample = 1 << 20;
  const Loaded first = load_source(trial, machine, source, (EventList){1, events.items}, &ample);
  const size_t bytes = loaded_bytes(&first) * (size_t)events.count;
  rf_pool_free(trial);
  return bytes + bytes / 8;
}

Loaded load_source(RfPool *pool, Machine *machine, const Node *source, EventList events,
                   size_t *size_hint) {
  if (*size_hint == 0 && events.count > 1) *size_hint = guess_size(pool, machine, source, events);
  const RfSource *module = source->module->source;
  void *members = rf_pool_alloc(pool, 1, module->loaded_size);
  Loader loader = {.load = {source->setup.params, source->setup.state, members,
                            (int32_t)events.count, rf_pool_new(pool)},
                   .pool = pool,
                   .machine = machine,
                   .source = source,
                   .events = events,
                   .size_hint = *size_hint,
                   .loaded = {members, module->loaded_size, 0, NULL}};
  if (source->source->simulated) {
    loader.simulated = NEW(loader.load.pool, const SimulatedTables *, events.count);
    for (int64_t i = 0; i < events.count; i++)
      loader.simulated[i] = simulate_event(loader.load.pool, source, events.items[i].number);
  }
  module->load(&loader.load);
  rf_pool_free(loader.load.pool);
  const size_t bytes = loaded_bytes(&loader.loaded);
  if (bytes > *size_hint) *size_hint = bytes + bytes / 8;
  return loader.loaded;
}

// Every member that points into a block is moved along with it.
const void *upload_loaded(RfPool *pool, Lane *lane, const Loaded *loaded) {
  const Backend *backend = &lane->machine->backend;
  if (backend->shares_host_memory) return loaded->members;
  const uintptr_t *members = loaded->members;
  uintptr_t *moved = rf_pool_copy(pool, members, loaded->size);
  for (int b = 0; b < loaded->n_blocks; b++) {
    const Block *block = &loaded->blocks[b];
    char *copy = lane_keep(lane, block->used);
    backend->upload(lane->stream, copy, block->memory, block->used);
    for (size_t i = 0; i < loaded->size / sizeof *members; i++) {
      const uintptr_t offset = members[i] - (uintptr_t)block->memory;
      if (offset < block->used) moved[i] = (uintptr_t)(copy + offset);
    }
  }
  return moved;
}
