// `recoflow neighbours`: a calorimeter's table of neighbours, from its table of cells.
#include <math.h>
#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/base/order.h"
#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"
#include "engine/source/files/locate.h"
#include "engine/tools/cells/grid.h"
#include "engine/tools/table_writer.h"
#include "engine/tools/tool.h"

#define PLACED_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "") \
  COLUMN(int32_t, sampling, "", "") \
  COLUMN(int32_t, detector, "", "") \
  COLUMN(int32_t, depth, "", "") \
  COLUMN(double, x, "", "") \
  COLUMN(double, y, "", "") \
  COLUMN(double, z, "", "") \
  COLUMN(int32_t, first_index, "", "") \
  COLUMN(int32_t, second_index, "", "")
VIEW(PlacedCells, PLACED_COLUMNS);
static const RfTableType placed_type = {.name = "cells", COLUMNS(PLACED_COLUMNS)};

// How a chain's source lays out its layers, and numbers the kinds of neighbour.
typedef struct {
  const char *module, *table, *required;
  uint8_t around[N_AROUND];
  bool links_layers;
  uint8_t before, behind;
} Chain;

static const Chain chains[] = {
    {"cells", "geometry", "sampling x y z", {1, 0, 2, 3, 4, 4, 4, 4}, true, 5, 6},
    {"rechits",
     "cells",
     "cell detector depth x y z",
     {0, 1, 2, 3, 4, 5, 6, 7},
     .links_layers = false},
};

typedef struct {
  RfPool *pool;
  const Chain *chain;
  const StaticTable *table;
  PlacedCells cells;
  RfNames indices;
  int n_layers;
  Layer *layers; // by rising number; the two end-caps of one are apart
  bool has_end_caps;
  TableWriter *writer;
  const GridCell *covered; // the cell whose overlaps are being written
  int64_t n_overlaps;
} Work;

static const TableRequest *geometry_request(Work *work, const Graph *graph) {
  const TableRequest *found = NULL;
  for (int n = 0; n < graph->n_nodes; n++)
    for (const Chain *chain = chains; chain < chains + COUNT_OF(chains); chain++) {
      const Node *node = graph->nodes[n];
      if (!rf_same_text(node->module->name, chain->module)) continue;
      if (found)
        rf_fail(RF_USAGE, "the pipeline has several calorimeters; name one that has only this");
      work->chain = chain;
      for (found = node->source->tables; !rf_same_text(found->table->name, chain->table);) found++;
    }
  if (!found)
    rf_fail(RF_USAGE, "the pipeline reads no calorimeter: it has no node of `cells` or `rechits`");
  return found;
}

// As the pipeline's `tables` key names and picks them.
static void read_cells(Work *work, const Caller *caller, TableRequest request, const char *folder) {
  RfPool *pool = work->pool;
  ColumnMapping *mappings = NULL;
  int count = 0;
  for (int i = 0; i < request.n_columns; i++)
    if (rf_find_column(&placed_type, request.columns[i].column) >= 0)
      *APPEND(pool, mappings, count) = request.columns[i];
  for (int i = 0; i < work->indices.count; i++)
    *APPEND(pool, mappings, count) =
        (ColumnMapping){i ? "second_index" : "first_index", work->indices.items[i], .scale = 1};
  const RfFileTable table = {"cells", FILE_GEOMETRY, &placed_type, work->chain->required,
                             .identifiers = "cell"};
  request.table = rf_pool_copy(pool, &table, sizeof table);
  request.n_columns = count;
  request.columns = mappings;
  work->table = read_static_table(pool, caller->readers, &request, (RfNames){0}, folder, 1);
  rf_table_to_view(&work->table->table, &placed_type, AS(PlacedCells, &work->cells));
}

static int64_t layer_number(const Work *work, const GridCell *cell) {
  const PlacedCells *cells = &work->cells;
  if (work->chain->links_layers) return cells->sampling[cell->row];
  return (int64_t)cells->detector[cell->row] * ((int64_t)1 << 32) + cells->depth[cell->row];
}

static int by_layer_and_z(const void *first, const void *second, void *work) {
  const GridCell *a = first, *b = second;
  const int64_t one = layer_number(work, a), other = layer_number(work, b);
  return one != other ? COMPARED(one, other) : COMPARED(a->position[2], b->position[2]);
}

// End-caps stay far from z = 0, and each is a grid of its own.
static void add_layer(Work *work, GridCell *cells, int32_t count) {
  double nearest = HUGE_VAL, widest = 0;
  int32_t n_behind = 0;
  for (const GridCell *cell = cells; cell < cells + count; cell++) {
    nearest = fmin(nearest, fabs(cell->position[2]));
    widest = fmax(widest, fmax(fabs(cell->position[0]), fabs(cell->position[1])));
    n_behind += cell->position[2] < 0;
  }
  if (nearest < widest / 2) n_behind = 0;
  work->has_end_caps |= n_behind && n_behind < count;
  if (n_behind)
    *APPEND(work->pool, work->layers, work->n_layers) = (Layer){n_behind, .cells = cells};
  if (n_behind < count)
    *APPEND(work->pool, work->layers, work->n_layers) =
        (Layer){count - n_behind, .cells = cells + n_behind};
}

