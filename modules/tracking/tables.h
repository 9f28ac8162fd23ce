// The types of the tracking nodes' ports. Their columns are in kernels/tracking/tables.h.
#pragma once

#include "kernels/tracking/offsets.h"
#include "kernels/tracking/tables.h"
#include "recoflow/module.h"

extern const RfTableType hits_type, particles_type, truth_type, true_vertices_type;
extern const RfTableType binned_hits_type, doublets_type, linked_doublets_type;
extern const RfTableType ntuplets_type, ntuplet_hits_type, tracks_type, track_hits_type;
extern const RfTableType vertices_type;

// Views of these are DoubletList.
extern const RfTableType links_type, arrivals_type;

// Views of these are Starts.
extern const RfTableType layer_starts_type;   // [event * n_layers + layer], into the hits
extern const RfTableType bin_starts_type;     // [(event * n_layers + layer) * n_bins + bin]
extern const RfTableType doublet_starts_type; // [binned row of the inner hit], into the doublets
extern const RfTableType arrival_starts_type; // [row of the outer hit], into the arrivals

static inline int32_t tiles_of(int32_t count, int32_t per_tile) {
  return count / per_tile + (count % per_tile != 0);
}

const int32_t *input_starts(RfWork *work, int input);
// Publishes kept memory with the starts of so many groups.
void output_starts(RfWork *work, int output, int32_t *starts, int32_t n_groups);
// The rows of a table whose groups begin at `starts`; see kernels/tracking/offsets.h.
Rows grouped_rows(RfWork *work, int32_t count, OffsetsArgs groups);

#define COLUMN_NAME(Type, name, unit, meaning) " " #name
#define FIT_COLUMN_NAMES FIT_COLUMNS(COLUMN_NAME)
