// Where a helix from the beam line first leaves a closed cylinder around it.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  double radius, half_length, b_field;
} Cylinder;

enum { HELIX_PT, HELIX_ETA, HELIX_PHI, HELIX_CHARGE, HELIX_TIP, HELIX_ZIP, N_HELIX_VALUES };
enum { POINT_X, POINT_Y, POINT_Z, POINT_ETA, POINT_PHI, N_POINT_VALUES };

typedef struct {
  Cylinder cylinder;
  const double *helix[N_HELIX_VALUES];
  double *point[N_POINT_VALUES]; // NaN if it never does
} SurfaceArgs;

KERNEL_SIGNATURE(reach_surface, SurfaceArgs); // by track
