// The tracker's magnetic field: from a table, from a coil's formula, or uniform.
#pragma once

#include "recoflow/following.h"
#include "recoflow/module.h"

typedef struct {
  float b_field;
  RfFloats field_centre, coil_centre;
  float coil_length, coil_radius;
  float field_short_step;
} FieldParams;

void check_field_params(RfSetup *setup, const FieldParams *params);

// prepare() only. The tracker has its extent already.
Field make_field(RfSetup *setup, const FieldParams *params, const Tracker *tracker);
