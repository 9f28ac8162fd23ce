// How pixels from a table enter, and how any rows on modules get the names that users know.
#pragma once

#include "kernels/tracking/hit_checks.h"
#include "recoflow/pixels.h"

#define ENTERED_PIXEL_COLUMNS(COLUMN) \
  ADDRESS_COLUMNS(COLUMN) PIXEL_CHARGE_COLUMN(COLUMN) PIXEL_PARTICLE_COLUMN(COLUMN)
VIEW(EnteredPixels, ENTERED_PIXEL_COLUMNS);

typedef struct {
  int32_t n_rows, n_columns;
} GridSize;

typedef struct {
  LocationArgs location; // only its inputs and `sensors`
  const GridSize *sizes; // by sensor
  bool skip_other_layers;
  const int32_t *row, *column;
  const double *charge;
  double charge_scale;
  EnteredPixels pixels;
} EntryArgs;

FORMULA bool is_within(int32_t index, int32_t count) { return index >= 0 && index < count; }

// -1 if it is negative or does not fit.
FORMULA int32_t whole_charge(double charge, double scale) {
  const double rounded = charge * scale + 0.5;
  return charge >= 0 && rounded < 0x1p31 ? (int32_t)rounded : -1;
}

// For each event. A bad row is on no module or outside it, or has no whole charge.
KERNEL_SIGNATURE(enter_pixels, EntryArgs);

typedef struct {
  Rows rows;
  PixelGeometry geometry;
  const int32_t *sensor;
  // Each of these may be NULL.
  int16_t *layer;
  int64_t *module;
  int64_t *n_skipped; // by event: the rows without a sensor
} NamingArgs;

KERNEL_SIGNATURE(name_modules, NamingArgs); // for each row
