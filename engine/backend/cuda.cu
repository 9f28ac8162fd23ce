// The CUDA back end. The runtime keeps a thread's last error, so calls are not checked one by one.
#include "engine/backend/cuda_scan.cuh" // first: CUB has a name that is one of our macros

#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/backend/backend.h"
#include "engine/backend/on_device.cuh"

enum {
  LEAST_FREE_BYTES = 128 << 20,
  MAILBOX_BYTES = 1 << 16,
  SCAN_POST_BYTES = MAX_SCAN_TILES * sizeof(uint64_t),
  DIRECT_DOWNLOAD = 512 << 10, // bytes; up to here a kernel writes to the host itself
  COPIES_PER_LAUNCH = 128,
  GATHER_THREADS = 256,
  GATHER_BYTES_PER_BLOCK = 16 << 10,
};

struct Stream {
  cudaStream_t handle;
  void *mailbox; // pinned, for small reads
  uint64_t *scan_posts, n_scans;
  int n_marks;
  cudaEvent_t *marks;
  bool in_range; // of NVTX
  bool sleeps;
};

static void enter_thread(const Backend *self) { cudaSetDevice(self->ordinal); }

// Lack of memory is an answer, and no error.
static void *allocated(cudaError_t status, void *const *memory) {
  if (status == cudaErrorMemoryAllocation) cudaGetLastError();
  return status == cudaSuccess ? *memory : NULL;
}

static void *allocate(const Backend *self, size_t bytes) {
  const OnDevice device(self->ordinal);
  void *memory;
  return allocated(cudaMalloc(&memory, bytes), &memory);
}

// cudaMallocHost() takes small pages, under a lock. This way threads fill huge ones side by side.
static void *allocate_host(const Backend *self, size_t bytes) {
  const size_t page = (size_t)getpagesize();
  bytes = (bytes + page - 1) / page * page;
  void *memory = allocate_aligned(bytes, page);
  if (!memory) return NULL;
  for (size_t at = 0; at < bytes; at += page) ((volatile char *)memory)[at] = 0;
  const OnDevice device(self->ordinal);
  if (allocated(cudaHostRegister(memory, bytes, cudaHostRegisterMapped), &memory)) return memory;
  free(memory);
  return NULL;
}

static void release(const Backend *self, void *memory) {
  const OnDevice device(self->ordinal);
  cudaFree(memory);
}
static void release_host(const Backend *self, void *memory) {
  const OnDevice device(self->ordinal);
  cudaHostUnregister(memory);
  free(memory);
}

// A copy from pageable memory may return before it lands, and our streams do not wait for it.
static void set_constant(const Backend *self, void *memory, const void *host, size_t bytes) {
  const OnDevice device(self->ordinal);
  cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice);
  cudaStreamSynchronize(0);
}

static void close_stream(const Backend *self, Stream *stream) {
  const OnDevice device(self->ordinal);
  for (int i = 0; i < stream->n_marks; i++) cudaEventDestroy(stream->marks[i]);
  if (stream->handle) cudaStreamDestroy(stream->handle);
  cudaFreeHost(stream->mailbox);
  cudaFree(stream->scan_posts);
  free(stream);
}

static Stream *open_stream(const Backend *self, int n_marks, Launcher *launcher) {
  const OnDevice device(self->ordinal);
  Stream *stream = (Stream *)calloc(1, sizeof(Stream) + n_marks * sizeof(cudaEvent_t));
  if (!stream) return NULL;
  stream->marks = (cudaEvent_t *)(stream + 1);
  while (stream->n_marks < n_marks && !cudaEventCreate(&stream->marks[stream->n_marks]))
    stream->n_marks++;
  if (stream->n_marks < n_marks || cudaMallocHost(&stream->mailbox, MAILBOX_BYTES) ||
      cudaMalloc(&stream->scan_posts, SCAN_POST_BYTES) ||
      cudaStreamCreateWithFlags(&stream->handle, cudaStreamNonBlocking)) {
    close_stream(self, stream);
    return NULL;
  }
  launcher->stream = stream->handle;
  return stream;
}

// The shortest sleep, of some 60 microseconds. The driver's own blocking wait wakes so late that it
// costs a fifth of particle flow's rate.
static void nap(void) { usleep(1); }

