// The calorimeter that the `cells` node reads, as the nodes below it see it.
#pragma once

#include "kernels/calo/noise.h"
#include "kernels/cells/neighbours.h"
#include "recoflow/module.h"

typedef struct {
  bool tile;
} Subcalorimeter;

typedef struct {
  int32_t number, subcalorimeter;
  bool barrel, presampler, em, has_inner_wheel;
  float forward_eta, crosstalk_eta;
} Sampling;

typedef struct {
  RfRecords subcalorimeters, samplings;
  const char *noise_table, *noise_column;
  float noise_fallback;
  bool two_gaussian_noise;
  int32_t pileup_noise;
  float luminosity;
  ProvenanceRules provenance;
} CellsParams;

#define CALO_GEOMETRY_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "The row's number, from 0") \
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

typedef struct {
  Rows rows;
  CALO_GEOMETRY_COLUMNS(COLUMN_POINTER)
} GeometryTable;

#define CALO_READOUT_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "Its row in the geometry") \
  COLUMN(float, energy, "MeV", "Energy, of either sign") \
  COLUMN(float, time, "ns", "Time") \
  COLUMN(uint16_t, quality, "", "Quality of the pulse; lower is better") \
  COLUMN(uint8_t, gain, "", "0 to 3, or 4 if the cell is absent") \
  COLUMN(uint16_t, provenance, "", "ATLAS's flags for bad, predicted and timed cells")

typedef struct {
  Rows rows;
  CALO_READOUT_COLUMNS(COLUMN_POINTER)
} ReadoutTable;

extern const RfFileTable calo_geometry_file, calo_noise_file, calo_readout_file;
extern const RfTableType calo_readout_type, calo_signals_type;
// What every input has. Readers also get the others, where they are present.
#define SIGNAL_COLUMN_NAMES "energy pulse_index time quality"
extern const RfSimulator calo_simulator;
extern const RfModule cells_module;

// The state of a `cells` node.
typedef struct {
  const CellsParams *params;
  Readout readout;          // for kernels; it lacks the signals
  const GainNoise *by_gain; // for kernels; NULL unless the noise depends on the event
  bool has_noise;
  // On the host.
  GeometryTable table;
  const CaloCell *cells;
  const int32_t *record_of; // by sampling number: its place among `samplings`
  Neighbours neighbours;    // read when a node first asks
} CaloGeometry;

// For the `cells` node's prepare().
void read_geometry(RfSetup *setup, CaloGeometry *geometry);
void read_noise(RfSetup *setup, CaloGeometry *geometry);

// A copy of a table's description that reads noise_column, if there is one, as `other_noise`.
RfFileTable *with_noise_column(RfSetup *setup, const RfFileTable *table);

// For the prepare() of a node below.
const CaloGeometry *geometry_above(RfSetup *setup);
void need_noise(RfSetup *setup, const char *for_what);
// The place of a cell's sampling among `samplings`.
int32_t sampling_record(const CaloGeometry *geometry, int32_t cell);
// For a list parameter that has `names_of`.
bool list_holds(RfInts list, int32_t record);

// For load(): has the batch split if its slots are too many to number.
void check_slot_count(const RfLoad *load, int32_t n_cells);

// For run(): the geometry with the batch's signals, which are one of the node's inputs.
Readout readout_of(RfWork *work, const CaloGeometry *geometry, int signals_input);
