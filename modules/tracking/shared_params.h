// Parameters that several nodes have, and that therefore belong in `shared`.
#pragma once

#include "kernels/tracking/quality_cuts.h"
#include "recoflow/param.h"

#define MIN_HITS_PARAM(Struct) \
  PARAM(Struct, min_hits, "4", "", "Least number of layers on a track"), .min = TRIPLET, .max = 100
#define B_FIELD_PARAM(Struct) \
  PARAM(Struct, b_field, NULL, "GeV/cm", \
        "pt over the radius of curvature: 0.00299792458 times the field in tesla, along +z. With " \
        "0, pt is NULL and is not cut on"), \
      .min = -1, .max = 1
#define ARC_LENGTH_PARAM(Struct) \
  PARAM(Struct, arc_length, "false", "", \
        "Cuts take a track's path along its circle; if false they take the radius for it, as " \
        "CMSSW does, and lose tracks that turn far")
