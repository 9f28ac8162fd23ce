// The layout in which a batch of cells travels to the back end. Energies go for every cell, so that
// a neighbour's is one look-up away; times and qualities only for the cells that have them.
#pragma once

#include "modules/calo/geometry.h"
#include "modules/cells/showers.h"

enum { READOUT, SIGNALS, SHOWERS };

typedef struct {
  CellNumbers numbers;
  int32_t n_cells;
  bool is_dense; // the events have no column `cell`
  bool has_gains, has_provenances;
  const float *noise;       // on the host
  const GainNoise *by_gain; // for kernels; NULL unless the noise depends on the event
} CellsState;

typedef struct {
  ReadoutTable readout;
  SignalTable signals;
  Showers showers;
} LoadedCells;

void load_cells(RfLoad *load);
