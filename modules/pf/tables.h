// The files that the particle-flow chain reads.
#pragma once

#include "kernels/pf/rechits.h"
#include "recoflow/module.h"

#define PF_CELL_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "Its identifier") \
  COLUMN(int8_t, detector, "", "With depth, it chooses one of pf_layers") \
  COLUMN(int8_t, depth, "", "Its depth segment, rising outwards") \
  COLUMN(float, x, "cm", "Centre of its front face") \
  COLUMN(float, y, "cm", "Centre of its front face") \
  COLUMN(float, z, "cm", "Centre of its front face") \
  COLUMN(float, axis_x, "", "Unit vector from its front to its back, for the depth correction") \
  COLUMN(float, axis_y, "", "Unit vector from its front to its back, for the depth correction") \
  COLUMN(float, axis_z, "", "Unit vector from its front to its back, for the depth correction")

VIEW(PfCellTable, PF_CELL_COLUMNS);

extern const RfFileTable pf_cells_file, pf_thresholds_file, pf_hits_file;
