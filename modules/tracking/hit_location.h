// Finds the layer and the module of each hit of a batch.
#pragma once

#include "modules/tracking/hit_loading.h"

// Fills `layer_starts` or `layer`, and the sensors. The hits' rows must be loaded.
void load_locations(RfLoad *load, LoadedHits *loaded);
