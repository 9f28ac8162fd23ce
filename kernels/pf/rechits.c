#include "kernels/pf/rechits.h"

#include "recoflow/strips.h"

enum { EVENT_THREADS = 512 };

STEP void mark_event(const RechitArgs *args, int32_t event) {
  const PfHits *hits = &args->hits;
  uint32_t *occupied = args->occupied + (int64_t)event * args->n_words;
  int32_t *before = args->before + (int64_t)event * args->n_words;
  FOR_GROUP (word, 0, args->n_words) occupied[word] = 0;
  GROUP_SHARED GroupSums cutflow;
  clear_group_sums(&cutflow);
  FOR_GROUP (hit, hits->rows.offsets[event], hits->rows.offsets[event + 1]) {
    const uint32_t cell = (uint32_t)hits->cell[hit];
    const bool passes = hits->energy[hit] >= args->cells[cell].threshold;
    if (passes) atomic_or_u32(&occupied[cell / 32], 1u << cell % 32);
    if (args->cutflow)
      add_to_group_sum(&cutflow, args->cutflow, 2 * args->cells[cell].layer + passes, 1);
  }
  post_group_sums(&cutflow, args->cutflow);
  FOR_GROUP (word, 0, args->n_words) before[word] = count_bits(occupied[word]);
  const int32_t count = group_scan(before, args->n_words, 0);
  if (!group_leader()) return;
  args->counts[event] = count;
  args->counters[event] = hits->rows.offsets[event + 1] - hits->rows.offsets[event];
}

typedef struct {
  const uint32_t *occupied;
  const int32_t *before;
  int32_t first_row;
} CellIndex;

// -1 if the cell has no rechit, or is itself -1.
STEP int32_t row_of_cell(CellIndex index, int32_t cell) {
  const int32_t word = max_i32(cell, 0) >> 5;
  const uint32_t bits = index.occupied[word], own = 1u << (cell & 31);
  const int32_t row = index.first_row + index.before[word] + count_bits(bits & (own - 1));
  return row | -(int32_t)((cell < 0) | !(bits & own));
}

STEP void write_event(const RechitArgs *args, int32_t event) {
  const PfHits *hits = &args->hits;
  const NewRechits *rechits = &args->rechits;
  const int64_t first_word = (int64_t)event * args->n_words;
  const CellIndex index = {args->occupied + first_word, args->before + first_word,
                           rechits->rows.offsets[event]};
  FOR_GROUP (hit, hits->rows.offsets[event], hits->rows.offsets[event + 1]) {
    const int32_t cell = hits->cell[hit], row = row_of_cell(index, cell);
    if (row < 0) continue;
    Neighbours8 adjacent = args->neighbours[cell];
    UNROLL
    for (int kind = 0; kind < N_NEIGHBOURS; kind++)
      adjacent.of_kind[kind] = row_of_cell(index, adjacent.of_kind[kind]);
    rechits->cell[row] = cell;
    rechits->energy[row] = hits->energy[hit];
    rechits->time[row] = hits->time ? hits->time[hit] : 0.0f;
    rechits->neighbours[row] = adjacent;
  }
}

GROUP_KERNEL(mark_rechits, RechitArgs, mark_event, EVENT_THREADS)
GROUP_KERNEL(write_rechits, RechitArgs, write_event, EVENT_THREADS)
