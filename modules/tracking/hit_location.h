// Finds the layer and the module of each hit of a batch.
#pragma once

#include "kernels/tracking/hit_checks.h"
#include "modules/tracking/hit_loading.h"

// Fills `layer_starts` or `layer`, and the sensors. The hits' rows must be loaded.
void load_locations(RfLoad *load, LoadedHits *loaded);
// What is wrong with a row for which place_of_hit() gives a fault.
const char *fault_of_hit(RfPool *pool, const LocationArgs *args, int32_t row);
