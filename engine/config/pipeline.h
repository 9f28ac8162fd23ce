// Pipeline files: finding them by name, `extends` and --set.
#pragma once

#include "engine/config/include.h"

#define NODE_KEYS "module inputs when params simulation tables optional"

RfNames named_pipelines(RfPool *pool);

// A named pipeline or a file, with all that it and its copies extend merged in.
const Value *load_pipeline(RfPool *pool, const char *name_or_path);

// The change that NODE.PARAM=VALUE stands for, to be merged over the pipeline.
const Value *setting_as_yaml(RfPool *pool, const Value *pipeline, const char *setting);
const Value *apply_settings(RfPool *pool, const Value *pipeline, RfNames settings);
