// From the cells that events list to their signals by slot, with times and qualities as pulses.
#pragma once

#include "kernels/calo/noise.h"

VIEW(ReadoutTable, CALO_READOUT_COLUMNS);

enum { ABSENT_BYTE = 0xff }; // four of them are a NaN

// For some consecutive events of a batch.
typedef struct {
  ReadoutTable listed;
  int32_t n_cells;
  int32_t first_slot, end_slot;
  SignalTable
      signals;  // of the whole batch, but for `time` and `quality`: those are of these events
  float *times; // by slot from first_slot, as is the next; NULL if the input has none
  uint16_t *qualities;
  uint32_t *pulse_bits; // by word of the index, from that of first_slot, as is the next
  int32_t *pulse_starts;
  int32_t earlier_pulses;
  int32_t *first_bad;
} SignalArgs;

// For each listed row. Energies must be absent, and the rest zero. A bad row has a cell that has
// come before, or an unknown gain.
KERNEL_SIGNATURE(place_cells, SignalArgs);
KERNEL_SIGNATURE(find_pulses, SignalArgs); // for each word: its bits, and their number
KERNEL_SIGNATURE(list_pulses, SignalArgs); // for each word, once those numbers are scanned
