// The engine's side of RfLoad.
#pragma once

#include "engine/run/load.h"

enum { STATUS_FAULT_ON_GPU = 200 }; // so the host loads again, to describe it

typedef struct Loading Loading;

// Some of a batch's events, on the host or on the GPU.
typedef struct {
  RfLoad load; // first, so that the module's RfLoad leads back here
  Loading *all;
  const void **parts; // by event
  Lane *lane;         // NULL on the host
} Loader;

// One call of a source's load().
struct Loading {
  RfPool *pool; // as long as `loaded`
  LoadPlan plan;
  const Provider *provider;
  size_t block_bytes;
  Loaded loaded;
  Loader whole, part, on_gpu;
  int32_t first_bad; // of the loaders on the host
};

// Memory where the loader works, for as long as the loading's pool if it `stays`, else the
// loader's.
void *loader_memory(Loader *loader, size_t bytes, bool stays);
// A copy on the GPU of pinned memory, which must last as long as the loader's pool.
void loader_upload(const Loader *loader, void *memory, const void *pinned, size_t bytes);
void *loader_staging(const Loader *loader, size_t bytes); // such memory
// Notes pointers of `loaded` that are to move with the blocks.
void note_pointers(const Loader *loader, const void *first, int count);
