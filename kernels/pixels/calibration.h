// From a chip's counts to electrons, by CMS's table of gains and pedestals.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/pixels.h"

#define COUNTED_PIXEL_COLUMNS(COLUMN) \
  COLUMN(const int32_t, sensor) \
  COLUMN(const uint16_t, row) COLUMN(const uint16_t, column) COLUMN(const uint8_t, adc)
VIEW(CountedPixels, COUNTED_PIXEL_COLUMNS);
VIEW(PixelCharges, PIXEL_CHARGE_COLUMN);

// A gain code and a pedestal code serve `block_rows` rows of one column.
typedef struct {
  float pedestal_min, pedestal_max, gain_min, gain_max, pedestal_step, gain_step;
  uint32_t block_rows, n_codes;
  uint32_t dead, noisy; // pedestal codes
} GainCoding;

typedef struct {
  uint32_t begin, column_size; // in the codes
  int32_t layer;
} GainRange;

// A layer's way from the chips' calibration unit (vcal) to electrons.
typedef struct {
  float vcal_gain, vcal_offset;
  int32_t min_charge;
} ChargeScale;

typedef struct {
  GainCoding coding;
  const uint8_t *codes;
  const GainRange *ranges;   // by sensor
  const ChargeScale *scales; // by layer
  CountedPixels pixels;
  PixelCharges calibrated;
  int64_t *n_masked; // by event
} CalibrationArgs;

KERNEL_SIGNATURE(calibrate_pixels, CalibrationArgs); // for each pixel
