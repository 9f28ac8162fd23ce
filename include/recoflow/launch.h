// Turns a step into a kernel that modules call like a function, on either back end:
//
//   KERNEL_SIGNATURE(fit_tracks, FitArgs);       // in the header
//   ITEM_KERNEL(fit_tracks, FitArgs, fit_track)  // in the .c file
//   fit_tracks(work->on, n_tracks, &args);       // in the module
//
// A kernel source is compiled three times: as plain C, as C with AVX2 and by nvcc. A hot step may
// instead be defined once in NAME_cpu.c and once in NAME_cuda.cu, under the same kernel name.
#pragma once

#include "recoflow/view.h"

typedef enum { TARGET_PLAIN, TARGET_AVX2, TARGET_CUDA } Target;

typedef struct {
  Target target;
  bool reversed; // CPU only: visit work items last to first, so that tests see order dependence
  void *stream;  // a cudaStream_t
  // Where a launch leaves its error: a plug-in has its own CUDA runtime, which the engine cannot
  // ask.
  const char **error;
} Launcher;

// ITEM_KERNEL:   step(const Args *, int32_t item), one thread for each of `count` items.
// WARP_KERNEL:   the same, 32 threads for each item (recoflow/team.h).
// GROUP_KERNEL:  the same, a block of `threads` for each item (recoflow/team.h).
// DRIVER_KERNEL: driver(const Launcher *, int32_t count, const Args *), which spreads work itself.
// A count of zero launches nothing.

#define KERNEL_SIGNATURE(name, Args) void name(const Launcher *on, int32_t count, const Args *args)
// Hidden, so that a plug-in never calls another library's kernel of the same name.
#define OWN_KERNEL(name, Args) __attribute__((visibility("hidden"))) KERNEL_SIGNATURE(name, Args)

#ifdef __CUDACC__

enum { ITEM_THREADS = 256, WARP_THREADS = 128 };

static inline unsigned blocks_for(int64_t items, int per_block) {
  return (unsigned)((items + per_block - 1) / per_block);
}

static inline cudaStream_t stream_of(const Launcher *on) { return (cudaStream_t)on->stream; }

static inline void check_launch(const Launcher *on) {
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess && !*on->error) *on->error = cudaGetErrorString(status);
}

#define DRIVER_KERNEL(name, Args, driver) \
  extern "C" OWN_KERNEL(name##_cuda, Args) { \
    driver(on, count, args); \
    check_launch(on); \
  }

#define CUDA_KERNEL(name, Args, step, threads, threads_per_item) \
  static __global__ void __launch_bounds__(threads) \
      name##_kernel(const __grid_constant__ Args args, int32_t count) { \
    uint32_t item = \
        blockIdx.x * ((threads) / (threads_per_item)) + threadIdx.x / (threads_per_item); \
    if (item < (uint32_t)count) step(&args, (int32_t)item); \
  } \
  extern "C" OWN_KERNEL(name##_cuda, Args) { \
    name##_kernel<<<blocks_for(count, (threads) / (threads_per_item)), threads, 0, \
                    stream_of(on)>>>(*args, count); \
    check_launch(on); \
  }

#define ITEM_KERNEL(name, Args, step) CUDA_KERNEL(name, Args, step, ITEM_THREADS, 1)
#define WARP_KERNEL(name, Args, step) CUDA_KERNEL(name, Args, step, WARP_THREADS, 32)
#define GROUP_KERNEL(name, Args, step, threads) CUDA_KERNEL(name, Args, step, threads, threads)

#else

#ifdef HAVE_CUDA
#define LAUNCH_IF_CUDA(name, Args) \
  OWN_KERNEL(name##_cuda, Args); \
  if (on->target == TARGET_CUDA) launch = name##_cuda;
#else
#define LAUNCH_IF_CUDA(name, Args)
#endif

#ifdef HAVE_AVX2
#define LAUNCH_IF_AVX2(name, Args) \
  OWN_KERNEL(name##_avx2, Args); \
  if (on->target == TARGET_AVX2) launch = name##_avx2;
#else
#define LAUNCH_IF_AVX2(name, Args)
#endif

#ifdef AVX2_VARIANT
#define DRIVER_KERNEL(name, Args, driver) \
  OWN_KERNEL(name##_avx2, Args) { driver(on, count, args); }
#else
#define DRIVER_KERNEL(name, Args, driver) \
  OWN_KERNEL(name, Args) { \
    KERNEL_SIGNATURE((*launch), Args) = driver; \
    LAUNCH_IF_AVX2(name, Args) \
    LAUNCH_IF_CUDA(name, Args) \
    if (count > 0) launch(on, count, args); \
  }
#endif

// The local copy of the arguments tells the compiler that no store changes them.
#define ITEM_KERNEL(name, Args, step) \
  static KERNEL_SIGNATURE(name##_loop, Args) { \
    const Args copy = *args; \
    if (on->reversed) \
      while (count-- > 0) step(args, count); \
    else \
      for (int32_t item = 0; item < count; item++) step(&copy, item); \
  } \
  DRIVER_KERNEL(name, Args, name##_loop)

#define WARP_KERNEL(name, Args, step) ITEM_KERNEL(name, Args, step)
#define GROUP_KERNEL(name, Args, step, threads) ITEM_KERNEL(name, Args, step)

#endif
