#include "modules/following/search.h"

#include "modules/tracking/starts.h"

Search prepare_search(RfSetup *setup, SearchCuts cuts) {
  const Search search = {.tracker = *NEED_CONSTANT(setup, Tracker), .cuts = cuts};
  if (most_hits(&search) > INT16_MAX / 2)
    rf_setup_reject(setup, "max_layer_hits", "in %d layers, that is more than %d hits on a track",
                    search.tracker.n_layers, INT16_MAX / 2);
  return search;
}

void read_search(RfWork *work, int first_input, Search *search) {
  Measurements measurements;
  RowList grid;
  LargestErrors errors;
  TakenHits hits;
  rf_work_input(work, first_input, AS(Measurements, &measurements));
  rf_work_input(work, first_input + 1, AS(RowList, &grid));
  search->grid_starts = input_starts(work, first_input + 2);
  rf_work_input(work, first_input + 3, AS(LargestErrors, &errors));
  rf_work_input(work, first_input + TAKEN_AMONG_SEARCH_INPUTS, AS(TakenHits, &hits));
  search->points = measurements.point;
  search->grid = grid.hit_row;
  search->errors = errors.largest;
  search->taken = hits.taken;
}
