#include "kernels/tracking/hit_checks.h"

#include "kernels/tracking/hits.h"
#include "recoflow/team.h"

enum { EVENT_THREADS = 1024 };

STEP void locate_event(const LocationArgs *args, int32_t event) {
  int32_t before = -1;
  FOR_GROUP (row, args->rows.offsets[event], args->rows.offsets[event + 1]) {
    const HitPlace place = place_of_hit(args, row, before);
    if (place.fault) atomic_min_i32(args->first_bad, row);
    args->layers[row] = (int16_t)place.layer;
    if (args->sensors) args->sensors[row] = before = place.sensor;
  }
}

GROUP_KERNEL(locate_hits, LocationArgs, locate_event, EVENT_THREADS)

// The first pass has no branch, and nearly always leaves nothing to the second.
STEP void refuse_negative(const float *variances, int32_t begin, int32_t end, int32_t *first_bad) {
  int32_t n_negative = 0;
  FOR_GROUP (row, begin, end) n_negative += variances[row] < 0;
  FOR_GROUP (row, begin, n_negative ? end : begin)
    if (variances[row] < 0) atomic_min_i32(first_bad, row);
}

STEP void check_event(const MeasurementArgs *args, int32_t event) {
  const int32_t begin = args->rows.offsets[event], end = args->rows.offsets[event + 1];
  if (args->var_x) refuse_negative(args->var_x, begin, end, args->first_bad);
  if (args->var_y) refuse_negative(args->var_y, begin, end, args->first_bad);
  if (args->charge)
    FOR_GROUP (row, begin, end) args->charge[row] = min_i32(args->charge[row], MAX_CHARGE);
}

GROUP_KERNEL(check_measurements, MeasurementArgs, check_event, EVENT_THREADS)
