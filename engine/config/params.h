// Checks YAML against a parameter table, fills the module's struct and lists the values in force.
#pragma once

#include "engine/config/value.h"
#include "engine/param.h"
#include "engine/store/record.h"

// The names of a PARAM_RECORDS parameter, by which other parameters are keyed or chosen.
typedef struct RecordNames {
  const char *param;
  Names names, removed;
  const struct RecordNames *earlier;
} RecordNames;

// One number or name in force, and the row of the table that it answers to.
typedef struct {
  CutRecord cut;
  const Param *param;
} Setting;

typedef struct {
  void *values;
  const Value *in_force; // by parameter: the node's own over the shared, or the default
  const Value *resolved; // the node's own, and defaults for what is not shared either
  const RecordNames *records;
  int n_settings;
  Setting *settings;
} BoundParams;

typedef struct {
  const char *node, *place;
  const Value *own, *shared;
  const RecordNames *upstream;
} ParamSources;

BoundParams bind_params(Pool *pool, const Param *table, size_t size, ParamSources sources);

Names param_names(Pool *pool, const Param *table);
const Param *find_param(const Param *table, const char *name);
static inline bool has_range(const Param *param) { return param->min != 0 || param->max != 0; }
