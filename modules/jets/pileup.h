// The pile-up density and SoftKiller's cut, for the module `pileup` and for jets.
#pragma once

#include "kernels/jets/pileup.h"
#include "modules/jets/particles.h"

typedef struct {
  double max_rapidity, rho_cell_size, softkiller_cell_size;
} GridParams;

// For a struct with the member `grid`.
// clang-format off
#define GRID_PARAMS(Struct) \
  {PARAM_IN(Struct, grid, max_rapidity, "2.5", "", "Half the length of the pile-up grids; no more than the detector covers"), .min = 0.05, .max = 20}, \
  {PARAM_IN(Struct, grid, rho_cell_size, "0.55", "", "Side of a cell for the density, in rapidity and azimuth"), .min = 0.05, .max = 10}, \
  {PARAM_IN(Struct, grid, softkiller_cell_size, "0.6", "", "The same for SoftKiller"), .min = 0.05, .max = 10}
// clang-format on

// By event, in scratch.
const Density *densities_of(RfWork *work, Particles particles, GridParams given);
const double *softkiller_cuts_of(RfWork *work, Particles particles, GridParams given); // on pt^2
