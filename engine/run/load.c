#include "engine/run/load.h"

#include "engine/graph/ports.h"

enum { AMPLE_BLOCK = 1 << 20 };

typedef struct {
  RfLoad load; // first, so that the module's Load leads back here
  RfPool *pool;
  Machine *machine;
  const Node *source;
  const Provider *provider;
  const void **parts; // by event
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
    char *memory = host_buffer(loader->pool, loader->machine->host,
                               loader->load.inspecting ? HOST_PLAIN : HOST_PINNED, size);
    block = APPEND(loader->pool, loaded->blocks, loaded->n_blocks);
    *block = (Block){memory, size, 0};
  }
  block->used += room;
  return block->memory + block->used - room;
}

static void *host_memory(Loader *loader, size_t bytes) {
  return host_buffer(loader->load.pool, loader->machine->host, HOST_PLAIN, bytes);
}

// Notes pointers of `loaded` that are to move with the blocks.
static void note_pointers(Loader *loader, const void *first, int count) {
  Loaded *loaded = &loader->loaded;
  const size_t offset = (uintptr_t)first - (uintptr_t)loaded->members;
  if (offset > loaded->size || loaded->size - offset < (size_t)count * sizeof(void *))
    rf_fail(RF_FAILED, "%s: load() can send only members of `loaded` to the back end",
            loader->source->name);
  for (int i = 0; i < count; i++)
    *APPEND(loader->pool, loaded->pointers, loaded->n_pointers) = offset + i * sizeof(void *);
}

void *rf_load_buffer(RfLoad *load, void *member, int64_t count, size_t size) {
  note_pointers((Loader *)load, member, 1);
  void *memory = travelling_memory((Loader *)load, (size_t)count * size);
  memcpy(member, &memory, sizeof memory);
  return memory;
}

static void read_column(const Loader *loader, const RfFileTable *file, int column, RfValueType type,
                        Rows rows, char *values) {
  const Provider *provider = loader->provider;
  for (int32_t event = 0; event < rows.n_events; event++)
    if (rows.offsets[event + 1] > rows.offsets[event])
      provider->kind->read(provider, loader->parts[event], file, column, type,
                           values + (size_t)rows.offsets[event] * rf_value_size(type));
}

static void read_table(Loader *loader, const RfFileTable *file, const char *columns, RfViewAt view,
                       void *(*memory)(Loader *, size_t)) {
  const Provider *provider = loader->provider;
  expect_file_view(loader->source, file, view);
  RfColumnSet available = 0;
  const bool present = provider->kind->columns(provider, file, &available);
  const int32_t n_events = loader->load.n_events;
  int32_t *offsets = memory(loader, ((size_t)n_events + 1) * sizeof *offsets);
  offsets[0] = 0;
  for (int32_t event = 0; event < n_events; event++) {
    const void *part = loader->parts[event];
    const int32_t n_rows = present && part ? provider->kind->rows(provider, part, file) : 0;
    if (__builtin_add_overflow(offsets[event], n_rows, &offsets[event + 1]))
      rf_fail(STATUS_TOO_MUCH_WORK, "more than 2^31 rows of %s", file->name);
  }
  RfTable table = {.rows = {offsets[n_events], n_events, offsets}};
  const RfColumnSet chosen = rf_column_set(file->type, columns) & available;
  FOR_COLUMNS (column, file->type, chosen) {
    const RfColumn *about = &file->type->columns[column];
    table.columns[column] = memory(loader, (size_t)table.rows.count * about->size);
    read_column(loader, file, column, about->type, table.rows, table.columns[column]);
  }
  rf_table_to_view(&table, file->type, view);
}

void rf_load_table(RfLoad *load, const RfFileTable *table, const char *columns, RfViewAt view) {
  // A view's columns follow the pointer to its offsets.
  note_pointers((Loader *)load, &view_rows(view)->offsets, 1 + view.view->n_columns);
  read_table((Loader *)load, table, columns, view, travelling_memory);
}

void rf_load_table_aside(RfLoad *load, const RfFileTable *table, const char *columns,
                         RfViewAt view) {
  read_table((Loader *)load, table, columns, view, host_memory);
}

const int64_t *rf_load_identifiers(RfLoad *load, const RfFileTable *table, const char *column,
                                   Rows rows) {
  Loader *loader = (Loader *)load;
  if (!rf_has_word(table->identifiers, column))
    reject_module(loader->source, NULL, "%s.%s is none of its `identifiers`", table->name, column);
  void *values = host_memory(loader, (size_t)rows.count * sizeof(int64_t));
  read_column(loader, table, rf_find_column(table->type, column), TYPE_I64, rows, values);
  return values;
}

