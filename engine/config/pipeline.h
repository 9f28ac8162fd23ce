// Pipeline files: finding them by name, `extends` and --set.
#pragma once

#include "engine/config/value.h"

#define PIPELINE_KEYS "description extends simulate work_limit shared nodes store"
#define NODE_KEYS "module inputs params simulation tables optional"

Names named_pipelines(Pool *pool);

// A named pipeline or a file, with all that it extends merged in.
const Value *load_pipeline(Pool *pool, const char *name_or_path);

// The change that NODE.PARAM=VALUE stands for, to be merged over the pipeline.
const Value *setting_as_yaml(Pool *pool, const Value *pipeline, const char *setting);
const Value *apply_settings(Pool *pool, const Value *pipeline, Names settings);
