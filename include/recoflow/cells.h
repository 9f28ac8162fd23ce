// What both calorimeter chains share with other modules: neighbours, and the true showers.
#pragma once

#include "recoflow/maths.h"
#include "recoflow/view.h"

// A point on the beam line gets a large finite eta.
FORMULA float eta_of_point(float x, float y, float z) {
  return asinh_f32(z / max_f32(sqrtf(x * x + y * y), 0x1p-40f));
}

enum { MAX_NEIGHBOUR_KINDS = 16 };

// Cell c has entries starts[c] to starts[c + 1] - 1, by rising neighbour, each neighbour once.
// A neighbour need not list the cell in turn.
typedef struct {
  int32_t n_cells, n_entries;
  const int32_t *starts;
  const int32_t *cells;  // the neighbour
  const uint16_t *kinds; // bit k is set if it is a neighbour of kind k
} Neighbours;

// The truth of a simulated event.
#define SHOWER_COLUMNS(COLUMN) \
  COLUMN(float, energy, "GeV", "Energy of the particle") \
  COLUMN(float, eta, "", "Pseudorapidity of the shower's axis") \
  COLUMN(float, phi, "rad", "Azimuth of the shower's axis") \
  COLUMN(uint8_t, electromagnetic, "", "1 for a photon or an electron, 0 for a hadron")

VIEW(Showers, SHOWER_COLUMNS);

#ifndef __CUDACC__
#include "recoflow/table.h"

// For a port's `type`.
extern const RfTableType rf_showers_type;
#endif
