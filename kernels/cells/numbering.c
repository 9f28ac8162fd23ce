#include "kernels/cells/numbering.h"

#include "recoflow/team.h"

enum { EVENT_THREADS = 1024 };

STEP void number_listed(const NumberingArgs *args, int32_t event) {
  const CellLookup *lookup = &args->lookup;
  const int32_t begin = args->rows.offsets[event], end = args->rows.offsets[event + 1];
  int32_t *cells = args->cells;
  // Events that list all cells in order need not search.
  FOR_GROUP (row, begin, args->given ? end : begin) {
    const int32_t guess = min_i32(row - begin, lookup->n_cells - 1);
    const int64_t given = args->given[row];
    cells[row] = lookup->identifiers[guess] == given ? guess : find_cell(lookup, given);
  }
  const uint32_t n_cells = (uint32_t)lookup->n_cells;
  int32_t n_unknown = 0;
  FOR_GROUP (row, begin, end) n_unknown += (uint32_t)cells[row] >= n_cells;
  FOR_GROUP (row, begin, n_unknown ? end : begin)
    if ((uint32_t)cells[row] >= n_cells) atomic_min_i32(args->first_bad, row);
}

GROUP_KERNEL(number_listed_cells, NumberingArgs, number_listed, EVENT_THREADS)

STEP void number_dense(const NumberingArgs *args, int32_t event) {
  const int32_t begin = args->rows.offsets[event], count = args->rows.offsets[event + 1] - begin;
  if (count == args->lookup.n_cells)
    FOR_GROUP (row, 0, count)
      args->cells[begin + row] = args->cells_by_row ? args->cells_by_row[row] : row;
  else if (count && group_leader())
    atomic_min_i32(args->first_bad, begin);
}

GROUP_KERNEL(number_dense_cells, NumberingArgs, number_dense, EVENT_THREADS)

FORMULA bool is_marked(float time, float mark) {
  return (time == mark) | (fabsf(time) == INFINITY);
}

STEP void blank_tile(const BlankingArgs *args, int32_t tile) {
  float *times = args->times + (int64_t)tile * TIMES_PER_TILE;
  const int32_t count = min_i32(TIMES_PER_TILE, args->count - tile * TIMES_PER_TILE);
  for (int32_t m = 0; m < max_i32(args->n_marks, 1); m++) {
    const float mark = m < args->n_marks ? args->marks[m] : INFINITY;
    // Most tiles have none, and are then only read.
    int32_t n_marked = 0;
    FOR_GROUP (row, 0, count) n_marked += is_marked(times[row], mark);
    FOR_GROUP (row, 0, n_marked ? count : 0)
      times[row] = is_marked(times[row], mark) ? NAN : times[row];
  }
}

GROUP_KERNEL(blank_times, BlankingArgs, blank_tile, 256)
