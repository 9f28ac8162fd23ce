// What a pipeline's handle holds, for the files of this folder.
#pragma once

#include "engine/api/context.h"
#include "engine/config/value.h"

struct RfPipeline {
  RfPool *pool;
  const RfContext *context;
  const char *name;
  const Value *yaml; // before the settings
  RfNames settings;
};
