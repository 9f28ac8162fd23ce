#include "engine/backend/gpu_memory.h"
#include "engine/backend/on_device.cuh"
#include "recoflow/launch.h"

const char *gpu_read(int gpu, void *host, const void *memory, size_t bytes) {
  const OnDevice device(gpu);
  cudaMemcpy(host, memory, bytes, cudaMemcpyDeviceToHost);
  return last_error();
}

const char *gpu_await(int gpu, const void *event) {
  const OnDevice device(gpu);
  if (event) cudaEventSynchronize(*(const cudaEvent_t *)event);
  cudaStreamSynchronize(cudaStreamLegacy);
  return last_error();
}

static __device__ uint64_t bits_at(const void *values, int size, int64_t row) {
  return size == 8   ? ((const uint64_t *)values)[row]
         : size == 4 ? ((const uint32_t *)values)[row]
         : size == 2 ? ((const uint16_t *)values)[row]
                     : ((const uint8_t *)values)[row];
}

// The entry after the last counts them.
static __global__ void list_changes(const void *values, int size, int64_t count,
                                    ValueChange *changes, int64_t room) {
  const int64_t row = (int64_t)blockIdx.x * ITEM_THREADS + threadIdx.x;
  if (row >= count) return;
  const uint64_t value = bits_at(values, size, row);
  if (row > 0 && value == bits_at(values, size, row - 1)) return;
  const int64_t place = atomic_add_i64(&changes[room].row, 1);
  if (place < room) changes[place] = ValueChange{row, value};
}

const char *gpu_find_changes(int gpu, const void *values, int size, int64_t count,
                             ValueChange *changes, int64_t *n_changes) {
  const OnDevice device(gpu);
  const int64_t room = *n_changes;
  ValueChange *found;
  if (cudaMallocAsync(&found, (room + 1) * sizeof *found, cudaStreamLegacy)) return last_error();
  cudaMemsetAsync(found + room, 0, sizeof *found);
  list_changes<<<blocks_for(count, ITEM_THREADS), ITEM_THREADS>>>(values, size, count, found, room);
  cudaMemcpy(n_changes, &found[room].row, sizeof *n_changes, cudaMemcpyDeviceToHost);
  if (*n_changes <= room)
    cudaMemcpy(changes, found, *n_changes * sizeof *found, cudaMemcpyDeviceToHost);
  cudaFreeAsync(found, cudaStreamLegacy);
  return last_error();
}
