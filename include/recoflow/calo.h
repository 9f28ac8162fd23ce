// The tables and constants of the calorimeter chain, for any module that reads or adds to them.
// Units are MeV, mm and ns.
//
// Every cell of every event has a slot, event * n_cells + cell, whether it is present or not.
#pragma once

#include <float.h>

#include "recoflow/cells.h"

enum { SLOT_BITS = 26 }; // a batch has fewer than 2^SLOT_BITS slots

// ---- Cells and their signals ----

// The groups that the `samplings` parameter puts a cell in.
enum {
  CELL_PRESAMPLER = 1 << 0,
  CELL_EM = 1 << 1,
  CELL_TILE = 1 << 2, // any other is liquid argon
  CELL_FORWARD = 1 << 3,
  CELL_CROSSTALK = 1 << 4,
  CELL_INNER_WHEEL_SAMPLING = 1 << 5,
};

typedef struct ALIGNED(16) {
  float x, y, z, eta, phi;
  float volume, hv_correction;
  uint16_t sampling, groups;
} CaloCell;

// The cells that an event lists.
#define CALO_READOUT_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "The cell") \
  COLUMN(float, energy, "MeV", "Energy, of either sign") \
  COLUMN(float, time, "ns", "Time") \
  COLUMN(uint16_t, quality, "", "Quality of the pulse; lower is better") \
  COLUMN(uint8_t, gain, "", "0 to 3, or 4 if the cell is absent") \
  COLUMN(uint16_t, provenance, "", "ATLAS's flags for bad, predicted and timed cells")

// Few cells have a time or a quality, so those travel as a list of pulses in slot order, with one
// of these for every 32 slots.
typedef struct ALIGNED(8) {
  uint32_t present; // a bit for each slot
  int32_t first;    // the pulse of the lowest of them
} PulseIndex;

#define CALO_SIGNAL_COLUMNS(COLUMN) \
  COLUMN(float, energy, "MeV", "By slot; NaN where the cell is absent") \
  COLUMN(uint8_t, gain, "", "By slot, if the input has it") \
  COLUMN(uint16_t, provenance, "", "By slot, if the input has it") \
  COLUMN(float, noise, "MeV", "By slot, if it depends on the gain or the energy") \
  COLUMN(PulseIndex, pulse_index, "", "By 32 slots") \
  COLUMN(float, time, "ns", "By pulse") \
  COLUMN(uint16_t, quality, "", "By pulse")

// What the formulas below read. A port that carries it is {"signals", CALO_SIGNALS_INPUT}.
#define CALO_READ_SIGNAL_COLUMNS(COLUMN) \
  COLUMN(const float, energy) \
  COLUMN(const uint16_t, provenance) \
  COLUMN(const float, noise) \
  COLUMN(const PulseIndex, pulse_index) \
  COLUMN(const float, time) \
  COLUMN(const uint16_t, quality)
VIEW(CaloSignals, CALO_READ_SIGNAL_COLUMNS);
#define CALO_SIGNALS_INPUT \
  &rf_calo_signals_type, VIEW_OF(CaloSignals), .if_present = "provenance noise", .carried = true

// What a cell's provenance word says. It is bad with all the bits of a mask, else any will do.
typedef struct {
  int32_t lar_bad_bits, lar_predicted_bits, lar_timed_bits;
  int32_t tile_bad_bits, tile_timed_bits;
  bool predicted_is_good;
} CaloProvenance;

typedef struct {
  int32_t n_cells;
  int32_t n_samplings; // one more than the highest number
  const CaloCell *cells;
  const uint8_t *samplings; // by cell again, small enough to stay in the cache
  const float *noise;       // by cell, unless the signals have it
  CaloProvenance provenance;
  bool is_flat; // its cells have 0 for eta and phi, and results have NULL
  CaloSignals signals;
} CaloReadout;

// The byte of a tile quality that means "undefined".
enum { TILE_NO_QUALITY = UINT8_MAX };

