// One row's fitted columns as a struct.
#pragma once

#include "kernels/tracking/tables.h"

#define FIT_FIELD(Type, name, unit, meaning) Type name;
#define LOAD_FIT_FIELD(Type, name, unit, meaning) fit.name = table->name[row];
#define STORE_FIT_FIELD(Type, name, unit, meaning) table->name[row] = fit->name;

typedef struct {
  FIT_COLUMNS(FIT_FIELD)
} TrackFit;

FORMULA TrackFit load_ntuplet_fit(const Ntuplets *table, int32_t row) {
  TrackFit fit;
  FIT_COLUMNS(LOAD_FIT_FIELD)
  return fit;
}

FORMULA void store_ntuplet_fit(const Ntuplets *table, int32_t row,
                               const TrackFit *fit){FIT_COLUMNS(STORE_FIT_FIELD)}

FORMULA void store_track_fit(const Tracks *table, int32_t row, const TrackFit *fit) {
  FIT_COLUMNS(STORE_FIT_FIELD)
}
