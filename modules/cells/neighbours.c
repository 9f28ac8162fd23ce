#include "modules/cells/neighbours.h"

#include "recoflow/team.h"

static const RfTableType neighbours_type = {
    .name = "neighbours",
    .meaning = "Directed links between adjoining calorimeter cells",
    COLUMNS(NEIGHBOUR_COLUMNS),
};

const RfFileTable neighbours_file = {.name = "neighbours",
                                     .kind = FILE_GEOMETRY,
                                     .type = &neighbours_type,
                                     .required = "cell kind",
                                     .identifiers = "cell neighbour"};

typedef struct {
  int32_t cell, neighbour;
} Link;

static Link link_in_row(RfSetup *setup, const CellNumbers *numbers, const NeighbourTable *table,
                        int32_t row, int n_kinds) {
  const int64_t target = table->neighbour
                             ? table->neighbour[row]
                             : (int64_t)((uint64_t)table->cell[row] + (uint64_t)table->offset[row]);
  const int32_t cell =
      cell_in_table(setup, numbers, &neighbours_file, row, "cell", table->cell[row]);
  const int32_t neighbour =
      cell_in_table(setup, numbers, &neighbours_file, row, "neighbour", target);
  if (neighbour == cell)
    rf_setup_reject_row(setup, &neighbours_file, row, "cell %s is its own neighbour",
                        cell_name(setup->pool, numbers, cell));
  if (table->kind[row] >= n_kinds)
    rf_setup_reject_row(setup, &neighbours_file, row, "kind %d is unknown; the kinds are 0 to %d",
                        table->kind[row], n_kinds - 1);
  return (Link){cell, neighbour};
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

static void add_neighbour(Builder *builder, int32_t neighbour, uint32_t kinds) {
  builder->cells[builder->lists.n_entries] = neighbour;
  builder->kinds[builder->lists.n_entries++] = (uint16_t)kinds;
}

static void end_cell(Builder *builder, int32_t cell) {
  builder->starts[cell + 1] = builder->lists.n_entries;
}

// Each key is a neighbour above a mask of kinds. Rows of the same neighbour become one.
static void add_sorted_neighbours(Builder *builder, uint64_t *keys, int32_t count) {
  group_sort(keys, count);
  for (int32_t i = 0; i < count; i++) {
    const int32_t neighbour = (int32_t)(keys[i] >> MAX_NEIGHBOUR_KINDS);
    if (i > 0 && neighbour == builder->cells[builder->lists.n_entries - 1])
      builder->kinds[builder->lists.n_entries - 1] |= (uint16_t)keys[i];
    else
      add_neighbour(builder, neighbour, (uint16_t)keys[i]);
  }
}

Neighbours read_neighbours(RfSetup *setup, const CellNumbers *numbers, int n_kinds) {
  const int32_t n_cells = numbers->identifiers.count;
  NeighbourTable table;
  rf_setup_table(setup, &neighbours_file, AS(NeighbourTable, &table));
  const int32_t count = table.rows.count;
  if (count > 0 && !table.neighbour && !table.offset)
    rf_setup_reject_row(setup, &neighbours_file, -1,
                        "it needs a column 'neighbour', or 'offset' for neighbour minus cell");

  if (count == 0 && n_cells > 1)
    rf_setup_warn(setup,
                  "the geometry's table `neighbours` is empty, so every cluster is one cell");
  RfPool *scratch = rf_pool_new(setup->pool);
  int32_t *next = NEW(scratch, int32_t, n_cells);
  Link *links = NEW(scratch, Link, count);
  for (int32_t row = 0; row < count; row++) {
    links[row] = link_in_row(setup, numbers, &table, row, n_kinds);
    next[links[row].cell]++;
  }
  group_scan(next, n_cells, 0);
  uint64_t *keys = NEW(scratch, uint64_t, count);
  for (int32_t row = 0; row < count; row++)
    keys[next[links[row].cell]++] =
        (uint64_t)links[row].neighbour << MAX_NEIGHBOUR_KINDS | 1u << table.kind[row];

  Builder builder = new_builder(setup->pool, n_cells, count);
  for (int32_t cell = 0, begin = 0; cell < n_cells; begin = next[cell++]) {
    add_sorted_neighbours(&builder, keys + begin, next[cell] - begin);
    end_cell(&builder, cell);
  }
  rf_pool_free(scratch);
  return builder.lists;
}

Neighbours select_neighbours(RfPool *pool, const Neighbours *all, uint32_t kinds) {
  int32_t count = 0;
  for (int32_t entry = 0; entry < all->n_entries; entry++)
    count += (all->kinds[entry] & kinds) != 0;
  Builder builder = new_builder(pool, all->n_cells, count);
  for (int32_t cell = 0; cell < all->n_cells; cell++) {
    for (int32_t entry = all->starts[cell]; entry < all->starts[cell + 1]; entry++)
      if (all->kinds[entry] & kinds)
        add_neighbour(&builder, all->cells[entry], all->kinds[entry] & kinds);
    end_cell(&builder, cell);
  }
  return builder.lists;
}

Neighbours reverse_neighbours(RfPool *pool, const Neighbours *forward) {
  Builder builder = new_builder(pool, forward->n_cells, forward->n_entries);
  builder.lists.n_entries = forward->n_entries;
  // While the lists fill, starts[c + 1] moves from the beginning of c's list to its end.
  int32_t *next = builder.starts + 1;
  for (int32_t entry = 0; entry < forward->n_entries; entry++) next[forward->cells[entry]]++;
  group_scan(next, forward->n_cells, 0);
  for (int32_t cell = 0; cell < forward->n_cells; cell++)
    for (int32_t entry = forward->starts[cell]; entry < forward->starts[cell + 1]; entry++) {
      const int32_t place = next[forward->cells[entry]]++;
      builder.cells[place] = cell;
      builder.kinds[place] = forward->kinds[entry];
    }
  return builder.lists;
}
