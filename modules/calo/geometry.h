// The files of a calorimeter: how the `cells` node reads them, and what the nodes below ask.
#pragma once

#include "kernels/calo/noise.h"
#include "kernels/calo/signals.h"
#include "modules/cells/cell_numbers.h"

typedef struct {
  bool tile;
} Subcalorimeter;

typedef struct {
  RfRecords subcalorimeters, samplings;
  const char *noise_table, *noise_column;
  float noise_fallback;
  bool two_gaussian_noise;
  int32_t pileup_noise;
  float luminosity;
  CaloProvenance provenance;
  RfFloats no_time;
  float doubtful_size;
} CellsParams;

#define CALO_GEOMETRY_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "Its identifier; without this column, its row from 0") \
  COLUMN(int32_t, sampling, "", "The number of one of the `samplings`") \
  COLUMN(float, x, "mm", "Centre") \
  COLUMN(float, y, "mm", "Centre") \
  COLUMN(float, z, "mm", "Centre") \
  COLUMN(float, eta, "", "Centre") \
  COLUMN(float, phi, "rad", "Centre") \
  COLUMN(float, deta, "", "Full width") \
  COLUMN(float, dr, "mm", "Half depth in a barrel") \
  COLUMN(float, dz, "mm", "Half depth elsewhere") \
  COLUMN(float, volume, "mm3", "Volume") \
  COLUMN(float, noise, "MeV", "Electronic and pile-up noise together") \
  COLUMN(float, other_noise, "MeV", "The column that noise_column names in its place") \
  COLUMN(float, hv_correction, "", "Factor that corrects for a reduced high voltage")

VIEW(GeometryTable, CALO_GEOMETRY_COLUMNS);

extern const RfFileTable calo_geometry_file, calo_noise_file, calo_readout_file;
extern const RfSimulator calo_simulator;

// For the `cells` node's prepare(). The first returns the geometry's noise, or NULL. The second
// returns the constants for kernels if the noise depends on the event, or else NULL; *on_host
// gets each cell's noise at gain 0.
const float *read_geometry(RfSetup *setup, CaloGeometry *geometry, CellNumbers *numbers);
const GainNoise *read_noise(RfSetup *setup, CaloGeometry *geometry, const CellNumbers *numbers,
                            const float *geometry_noise, const float **on_host);

// A copy of a table's description that reads noise_column, if there is one, as `other_noise`.
RfFileTable *with_noise_column(RfSetup *setup, const RfFileTable *table);

// For the prepare() of a node below.
void need_noise(RfSetup *setup, const char *for_what);
// For a list parameter that has `names_of`.
bool list_holds(RfInts list, int32_t record);

// For load(): has the batch split if its slots are too many to number.
void check_slot_count(const RfLoad *load, int32_t n_cells);

// For run(): the geometry with the batch's signals, which are one of the node's inputs.
CaloReadout readout_of(RfWork *work, const CaloGeometry *geometry, int signals_input);

// For run(): makes a column NULL in every row, if it is written at all.
void blank_column(RfWork *work, float *column, Rows rows);
