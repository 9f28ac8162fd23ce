// From an event's hits, in any order, to its rechits by rising cell, each with its neighbours.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/pf.h"

#define PF_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, cell, "", "One of the geometry's cells") \
  COLUMN(float, energy, "GeV", "Its energy, of either sign") \
  COLUMN(float, time, "ns", "Its time; 0 if the column is missing")

VIEW(PfHits, PF_HIT_COLUMNS);
VIEW(NewRechits, PF_NEW_RECHIT_COLUMNS);

typedef struct {
  PfHits hits;
  const PfCell *cells;
  const Neighbours8 *neighbours;
  // A bit for each cell, set if it has a rechit, and the event's rechits before each word of them.
  // Together they give a cell's row, so nothing needs sorting. Both are [event * n_words + word].
  int32_t n_words;
  uint32_t *occupied;
  int32_t *before;
  int32_t *counts; // of each event
  NewRechits rechits;
  int64_t *counters, *cutflow;
} RechitArgs;

// One item is an event.
KERNEL_SIGNATURE(mark_rechits, RechitArgs);
KERNEL_SIGNATURE(write_rechits, RechitArgs);
