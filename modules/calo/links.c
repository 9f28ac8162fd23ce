#include "modules/calo/links.h"

#include "engine/base/hash.h"
#include "modules/cells/neighbours.h"

uint32_t chosen_kinds(const LinkParams *params) {
  static const uint32_t sets[] = {FACES_2D, ALL_2D, UP_AND_DOWN, ALL_3D, ALL_3D_WITH_CORNERS,
                                  SUPER_3D};
  const int32_t *choices = params->neighbours.items;
  uint32_t kinds = 0;
  for (int i = 0; i < params->neighbours.count; i++)
    kinds |= choices[i] < N_LINK_KINDS ? 1u << choices[i] : sets[choices[i] - N_LINK_KINDS];
  return kinds;
}

// Cells are visited in rising order and lists are sorted, so the reverse of a link must be the
// first entry of the neighbour's list that has not been matched yet.
bool links_run_both_ways(RfSetup *setup, uint32_t kinds) {
  const Neighbours *links = all_links(setup);
  int32_t *next = rf_pool_copy(setup->pool, links->starts, (size_t)links->n_cells * sizeof *next);
  for (int32_t cell = 0; cell < links->n_cells; cell++)
    for (int32_t link = links->starts[cell]; link < links->starts[cell + 1]; link++) {
      if (!(links->kinds[link] & kinds)) continue;
      const int32_t other = links->cells[link], end = links->starts[other + 1];
      int32_t back = next[other];
      while (back < end && !(links->kinds[back] & kinds)) back++;
      if (back == end || links->cells[back] != cell) return false;
      next[other] = back + 1;
    }
  return true;
}

const Neighbours *all_links(RfSetup *setup) {
  CaloGeometry *geometry = rf_setup_upstream(setup, &cells_module)->state;
  if (!geometry->links.starts)
    geometry->links = read_neighbours(setup, geometry->readout.n_cells, N_LINK_KINDS);
  return &geometry->links;
}

// Cells with the same steps share one list. Each list is first written after the last one, and is
// kept there only if the hash table does not point to an equal one.
Links constant_links(RfSetup *setup, const Neighbours *host) {
  const size_t n_cells = (size_t)host->n_cells, n_hashes = 2 * n_cells + 1;
  RfPool *scratch = rf_pool_new(setup->pool);
  int32_t *list_of = NEW(scratch, int32_t, n_cells), *by_hash = NEW(scratch, int32_t, n_hashes);
  int32_t *lists = NEW(scratch, int32_t, n_cells + (size_t)host->n_links + SPARE_STEPS + 1);
  int32_t end = 1; // the empty list is at 0
  for (int32_t cell = 0; cell < host->n_cells; cell++) {
    const int32_t first = host->starts[cell], count = host->starts[cell + 1] - first;
    const size_t bytes = ((size_t)count + 1) * sizeof *lists;
    lists[end] = count;
    for (int32_t i = 0; i < count; i++) lists[end + 1 + i] = host->cells[first + i] - cell;
    int32_t *like = &by_hash[hash_more((Hash){0}, lists + end, bytes).low % n_hashes];
    if (memcmp(lists + *like, lists + end, bytes) != 0) {
      *like = end;
      end += count + 1;
    }
    list_of[cell] = *like;
  }
  const Links links = {
      rf_setup_constant(setup, list_of, n_cells * sizeof *list_of),
      rf_setup_constant(setup, lists, ((size_t)end + SPARE_STEPS) * sizeof *lists)};
  rf_pool_free(scratch);
  return links;
}

static Links constant_selection(RfSetup *setup, const Neighbours *all, uint32_t kinds,
                                bool reversed) {
  RfPool *scratch = rf_pool_new(setup->pool);
  Neighbours chosen = select_neighbours(scratch, all, kinds);
  if (reversed) chosen = reverse_neighbours(scratch, &chosen);
  const Links links = constant_links(setup, &chosen);
  rf_pool_free(scratch);
  return links;
}

Links links_of_kinds(RfSetup *setup, uint32_t kinds) {
  return constant_selection(setup, all_links(setup), kinds, false);
}

Links links_into_cells(RfSetup *setup, uint32_t kinds) {
  return constant_selection(setup, all_links(setup), kinds, true);
}

Links spreading_links(RfSetup *setup, const LinkParams *params) {
  const CaloCell *cells = geometry_above(setup)->cells;
  const int restricted =
      (params->restrict_ps ? CELL_PRESAMPLER : 0) | (params->restrict_forward ? CELL_FORWARD : 0);
  Neighbours allowed = *all_links(setup);
  RfPool *scratch = rf_pool_new(setup->pool);
  uint16_t *kinds = rf_pool_copy(scratch, allowed.kinds, (size_t)allowed.n_links * sizeof *kinds);
  for (int32_t cell = 0; cell < allowed.n_cells; cell++)
    if (cells[cell].groups & restricted)
      for (int32_t link = allowed.starts[cell]; link < allowed.starts[cell + 1]; link++)
        kinds[link] &= 1 << NEXT_IN_SAMP;
  allowed.kinds = kinds;
  const Links spreading = constant_selection(setup, &allowed, chosen_kinds(params), false);
  rf_pool_free(scratch);
  return spreading;
}
