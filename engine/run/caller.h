// On whose behalf work is done: the modules that it may use, and how it is followed and stopped.
#pragma once

#include <stdatomic.h>

#include "engine/base/readers.h"
#include "engine/graph/registry.h"
#include "engine/source/files/memory_table.h"

typedef struct {
  const Registry *registry;
  Readers readers;
  Writers writers;
  GivenTables geometry, inputs; // in place of files
  RfProgress *progress;         // may be NULL
  void *user;
  atomic_bool cancelled;
} Caller;

// `what` is NULL when the work is over.
static inline void report_progress(const Caller *caller, const char *what, int64_t done,
                                   int64_t total) {
  if (caller->progress) caller->progress(caller->user, what, done, total);
}