static void wait_for(Stream *stream) {
  while (stream->sleeps && cudaStreamQuery(stream->handle) == cudaErrorNotReady) nap();
  cudaStreamSynchronize(stream->handle);
}

static void let_sleep(Stream *stream, bool sleeps) { stream->sleeps = sleeps; }

static void upload(Stream *stream, void *memory, const void *host, size_t bytes) {
  cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice, stream->handle);
}

static void fill(Stream *stream, void *memory, int byte, size_t bytes) {
  cudaMemsetAsync(memory, byte, bytes, stream->handle);
}

static __global__ void post_bytes(char *mailbox, const char *memory, size_t bytes) {
  if (threadIdx.x < bytes) mailbox[threadIdx.x] = memory[threadIdx.x];
}

// A kernel posts a few values itself: a copy would queue behind the other lanes' downloads.
static void read_back(Stream *stream, void *host, const void *memory, size_t bytes) {
  enum { POSTED_BYTES = 64 };
  void *landing = bytes <= MAILBOX_BYTES ? stream->mailbox : host;
  if (bytes <= POSTED_BYTES)
    post_bytes<<<1, POSTED_BYTES, 0, stream->handle>>>((char *)landing, (const char *)memory,
                                                       bytes);
  else
    cudaMemcpyAsync(landing, memory, bytes, cudaMemcpyDeviceToHost, stream->handle);
  wait_for(stream);
  if (landing != host) memcpy(host, landing, bytes);
}

// ---- Downloads: one kernel gathers every column, since a copy for each would cost more ----

typedef struct {
  Copy copies[COPIES_PER_LAUNCH];
  int32_t first_block[COPIES_PER_LAUNCH];
  int32_t count;
} Gather;

static __global__ void gather_columns(const __grid_constant__ Gather gather, char *to) {
  const int32_t nth = range_of(gather.first_block, gather.count, blockIdx.x);
  const Copy copy = gather.copies[nth];
  const char *from = (const char *)copy.from;
  const size_t begin = (size_t)(blockIdx.x - gather.first_block[nth]) * GATHER_BYTES_PER_BLOCK;
  const size_t end = min(begin + GATHER_BYTES_PER_BLOCK, copy.bytes);
  for (size_t at = begin + threadIdx.x * sizeof(uint4); at < end;
       at += GATHER_THREADS * sizeof(uint4)) {
    uint4 words = {};
    if (at + sizeof words <= end && (uintptr_t)from % sizeof words == 0)
      words = *(const uint4 *)(from + at);
    else
      memcpy(&words, from + at, min(sizeof words, end - at));
    *(uint4 *)(to + copy.offset + at) = words;
  }
}

static size_t download_scratch(size_t bytes) { return bytes > DIRECT_DOWNLOAD ? bytes : 0; }

static void download(Stream *stream, void *host, size_t bytes, const Copy *copies, int n_copies,
                     void *scratch) {
  char *to = (char *)(download_scratch(bytes) ? scratch : host);
  for (int first = 0; first < n_copies; first += COPIES_PER_LAUNCH) {
    Gather gather = {.count = min_i32(n_copies - first, COPIES_PER_LAUNCH)};
    unsigned blocks = 0;
    for (int i = 0; i < gather.count; i++) {
      gather.copies[i] = copies[first + i];
      gather.first_block[i] = (int32_t)blocks;
      blocks += blocks_for((int64_t)gather.copies[i].bytes, GATHER_BYTES_PER_BLOCK);
    }
    gather_columns<<<blocks, GATHER_THREADS, 0, stream->handle>>>(gather, to);
  }
  if (to != host) cudaMemcpyAsync(host, to, bytes, cudaMemcpyDeviceToHost, stream->handle);
}

