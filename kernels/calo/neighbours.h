// The neighbours that a kernel visits, as steps from a cell's number to theirs. Calorimeters
// are regular, so many cells share one list of steps, and the lists stay in the cache.
#pragma once

#include "recoflow/team.h"

enum { SPARE_STEPS = 15 }; // after the last list, so that looking ahead stays within bounds

typedef struct {
  const int32_t *list_of; // by cell: where its list is
  const int32_t *lists;   // each is its length, then its steps
} NeighbourSteps;

typedef struct {
  int32_t count;
  const int32_t *steps;
} StepList;

FORMULA StepList steps_from(NeighbourSteps neighbours, int32_t cell) {
  const int32_t *length = neighbours.lists + neighbours.list_of[cell];
  const StepList list = {*length, length + 1};
  return list;
}

// A usual list lies on two cache lines.
FORMULA void prefetch_list(NeighbourSteps neighbours, int32_t cell) {
  prefetch(neighbours.lists + neighbours.list_of[cell]);
  prefetch(neighbours.lists + neighbours.list_of[cell] + SPARE_STEPS);
}

// Points `step` to each of a cell's steps that fall to one of `lanes` threads.
#define FOR_NEIGHBOURS(step, neighbours, cell, lane, lanes) \
  for (const int32_t *step##_list = (neighbours).lists + (neighbours).list_of[cell], \
                     *step = step##_list + 1 + (lane), *step##_last = step##_list + *step##_list; \
       (step) <= step##_last; (step) += (lanes))

// A walk along a cell's neighbours waits for memory at every step, so a GPU puts several threads on
// one cell.
enum { THREADS_PER_CELL = WARP_WIDTH > 1 ? 8 : 1 };

// For a loop that is at `row` of a list of cells, and will visit the neighbours of each.
FORMULA void prefetch_neighbours(NeighbourSteps neighbours, const int32_t *cells, int32_t row,
                                 int32_t n_rows) {
  prefetch(&neighbours.list_of[cells[row_ahead(row, ROWS_AHEAD, n_rows)]]);
  prefetch_list(neighbours, cells[row_ahead(row, ROWS_AHEAD / 2, n_rows)]);
}
