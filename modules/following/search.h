// The parameters and ports of the search for hits, which `follow` and `refit` both have.
#pragma once

#include "kernels/following/candidates.h"
#include "kernels/following/search.h"
#include "recoflow/module.h"

// clang-format off
// Rows of a table for a struct with a member `SearchCuts search`.
#define SEARCH_PARAMS(Struct) \
  {PARAM_IN(Struct, search, max_hit_chi2, "25", "", "A hit is taken if its chi-squared is less"), \
   .max = 1e6}, \
  {PARAM_IN(Struct, search, window_sigmas, "5", "", \
            "Hits are looked for within so many standard deviations"), .max = 1e3}, \
  {PARAM_IN(Struct, search, max_layer_hits, "3", "", \
            "Most hits in a layer, each on another module"), .min = 1, .max = 100}, \
  {PARAM_IN(Struct, search, max_holes, "2", "", \
            "The search ends once more layers than this were crossed without a hit"), .max = 1000}

// Ports in the order that read_search() expects.
#define SEARCH_INPUTS \
  {"measurements", &measurements_type, VIEW_OF(Measurements), .carried = true}, \
  {"grid", &grid_type, VIEW_OF(RowList), .carried = true}, \
  {"grid_starts", &grid_starts_type, VIEW_OF(Starts), .carried = true}, \
  {"layer_errors", &layer_errors_type, VIEW_OF(LargestErrors), .carried = true}, \
  {"taken_hits", &taken_hits_type, VIEW_OF(TakenHits), .carried = true, .optional = true}
// clang-format on

enum { TAKEN_AMONG_SEARCH_INPUTS = 4 };

Search prepare_search(RfSetup *setup, SearchCuts cuts);
void read_search(RfWork *work, int first_input, Search *search);
