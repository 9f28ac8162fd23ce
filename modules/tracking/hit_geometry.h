// What the hits source knows of the detector: its layers and modules.
#pragma once

#include "modules/tracking/hit_files.h"

typedef struct {
  int64_t identifier;
  int32_t scope; // its layer, if each may number its modules afresh; otherwise 0
  int32_t layer; // -1 if the geometry does not say
  int32_t row;   // in the file
} KnownModule;

typedef struct {
  int32_t n_layers;
  Vector beam_spot;
  Vector origin;                      // what is subtracted from the events' global positions
  bool has_volume_ids, has_layer_ids; // some layer gives them
  bool by_identifiers;                // and the hits have those columns
  bool needs_local;                   // the input has no global positions
  int32_t n_modules;                  // 0 without a geometry
  const KnownModule *modules;         // on the host, by scope and identifier
  const ModuleFrame *places; // likewise, or NULL; the axes are 0 if the geometry has only centres
  bool modules_in_order;     // they are numbered from 0, layer by layer
  // For kernels. The last three are in the order of `modules`, and NULL if the geometry lacks them.
  const Layer *layers;
  const int64_t *module_ids;
  const int32_t *module_numbers;
  const ModuleFrame *frames;
} HitsState;

static inline bool has_identifiers(const HitsState *state) {
  return state->has_volume_ids || state->has_layer_ids;
}

bool allows(RfInts identifiers, int32_t value);
// Whether a table with these columns names its layers by identifiers. Refuses one that has too few.
bool uses_identifiers(RfSetup *setup, const RfFileTable *table, bool has_volume_id,
                      bool has_layer_id, bool has_layer);
// The layer with a row's identifiers, or -1. A column that no layer asks for may be NULL.
int32_t layer_with_ids(const HitsParams *params, const int32_t *volume_ids,
                       const int32_t *layer_ids, int32_t row);

void read_modules(RfSetup *setup);
// The position in HitsState.modules, or -1.
int32_t find_sensor(const HitsState *state, int32_t layer, int64_t module);
