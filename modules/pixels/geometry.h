// The modules of a pixel detector, as the sources `raw` and `pixels` describe them to the rest.
#pragma once

#include "kernels/pixels/entry.h"
#include "modules/tracking/hit_geometry.h"

// clang-format off
#define AXIS_FILE_COLUMNS(COLUMN, axis) \
  COLUMN(float, pitch_##axis, "cm", "A pixel's size") \
  COLUMN(float, half_##axis, "cm", "Half the sensor's size") \
  COLUMN(float, shift_##axis, "cm", "Added to positions, for the charge's drift; 0 if missing") \
  COLUMN(float, width_##axis, "cm", "By which that drift widens a cluster; else twice the shift") \
  COLUMN(float, origin_##axis, "cm", "The detector's origin in the module's frame") \
  COLUMN(float, sigma_##axis##_multi, "cm", "Error of a hit of several pixels") \
  COLUMN(float, sigma_##axis##_single, "cm", "Error of a hit of one pixel") \
  COLUMN(float, sigma_##axis##_big, "cm", "Error of a hit of one big pixel") \
  COLUMN(float, sigma_##axis##_edge, "cm", "Error of a hit at the sensor's edge")

// It begins as a ModuleFile does.
#define PIXEL_MODULE_FILE_COLUMNS(COLUMN) \
  MODULE_FILE_COLUMNS(COLUMN) \
  COLUMN(float, thickness, "cm", "The sensor's whole thickness") \
  COLUMN(float, origin_z, "cm", "The detector's origin in the module's frame") \
  AXIS_FILE_COLUMNS(COLUMN, x) \
  AXIS_FILE_COLUMNS(COLUMN, y)
// clang-format on

VIEW(PixelModuleFile, PIXEL_MODULE_FILE_COLUMNS);
extern const RfFileTable pixel_modules_file;

// The size of a chip, if the pixels at its borders are big; otherwise 0.
typedef struct {
  int32_t rows, columns;
} ChipSize;

// What YAML says in place of the table, by layer. NULL and 0 say nothing.
typedef struct {
  const float *thickness, *pitch_x, *pitch_y, *half_x, *half_y, *shift_x, *shift_y;
} LayerSensors;

typedef struct {
  HitsState hits;
  PixelGeometry geometry;
  const GridSize *sizes; // by sensor, on the host
} PixelSourceState;

Vector normal_of(const ModuleFrame *frame);
Vector origin_in(const ModuleFrame *frame); // the detector's

// The error of a position that is known only to lie in one pixel.
static inline float binary_sigma(float pitch) { return (float)((double)pitch / sqrt(12)); }

// Fills an axis's grid from its `pitch`, `half`, `chip` and `big_ends`. Returns NULL, or a fault.
const char *lay_out_pixels(RfPool *pool, PixelAxis *axis);

// Publishes the geometry, for a source with a PixelSourceState. Faults are laid on `table`.
void publish_pixel_geometry(RfSetup *setup, const RfFileTable *table, const PixelModuleFile *file,
                            ChipSize chip, LayerSensors given);
