// What every call of the CUDA runtime needs: the right card, and its error.
#pragma once

#include <dlfcn.h>

// Makes a device current for as long as it lives. Putting the earlier one back through the runtime
// would open card 0 for a thread that had none, so it asks the driver, which the runtime has
// loaded.
class OnDevice {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *before = NULL;

public:
  cudaError_t status;
  explicit OnDevice(int ordinal) {
    ((int (*)(void **))dlsym(driver, "cuCtxGetCurrent"))(&before);
    status = cudaSetDevice(ordinal);
  }
  ~OnDevice() {
    ((int (*)(void *))dlsym(driver, "cuCtxSetCurrent"))(before);
    dlclose(driver);
  }
};

static inline const char *last_error(void) {
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}
