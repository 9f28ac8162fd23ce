// Finds the layer and the module of each hit of a batch.
#pragma once

#include "kernels/tracking/hit_checks.h"
#include "modules/tracking/hit_loading.h"

// Fills `layer_starts` or `layer`, and the sensors. The hits' rows must be loaded.
void load_locations(RfLoad *load, LoadedHits *loaded);
// The source's index, as the load's kernels can read it.
DetectorIndex loaded_index(RfLoad *load);
// What is wrong with a row for which place_of_hit() gives a fault.
const char *fault_of_place(RfPool *pool, const LocationArgs *args, int32_t row);
