#include "kernels/tables/rows.h"

#include "kernels/tables/evaluation.h"

STEP void evaluate_some_rows(const EvaluationArgs *args, int32_t item) {
  const int32_t first = item * TILE_ROWS;
  Tile tile;
  size_tile(&tile, args->program.sides[0].count - first);
  FOR_SLOTS (slot, &tile) tile.rows[0][slot] = first + place_in_tile(slot);
  double values[WARP_SLOTS];
  evaluate_tile(&args->program, &tile, values);
  FOR_SLOTS (slot, &tile) args->values[first + place_in_tile(slot)] = values[slot];
}
WARP_KERNEL(evaluate_rows, EvaluationArgs, evaluate_some_rows)

STEP void mark_row(const SelectArgs *args, int32_t row) {
  const int32_t cut = (int32_t)args->first_failed[row];
  args->places[row] = cut < 0;
  if (args->cutflow) atomic_count_i64(&args->cutflow[cut < 0 ? args->n_cuts : cut]);
}
ITEM_KERNEL(mark_passing_rows, SelectArgs, mark_row)

STEP void list_row(const SelectArgs *args, int32_t item) {
  if (item <= args->rows.n_events) args->offsets[item] = args->places[first_row(args->rows, item)];
  if (item < args->rows.count && args->places[item + 1] > args->places[item])
    args->kept[args->places[item]] = item;
}
ITEM_KERNEL(list_passing_rows, SelectArgs, list_row)
