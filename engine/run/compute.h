// Takes a branch of a batch through loading, upload, its nodes and download.
#pragma once

#include "engine/run/batch.h"

// Halves the batch until it fits the lane; an event that does not fit alone is marked as failed.
void compute_branch(Batch *batch, int branch, Lane *lane);