static void make_layers(Work *work) {
  const PlacedCells *given = &work->cells;
  const int32_t count = given->rows.count;
  GridCell *cells = NEW(work->pool, GridCell, count);
  for (int32_t row = 0; row < count; row++) {
    cells[row] = (GridCell){given->cell ? given->cell[row] : row, row,
                            .position = {given->x[row], given->y[row], given->z[row]}};
    if (!work->indices.count) continue;
    cells[row].place[0] = given->first_index[row];
    cells[row].place[1] = given->second_index[row];
  }
  qsort_r(cells, (size_t)count, sizeof *cells, by_layer_and_z, work);
  for (int32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && layer_number(work, &cells[end]) == layer_number(work, &cells[first]))
      end++;
    add_layer(work, cells + first, end - first);
  }
}

static void write_link(const Work *work, const GridCell *from, const GridCell *to, uint8_t kind) {
  table_writer_add(work->writer, 1, (const void *[]){&from->identifier, &to->identifier, &kind});
}

static void link_within(const Work *work, Layer *layer) {
  // A full grid has nearly four for each cell.
  if (link_layer(work->pool, layer, work->indices.count) < 2 * ((int64_t)layer->count - 1))
    warning("%s: the layer of this cell is no connected grid, and many of its cells have no "
            "neighbours; %s",
            static_table_place(work->pool, work->table, layer->cells->row),
            work->indices.count ? "check --indices" : "try --indices");
  for (const GridCell *cell = layer->cells; cell < layer->cells + layer->count; cell++)
    for (int i = 0; i < N_AROUND; i++)
      if (cell->around[i] >= 0)
        write_link(work, cell, &layer->cells[cell->around[i]], work->chain->around[i]);
}

static void write_overlap(void *context, const GridCell *other) {
  Work *work = context;
  // In x and y, one end-cap would cover the other.
  if (work->covered->position[2] * other->position[2] < 0 && work->has_end_caps) return;
  write_link(work, work->covered, other, work->chain->behind);
  write_link(work, other, work->covered, work->chain->before);
  work->n_overlaps++;
}

// A cell is linked with those that it overlaps in the first later layer that has any.
static void link_behind(Work *work, const Layer *layer) {
  for (work->covered = layer->cells; work->covered < layer->cells + layer->count; work->covered++) {
    work->n_overlaps = 0;
    for (const Layer *later = layer + 1; later < work->layers + work->n_layers && !work->n_overlaps;
         later++)
      if (later->frame == layer->frame &&
          layer_number(work, later->cells) != layer_number(work, layer->cells))
        find_overlaps(later, work->covered, write_overlap, work);
  }
}

static Destination destination(const Request *request, const char *folder) {
  RfPool *pool = request->pool;
  const char *path = option_text(request->given, "output", NULL);
  const char *there = locate_table(pool, request->caller->readers, folder, "neighbours");
  if (!path && there)
    rf_fail(RF_USAGE, "%s is there already; name it with -o to replace it", there);
  if (!path) path = rf_text(pool, "%s/neighbours.csv", folder);
  if (!rf_ends_with(path, ".csv")) rf_fail(RF_USAGE, "%s: the name must end in .csv", path);
  return (Destination){.ending = ".csv", .file = output_file_open(pool, path)};
}

static void derive_neighbours(const Request *request) {
  RfPool *pool = request->pool;
  const char *folder = option_text(request->given, "geometry", NULL);
  if (!folder) rf_fail(RF_USAGE, "neighbours needs -g, the folder with the table 'cells'");
  Work work = {pool,
               .indices = rf_split_text(pool, option_text(request->given, "indices", NULL), ", ")};
  if (has_option(request->given, "indices") && work.indices.count != 2)
    rf_fail(RF_USAGE, "--indices: expected two columns, as in iphi,ieta");
  const Graph *graph =
      graph_build(pool, request->caller->registry, load_pipeline(pool, request->arguments.items[0]),
                  option_list(pool, request->given, "set"));
  read_cells(&work, request->caller, *geometry_request(&work, graph), folder);
  make_layers(&work);

  const RfValueType type = has_column(work.table->table.unsigned_in_file, 0) ? TYPE_U64 : TYPE_I64;
  const RfColumn columns[] = {
      {"cell", .type = type}, {"neighbour", .type = type}, {"kind", .type = TYPE_U8}};
  const Destination to = destination(request, folder);
  work.writer = table_writer_open(pool, to, "neighbours", COUNT_OF(columns), columns);
  for (int i = 0; i < work.n_layers; i++) link_within(&work, &work.layers[i]);
  for (int i = 0; i < work.n_layers && work.chain->links_layers; i++)
    link_behind(&work, &work.layers[i]);
  table_writer_finish(work.writer);
  output_file_finish(to.file);
  ADD_FACTS(request->result, "files", {"path", SQL_TEXT(to.file->path)});
}

const Tool neighbours_tool = {"neighbours", "geometry= indices= output= set=", 1, 1,
                              derive_neighbours};
