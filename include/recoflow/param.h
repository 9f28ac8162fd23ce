// A module's parameters are rows of a table. It drives YAML checking, --set, help, the reference
// pages, the JSON Schema, the recorded cuts and the bounds of a tuning search.
#pragma once

#include "recoflow/portable.h"

typedef enum {
  PARAM_BOOL,
  PARAM_INT,
  PARAM_FLOAT,
  PARAM_DOUBLE,
  PARAM_CHOICE,
  PARAM_TEXT,
  PARAM_RECORDS,
} RfParamType;

// Lists. In YAML a lone value is a list of one.
#define LIST_OF(Type) \
  struct { \
    int32_t count; \
    Type const *items; \
  }
typedef LIST_OF(int32_t) RfInts;
typedef LIST_OF(float) RfFloats;
typedef LIST_OF(double) RfDoubles;
typedef LIST_OF(const char *) RfTexts;

// A YAML map from names to maps of fields, in the file's order.
typedef struct {
  int32_t count;
  const char **names;
  const void *items;
} RfRecords;

typedef struct RfParam {
  const char *name;
  size_t offset, struct_size;
  RfParamType type;
  bool list, keyed;
  const char *fallback; // the default, as YAML; NULL if the parameter must be given
  const char *unit;
  const char *meaning;
  const char *keyed_by;
  const struct RfParam *fields;
  bool plain; // a MAP_PARAM
  // A row may set these after its macro.
  double min, max;      // inclusive; no limit if both are 0. Infinity passes only an infinite limit
  const char *choices;  // separated by spaces
  const char *names_of; // a RECORDS_PARAM: an earlier one of this node, or one upstream
  bool warns_unused;    // of a MAP_PARAM's values that no node names to rf_setup_use()
  bool is_name;         // text that is no expression, so that a YAML tag before it does no harm
} RfParam;

// A table ends with {0}. A row reads:
//   {PARAM(DoubletParams, z0_cut, "12", "cm", "Largest |z| at the beam"), .max = 1e3},
// The field is a bool, int32_t, float, double, const char * or one of the lists above, and gives
// the parameter its name and type. Any other C type does not compile.
#define PARAM(Struct, field, default_yaml, param_unit, param_meaning) \
  PARAM_ROW(Struct, field, #field, default_yaml, param_unit, param_meaning), \
      PARAM_TYPE_OF(((Struct *)0)->field)

// The same for a field of a member struct, such as the cuts that go to a kernel whole.
#define PARAM_IN(Struct, member, field, default_yaml, param_unit, param_meaning) \
  PARAM_ROW(Struct, member.field, #field, default_yaml, param_unit, param_meaning), \
      PARAM_TYPE_OF(((Struct *)0)->member.field)

// The field points to one value for each record of `records` (a name, found as for names_of). YAML
// gives one value for all, or a map by name with an optional `default`.
#define KEYED_PARAM(Struct, records, field, default_yaml, param_unit, param_meaning) \
  PARAM_ROW(Struct, field, #field, default_yaml, param_unit, param_meaning), \
      PARAM_TYPE_OF(*((Struct *)0)->field), .keyed = true, .keyed_by = (records)

// The field, an int32_t or RfInts, gets positions among the row's `choices` or `names_of`.
#define CHOICE_PARAM(Struct, field, default_yaml, param_meaning) \
  PARAM_ROW(Struct, field, #field, default_yaml, "", param_meaning), \
      .type = PARAM_CHOICE, \
      .list = _Generic(((Struct *)0)->field, int32_t \
                       : false, RfInts \
                       : true)

// The field is an RfRecords. Its items are of the struct that the table `record_fields` describes.
#define RECORDS_PARAM(Struct, field, record_fields, default_yaml, param_meaning) \
  PARAM_ROW(Struct, field, #field, default_yaml, "", param_meaning), \
      .type = _Generic(((Struct *)0)->field, RfRecords \
                       : PARAM_RECORDS), \
      .fields = (record_fields)

// The same for a map from names to plain values, such as {low: 1, high: 2}. The struct and the
// table have one field, whose name is not seen.
#define MAP_PARAM(Struct, field, one_field, default_yaml, param_meaning) \
  RECORDS_PARAM(Struct, field, one_field, default_yaml, param_meaning), .plain = true

// clang-format off
#define PARAM_ROW(Struct, path, param_name, default_yaml, param_unit, param_meaning) \
  .name = (param_name), .offset = offsetof(Struct, path), .struct_size = sizeof(Struct), \
  .fallback = (default_yaml), .unit = (param_unit), .meaning = (param_meaning)
#define PARAM_TYPE_OF(value) \
  .type = _Generic(value, bool: PARAM_BOOL, int32_t: PARAM_INT, RfInts: PARAM_INT, \
                   float: PARAM_FLOAT, RfFloats: PARAM_FLOAT, double: PARAM_DOUBLE, \
                   RfDoubles: PARAM_DOUBLE, const char *: PARAM_TEXT, RfTexts: PARAM_TEXT), \
  .list = _Generic(value, RfInts: true, RfFloats: true, RfDoubles: true, RfTexts: true, \
                   default: false)
// clang-format on
