// What multi_depth takes from the pf_clusters node above it.
#pragma once

#include "recoflow/module.h"

extern const RfModule pf_clusters_module;

// prepare() only. The scale of each cell's weight in a position, for kernels.
const float *upstream_position_scales(RfSetup *setup);
