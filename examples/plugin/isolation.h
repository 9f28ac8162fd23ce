// What the module and its kernels share: views of the tracks, the cuts, and the kernels' arguments.
#pragma once

#include <recoflow/launch.h>

// The columns that it reads. They are found by name, and their types are checked.
#define CONE_TRACK_COLUMNS(COLUMN) \
  COLUMN(const float, pt) \
  COLUMN(const float, eta) \
  COLUMN(const float, phi) \
  COLUMN(const float, zip)
VIEW(ConeTracks, CONE_TRACK_COLUMNS);

// The column that it adds.
#define ISOLATION_COLUMNS(COLUMN) \
  COLUMN(float, isolation, "GeV", "Sum of the pt of the other tracks in a cone around it")
VIEW(Isolation, ISOLATION_COLUMNS);

typedef struct {
  float min_pt, max_dz, radius;
} Cone;

// Why a track does not count in another's cone, in the order of the cuts.
#define CONE_CUT_NAMES "min_pt max_dz radius"
typedef enum { TOO_SOFT, OTHER_COLLISION, OUTSIDE_CONE, IN_CONE } Verdict;

typedef struct {
  ConeTracks tracks;
  Isolation out;
  Cone cone;
  int64_t *n_pairs;
  int64_t *n_isolated; // by event
  int64_t *cutflow;    // by Verdict; NULL when it is off
} IsolationArgs;

KERNEL_SIGNATURE(count_pairs, IsolationArgs);
KERNEL_SIGNATURE(sum_cones, IsolationArgs);
