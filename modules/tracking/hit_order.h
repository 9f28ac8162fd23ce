// Sorts a batch of hits on the back end.
#pragma once

#include "modules/tracking/hit_loading.h"

// For hits that did not come in order. Their columns and `sensor` then point to sorted copies, and
// they have `layer_starts` and `input_row`.
void sort_hits(RfWork *work, LoadedHits *hits);