static void scan(Stream *stream, int32_t *counts, int32_t n, int32_t *total) {
  enum { PENDING = -1, LOOKS_BEFORE_WAITING = 200000, NAPS_BEFORE_WAITING = 100 };
  if (stream->n_scans % INT32_MAX == 0) fill(stream, stream->scan_posts, 0, SCAN_POST_BYTES);
  volatile int32_t *mailbox = total ? (int32_t *)stream->mailbox : NULL;
  if (total) *mailbox = PENDING;
  scan_tiles<<<blocks_for(max_i32(n, 1), SCAN_TILE), SCAN_THREADS, 0, stream->handle>>>(
      Scan{counts, n, stream->scan_posts, 1 + stream->n_scans++ % INT32_MAX, mailbox});
  if (!total) return;
  // The total arrives some microseconds before the driver knows that the kernel has ended.
  for (int i = 0;
       i < (stream->sleeps ? NAPS_BEFORE_WAITING : LOOKS_BEFORE_WAITING) && *mailbox == PENDING;
       i++)
    if (stream->sleeps) nap();
  if (*mailbox == PENDING) wait_for(stream);
  *total = *mailbox;
}

static void set_mark(Stream *stream, int mark, const char *step) {
  if (stream->in_range) nvtxRangePop();
  stream->in_range = step != NULL;
  if (step) nvtxRangePushA(step);
  cudaEventRecord(stream->marks[mark], stream->handle);
}

static double ms_between(Stream *stream, int earlier, int later) {
  float ms = 0;
  cudaEventElapsedTime(&ms, stream->marks[earlier], stream->marks[later]);
  return ms;
}

// ---- Opening a card, or saying why it cannot be used ----

// A card that another program has filled may still have room for a context, but not for events.
static cudaError_t examine(int device, size_t *free_bytes) {
  const OnDevice chosen(device);
  cudaFuncAttributes attributes; // asking fails if the build has no code for this card
  size_t all_bytes;
  cudaError_t status = chosen.status;
  if (!status) status = cudaFuncGetAttributes(&attributes, gather_columns);
  if (!status) status = cudaMemGetInfo(free_bytes, &all_bytes);
  if (!status && *free_bytes < LEAST_FREE_BYTES) status = cudaErrorMemoryAllocation;
  return status;
}

static const char *obstacle(Backend *backend, cudaError_t status, const cudaDeviceProp *card) {
  cudaGetLastError(); // or the thread's next run would be blamed for it
  if (status == cudaErrorInsufficientDriver)
    return !has_gpu_driver()        ? "there is no NVIDIA driver"
           : CUDART_VERSION < 13000 ? "the NVIDIA driver is too old: CUDA 12 needs driver 525"
                                    : "the NVIDIA driver is too old for this build: CUDA 13 needs "
                                      "driver 580. Update it, or use a build with CUDA 12";
  if (status == cudaErrorMemoryAllocation)
    return "the card's memory is full; nvidia-smi shows what uses it";
  if (status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
      status != cudaErrorUnsupportedPtxVersion)
    return cudaGetErrorString(status);
  snprintf(backend->device, sizeof backend->device,
           "this build has no code for the %.100s; build it with -Dgpu_archs=%d%d", card->name,
           card->major, card->minor);
  return backend->device;
}

const char *open_cuda_backend(Backend *backend, int device) {
  cudaDeviceProp card = {};
  size_t free_bytes = 0;
  cudaError_t status = cudaGetDeviceProperties(&card, device);
  if (!status) status = examine(device, &free_bytes);
  if (status) return obstacle(backend, status, &card);
  // Not a designated initialiser: nvcc 12.0 turns this one's pointers into NULL.
  *backend = {};
  backend->name = "cuda";
  snprintf(backend->device, sizeof backend->device, "%s", card.name);
  backend->ordinal = device;
  backend->target = TARGET_CUDA;
  backend->memory = free_bytes / 5 * 4;
  backend->enter_thread = enter_thread;
  backend->error = last_error;
  backend->allocate = allocate;
  backend->release = release;
  backend->allocate_host = allocate_host;
  backend->release_host = release_host;
  backend->set_constant = set_constant;
  backend->open_stream = open_stream;
  backend->close_stream = close_stream;
  backend->wait = wait_for;
  backend->let_sleep = let_sleep;
  backend->upload = upload;
  backend->fill = fill;
  backend->read = read_back;
  backend->download_scratch = download_scratch;
  backend->download = download;
  backend->scan = scan;
  backend->mark = set_mark;
  backend->ms_between = ms_between;
  return NULL;
}
