// The truth of a simulated calorimeter event.
#pragma once

#include "recoflow/portable.h"

#define SHOWER_COLUMNS(COLUMN) \
  COLUMN(float, energy, "GeV", "Energy of the particle") \
  COLUMN(float, eta, "", "Pseudorapidity of the shower's axis") \
  COLUMN(float, phi, "rad", "Azimuth of the shower's axis") \
  COLUMN(uint8_t, electromagnetic, "", "1 for a photon or an electron, 0 for a hadron")

typedef struct {
  Rows rows;
  SHOWER_COLUMNS(COLUMN_POINTER)
} Showers;
