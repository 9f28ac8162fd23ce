// Tables whose rows come in groups, and the tables of starts that index them.
#pragma once

#include "kernels/tracking/offsets.h"
#include "recoflow/module.h"
#include "recoflow/tracking/tables.h"

static inline int32_t tiles_of(int32_t count, int32_t per_tile) {
  return count / per_tile + (count % per_tile != 0);
}

const int32_t *input_starts(RfWork *work, int input);
// Publishes kept memory with the starts of so many groups.
void output_starts(RfWork *work, int output, int32_t *starts, int32_t n_groups);
// The rows of a table whose groups begin at `starts`; see kernels/tracking/offsets.h.
Rows grouped_rows(RfWork *work, int32_t count, OffsetsArgs groups);
