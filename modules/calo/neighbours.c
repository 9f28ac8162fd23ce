#include "modules/calo/neighbours.h"

#include "modules/cells/neighbours.h"

uint32_t chosen_kinds(RfInts neighbours) {
  static const uint32_t sets[] = {FACES_2D, ALL_2D, UP_AND_DOWN, ALL_3D, ALL_3D_WITH_CORNERS,
                                  SUPER_3D};
  const int32_t *choices = neighbours.items;
  uint32_t kinds = 0;
  for (int i = 0; i < neighbours.count; i++)
    kinds |=
        choices[i] < N_NEIGHBOUR_KINDS ? 1u << choices[i] : sets[choices[i] - N_NEIGHBOUR_KINDS];
  return kinds;
}

// Cells are visited in rising order and lists are sorted, so the reverse of a link must be the
// first entry of the neighbour's list that has not been matched yet.
bool neighbours_are_mutual(RfSetup *setup, uint32_t kinds) {
  const Neighbours *neighbours = NEED_CONSTANT(setup, CaloNeighbours);
  int32_t *next =
      rf_pool_copy(setup->pool, neighbours->starts, (size_t)neighbours->n_cells * sizeof *next);
  for (int32_t cell = 0; cell < neighbours->n_cells; cell++)
    for (int32_t entry = neighbours->starts[cell]; entry < neighbours->starts[cell + 1]; entry++) {
      if (!(neighbours->kinds[entry] & kinds)) continue;
      const int32_t other = neighbours->cells[entry], end = neighbours->starts[other + 1];
      int32_t back = next[other];
      while (back < end && !(neighbours->kinds[back] & kinds)) back++;
      if (back == end || neighbours->cells[back] != cell) return false;
      next[other] = back + 1;
    }
  return true;
}

// Cells with the same steps share one list. Each list is first written after the last one, and is
// kept there only if the hash table does not point to an equal one.
NeighbourSteps constant_steps(RfSetup *setup, const Neighbours *host) {
  const size_t n_cells = (size_t)host->n_cells, n_hashes = 2 * n_cells + 1;
  RfPool *scratch = rf_pool_new(setup->pool);
  int32_t *list_of = NEW(scratch, int32_t, n_cells), *by_hash = NEW(scratch, int32_t, n_hashes);
  int32_t *lists = NEW(scratch, int32_t, n_cells + (size_t)host->n_entries + SPARE_STEPS + 1);
  int32_t end = 1; // the empty list is at 0
  for (int32_t cell = 0; cell < host->n_cells; cell++) {
    const int32_t first = host->starts[cell], count = host->starts[cell + 1] - first;
    const size_t bytes = ((size_t)count + 1) * sizeof *lists;
    lists[end] = count;
    for (int32_t i = 0; i < count; i++) lists[end + 1 + i] = host->cells[first + i] - cell;
    int32_t *like = &by_hash[rf_hash(lists + end, bytes) % n_hashes];
    if (memcmp(lists + *like, lists + end, bytes) != 0) {
      *like = end;
      end += count + 1;
    }
    list_of[cell] = *like;
  }
  const NeighbourSteps neighbours = {CONSTANT_ARRAY(setup, list_of, n_cells),
                                     CONSTANT_ARRAY(setup, lists, (size_t)end + SPARE_STEPS)};
  rf_pool_free(scratch);
  return neighbours;
}

static NeighbourSteps constant_selection(RfSetup *setup, const Neighbours *all, uint32_t kinds,
                                         bool reversed) {
  RfPool *scratch = rf_pool_new(setup->pool);
  Neighbours chosen = select_neighbours(scratch, all, kinds);
  if (reversed) chosen = reverse_neighbours(scratch, &chosen);
  const NeighbourSteps neighbours = constant_steps(setup, &chosen);
  rf_pool_free(scratch);
  return neighbours;
}

NeighbourSteps neighbours_of_kinds(RfSetup *setup, uint32_t kinds) {
  return constant_selection(setup, NEED_CONSTANT(setup, CaloNeighbours), kinds, false);
}

NeighbourSteps reversed_neighbours_of_kinds(RfSetup *setup, uint32_t kinds) {
  return constant_selection(setup, NEED_CONSTANT(setup, CaloNeighbours), kinds, true);
}

NeighbourSteps spreading_neighbours(RfSetup *setup, uint32_t kinds, bool restrict_ps,
                                    bool restrict_forward) {
  const CaloCell *cells = NEED_CONSTANT(setup, CaloGeometry)->cells;
  const int restricted =
      (restrict_ps ? CELL_PRESAMPLER : 0) | (restrict_forward ? CELL_FORWARD : 0);
  Neighbours allowed = *NEED_CONSTANT(setup, CaloNeighbours);
  RfPool *scratch = rf_pool_new(setup->pool);
  uint16_t *left = rf_pool_copy(scratch, allowed.kinds, (size_t)allowed.n_entries * sizeof *left);
  for (int32_t cell = 0; cell < allowed.n_cells; cell++)
    if (cells[cell].groups & restricted)
      for (int32_t entry = allowed.starts[cell]; entry < allowed.starts[cell + 1]; entry++)
        left[entry] &= 1 << NEXT_IN_SAMP;
  allowed.kinds = left;
  const NeighbourSteps spreading = constant_selection(setup, &allowed, kinds, false);
  rf_pool_free(scratch);
  return spreading;
}
