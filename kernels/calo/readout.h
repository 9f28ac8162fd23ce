// A calorimeter's cells, and what they measured in a batch of events. Units are MeV, mm and ns.
// Every cell of every event has a slot, event * n_cells + cell, whether it is present or not.
#pragma once

#include <float.h>

#include "recoflow/launch.h"

enum { SLOT_BITS = 26 }; // a batch has fewer than 2^SLOT_BITS slots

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

typedef struct {
  Rows rows;
  CALO_SIGNAL_COLUMNS(COLUMN_POINTER)
} CaloSignals;

// What a cell's provenance word says. It is bad with all the bits of a mask, else any will do.
typedef struct {
  int32_t lar_bad_bits, lar_predicted_bits, lar_timed_bits;
  int32_t tile_bad_bits, tile_timed_bits;
  bool predicted_is_good;
} ProvenanceRules;

typedef struct {
  int32_t n_cells;
  int32_t n_samplings; // one more than the highest number
  const CaloCell *cells;
  const uint8_t *samplings; // by cell again, small enough to stay in the cache
  const float *noise;       // by cell, unless the signals have it
  ProvenanceRules provenance;
  CaloSignals signals;
} Readout;

// The byte of a tile quality that means "undefined".
enum { TILE_NO_QUALITY = UINT8_MAX };

FORMULA bool is_present(float energy) { return energy == energy; }

FORMULA bool in_group(const Readout *readout, int32_t cell, int group) {
  return (readout->cells[cell].groups & group) != 0;
}

// An absent cell reads as 0.
FORMULA float energy_in(const Readout *readout, int32_t slot) {
  const float energy = readout->signals.energy[slot];
  return is_present(energy) ? energy : 0;
}

FORMULA float noise_in(const Readout *readout, int32_t slot, int32_t cell) {
  return readout->signals.noise ? readout->signals.noise[slot] : readout->noise[cell];
}

FORMULA bool is_usable_noise(float noise) { return (noise > 0) & (noise <= FLT_MAX); }

FORMULA bool is_bad(const Readout *readout, int32_t slot, int32_t cell) {
  if (!readout->signals.provenance) return false;
  const ProvenanceRules rules = readout->provenance;
  const int bad = in_group(readout, cell, CELL_TILE) ? rules.tile_bad_bits : rules.lar_bad_bits;
  return (readout->signals.provenance[slot] & bad) == bad;
}

// Bad, and not made good by an energy predicted from the trigger tower.
FORMULA bool is_masked(const Readout *readout, int32_t slot, int32_t cell) {
  if (!is_bad(readout, slot, cell)) return false;
  return !readout->provenance.predicted_is_good || in_group(readout, cell, CELL_TILE) ||
         !(readout->signals.provenance[slot] & readout->provenance.lar_predicted_bits);
}

// -1 if the cell's time and quality are 0.
STEP int32_t pulse_row(const CaloSignals *signals, int32_t slot) {
  const PulseIndex index = signals->pulse_index[slot >> 5];
  const uint32_t bit = 1u << (slot & 31);
  return index.present & bit ? index.first + count_bits(index.present & (bit - 1)) : -1;
}

typedef struct {
  float time;
  int32_t quality;
  bool timed, has_quality;
} Pulse;

// Without a provenance word a cell is timed if its time is not 0, and a tile cell's quality is one
// number. With one, that quality is a byte for each photomultiplier, and the worse counts.
STEP Pulse pulse_in(const Readout *readout, int32_t slot, int32_t cell) {
  const CaloSignals *signals = &readout->signals;
  const int32_t row = pulse_row(signals, slot);
  Pulse pulse = {0, 0, false, true};
  if (row >= 0) {
    pulse.time = signals->time[row];
    pulse.quality = signals->quality[row];
  }
  const bool tile = in_group(readout, cell, CELL_TILE);
  if (signals->provenance) {
    const ProvenanceRules rules = readout->provenance;
    pulse.timed =
        (signals->provenance[slot] & (tile ? rules.tile_timed_bits : rules.lar_timed_bits)) != 0;
    if (tile) pulse.quality = max_i32(pulse.quality >> 8, pulse.quality & 0xff);
  } else {
    pulse.timed = pulse.time != 0;
  }
  pulse.has_quality = !tile || pulse.quality < TILE_NO_QUALITY;
  return pulse;
}

// Rounds to a float that is finite, however large the value.
FORMULA float finite_float(double value) {
  const double largest = (double)FLT_MAX;
  return (float)(value > largest ? largest : value < -largest ? -largest : value);
}

FORMULA double ratio_or_zero(double top, double bottom) { return bottom != 0 ? top / bottom : 0; }

// A key that sorts by a value, with ties to the higher number. It is never 0.
FORMULA uint64_t ranking_key(float value, int32_t number) {
  return (uint64_t)float_order(value) << 31 | (uint32_t)number;
}

FORMULA int32_t number_in_key(uint64_t key) { return (int32_t)(key & INT32_MAX); }

FORMULA float value_in_key(uint64_t key) {
  const uint32_t order = (uint32_t)(key >> 31);
  return bits_float(order & 0x80000000u ? order & 0x7fffffffu : ~order);
}