FORMULA bool is_present(float energy) { return energy == energy; }

FORMULA bool in_group(const CaloReadout *readout, int32_t cell, int group) {
  return (readout->cells[cell].groups & group) != 0;
}

// An absent cell reads as 0.
FORMULA float energy_in(const CaloReadout *readout, int32_t slot) {
  const float energy = readout->signals.energy[slot];
  return is_present(energy) ? energy : 0;
}

FORMULA float noise_in(const CaloReadout *readout, int32_t slot, int32_t cell) {
  return readout->signals.noise ? readout->signals.noise[slot] : readout->noise[cell];
}

FORMULA bool is_usable_noise(float noise) { return (noise > 0) & (noise <= FLT_MAX); }

FORMULA bool is_bad(const CaloReadout *readout, int32_t slot, int32_t cell) {
  if (!readout->signals.provenance) return false;
  const CaloProvenance rules = readout->provenance;
  const int bad = in_group(readout, cell, CELL_TILE) ? rules.tile_bad_bits : rules.lar_bad_bits;
  return (readout->signals.provenance[slot] & bad) == bad;
}

// Bad, and not made good by an energy predicted from the trigger tower.
FORMULA bool is_masked(const CaloReadout *readout, int32_t slot, int32_t cell) {
  if (!is_bad(readout, slot, cell)) return false;
  return !readout->provenance.predicted_is_good || in_group(readout, cell, CELL_TILE) ||
         !(readout->signals.provenance[slot] & readout->provenance.lar_predicted_bits);
}

// -1 if the cell's time and quality are 0.
STEP int32_t pulse_row(const PulseIndex *pulse_index, int32_t slot) {
  const PulseIndex index = pulse_index[slot >> 5];
  const uint32_t bit = 1u << (slot & 31);
  return index.present & bit ? index.first + count_bits(index.present & (bit - 1)) : -1;
}

typedef struct {
  float time;
  int32_t quality;
  bool timed, has_quality;
} CaloPulse;

// Without a provenance word a cell is timed if its time is not 0, and a tile cell's quality is one
// number. With one, that quality is a byte for each photomultiplier, and the worse counts.
STEP CaloPulse pulse_in(const CaloReadout *readout, int32_t slot, int32_t cell) {
  const CaloSignals *signals = &readout->signals;
  const int32_t row = pulse_row(signals->pulse_index, slot);
  CaloPulse pulse = {0, 0, false, true};
  if (row >= 0) {
    pulse.time = signals->time[row];
    pulse.quality = signals->quality[row];
  }
  const bool tile = in_group(readout, cell, CELL_TILE);
  if (signals->provenance) {
    const CaloProvenance rules = readout->provenance;
    pulse.timed =
        (signals->provenance[slot] & (tile ? rules.tile_timed_bits : rules.lar_timed_bits)) != 0;
    if (tile) pulse.quality = max_i32(pulse.quality >> 8, pulse.quality & 0xff);
  } else {
    pulse.timed = pulse.time != 0;
  }
  pulse.timed &= is_present(pulse.time);
  pulse.time = is_present(pulse.time) ? pulse.time : 0;
  pulse.has_quality = !tile || pulse.quality < TILE_NO_QUALITY;
  return pulse;
}

// ---- Clusters ----

// calo_clusters. The moments follow these; `recoflow modules moments` lists them.
#define CALO_CLUSTER_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "Number within the event, by falling et, or as the user gave it") \
  COLUMN(int32_t, seed_cell, "", "The seed or local maximum that identifies the cluster") \
  COLUMN(int32_t, n_cells, "", "Number of members; a shared cell counts in both its clusters") \
  COLUMN(float, energy, "MeV", "Sum of weight times energy; may be negative") \
  COLUMN(float, et, "MeV", "energy / cosh(eta)") \
  COLUMN(float, eta, "", "Mean pseudorapidity, weighted by absolute energy") \
  COLUMN(float, phi, "rad", "Mean azimuth, weighted by absolute energy") \
  COLUMN(int32_t, first_member, "", "Its first row of calo_cells, in the batch")

