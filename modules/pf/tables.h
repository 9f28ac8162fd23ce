// The files that the particle-flow chain reads, and the tables between its nodes.
#pragma once

#include "kernels/pf/rechits.h"
#include "recoflow/module.h"

#define PF_CELL_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its number: 0, 1, 2, ...") \
  COLUMN(int8_t, detector, "", "With depth, it chooses one of pf_layers") \
  COLUMN(int8_t, depth, "", "Its depth segment, rising outwards") \
  COLUMN(float, x, "cm", "Centre of its front face") \
  COLUMN(float, y, "cm", "Centre of its front face") \
  COLUMN(float, z, "cm", "Centre of its front face") \
  COLUMN(float, axis_x, "", "Unit vector from its front to its back, for the depth correction") \
  COLUMN(float, axis_y, "", "Unit vector from its front to its back, for the depth correction") \
  COLUMN(float, axis_z, "", "Unit vector from its front to its back, for the depth correction")

typedef struct {
  Rows rows;
  PF_CELL_COLUMNS(COLUMN_POINTER)
} PfCellTable;

#define PF_THRESHOLD_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "The cell") \
  COLUMN(float, rechit_threshold, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, seed_energy, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, seed_et, "GeV", "In place of that parameter, for this cell") \
  COLUMN(float, position_scale, "GeV", "In place of that parameter, for this cell")

typedef struct {
  Rows rows;
  PF_THRESHOLD_COLUMNS(COLUMN_POINTER)
} PfThresholdTable;

extern const RfFileTable pf_cells_file, pf_thresholds_file, pf_hits_file;
extern const RfTableType pf_rechits_type, pf_topos_type, pf_seeds_type, pf_clusters_type,
    pf_fractions_type, pf_multi_depth_type;
