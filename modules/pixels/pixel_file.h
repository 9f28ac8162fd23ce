// The table of fired pixels, and the parameters that say how to read it.
#pragma once

#include "modules/pixels/geometry.h"

// clang-format off
#define PIXEL_FILE_COLUMNS(COLUMN) \
  COLUMN(int64_t, module, "", "The module's identifier") \
  COLUMN(int32_t, layer, "", "The layer's position in `layers`") \
  COLUMN(int32_t, volume_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(int32_t, layer_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(int32_t, row, "", "The pixel's place along the module's x axis, from 0") \
  COLUMN(int32_t, column, "", "Its place along the y axis, from 0") \
  COLUMN(double, charge, "", "Its charge, in electrons once multiplied by charge_scale") \
  COLUMN(int64_t, particle, "", "The identifier of the true particle")
// clang-format on

VIEW(PixelFile, PIXEL_FILE_COLUMNS);
extern const RfFileTable pixels_file;

typedef struct {
  HitsParams hits;
  LayerSensors sensors;
  bool big_pixels;
  int32_t chip_rows, chip_columns;
  double charge_scale;
  bool skip_other_layers;
  float doubtful_thickness;
} PixelsParams;

static inline ChipSize chips_of(const PixelsParams *params) {
  return params->big_pixels ? (ChipSize){params->chip_rows, params->chip_columns} : (ChipSize){0};
}
