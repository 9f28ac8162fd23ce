// A plug-in is a shared library of modules that is built outside recoflow (docs/plugins.md).
#pragma once

#include "recoflow/module.h"

// It rises with any change to the headers of this folder that compiled code would notice. Only a
// plug-in of the very same number is loaded.
#define RF_PLUGIN_ABI 1

typedef struct {
  int abi; // the first member in every release
  const char *name, *version;
  unsigned targets;               // a bit for each Target that its kernels are compiled for
  const RfModule *const *modules; // ends with NULL
} RfPlugin;

// The one symbol that a plug-in exports.
__attribute__((visibility("default"))) const RfPlugin *recoflow_plugin(void);

// Defines it, as in RF_PLUGIN("isolation", "1.0", &isolation_module)
#define RF_PLUGIN(name, version, ...) \
  const RfPlugin *recoflow_plugin(void) { \
    static const RfModule *const modules[] = {__VA_ARGS__, NULL}; \
    static const RfPlugin plugin = {RF_PLUGIN_ABI, name, version, RF_TARGETS, modules}; \
    return &plugin; \
  }

#define RF_TARGETS (1u << TARGET_PLAIN | WITH_AVX2 << TARGET_AVX2 | WITH_CUDA << TARGET_CUDA)
#ifdef HAVE_AVX2
#define WITH_AVX2 1u
#else
#define WITH_AVX2 0u
#endif
#ifdef HAVE_CUDA
#define WITH_CUDA 1u
#else
#define WITH_CUDA 0u
#endif
