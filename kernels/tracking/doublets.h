// The search for doublets. Each hit's windows in the next layers are cut into runs of up to 32
// candidates; every candidate is tested once, and the outcomes are kept as bits until their number
// is known.
#pragma once

#include "kernels/tracking/phi_bins.h"

typedef struct ALIGNED(16) {
  int32_t inner, first_outer; // binned rows
  uint32_t matches;
  int32_t earlier; // the doublets of this inner hit in its earlier runs
} CandidateRun;

enum { HITS_PER_TILE = 256, RUNS_PER_TILE = 128 };

typedef struct {
  LayerGraph graph;
  Hits hits;
  BinnedHits binned;
  const int32_t *layer_starts, *bin_starts;
  int32_t n_bins;
  int32_t *run_starts, *doublet_starts; // by binned row: first counts, then starts
  CandidateRun *runs;
  int32_t n_runs;
  Doublets doublets;
  int64_t *continuations; // over all doublets, how many others start at the outer hit
  int64_t *cutflow;
} DoubletArgs;

KERNEL_SIGNATURE(count_candidate_runs, DoubletArgs); // for each tile of hits
KERNEL_SIGNATURE(test_candidates, DoubletArgs);      // for each tile of hits
KERNEL_SIGNATURE(list_doublets, DoubletArgs);        // for each tile of runs
KERNEL_SIGNATURE(name_doublets, DoubletArgs);        // for each doublet: the public columns
KERNEL_SIGNATURE(count_doublet_cuts, DoubletArgs);   // for each pair of each event
