// The layout in which a batch of hits travels to the back end.
#pragma once

#include "modules/tracking/hit_truth.h"

// The output `hits` has `particle` if the file has that column, or `hit_id` and a table `truth`.
// Truth travels to the back end only if a node reads it or it is stored.
enum { HITS_OUT, LAYER_STARTS_OUT, PARTICLES_OUT, TRUTH_OUT, TRUE_VERTICES_OUT };
static const TruthPorts hit_truth_ports = {PARTICLES_OUT, TRUE_VERTICES_OUT};

typedef struct {
  HitFile file; // the columns that identify layers and modules are mostly left behind
  // Hits that came in order have these two; the latter is NULL without modules.
  int32_t *layer_starts;
  uint16_t *narrow_sensor;
  // Others have their layer, and their sensor or, without a geometry, the file's `module`.
  int16_t *layer;
  int32_t *sensor;
  int64_t *joined_particle;
  LoadedTruth generated;
  Truth truth;
} LoadedHits;

void load_hits(RfLoad *load);
