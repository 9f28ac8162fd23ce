// A module's parameters are rows of a table. It drives YAML checking, --set, help, the reference
// pages, the JSON Schema, the recorded cuts and the bounds of a tuning search.
#pragma once

#include "recoflow/portable.h"
#include "recoflow/text.h"

// The comments give the C type of the field that receives the value.
typedef enum {
  PARAM_BOOL,    // bool
  PARAM_INT,     // int32_t
  PARAM_FLOAT,   // float
  PARAM_DOUBLE,  // double
  PARAM_CHOICE,  // int32_t: the position among `choices`, or among the records `names_of`
  PARAM_TEXT,    // const char *
  PARAM_RECORDS, // Records: a YAML map from names to maps of `fields`, in the file's order
} RfParamType;

typedef struct {
  int32_t count;
  const void *items;
} RfList;

typedef struct {
  int32_t count;
  const char **names;
  const void *items;
} RfRecords;

typedef struct RfParam {
  const char *name;
  size_t offset;
  RfParamType type;
  const char *fallback; // the default, as YAML; NULL if the parameter must be given
  const char *unit;
  const char *meaning;
  double min, max;      // inclusive; no limit if both are 0. Infinity passes only an infinite limit
  const char *choices;  // separated by spaces
  const char *names_of; // a PARAM_RECORDS parameter: an earlier one of this node, or one upstream
  bool list;            // the field is a List of the type; a lone value is a list of one
  // The field is a pointer to one value for each record of this PARAM_RECORDS parameter (found as
  // for names_of). YAML gives one value for all, or a map by name with an optional `default`.
  const char *keyed_by;
  const struct RfParam *fields;
  size_t record_size;
} RfParam;

// A table ends with {0}. A row reads:
//   {PARAM(DoubletParams, z0_cut, PARAM_FLOAT, "12", "cm", "Largest |z| at the beam"), .max = 1e3},
#define PARAM(Struct, field, param_type, default_yaml, param_unit, param_meaning) \
  .name = #field, .offset = offsetof(Struct, field), .type = (param_type), \
  .fallback = (default_yaml), .unit = (param_unit), .meaning = (param_meaning)
