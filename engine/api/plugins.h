// Code enters a registry here: the built-in modules, then the plug-ins that the caller names.
#pragma once

#include "engine/graph/registry.h"

void load_builtin_modules(RfPool *pool, Registry *registry);
// The library stays loaded as long as the pool. A failure leaves the pool and the registry as they
// were.
void load_plugin(RfPool *pool, Registry *registry, const char *path);
