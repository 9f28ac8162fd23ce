// The links of the cellular automaton: which doublets continue one another. The plain loop is
//
//   for each doublet
//     for each candidate doublet that starts at its outer hit
//       if first_failed_link_cut() passes: mark both, and list the candidate as a successor
//
// Links are few, so the search (link_search_cpu.c, link_search_cuda.cu) only marks them with bits,
// and all later nodes work on the short list that is made from those.
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/z0_spans.h"
#include "recoflow/launch.h"

enum { MARKS_PER_WORD = 32 };

// The marks of 32 consecutive doublets.
typedef struct ALIGNED(8) {
  uint32_t linked, continued;
} LinkMarks;

// The doublets that continue one.
typedef struct ALIGNED(16) {
  int32_t count, first, last;
  int32_t offset; // of their list among those of its word's doublets
} Successors;

typedef struct {
  int64_t arrival_pairs; // over all hits, the squared number of linked doublets that end there
  int32_t n_linked, n_links;
  int32_t n_counted; // the sum of all of `starts`
} LinkTotals;

enum { LINKS_COUNTER, N_LINK_COUNTERS };

// clang-format off
// What it reads.
#define SEARCHED_DOUBLET_COLUMNS(COLUMN) \
  COLUMN(const DoubletEnds, ends) COLUMN(const RadialPoint, outer_point)
VIEW(SearchedDoublets, SEARCHED_DOUBLET_COLUMNS);
#define BINNED_POINT_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row) COLUMN(const HitPoint, point)
VIEW(BinnedPoints, BINNED_POINT_COLUMNS);
#define HIT_LAYER_COLUMNS(COLUMN) COLUMN(const int32_t, hit) COLUMN(const int16_t, layer)
VIEW(HitLayers, HIT_LAYER_COLUMNS);

// What it writes.
#define NEW_LINKED_DOUBLET_COLUMNS(COLUMN) \
  COLUMN(int32_t, pair) COLUMN(int32_t, inner) COLUMN(int32_t, outer) COLUMN(int32_t, n_links) \
  COLUMN(int32_t, inner_row) COLUMN(int32_t, outer_row) COLUMN(int32_t, first_link)
VIEW(NewLinkedDoublets, NEW_LINKED_DOUBLET_COLUMNS);
VIEW(Links, LINK_COLUMNS);
VIEW(Arrivals, ARRIVAL_COLUMNS);
// clang-format on

typedef struct {
  LayerGraph graph;
  LinkCuts cuts;
  HitLayers hits;
  BinnedPoints binned;
  SearchedDoublets doublets;
  const int32_t *doublet_starts;

  // For the prefilter of a GPU.
  const float *kinks; // by the layer of the middle hit
  float z0_bins_per_cm;
  Pivot *pivots;   // by binned row
  SpanPack *spans; // of the doublets

  int32_t n_words;
  LinkMarks *marks;       // zeroed
  Successors *successors; // by doublet; set only for those that are continued
  // Zeroed, and scanned as one: arrivals by hit, linked doublets by word, links by word.
  int32_t *starts;
  int32_t *arrived;   // zeroed, by hit
  LinkTotals *totals; // zeroed

  int32_t *linked_offsets;
  int32_t *sources; // the doublet that each linked doublet is
  NewLinkedDoublets linked;
  Links links;
  Arrivals arrivals;
  int64_t *counters, *cutflow;
} LinkArgs;

KERNEL_SIGNATURE(mark_links, LinkArgs);      // for each doublet
KERNEL_SIGNATURE(sum_up_links, LinkArgs);    // for each event
KERNEL_SIGNATURE(list_marked, LinkArgs);     // for each word of marks
KERNEL_SIGNATURE(describe_linked, LinkArgs); // for each linked doublet
