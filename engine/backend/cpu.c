// The CPU back end. A stream is a thread, on which everything happens at once.
#include <stdio.h>
#include <stdlib.h>

#include "engine/backend/backend.h"
#include "engine/base/allowance.h"
#include "engine/base/system.h"

struct Stream {
  double seconds; // a stream is an array of these, one for each mark
};

static void enter_thread(const Backend *self) { (void)self; }
static const char *error(void) { return NULL; }
static void wait_for(Stream *stream) { (void)stream; }
static void let_sleep(Stream *stream, bool sleeps) { (void)stream, (void)sleeps; }

static void *allocate(const Backend *self, size_t bytes) {
  (void)self;
  return allocate_aligned(bytes, MEMORY_ALIGNMENT);
}

static void release(const Backend *self, void *memory) {
  (void)self;
  free(memory);
}

static void set_constant(const Backend *self, void *memory, const void *host, size_t bytes) {
  (void)self;
  memcpy(memory, host, bytes);
}

static Stream *open_stream(const Backend *self, int n_marks, Launcher *launcher) {
  (void)self, (void)launcher;
  return calloc((size_t)n_marks, sizeof(Stream));
}

static void close_stream(const Backend *self, Stream *stream) { release(self, stream); }

static void copy(Stream *stream, void *to, const void *from, size_t bytes) {
  (void)stream;
  memcpy(to, from, bytes);
}

static void fill(Stream *stream, void *memory, int byte, size_t bytes) {
  (void)stream;
  memset(memory, byte, bytes);
}

static size_t download_scratch(size_t bytes) {
  (void)bytes;
  return 0;
}

static void download(Stream *stream, void *host, size_t bytes, const Copy *copies, int n_copies,
                     void *scratch) {
  (void)stream, (void)bytes, (void)scratch;
  for (int i = 0; i < n_copies; i++)
    memcpy((char *)host + copies[i].offset, copies[i].from, copies[i].bytes);
}

static void scan(Stream *stream, int32_t *counts, int32_t n, int32_t *total) {
  (void)stream;
  int64_t sum = 0;
  int32_t i = 0;
  for (; i < n && sum < INT32_MAX; i++) {
    const int32_t count = counts[i];
    counts[i] = (int32_t)sum;
    sum += count;
  }
  while (i < n) counts[i++] = INT32_MAX;
  counts[n] = sum < INT32_MAX ? (int32_t)sum : INT32_MAX;
  if (total) *total = counts[n];
}

static void set_mark(Stream *stream, int mark, const char *step) {
  (void)step;
  stream[mark].seconds = seconds_now();
}

static double ms_between(Stream *stream, int earlier, int later) {
  return 1e3 * (stream[later].seconds - stream[earlier].seconds);
}

static void name_processor(Backend *backend) {
  char line[256], model[200] = "CPU";
  FILE *info = fopen("/proc/cpuinfo", "r");
  while (info && fgets(line, sizeof line, info))
    if (sscanf(line, "model name : %199[^\n]", model) == 1) break;
  if (info) fclose(info);
  snprintf(backend->device, sizeof backend->device, "%s (%s)", model,
           backend->target == TARGET_AVX2 ? "AVX2" : "plain C");
}

void open_cpu_backend(Backend *backend, bool allow_avx2) {
  *backend = (Backend){
      .name = "cpu",
      .target = allow_avx2 && has_avx2() ? TARGET_AVX2 : TARGET_PLAIN,
      .shares_host_memory = true,
      .memory = usable_memory() / 2,
      .enter_thread = enter_thread,
      .error = error,
      .allocate = allocate,
      .release = release,
      .allocate_host = allocate,
      .release_host = release,
      .set_constant = set_constant,
      .open_stream = open_stream,
      .close_stream = close_stream,
      .wait = wait_for,
      .let_sleep = let_sleep,
      .upload = copy,
      .fill = fill,
      .read = copy,
      .download_scratch = download_scratch,
      .download = download,
      .scan = scan,
      .mark = set_mark,
      .ms_between = ms_between,
  };
  name_processor(backend);
}

#ifndef HAVE_CUDA
const char *open_cuda_backend(Backend *backend, int device) {
  (void)backend, (void)device;
  return "this recoflow was built without CUDA";
}
#endif
