// A tracking detector as the kernels see it: layers and sensor modules.
// Lengths are in cm, z runs along the beam, and in the plane a x b = a.x b.y - a.y b.x.
#pragma once

#include "recoflow/maths.h"
#include "recoflow/param.h"

typedef enum { SHAPE_BARREL, SHAPE_DISK } LayerShape;

// One record of the `layers` parameter. A layer's number is its position there.
typedef struct {
  int32_t shape;
  RfInts volume_id, layer_id; // what files call it
  float sigma_x, sigma_y;     // resolutions, for hits that bring no variances
  int32_t modules_per_ladder;
  bool innermost;
  bool barrel_cuts;
} Layer;

FORMULA bool is_cut_as_barrel(const Layer *layer) {
  return layer->shape == SHAPE_BARREL && layer->barrel_cuts;
}

// A sensor's centre, in the detector's frame, and its two measuring directions.
typedef struct {
  Vector centre, axis_x, axis_y;
} ModuleFrame;

// Azimuths (`iphi`) are 16-bit integers, so that their differences wrap by themselves.
enum { IPHI_TURN = 65536 };
#define RADIANS_PER_IPHI ((float)(PI_F64 / 32768))

FORMULA int32_t iphi_distance(int32_t a, int32_t b) {
  const int32_t difference = (int32_t)((uint32_t)(a - b) << 16) >> 16;
  return difference < 0 ? -difference : difference;
}

// CMS's polynomial for atan2(y, x), good to 2 units. A point on the axis is at 0.
FORMULA int16_t iphi_of(float x, float y) {
  const float sum = fabsf(x) + fabsf(y);
  const float ratio = (fabsf(x) - fabsf(y)) / sum;
  if (!(fabsf(ratio) <= 1)) return 0;
  const float t = x < 0 ? -ratio : ratio, w = t * t;
  const float octant =
      t * (-10422.177734375f +
           w * (3349.97412109375f + w * (-1525.589599609375f + w * 406.64190673828125f)));
  const int32_t angle = (x >= 0 ? IPHI_TURN / 8 : 3 * IPHI_TURN / 8) + (int32_t)octant;
  return (int16_t)(uint16_t)(y < 0 ? -angle : angle);
}
