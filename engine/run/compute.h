// Takes a branch of a batch through loading, upload, its nodes and download.
#pragma once

#include "engine/run/batch.h"

// Halves the batch until it loads and fits the lane; an event that does not alone is marked as
// failed.
void compute_branch(Batch *batch, int branch, Lane *lane);
// Once all branches are computed: if one has summed over an event that failed in another, computes
// them again without the failed events.
void leave_out_failed_events(Batch *batch, Lane *lane);