// calo_cells. By cluster, then by rising cell: the order of every sum over members.
#define CALO_MEMBER_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "The cluster") \
  COLUMN(int32_t, cell, "", "One of its cells") \
  COLUMN(float, weight, "", "The share of the cell's energy that the cluster has") \
  COLUMN(uint8_t, owned, "", "1 in the cluster that has the largest share of the cell") \
  COLUMN(int32_t, slot, "", "Where the cell's signals are") \
  COLUMN(int32_t, cluster_row, "", "The cluster's row in the batch")

// calo_samplings.
#define CALO_SAMPLING_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "The cluster") \
  COLUMN(int32_t, sampling, "", "A sampling in which it has cells") \
  COLUMN(int32_t, n_cells, "", "Its members there") \
  COLUMN(float, energy, "MeV", "Their sum of weight times energy") \
  COLUMN(float, eta, "", "Their mean pseudorapidity, weighted by absolute energy") \
  COLUMN(float, phi, "rad", "Their mean azimuth, weighted by absolute energy") \
  COLUMN(float, max_energy, "MeV", "The greatest weight times energy among them") \
  COLUMN(float, max_eta, "", "Pseudorapidity of that cell") \
  COLUMN(float, max_phi, "rad", "Azimuth of that cell")

// ---- Constants (NEED_CONSTANT in recoflow/module.h) ----

// A record of the parameter `samplings`.
typedef struct {
  int32_t number, subcalorimeter;
  bool barrel, presampler, em, has_inner_wheel;
  float forward_eta, crosstalk_eta;
} CaloSampling;

// From the source of the cells, in prepare().
typedef struct {
  CaloReadout readout;        // for kernels, once run() has filled the signals of a copy
  bool has_noise, has_volume; // otherwise these read as 0
  // On the host.
  const CaloCell *cells;
  const float *deta, *dr, *dz;   // by cell; NULL if the geometry lacks the column
  const CaloSampling *samplings; // in the order of the parameter, as choices among them count
  const int32_t *record_of;      // by sampling number: its place among those
} CaloGeometry;

// The place of a cell's sampling among `samplings`.
static inline int32_t sampling_record(const CaloGeometry *geometry, int32_t cell) {
  return geometry->record_of[geometry->cells[cell].sampling];
}

// The values of the column `kind` of the table `neighbours`.
typedef enum {
  PREV_IN_PHI,
  NEXT_IN_PHI,
  PREV_IN_ETA,
  NEXT_IN_ETA,
  CORNERS_2D,
  PREV_IN_SAMP,
  NEXT_IN_SAMP,
  PREV_SUB_DET,
  NEXT_SUB_DET,
  CORNERS_3D,
  PREV_SUPER_CALO,
  NEXT_SUPER_CALO,
  N_NEIGHBOUR_KINDS,
} NeighbourKind;

// From the same source, in prepare(), on the host. The table is read only if a node asks.
typedef Neighbours CaloNeighbours;

// From a node that makes clusters, in configure().
typedef struct {
  bool shares_cells;    // a cell may be in several clusters
  uint32_t grown_along; // otherwise the kinds of neighbour that hold a cluster together, a bit each
} CaloClustering;

// From a source of clusters that were made elsewhere, in prepare().
typedef struct {
  // Of the geometry that numbers their cells.
  int32_t n_cells;
  const int64_t *identifiers; // as in RfIdentifiers
} CaloNumbering;

#ifndef __CUDACC__
#include "recoflow/table.h"

// For a port's `type`.
extern const RfTableType rf_calo_readout_type, rf_calo_signals_type, rf_calo_clusters_type,
    rf_calo_cells_type, rf_calo_samplings_type;
#endif
