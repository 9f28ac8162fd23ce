#include "modules/cells/neighbours.h"

#include "modules/cells/cell_numbers.h"
#include "recoflow/team.h"

static const RfTableType link_type = {
    .name = "neighbours",
    .meaning = "Directed links between adjoining calorimeter cells",
    COLUMNS(LINK_COLUMNS),
};

const RfFileTable neighbours_file = {
    .name = "neighbours", .kind = FILE_GEOMETRY, .type = &link_type, .required = "cell kind"};

static int64_t link_target(const LinkTable *links, int32_t row) {
  return links->neighbour ? links->neighbour[row] : (int64_t)links->cell[row] + links->offset[row];
}

static void check_link(RfSetup *setup, const LinkTable *links, int32_t row, int32_t n_cells,
                       int n_kinds) {
  const int32_t cell = links->cell[row];
  const long long target = link_target(links, row);
  check_cell_in_table(setup, &neighbours_file, row, cell, n_cells);
  if (target < 0 || target >= n_cells)
    rf_setup_reject_row(setup, &neighbours_file, row, "neighbour %lld of cell %d " NOT_IN_GEOMETRY,
                        target, cell, n_cells - 1);
  if (target == cell)
    rf_setup_reject_row(setup, &neighbours_file, row, "cell %d is its own neighbour", cell);
  if (links->kind[row] >= n_kinds)
    rf_setup_reject_row(setup, &neighbours_file, row, "kind %d is unknown; the kinds are 0 to %d",
                        links->kind[row], n_kinds - 1);
}

// Lists under construction, filled cell by cell.
typedef struct {
  Neighbours lists;
  int32_t *starts, *cells;
  uint16_t *kinds;
} Builder;

static Builder new_builder(RfPool *pool, int32_t n_cells, int32_t room) {
  Builder builder = {.starts = NEW(pool, int32_t, n_cells + 1),
                     .cells = NEW(pool, int32_t, room),
                     .kinds = NEW(pool, uint16_t, room)};
  builder.lists = (Neighbours){
      .n_cells = n_cells, .starts = builder.starts, .cells = builder.cells, .kinds = builder.kinds};
  return builder;
}

static void add_link(Builder *builder, int32_t neighbour, uint32_t kinds) {
  builder->cells[builder->lists.n_links] = neighbour;
  builder->kinds[builder->lists.n_links++] = (uint16_t)kinds;
}

static void end_cell(Builder *builder, int32_t cell) {
  builder->starts[cell + 1] = builder->lists.n_links;
}

// Each key is a neighbour above a mask of kinds. Links to the same neighbour become one.
static void add_sorted_links(Builder *builder, uint64_t *keys, int32_t count) {
  group_sort(keys, count);
  for (int32_t i = 0; i < count; i++) {
    const int32_t neighbour = (int32_t)(keys[i] >> MAX_NEIGHBOUR_KINDS);
    if (i > 0 && neighbour == builder->cells[builder->lists.n_links - 1])
      builder->kinds[builder->lists.n_links - 1] |= (uint16_t)keys[i];
    else
      add_link(builder, neighbour, (uint16_t)keys[i]);
  }
}

Neighbours read_neighbours(RfSetup *setup, int32_t n_cells, int n_kinds) {
  LinkTable links;
  rf_setup_table(setup, &neighbours_file, &links);
  const int32_t count = links.rows.count;
  if (count > 0 && !links.neighbour && !links.offset)
    rf_setup_reject_row(setup, &neighbours_file, -1,
                        "it needs a column 'neighbour', or 'offset' for neighbour minus cell");

  RfPool *scratch = rf_pool_new(setup->pool);
  int32_t *next = NEW(scratch, int32_t, n_cells);
  for (int32_t row = 0; row < count; row++) {
    check_link(setup, &links, row, n_cells, n_kinds);
    next[links.cell[row]]++;
  }
  group_scan(next, n_cells, 0);
  uint64_t *keys = NEW(scratch, uint64_t, count);
  for (int32_t row = 0; row < count; row++)
    keys[next[links.cell[row]]++] =
        (uint64_t)link_target(&links, row) << MAX_NEIGHBOUR_KINDS | 1u << links.kind[row];

  Builder builder = new_builder(setup->pool, n_cells, count);
  for (int32_t cell = 0, begin = 0; cell < n_cells; begin = next[cell++]) {
    add_sorted_links(&builder, keys + begin, next[cell] - begin);
    end_cell(&builder, cell);
  }
  rf_pool_free(scratch);
  return builder.lists;
}

Neighbours select_neighbours(RfPool *pool, const Neighbours *all, uint32_t kinds) {
  int32_t count = 0;
  for (int32_t link = 0; link < all->n_links; link++) count += (all->kinds[link] & kinds) != 0;
  Builder builder = new_builder(pool, all->n_cells, count);
  for (int32_t cell = 0; cell < all->n_cells; cell++) {
    for (int32_t link = all->starts[cell]; link < all->starts[cell + 1]; link++)
      if (all->kinds[link] & kinds) add_link(&builder, all->cells[link], all->kinds[link] & kinds);
    end_cell(&builder, cell);
  }
  return builder.lists;
}

Neighbours reverse_neighbours(RfPool *pool, const Neighbours *forward) {
  Builder builder = new_builder(pool, forward->n_cells, forward->n_links);
  builder.lists.n_links = forward->n_links;
  // While the lists fill, starts[c + 1] moves from the beginning of c's list to its end.
  int32_t *next = builder.starts + 1;
  for (int32_t link = 0; link < forward->n_links; link++) next[forward->cells[link]]++;
  group_scan(next, forward->n_cells, 0);
  for (int32_t cell = 0; cell < forward->n_cells; cell++)
    for (int32_t link = forward->starts[cell]; link < forward->starts[cell + 1]; link++) {
      const int32_t place = next[forward->cells[link]]++;
      builder.cells[place] = cell;
      builder.kinds[place] = forward->kinds[link];
    }
  return builder.lists;
}
