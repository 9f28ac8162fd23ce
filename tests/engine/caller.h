// For tests that go below recoflow.h.
#pragma once

#include "engine/api/plugins.h"
#include "engine/run/caller.h"

static inline const Caller *builtin_caller(RfPool *pool) {
  Registry *registry = NEW(pool, Registry, 1);
  load_builtin_modules(pool, registry);
  Caller *caller = NEW(pool, Caller, 1);
  caller->registry = registry;
  return caller;
}
