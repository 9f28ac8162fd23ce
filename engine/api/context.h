// What a context holds, for the files of this folder.
#pragma once

#include "engine/base/log.h"
#include "engine/run/caller.h"

struct RfContext {
  RfPool *pool;
  Registry registry;
  Readers readers;
  Writers writers;
  Log log;
  RfProgress *progress;
  void *progress_user;
};
