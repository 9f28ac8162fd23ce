// The host's part of the hits source: the geometry, and the layout in which hits travel.
#pragma once

#include "modules/tracking/hits.h"

typedef struct {
  HitFile file; // sorted by layer and module; the identifying columns are left behind
  int32_t *layer_starts;
  int32_t *input_row; // NULL if every hit is still in its row
  uint16_t *narrow_sensor;
  int32_t *sensor; // if one does not fit 16 bits; both are NULL without modules
  int64_t *joined_particle;
  Particles particles;
  Truth truth;
  TrueVertices true_vertices;
} LoadedHits;

// ---- hit_geometry.c: layers and modules ----

static inline bool has_identifiers(const HitsState *state) {
  return state->has_volume_ids || state->has_layer_ids;
}

bool allows(Identifiers identifiers, int32_t value);
// Whether a table with these columns names its layers by identifiers. Refuses one that has too few.
bool uses_identifiers(RfSetup *setup, const RfFileTable *table, bool has_volume_id,
                      bool has_layer_id, bool has_layer);
// The layer with a row's identifiers, or -1. A column that no layer asks for may be NULL.
int32_t layer_with_ids(const HitsParams *params, const int32_t *volume_ids,
                       const int32_t *layer_ids, int32_t row);

void read_modules(RfSetup *setup);
// The position in HitsState.modules, or -1.
int32_t find_sensor(const HitsState *state, int32_t layer, int32_t module);

// ---- hit_loading.c, hit_order.c and hit_truth.c: a batch of events ----

void load_hits(RfLoad *load);

typedef struct {
  Rows rows;
  const int32_t *sources;   // the row of the batch that each hit comes from; NULL if none moves
  const int32_t *sensors;   // in the new order; NULL without modules
  const int32_t *file_rows; // in the input's order; NULL unless YAML picks rows
} HitOrder;

// Also fills in where each layer of each event begins, and where the last one ends.
HitOrder order_hits(RfLoad *load, int32_t *layer_starts);

// The particle of each hit in the input's order, from the table `truth`; -1 where it has none.
void find_owners_in_truth(RfLoad *load, int64_t *owners);
// Loads those of the tables of truth that something reads or stores.
void load_truth(RfLoad *load, LoadedHits *loaded);
