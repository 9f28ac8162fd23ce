// The CUDA back end. The runtime keeps a thread's last error, so calls are not checked one by one.
#include <cub/device/device_scan.cuh>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/backend/backend.h"

enum {
  MAILBOX_BYTES = 1 << 16,
  SCAN_THREADS = 1024,
  SCAN_ITEMS = 4,
  ONE_BLOCK_SCAN = 16384,      // counts; up to here a launch costs more than the scan
  DIRECT_DOWNLOAD = 512 << 10, // bytes; up to here a kernel writes to the host itself
  COPIES_PER_LAUNCH = 128,
  GATHER_THREADS = 256,
  GATHER_BYTES_PER_BLOCK = 16 << 10,
};

struct Stream {
  cudaStream_t handle;
  void *mailbox; // pinned, for small reads
  int n_marks;
  cudaEvent_t *marks;
  bool in_range; // of NVTX
};

static int chosen_device;

static void enter_thread(void) { cudaSetDevice(chosen_device); }

static const char *error(void) {
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}

// Lack of memory is an answer, and no error.
static void *allocated(cudaError_t status, void *const *memory) {
  if (status == cudaErrorMemoryAllocation) cudaGetLastError();
  return status == cudaSuccess ? *memory : NULL;
}

static void *allocate(size_t bytes) {
  void *memory;
  return allocated(cudaMalloc(&memory, bytes), &memory);
}

static void *allocate_host(size_t bytes) {
  void *memory;
  return allocated(cudaMallocHost(&memory, bytes), &memory);
}

static void release(void *memory) { cudaFree(memory); }
static void release_host(void *memory) { cudaFreeHost(memory); }

// A copy from pageable memory may return before it lands, and our streams do not wait for it.
static void set_constant(void *memory, const void *host, size_t bytes) {
  cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice);
  cudaStreamSynchronize(0);
}

static void close_stream(Stream *stream) {
  for (int i = 0; i < stream->n_marks; i++) cudaEventDestroy(stream->marks[i]);
  if (stream->handle) cudaStreamDestroy(stream->handle);
  cudaFreeHost(stream->mailbox);
  free(stream);
}

static Stream *open_stream(int n_marks, Launcher *launcher) {
  Stream *stream = (Stream *)calloc(1, sizeof(Stream) + n_marks * sizeof(cudaEvent_t));
  if (!stream) return NULL;
  stream->marks = (cudaEvent_t *)(stream + 1);
  while (stream->n_marks < n_marks && !cudaEventCreate(&stream->marks[stream->n_marks]))
    stream->n_marks++;
  if (stream->n_marks < n_marks || cudaMallocHost(&stream->mailbox, MAILBOX_BYTES) ||
      cudaStreamCreateWithFlags(&stream->handle, cudaStreamNonBlocking)) {
    close_stream(stream);
    return NULL;
  }
  launcher->stream = stream->handle;
  return stream;
}

static void wait_for(Stream *stream) { cudaStreamSynchronize(stream->handle); }

static void upload(Stream *stream, void *memory, const void *host, size_t bytes) {
  cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice, stream->handle);
}

static void fill(Stream *stream, void *memory, int byte, size_t bytes) {
  cudaMemsetAsync(memory, byte, bytes, stream->handle);
}

static void read_back(Stream *stream, void *host, const void *memory, size_t bytes) {
  void *landing = bytes <= MAILBOX_BYTES ? stream->mailbox : host;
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

// ---- Scans ----

struct SaturatingSum {
  __host__ __device__ int32_t operator()(int32_t a, int32_t b) const {
    const uint32_t sum = (uint32_t)a + (uint32_t)b;
    return sum < INT32_MAX ? (int32_t)sum : INT32_MAX;
  }
};

static __global__ void __launch_bounds__(SCAN_THREADS)
    scan_in_one_block(int32_t *counts, int32_t n, int32_t *total) {
  typedef cub::BlockScan<int32_t, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS> BlockScan;
  __shared__ BlockScan::TempStorage storage;
  int32_t before = 0;
  for (int32_t base = 0; base < n; base += SCAN_THREADS * SCAN_ITEMS) {
    const int32_t first = base + threadIdx.x * SCAN_ITEMS;
    int32_t own[SCAN_ITEMS], sum;
    for (int i = 0; i < SCAN_ITEMS; i++) own[i] = first + i < n ? counts[first + i] : 0;
    BlockScan(storage).ExclusiveScan(own, own, before, SaturatingSum(), sum);
    for (int i = 0; i < SCAN_ITEMS; i++)
      if (first + i < n) counts[first + i] = own[i];
    before = SaturatingSum()(before, sum);
    __syncthreads();
  }
  if (threadIdx.x > 0) return;
  counts[n] = before;
  if (total) *total = before;
}

// With no scratch it only returns the bytes needed.
static size_t scan_in_many_blocks(int32_t *counts, int32_t n, void *scratch, size_t bytes,
                                  cudaStream_t handle) {
  cub::DeviceScan::ExclusiveScan(scratch, bytes, counts, counts, SaturatingSum(), 0, n + 1, handle);
  return bytes;
}

static size_t scan_scratch(int32_t n) {
  return n > ONE_BLOCK_SCAN ? scan_in_many_blocks(NULL, n, NULL, 0, 0) : 0;
}

static void scan(Stream *stream, int32_t *counts, int32_t n, void *scratch, int32_t *total) {
  if (n > ONE_BLOCK_SCAN) {
    fill(stream, counts + n, 0, sizeof *counts);
    scan_in_many_blocks(counts, n, scratch, scan_scratch(n), stream->handle);
    if (total) read_back(stream, total, counts + n, sizeof *total);
    return;
  }
  int32_t *mailbox = total ? (int32_t *)stream->mailbox : NULL;
  scan_in_one_block<<<1, SCAN_THREADS, 0, stream->handle>>>(counts, n, mailbox);
  if (!total) return;
  wait_for(stream);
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

const char *open_cuda_backend(Backend *backend, int device) {
  cudaDeviceProp properties;
  cudaFuncAttributes attributes; // asking fails if the build has no code for this card
  size_t free_bytes, all_bytes;
  cudaError_t status = cudaSetDevice(device);
  if (!status) status = cudaGetDeviceProperties(&properties, device);
  if (!status) status = cudaFuncGetAttributes(&attributes, gather_columns);
  if (!status) status = cudaMemGetInfo(&free_bytes, &all_bytes);
  if (status == cudaErrorInsufficientDriver) return "no NVIDIA driver, or one that is too old";
  if (status) return cudaGetErrorString(status);
  chosen_device = device;
  *backend = Backend{
      .name = "cuda",
      .target = TARGET_CUDA,
      .memory = free_bytes / 5 * 4,
      .enter_thread = enter_thread,
      .error = error,
      .allocate = allocate,
      .release = release,
      .allocate_host = allocate_host,
      .release_host = release_host,
      .set_constant = set_constant,
      .open_stream = open_stream,
      .close_stream = close_stream,
      .wait = wait_for,
      .upload = upload,
      .fill = fill,
      .read = read_back,
      .download_scratch = download_scratch,
      .download = download,
      .scan_scratch = scan_scratch,
      .scan = scan,
      .mark = set_mark,
      .ms_between = ms_between,
  };
  snprintf(backend->device, sizeof backend->device, "%s", properties.name);
  return NULL;
}
