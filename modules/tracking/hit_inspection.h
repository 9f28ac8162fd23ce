// Warns of hits that can be used but look like a mistake. Each check asks most of the hits.
#pragma once

#include "modules/tracking/hit_loading.h"

void inspect_hits(RfLoad *load, const LoadedHits *loaded);
