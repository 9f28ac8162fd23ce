#include "kernels/pixels/calibration.h"

// (adc - pedestal) gain vcal_gain + vcal_offset, rounded as CMSSW rounds it.
FORMULA int32_t charge_of(float adc, float gain, float pedestal, ChargeScale scale) {
  const float charge = (adc * gain - pedestal * gain) * scale.vcal_gain + scale.vcal_offset;
  if (charge >= 0x1p31f) return INT32_MAX;
  return charge > 0 ? max_i32((int32_t)charge, scale.min_charge) : scale.min_charge;
}

STEP const uint8_t *codes_of_column(const CalibrationArgs *args, int32_t pixel) {
  const GainRange range = args->ranges[args->pixels.sensor[pixel]];
  return &args->codes[range.begin + args->pixels.column[pixel] * range.column_size];
}

STEP void calibrate_pixel(const CalibrationArgs *args, int32_t pixel) {
  const CountedPixels *pixels = &args->pixels;
  const GainCoding *coding = &args->coding;
  // The table has 3 MB, and a cluster's pixels share a line of it.
  prefetch(codes_of_column(args, row_ahead(pixel, 4 * ROWS_AHEAD, pixels->rows.count)));
  const uint8_t *codes =
      codes_of_column(args, pixel) + (size_t)2 * (pixels->row[pixel] / coding->block_rows);
  if (codes[1] == coding->dead || codes[1] == coding->noisy) {
    args->calibrated.charge[pixel] = -1;
    atomic_count_i64(&args->n_masked[event_of(pixels->rows, pixel)]);
    return;
  }
  args->calibrated.charge[pixel] =
      charge_of((float)pixels->adc[pixel], (float)codes[0] * coding->gain_step + coding->gain_min,
                (float)codes[1] * coding->pedestal_step + coding->pedestal_min,
                args->scales[args->ranges[pixels->sensor[pixel]].layer]);
}

ITEM_KERNEL(calibrate_pixels, CalibrationArgs, calibrate_pixel)
