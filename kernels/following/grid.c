#include "kernels/following/grid.h"

#include "kernels/following/route.h"
#include "recoflow/team.h"

FORMULA Vector scaled(Vector axis, float variance) {
  const float sigma = sqrtf(variance);
  const Vector vector = {sigma * axis.x, sigma * axis.y, sigma * axis.z};
  return vector;
}

FORMULA int32_t variance_along(const Measurement *point, Vector direction) {
  const Vector a = point->error_x, b = point->error_y;
  const float of_x = a.x * direction.x + a.y * direction.y + a.z * direction.z;
  const float of_y = b.x * direction.x + b.y * direction.y + b.z * direction.z;
  return (int32_t)float_bits(max_f32(of_x * of_x + of_y * of_y, 0));
}

// Returns the hit's bin within its layer.
STEP int32_t measure_hit(const GridArgs *args, const Surface *surface, int32_t row,
                         LayerErrors *largest) {
  const GriddedHits *hits = &args->hits;
  const Vector beam = args->tracker.beam_spot;
  const Vector at = {hits->x[row] + beam.x, hits->y[row] + beam.y, hits->z[row] + beam.z};
  const float r = sqrtf(at.x * at.x + at.y * at.y);
  const bool barrel = surface->shape == SHAPE_BARREL;
  const Vector around = {-at.y / r, at.x / r, 0};
  const Vector along = {barrel ? 0 : around.y, barrel ? 0 : -around.x, barrel ? 1.0f : 0};
  const ModuleFrame *frame = args->frames ? &args->frames[hits->sensor[row]] : NULL;
  const Measurement point = {at,
                             hits->hit[row],
                             scaled(frame ? frame->axis_x : around, hits->var_x[row]),
                             hits->sensor[row],
                             scaled(frame ? frame->axis_y : along, hits->var_y[row]),
                             (int16_t)surface->layer,
                             iphi_of(at.x, at.y)};
  args->measurements.point[row] = point;
  if (!is_on_surface(surface, r, at.z, args->tracker.edge_margin))
    atomic_count_i64(&args->off_surface[event_of(hits->rows, row)]);
  largest->around = max_i32(largest->around, variance_along(&point, around));
  largest->along = max_i32(largest->along, variance_along(&point, along));
  return azimuth_bin(&args->tracker, (uint16_t)point.iphi) * args->tracker.length_bins +
         length_bin(&args->tracker, surface, barrel ? at.z : r);
}

STEP void fill_layer(const GridArgs *args, int32_t item) {
  const Tracker *tracker = &args->tracker;
  const Surface *surface = &tracker->surfaces[tracker->surface_of_layer[item % tracker->n_layers]];
  const int32_t begin = args->layer_starts[item], end = args->layer_starts[item + 1];
  const int32_t n_bins = tracker->azimuth_bins * tracker->length_bins;
  int32_t *starts = args->grid_starts + item * n_bins;
  LayerErrors own = {0, 0}, *largest = &args->errors.largest[item];
  FOR_GROUP (bin, 0, n_bins) starts[bin] = 0;
  if (group_leader()) *largest = own;
  if (group_leader() && item == args->errors.rows.count - 1) starts[n_bins] = end;
  group_sync();
  FOR_GROUP (row, begin, end) {
    args->bins[row] = measure_hit(args, surface, row, &own);
    args->ranks[row] = atomic_add_i32(&starts[args->bins[row]], 1);
  }
  const uint32_t around = warp_max_u32((uint32_t)own.around);
  const uint32_t along = warp_max_u32((uint32_t)own.along);
  if (warp_lane() == 0) {
    atomic_max_i32(&largest->around, (int32_t)around);
    atomic_max_i32(&largest->along, (int32_t)along);
  }
  group_scan(starts, n_bins, begin);
  FOR_GROUP (row, begin, end) args->grid.hit_row[starts[args->bins[row]] + args->ranks[row]] = row;
}

GROUP_KERNEL(fill_grid, GridArgs, fill_layer, 256)
