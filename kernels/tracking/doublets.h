// The doublet search: a windowed search in azimuth bins, counted first and then filled. The plain
// loop is
//
//   for each hit, and each layer pair that starts in its layer
//     for each hit of the pair's outer layer
//       if the two pass every cut of doublet_cuts.h: append the doublet
//
// Here only the bins within phi_cut are looked at. They are cut into runs of up to 32 candidates;
// every candidate is tested once, and the outcomes are kept as bits until their number is known.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/matches.h"

typedef struct {
  int32_t inner, first_outer; // binned rows
  uint32_t matches;
} CandidateRun;

enum { HITS_PER_TILE = 256 };

// clang-format off
// What it reads.
#define SEARCHED_HIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, hit_row) COLUMN(const DoubletHit, searched)
VIEW(SearchedHits, SEARCHED_HIT_COLUMNS);
#define HIT_PLACE_COLUMNS(COLUMN) \
  COLUMN(const int32_t, hit) COLUMN(const int16_t, layer) COLUMN(const int32_t, module_number) \
  COLUMN(const int32_t, event_row)
VIEW(HitPlaces, HIT_PLACE_COLUMNS);

// What it writes.
VIEW(Doublets, DOUBLET_COLUMNS);
// clang-format on

typedef struct {
  LayerGraph graph;
  HitPlaces hits;
  SearchedHits binned;
  const int32_t *layer_starts, *bin_starts;
  int32_t n_bins;

  int32_t *run_starts;   // by binned row: first counts, then starts
  int32_t *earlier_runs; // [rank of a pair * hits + binned row]: in lower ranks; -1 for no search
  int32_t n_runs;
  CandidateRun *runs;
  int32_t *first_doublets; // by run: first counts, then starts
  int32_t *doublet_starts; // by binned row
  Doublets doublets;
  int64_t *continuations; // over all doublets, how many others start at the outer hit
  bool counts_continuations;
  int64_t *cutflow;
} DoubletArgs;

STEP DoubletHit searched_hit(const SearchedHits *binned, int64_t row) {
  return load_searched(binned->searched, binned->rows.count, row);
}

STEP void set_outer_point(const Doublets *doublets, int64_t row, RadialPoint point) {
  store_outer_point(doublets->outer_point, doublets->rows.count, row, point);
}

STEP int32_t doublets_from(const DoubletArgs *args, int32_t place) {
  return args->doublet_starts[place + 1] - args->doublet_starts[place];
}

// Only a doublet that may continue another needs its outer point.
STEP bool may_continue(const DoubletArgs *args, int32_t inner) {
  return args->graph.entered[args->hits.layer[inner]];
}

STEP void put_doublet(const DoubletArgs *args, int64_t doublet, int32_t inner, int32_t outer,
                      bool with_point) {
  const DoubletEnds ends = {inner, outer};
  args->doublets.ends[doublet] = ends;
  if (!with_point) return;
  const DoubletHit hit = searched_hit(&args->binned, outer);
  const RadialPoint point = {hit.r, hit.z};
  set_outer_point(&args->doublets, doublet, point);
}

STEP void pad_doublets(const DoubletArgs *args) {
  const RadialPoint padding = {0, 0};
  FOR_GROUP (i, 0, MATCH_PADDING)
    set_outer_point(&args->doublets, (int64_t)args->doublets.rows.count + i, padding);
}

KERNEL_SIGNATURE(count_candidate_runs, DoubletArgs);       // for each tile of hits
KERNEL_SIGNATURE(test_candidates, DoubletArgs);            // for each rank of each tile of hits
KERNEL_SIGNATURE(test_candidates_cut_by_cut, DoubletArgs); // the same, and fills the cutflow
KERNEL_SIGNATURE(test_on_arcs, DoubletArgs);               // those two with arc_length
KERNEL_SIGNATURE(test_on_arcs_cut_by_cut, DoubletArgs);
KERNEL_SIGNATURE(list_doublets, DoubletArgs); // for each run
KERNEL_SIGNATURE(name_doublets, DoubletArgs); // for each doublet: the public columns
