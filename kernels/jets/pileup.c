#include "kernels/jets/pileup.h"

#include "recoflow/team.h"

// The number of cells if it is in none.
FORMULA int32_t cell_of(PileupGrid grid, const Particle *particle) {
  const double row =
      (particle->rapidity + grid.max_rapidity) * (grid.n_rapidity / (2 * grid.max_rapidity));
  if (!(is_positive(particle) && row >= 0 && row < grid.n_rapidity)) return n_cells_of(grid);
  return (int32_t)row * grid.n_phi +
         (int32_t)(particle->phi * (grid.n_phi / (2 * PI_F64))) % grid.n_phi;
}

FORMULA double quantile(const uint64_t *sorted, int32_t count, double share) {
  const double place = count * share > 0.5 ? count * share - 0.5 : 0;
  const int32_t below = (int32_t)place, above = min_i32(below + 1, count - 1);
  const double low = bits_double(sorted[below]);
  return low + (bits_double(sorted[above]) - low) * (place - below);
}

// Particles are sorted by cell, so that each cell's sum has their order.
STEP void estimate_event(const DensityArgs *args, int32_t event) {
  const PileupGrid grid = args->grid;
  const int32_t first = args->particles.rows.offsets[event], n_cells = n_cells_of(grid);
  const int32_t count = args->particles.rows.offsets[event + 1] - first;
  const Particle *particles = args->particles.items + first;
  uint64_t *keys = args->keys + first, *cells = args->cells + (int64_t)event * n_cells;
  FOR_GROUP (i, 0, count) keys[i] = (uint64_t)cell_of(grid, &particles[i]) << 32 | (uint32_t)i;
  group_sort(keys, count);
  FOR_GROUP (i, 0, count) {
    const uint64_t cell = keys[i] >> 32;
    if (cell == (uint64_t)n_cells || (i > 0 && keys[i - 1] >> 32 == cell)) continue;
    double sum = 0;
    for (int32_t j = i; j < count && keys[j] >> 32 == cell; j++)
      sum += sqrt(particles[(uint32_t)keys[j]].pt2);
    cells[cell] = double_bits(sum);
  }
  group_sort(cells, n_cells);
  if (!group_leader()) return;
  const double area = (2 * grid.max_rapidity / grid.n_rapidity) * (2 * PI_F64 / grid.n_phi);
  const double median = quantile(cells, n_cells, 0.5), one_sigma_below = 0.15865;
  args->densities[event].rho = median / area;
  args->densities[event].sigma = (median - quantile(cells, n_cells, one_sigma_below)) / sqrt(area);
}
GROUP_KERNEL(estimate_density, DensityArgs, estimate_event, 256)

STEP void find_cut(const SoftKillerArgs *args, int32_t event) {
  const int32_t *offsets = args->particles.rows.offsets, n_cells = n_cells_of(args->grid);
  uint64_t *hardest = args->cells + (int64_t)event * n_cells;
  FOR_GROUP (i, offsets[event], offsets[event + 1]) {
    const Particle *particle = &args->particles.items[i];
    const int32_t cell = cell_of(args->grid, particle);
    if (cell < n_cells) atomic_max_u64(&hardest[cell], double_bits(particle->pt2));
  }
  group_sort(hardest, n_cells);
  // Just above the median, so that the particle that sets the cut goes too.
  if (group_leader()) args->least_pt2[event] = (1 + 1e-12) * bits_double(hardest[n_cells / 2]);
}
GROUP_KERNEL(find_softkiller_cut, SoftKillerArgs, find_cut, 256)

STEP void fill_event(const PileupArgs *args, int32_t event) {
  const int32_t *offsets = args->particles.rows.offsets;
  int64_t n_kept = 0;
  FOR_WARP (i, offsets[event], offsets[event + 1]) {
    const Particle *particle = &args->particles.items[i];
    n_kept += is_positive(particle) && particle->pt2 >= args->least_pt2[event];
  }
  n_kept = warp_sum_i64(n_kept);
  if (warp_lane() != 0) return;
  args->pileup.rho[event] = (float)args->densities[event].rho;
  args->pileup.sigma[event] = (float)args->densities[event].sigma;
  args->pileup.threshold[event] = (float)sqrt(args->least_pt2[event]);
  args->pileup.n_kept[event] = (int32_t)n_kept;
}
WARP_KERNEL(fill_pileup, PileupArgs, fill_event)
