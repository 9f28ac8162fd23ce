// What a source's load() may call, but for the reading of columns.
#include "engine/graph/ports.h"
#include "engine/run/loader.h"
#include "recoflow/team.h"

static const Backend *backend_of(const Loader *loader) {
  return &loader->all->plan.machine->backend;
}

static void *travelling_memory(Loading *loading, size_t bytes) {
  Loaded *loaded = &loading->loaded;
  const size_t room = (bytes / MEMORY_ALIGNMENT + 1) * MEMORY_ALIGNMENT;
  Block *block = loaded->n_blocks ? &loaded->blocks[loaded->n_blocks - 1] : NULL;
  if (!block || block->used + room > block->size) {
    const size_t size = room > loading->block_bytes ? room : loading->block_bytes;
    char *memory = take_buffer(loading->pool, loading->plan.machine->buffers,
                               loading->plan.inspecting ? BUFFER_PLAIN : BUFFER_PINNED, size);
    block = APPEND(loading->pool, loaded->blocks, loaded->n_blocks);
    *block = (Block){memory, size, 0};
  }
  block->used += room;
  return block->memory + block->used - room;
}

void *loader_memory(Loader *loader, size_t bytes, bool stays) {
  if (stays && !loader->lane) return travelling_memory(loader->all, bytes);
  return take_buffer(stays ? loader->all->pool : loader->load.pool,
                     loader->all->plan.machine->buffers,
                     loader->lane ? BUFFER_ON_DEVICE : BUFFER_PLAIN, bytes);
}

void *loader_staging(const Loader *loader, size_t bytes) {
  return take_buffer(loader->load.pool, loader->all->plan.machine->buffers, BUFFER_PINNED, bytes);
}

void loader_upload(const Loader *loader, void *memory, const void *pinned, size_t bytes) {
  backend_of(loader)->upload(loader->lane->stream, memory, pinned, bytes);
}

void note_pointers(const Loader *loader, const void *first, int count) {
  Loaded *loaded = &loader->all->loaded;
  const size_t offset = (uintptr_t)first - (uintptr_t)loaded->members;
  if (offset > loaded->size || loaded->size - offset < (size_t)count * sizeof(void *))
    rf_fail(RF_FAILED, "%s: load() can send only members of `loaded` to the back end",
            loader->all->plan.source->name);
  for (int i = 0; i < count; i++)
    *APPEND(loader->all->pool, loaded->pointers, loaded->n_pointers) = offset + i * sizeof(void *);
}

void *rf_load_buffer(RfLoad *load, void *member, int64_t count, size_t size) {
  note_pointers((Loader *)load, member, 1);
  void *memory = loader_memory((Loader *)load, (size_t)count * size, true);
  memcpy(member, &memory, sizeof memory);
  return memory;
}

void *rf_load_scratch(RfLoad *load, int64_t count, size_t size) {
  return loader_memory((Loader *)load, (size_t)count * size, false);
}

void *rf_load_fill(RfLoad *load, void *memory, int byte, size_t bytes) {
  const Loader *loader = (Loader *)load;
  if (!loader->lane) return memset(memory, byte, bytes);
  backend_of(loader)->fill(loader->lane->stream, memory, byte, bytes);
  return memory;
}

const void *rf_load_constant(RfLoad *load, const void *host, size_t bytes) {
  Loader *loader = (Loader *)load;
  if (!loader->lane || !host) return host;
  void *memory = loader_memory(loader, bytes, false);
  loader_upload(loader, memory, memcpy(loader_staging(loader, bytes), host, bytes), bytes);
  return memory;
}

static void check_kernels(const Loader *loader) {
  lane_check(loader->lane, loader->all->plan.source->name);
}

int32_t rf_load_total(RfLoad *load, int32_t *counts, int32_t n) {
  const Loader *loader = (Loader *)load;
  if (!loader->lane) return counts[n] = group_scan(counts, n, 0);
  int32_t total = 0;
  backend_of(loader)->scan(loader->lane->stream, counts, n, &total);
  check_kernels(loader);
  return total;
}

int32_t rf_load_bad_row(RfLoad *load) {
  const Loader *loader = (Loader *)load;
  if (!loader->lane) return *load->first_bad == INT32_MAX ? -1 : *load->first_bad;
  int32_t row = INT32_MAX;
  backend_of(loader)->read(loader->lane->stream, &row, load->first_bad, sizeof row);
  check_kernels(loader);
  if (row != INT32_MAX) rf_fail(STATUS_FAULT_ON_GPU, "a bad row");
  return -1;
}

RfLoad *rf_load_part(RfLoad *load, int32_t first_event) {
  Loader *loader = (Loader *)load, *part = &loader->all->part;
  if (loader->lane) return load;
  RfPool *pool = part->load.pool ? part->load.pool : rf_pool_new(load->pool);
  rf_pool_clear(pool);
  *part = *loader;
  part->load.pool = pool;
  part->load.n_events = 1;
  part->parts += first_event;
  return &part->load;
}

bool rf_load_wants(RfLoad *load, int output, const char *columns) {
  const Product *product = output_of(((Loader *)load)->all->plan.source, output);
  return columns ? (product->wanted & output_columns(product, columns)) != 0 : product->read;
}

void rf_load_warn(RfLoad *load, const char *format, ...) {
  Loading *loading = ((Loader *)load)->all;
  Loaded *loaded = &loading->loaded;
  for (int i = 0; i < loaded->n_warnings; i++)
    if (rf_same_text(loaded->warnings[i].kind, format)) return;
  va_list arguments;
  va_start(arguments, format);
  const char *message = rf_text_of_list(loading->pool, format, arguments);
  va_end(arguments);
  const char *kind = rf_text(loading->pool, "%s", format);
  *APPEND(loading->pool, loaded->warnings, loaded->n_warnings) =
      (Warning){loading->plan.source->name, kind, message, true};
}

void rf_load_reject(RfLoad *load, const RfFileTable *table, int32_t event, int32_t row,
                    const char *format, ...) {
  const Loader *loader = (Loader *)load;
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(load->pool, format, arguments);
  va_end(arguments);
  const Provider *provider = loader->all->provider;
  const char *place = provider->kind->place(provider, load->pool, loader->parts[event], table, row);
  rf_fail(RF_USAGE, "%s: %s", place ? place : table->name, cause);
}
