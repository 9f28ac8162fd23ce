#include "kernels/jets/particles.h"

#include <float.h>

#include "kernels/tables/evaluation.h"

STEP void add_offset(const AddRowsArgs *args, int32_t i) {
  args->offsets[i] += args->table.offsets[i];
}
ITEM_KERNEL(add_rows, AddRowsArgs, add_offset)

STEP void count_up(const AddRowsArgs *args, int32_t i) { args->offsets[i] = i; }
ITEM_KERNEL(one_row_each, AddRowsArgs, count_up)

// Within the range of float32, no power of pt that the clustering takes leaves that of float64.
FORMULA bool is_valid(double pt, double eta, double phi, double mass) {
  const double largest = (double)FLT_MAX, most_eta = 20, most_phi = 1e6;
  return fabs(pt) <= largest && fabs(eta) <= most_eta && fabs(phi) <= most_phi && mass >= 0 &&
         mass <= largest;
}

FORMULA double flushed(double pt) { return fabs(pt) < 0x1p-149 ? 0 : pt; }

STEP void gather_event(const GatherArgs *args, int32_t event) {
  const int32_t begin = args->table.offsets[event], count = args->table.offsets[event + 1] - begin;
  const int32_t first = args->particles.rows.offsets[event] + args->n_filled[event];
  int64_t invalid = 0, rejected = 0, not_positive = 0;
  FOR_GROUP (i, 0, count) {
    const int32_t row = begin + i;
    const double pt = flushed(args->pt[row] * args->to_gev), mass = args->mass[row] * args->to_gev;
    const bool valid = is_valid(pt, args->eta[row], args->phi[row], mass);
    const bool used = valid && (!args->where || is_true(args->where[row]));
    const Particle unused = {0, 0, 0, 0, 0, 0, 0, NAN_F64};
    args->particles.items[first + i] =
        used ? particle_of(pt, args->eta[row], args->phi[row], mass) : unused;
    invalid += !valid;
    rejected += valid && !used;
    not_positive += used && pt <= 0;
    if (!args->particles.origins) continue;
    args->particles.origins[first + i].row =
        args->key ? integer_in(args->key_form, args->key, row) : i;
    args->particles.origins[first + i].input = args->input;
  }
  invalid = group_sum_i64(invalid);
  rejected = group_sum_i64(rejected);
  not_positive = group_sum_i64(not_positive);
  if (!group_leader()) return;
  int64_t *counters = args->counters + (int64_t)event * N_PARTICLE_COUNTERS;
  counters[INVALID_ROWS] += invalid;
  counters[REJECTED_ROWS] += rejected;
  counters[NOT_POSITIVE_ROWS] += not_positive;
  args->n_filled[event] += count;
}
GROUP_KERNEL(gather_particles, GatherArgs, gather_event, 256)

STEP void sum_event(const SumArgs *args, int32_t event) {
  const int32_t *offsets = args->particles.rows.offsets;
  double px[WARP_SLOTS] = {0}, py[WARP_SLOTS] = {0}, pt[WARP_SLOTS] = {0};
  int64_t count = 0;
  FOR_WARP (i, 0, offsets[event + 1] - offsets[event]) {
    const Particle *particle = &args->particles.items[offsets[event] + i];
    if (isnan(particle->pt)) continue;
    px[warp_slot(i)] += particle->px;
    py[warp_slot(i)] += particle->py;
    pt[warp_slot(i)] += particle->pt;
    count++;
  }
  // Not a negation, which would turn an empty sum's azimuth to -pi.
  const double x = 0 - warp_sum_f64(px), y = 0 - warp_sum_f64(py), scalar = warp_sum_f64(pt);
  count = warp_sum_i64(count);
  if (warp_lane() != 0) return;
  args->sums.met_x[event] = (float)x;
  args->sums.met_y[event] = (float)y;
  args->sums.met[event] = (float)sqrt(x * x + y * y);
  args->sums.met_phi[event] = (float)atan2_f64(y, x);
  args->sums.sum_et[event] = (float)scalar;
  args->sums.n_rows[event] = (int32_t)count;
}
WARP_KERNEL(sum_particles, SumArgs, sum_event)
