#include "engine/run/load.h"

#include "engine/run/loader.h"

enum { AMPLE_BLOCK = 1 << 20 };

size_t loaded_bytes(const Loaded *loaded) {
  size_t bytes = 0;
  for (int i = 0; i < loaded->n_blocks; i++) bytes += loaded->blocks[i].used;
  return bytes;
}

static void call_module(void *context) {
  Loading *loading = context;
  loading->plan.source->module->source->load(&loading->whole.load);
  if (loading->on_gpu.lane) rf_load_bad_row(&loading->on_gpu.load);
}

// False if the GPU found a fault in the events.
static bool try_load(RfPool *pool, LoadPlan plan, size_t block_bytes, Loaded *loaded) {
  const Node *source = plan.source;
  const size_t size = source->module->source->loaded_size;
  RfPool *own = rf_pool_new(pool);
  Loading loading = {own,
                     plan,
                     source->source->provider,
                     block_bytes,
                     {rf_pool_alloc(own, 1, size), .size = size},
                     .first_bad = INT32_MAX};
  RfPool *scratch = rf_pool_new(own);
  loading.whole = (Loader){{source->setup.params, source->setup.state, loading.loaded.members,
                            (int32_t)plan.events.count, scratch, plan.inspecting,
                            &plan.machine->on_host, &loading.first_bad},
                           &loading,
                           .parts = NEW(scratch, const void *, plan.events.count)};
  for (int64_t i = 0; i < plan.events.count; i++)
    loading.whole.parts[i] =
        loading.provider->kind->fetch(loading.provider, scratch, &plan.events.items[i]);
  RfFailure failure;
  const bool done = rf_attempt(call_module, &loading, &failure);
  // Kernels that are still queued use the scratch.
  if (!done && loading.on_gpu.lane) plan.machine->backend.wait(loading.on_gpu.lane->stream);
  rf_pool_free(done ? scratch : own);
  if (!done && failure.status != STATUS_FAULT_ON_GPU) rf_fail_again(&failure);
  *loaded = loading.loaded;
  return done;
}

static Loaded call_load(RfPool *pool, LoadPlan plan, size_t block_bytes) {
  Loaded loaded;
  while (!try_load(pool, plan, block_bytes, &loaded)) plan.thread = NULL;
  return loaded;
}

static size_t with_margin(const Loaded *loaded, int64_t n_events) {
  return (loaded_bytes(loaded) + loaded_bytes(loaded) / 8) / (size_t)n_events + 1;
}

// From its first event, so that a thread's first batch too pins one block and not one for each
// column.
static size_t guess_size(RfPool *pool, LoadPlan plan) {
  RfPool *trial = rf_pool_new(pool);
  plan.events.count = 1;
  const Loaded first = call_load(trial, plan, AMPLE_BLOCK);
  const size_t bytes = with_margin(&first, 1);
  rf_pool_free(trial);
  return bytes;
}

Loaded load_source(RfPool *pool, LoadPlan plan, size_t *size_hint) {
  if (!size_hint) return call_load(pool, plan, AMPLE_BLOCK);
  if (*size_hint == 0 && plan.events.count > 1) *size_hint = guess_size(pool, plan);
  const size_t block_bytes = *size_hint * (size_t)plan.events.count;
  const Loaded loaded = call_load(pool, plan, block_bytes ? block_bytes : AMPLE_BLOCK);
  if (loaded_bytes(&loaded) > block_bytes) *size_hint = with_margin(&loaded, plan.events.count);
  return loaded;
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
