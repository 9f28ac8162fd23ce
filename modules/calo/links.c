#include "modules/calo/links.h"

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

// Lists are sorted, so as the cells go up, each list is asked for its entries in their order.
bool links_run_both_ways(Setup *setup, uint32_t kinds) {
  const Neighbours *links = all_links(setup);
  int32_t *next = pool_copy(setup->pool, links->starts, (size_t)links->n_cells * sizeof *next);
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

const Neighbours *all_links(Setup *setup) {
  CaloGeometry *geometry = setup_upstream(setup, &cells_module)->state;
  if (!geometry->links.starts)
    geometry->links = read_neighbours(setup, geometry->readout.n_cells, N_LINK_KINDS);
  return &geometry->links;
}

static Neighbours constant_selection(Setup *setup, const Neighbours *links, uint32_t kinds,
                                     bool reversed) {
  Pool *scratch = pool_new(setup->pool);
  Neighbours chosen = select_neighbours(scratch, links, kinds);
  if (reversed) chosen = reverse_neighbours(scratch, &chosen);
  chosen = constant_neighbours(setup, &chosen);
  pool_free(scratch);
  return chosen;
}

Neighbours links_of_kinds(Setup *setup, uint32_t kinds) {
  return constant_selection(setup, all_links(setup), kinds, false);
}

Neighbours links_into_cells(Setup *setup, uint32_t kinds) {
  return constant_selection(setup, all_links(setup), kinds, true);
}

Neighbours spreading_links(Setup *setup, const LinkParams *params) {
  const CaloCell *cells = geometry_above(setup)->cells;
  const int restricted =
      (params->restrict_ps ? CELL_PRESAMPLER : 0) | (params->restrict_forward ? CELL_FORWARD : 0);
  Neighbours allowed = *all_links(setup);
  Pool *scratch = pool_new(setup->pool);
  uint16_t *kinds = pool_copy(scratch, allowed.kinds, (size_t)allowed.n_links * sizeof *kinds);
  for (int32_t cell = 0; cell < allowed.n_cells; cell++)
    if (cells[cell].groups & restricted)
      for (int32_t link = allowed.starts[cell]; link < allowed.starts[cell + 1]; link++)
        kinds[link] &= 1 << NEXT_IN_SAMP;
  allowed.kinds = kinds;
  const Neighbours spreading = constant_selection(setup, &allowed, chosen_kinds(params), false);
  pool_free(scratch);
  return spreading;
}
