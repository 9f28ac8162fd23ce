// Two measures of pile-up on a grid in rapidity and azimuth: the median density (Cacciari, Salam
// and Soyez, Eur. Phys. J. C 72 (2012) 1896) and SoftKiller (the same, Eur. Phys. J. C 75 (2015)
// 59).
#pragma once

#include "kernels/jets/particles.h"

typedef struct {
  double max_rapidity;
  int32_t n_rapidity, n_phi;
} PileupGrid;

FORMULA PileupGrid pileup_grid(double max_rapidity, double cell_size) {
  const PileupGrid grid = {max_rapidity, max_i32(1, (int32_t)(2 * max_rapidity / cell_size + 0.5)),
                           max_i32(1, (int32_t)(2 * PI_F64 / cell_size + 0.5))};
  return grid;
}

FORMULA int32_t n_cells_of(PileupGrid grid) { return grid.n_rapidity * grid.n_phi; }

typedef struct {
  double rho, sigma;
} Density;

typedef struct {
  Particles particles;
  PileupGrid grid;
  uint64_t *cells; // [event * n_cells + cell], zeroed: the bits of a value that is not negative
  uint64_t *keys;  // by particle
  Density *densities;
} DensityArgs;

typedef struct {
  Particles particles;
  PileupGrid grid;
  uint64_t *cells; // as above
  double *least_pt2;
} SoftKillerArgs;

#define PILEUP_COLUMNS(COLUMN) \
  COLUMN(float, rho, "GeV", "Median over the cells of their pt for each unit of area") \
  COLUMN(float, sigma, "GeV", "Its fluctuation, for the square root of a unit of area") \
  COLUMN(float, threshold, "GeV", "SoftKiller's cut on pt, which empties half of the cells") \
  COLUMN(int32_t, n_kept, "", "Particles that pass that cut")

VIEW(Pileup, PILEUP_COLUMNS);

typedef struct {
  Particles particles;
  const Density *densities;
  const double *least_pt2;
  Pileup pileup;
} PileupArgs;

// An item is an event.
KERNEL_SIGNATURE(estimate_density, DensityArgs);
KERNEL_SIGNATURE(find_softkiller_cut, SoftKillerArgs);
KERNEL_SIGNATURE(fill_pileup, PileupArgs);