bool rf_load_wants(RfLoad *load, int output, const char *columns) {
  const Product *product = output_of(((Loader *)load)->source, output);
  return columns ? (product->wanted & output_columns(product, columns)) != 0 : product->read;
}

void rf_load_warn(RfLoad *load, const char *format, ...) {
  Loader *loader = (Loader *)load;
  Loaded *loaded = &loader->loaded;
  for (int i = 0; i < loaded->n_warnings; i++)
    if (rf_same_text(loaded->warnings[i].kind, format)) return;
  va_list arguments;
  va_start(arguments, format);
  const char *message = rf_text_of_list(loader->pool, format, arguments);
  va_end(arguments);
  const char *kind = rf_text(loader->pool, "%s", format);
  *APPEND(loader->pool, loaded->warnings, loaded->n_warnings) =
      (Warning){loader->source->name, kind, message, true};
}

void rf_load_reject(RfLoad *load, const RfFileTable *table, int32_t event, int32_t row,
                    const char *format, ...) {
  const Loader *loader = (Loader *)load;
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(load->pool, format, arguments);
  va_end(arguments);
  const Provider *provider = loader->provider;
  const char *place = provider->kind->place(provider, load->pool, loader->parts[event], table, row);
  rf_fail(RF_USAGE, "%s: %s", place ? place : table->name, cause);
}

static Loaded call_load(RfPool *pool, Machine *machine, const Node *source, EventList events,
                        size_t size_hint, bool inspecting) {
  const RfSource *module = source->module->source;
  void *members = rf_pool_alloc(pool, 1, module->loaded_size);
  Loader loader = {.load = {source->setup.params, source->setup.state, members,
                            (int32_t)events.count, rf_pool_new(pool), inspecting},
                   .pool = pool,
                   .machine = machine,
                   .source = source,
                   .size_hint = size_hint,
                   .provider = source->source->provider,
                   .loaded = {.members = members, .size = module->loaded_size}};
  loader.parts = NEW(loader.load.pool, const void *, events.count);
  for (int64_t i = 0; i < events.count; i++)
    loader.parts[i] =
        loader.provider->kind->fetch(loader.provider, loader.load.pool, &events.items[i]);
  module->load(&loader.load);
  rf_pool_free(loader.load.pool);
  return loader.loaded;
}

// From its first event, so that a lane's first batch too pins one block and not one for each
// column.
static size_t guess_size(RfPool *pool, Machine *machine, const Node *source, EventList events) {
  RfPool *trial = rf_pool_new(pool);
  const Loaded first =
      call_load(trial, machine, source, (EventList){1, events.items}, AMPLE_BLOCK, false);
  const size_t bytes = loaded_bytes(&first) * (size_t)events.count;
  rf_pool_free(trial);
  return bytes + bytes / 8;
}

Loaded load_source(RfPool *pool, Machine *machine, const Node *source, EventList events,
                   size_t *size_hint) {
  if (*size_hint == 0 && events.count > 1) *size_hint = guess_size(pool, machine, source, events);
  const Loaded loaded = call_load(pool, machine, source, events, *size_hint, false);
  const size_t bytes = loaded_bytes(&loaded);
  if (bytes > *size_hint) *size_hint = bytes + bytes / 8;
  return loaded;
}

Loaded inspect_source(RfPool *pool, Machine *machine, const Node *source, EventList events) {
  return call_load(pool, machine, source, events, AMPLE_BLOCK, true);
}

const void *upload_loaded(RfPool *pool, Lane *lane, const Loaded *loaded) {
  const Backend *backend = &lane->machine->backend;
  if (backend->shares_host_memory) return loaded->members;
  const uintptr_t *members = loaded->members;
  uintptr_t *moved = rf_pool_copy(pool, members, loaded->size);
  for (int b = 0; b < loaded->n_blocks; b++) {
    const Block *block = &loaded->blocks[b];
    char *copy = lane_keep(lane, block->used);
    backend->upload(lane->stream, copy, block->memory, block->used);
    for (int p = 0; p < loaded->n_pointers; p++) {
      const size_t i = loaded->pointers[p] / sizeof *members;
      const uintptr_t offset = members[i] - (uintptr_t)block->memory;
      if (offset < block->used) moved[i] = (uintptr_t)(copy + offset);
    }
  }
  return moved;
}
