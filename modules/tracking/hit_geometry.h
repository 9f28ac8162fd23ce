// What the hits source knows of the detector: its layers and modules.
#pragma once

#include "kernels/tracking/hit_checks.h"
#include "modules/tracking/hit_files.h"

typedef struct {
  int32_t n_layers;
  Vector beam_spot;
  Vector origin;                      // what is subtracted from the events' global positions
  bool has_volume_ids, has_layer_ids; // some layer gives them
  bool by_identifiers;                // and the hits have those columns
  bool has_modules;                   // the hits have that column
  bool needs_local;                   // the input has no global positions
  const RfFileTable *modules_table;   // that the modules came from
  DetectorIndex index;                // on the host
  const ModuleFrame *places; // by sensor, or NULL; the axes are 0 if the geometry has only centres
  bool modules_in_order;     // they are numbered from 0, layer by layer, within 16 bits
  // For kernels. The last three are by sensor, and NULL if the geometry lacks them.
  const Layer *layers;
  const int64_t *module_ids;
  const int32_t *module_numbers;
  const ModuleFrame *frames;
} HitsState;

// A constant from prepare() on, in host memory, if the geometry places its modules.
typedef struct {
  int32_t count;
  const KnownModule *modules;
  const ModuleFrame *places;
} PlacedModules;

static inline bool has_identifiers(const HitsState *state) {
  return state->has_volume_ids || state->has_layer_ids;
}

bool allows(RfInts identifiers, int32_t value);
// Whether a table with these columns names its layers by identifiers. Refuses one that has too few.
bool uses_identifiers(RfSetup *setup, const RfFileTable *table, bool has_volume_id,
                      bool has_layer_id, bool has_layer);

void index_layers(RfSetup *setup);
void take_modules(RfSetup *setup, const RfFileTable *table, ModuleFile file);
void read_modules(RfSetup *setup);
void publish_geometry(RfSetup *setup); // the TrackerGeometry, once the modules are there
