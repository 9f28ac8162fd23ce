// What differs between the CPU and a GPU, apart from kernels: memory, copies, scans and clocks.
// Calls on a stream take effect in order. Errors are kept until error() is asked.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/pool.h"

typedef struct Stream Stream;

// A piece of a download, to be put at an offset (a multiple of COPY_ALIGNMENT) of the host buffer.
typedef struct {
  const void *from;
  size_t offset, bytes;
} Copy;

enum { MEMORY_ALIGNMENT = 256, COPY_ALIGNMENT = 16 };
enum { POISON = 0xcb }; // for --debug poison: as a float about -2.7e7, as an index far out of range

typedef struct Backend Backend;

// The functions that take the back end work on any thread, and leave its current device as it was.
// The others are for a lane, after enter_thread().
struct Backend {
  const char *name;
  char device[256];
  int ordinal; // of a GPU
  Target target;
  bool shares_host_memory;
  size_t memory; // what a run may use unless told otherwise

  void (*enter_thread)(const Backend *self);
  const char *(*error)(void); // NULL, or the cause of an error on this thread

  // NULL when there is no more. Host memory is pinned.
  void *(*allocate)(const Backend *self, size_t bytes);
  void (*release)(const Backend *self, void *memory);
  void *(*allocate_host)(const Backend *self, size_t bytes);
  void (*release_host)(const Backend *self, void *memory);
  void (*set_constant)(const Backend *self, void *memory, const void *host, size_t bytes);

  Stream *(*open_stream)(const Backend *self, int n_marks, Launcher *launcher); // NULL if it cannot
  void (*close_stream)(const Backend *self, Stream *stream);
  void (*wait)(Stream *stream);
  // Whether the stream's waits sleep, which frees a core. Otherwise they spin, and end sooner.
  void (*let_sleep)(Stream *stream, bool sleeps);
  void (*upload)(Stream *stream, void *memory, const void *host, size_t bytes);
  void (*fill)(Stream *stream, void *memory, int byte, size_t bytes);
  void (*read)(Stream *stream, void *host, const void *memory, size_t bytes); // waits

  // `scratch` has as many bytes as the function before asks for. If `host` is `scratch`, the pieces
  // stay on the back end.
  size_t (*download_scratch)(size_t bytes);
  void (*download)(Stream *stream, void *host, size_t bytes, const Copy *copies, int n_copies,
                   void *scratch);

  // An exclusive, saturating sum in place. If `total` is not NULL it waits and sets it.
  void (*scan)(Stream *stream, int32_t *counts, int32_t n, int32_t *total);

  // Notes when the stream gets here, where a step of this name begins (NULL: the last one ends).
  void (*mark)(Stream *stream, int mark, const char *step);
  double (*ms_between)(Stream *stream, int earlier, int later); // after wait()
};

BEGIN_C
void open_cpu_backend(Backend *backend, bool allow_avx2);
// NULL, or why there is no GPU to use. That text may lie in *backend.
const char *open_cuda_backend(Backend *backend, int device);
bool has_gpu_driver(void);

// Host memory from malloc's heap, in huge pages if it is large; NULL if there is no more.
void *allocate_aligned(size_t bytes, size_t alignment);

// Memory that goes with the pool; NULL if there is no more.
void *backend_allocate(RfPool *pool, const Backend *backend, size_t bytes);
END_C
