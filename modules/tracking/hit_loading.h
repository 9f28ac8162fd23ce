// The host's part of the hits source: the geometry, and the layout in which hits travel.
#pragma once

#include "modules/tracking/hits.h"

typedef struct {
  HitFile file; // sorted by layer, module and row; the identifying columns are left behind
  int32_t *layer_starts;
  int32_t *input_row; // NULL if every hit is still in its row
  uint16_t *narrow_sensor;
  int32_t *sensor; // if one does not fit 16 bits; both are NULL without modules
  int64_t *joined_particle;
  Particles particles;
  Truth truth;
  TrueVertices true_vertices;
} LoadedHits;

// The first layer with these identifiers, or -1. A column that is NULL matches no identifier.
int32_t layer_with_ids(const HitsParams *params, const int32_t *volume_ids,
                       const int32_t *layer_ids, int32_t row);

void read_modules(Setup *setup);
// The position in HitsState.modules, or -1.
int32_t find_sensor(const HitsState *state, int32_t layer, int32_t module);

void load_hits(Load *load);
