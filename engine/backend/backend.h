// What differs between the CPU and a GPU, apart from kernels: memory, copies, scans and clocks.
// Calls on a stream take effect in order. Errors are kept until error() is asked.
#pragma once

#include "recoflow/launch.h"

typedef struct Stream Stream;

// A piece of a download, to be put at an offset (a multiple of COPY_ALIGNMENT) of the host buffer.
typedef struct {
  const void *from;
  size_t offset, bytes;
} Copy;

enum { MEMORY_ALIGNMENT = 256, COPY_ALIGNMENT = 16 };

typedef struct {
  const char *name;
  char device[256];
  Target target;
  bool shares_host_memory;
  size_t memory; // what a run may use unless told otherwise

  void (*enter_thread)(void);
  const char *(*error)(void); // NULL, or the cause of an error on this thread

  // NULL when there is no more. Host memory is pinned.
  void *(*allocate)(size_t bytes);
  void (*release)(void *memory);
  void *(*allocate_host)(size_t bytes);
  void (*release_host)(void *memory);
  void (*set_constant)(void *memory, const void *host, size_t bytes);

  Stream *(*open_stream)(int n_marks, Launcher *launcher); // NULL if it cannot
  void (*close_stream)(Stream *stream);
  void (*wait)(Stream *stream);
  void (*upload)(Stream *stream, void *memory, const void *host, size_t bytes);
  void (*fill)(Stream *stream, void *memory, int byte, size_t bytes);
  void (*read)(Stream *stream, void *host, const void *memory, size_t bytes); // waits

  // `scratch` has as many bytes as the function before asks for.
  size_t (*download_scratch)(size_t bytes);
  void (*download)(Stream *stream, void *host, size_t bytes, const Copy *copies, int n_copies,
                   void *scratch);

  // An exclusive, saturating sum in place. If `total` is not NULL it waits and sets it.
  void (*scan)(Stream *stream, int32_t *counts, int32_t n, int32_t *total);

  // Notes when the stream gets here, where a step of this name begins (NULL: the last one ends).
  void (*mark)(Stream *stream, int mark, const char *step);
  double (*ms_between)(Stream *stream, int earlier, int later); // after wait()
} Backend;

BEGIN_C
void open_cpu_backend(Backend *backend, bool allow_avx2);
// NULL, or why there is no GPU to use.
const char *open_cuda_backend(Backend *backend, int device);
END_C
