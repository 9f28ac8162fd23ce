// Memory on a GPU that belongs to the host program. Any thread may call these. They wait for the
// default stream, and leave the thread's device as it was.
#pragma once

#include "recoflow/portable.h"

enum { NO_GPU = -1 };

// Where a column takes another value than in the row before, and that value's bytes.
typedef struct {
  int64_t row;
  uint64_t value;
} ValueChange;

BEGIN_C
// The number of the GPU that has this address, or NO_GPU. It does not start CUDA.
int gpu_holding(const void *memory);

// These return NULL, or what went wrong.
const char *gpu_read(int gpu, void *host, const void *memory, size_t bytes);
const char *gpu_await(int gpu, const void *event); // points to a cudaEvent_t, or is NULL
// Lists the changes in any order, row 0 among them. *n_changes comes as the room for them, and
// goes as their number, which may be more.
const char *gpu_find_changes(int gpu, const void *values, int size, int64_t count,
                             ValueChange *changes, int64_t *n_changes);
END_C
