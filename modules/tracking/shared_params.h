// Parameters that several nodes have, and that therefore belong in `shared`.
#pragma once

#include "kernels/tracking/quality_cuts.h"
#include "recoflow/param.h"

#define MIN_HITS_PARAM(Struct) \
  PARAM(Struct, min_hits, "4", "", "Least number of layers on a track"), .min = TRIPLET, .max = 100
#define B_FIELD_PARAM(Struct) \
  PARAM(Struct, b_field, NULL, "GeV/cm", \
        "pt over the radius of curvature: 0.00299792458 times the field in tesla, along +z"), \
      .min = 1e-6, .max = 1
