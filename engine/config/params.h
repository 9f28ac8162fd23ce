// Checks YAML against a parameter table, fills the module's struct and lists the values in force.
#pragma once

#include "engine/base/record.h"
#include "engine/config/value.h"
#include "recoflow/param.h"

// The names of a PARAM_RECORDS parameter, by which other parameters are keyed or chosen.
typedef struct RecordNames {
  const char *param;
  RfNames names, removed;
  const struct RecordNames *earlier;
} RecordNames;

// One number or name in force, and the row of the table that it answers to.
typedef struct {
  CutRecord cut;
  const RfParam *param;
  bool used; // by rf_setup_use()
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
  const Value *of_copy; // shared within a copy of a chain; these count as the node's own
} ParamSources;

BoundParams bind_params(RfPool *pool, const RfParam *table, size_t size, ParamSources sources);

const RfParam *find_param(const RfParam *table, const char *name);
static inline bool has_range(const RfParam *param) { return param->min != 0 || param->max != 0; }
