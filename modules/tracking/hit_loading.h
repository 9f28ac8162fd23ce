// The layout in which a batch of hits travels to the back end.
#pragma once

#include "modules/tracking/hit_files.h"

// The output `hits` has `particle` if the file has that column, or `hit_id` and a table `truth`.
// Truth travels to the back end only if a node reads it or it is stored.
enum { HITS_OUT, LAYER_STARTS_OUT, PARTICLES_OUT, TRUTH_OUT, TRUE_VERTICES_OUT };

typedef struct {
  HitFile file; // sorted by layer and module; the identifying columns are mostly left behind
  int32_t *layer_starts;
  int32_t *input_row; // NULL if every hit is still in its row
  uint16_t *narrow_sensor;
  int32_t *sensor; // if one does not fit 16 bits; both are NULL without modules
  int64_t *joined_particle;
  ParticleFile particles; // without its charges
  int8_t *charges;
  Truth truth;
  TrueVertices true_vertices;
} LoadedHits;

void load_hits(RfLoad *load);
