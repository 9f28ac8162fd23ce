// The cells of the toy calorimeter and the links between them.
#include "modules/cells/neighbours.h"
#include "modules/simulation/calorimeter/simulator.h"
#include "recoflow/maths.h"

// Keeps cell and link numbers far inside 32 bits.
enum { MOST_CELLS = 4000000 };

static const CellLayer *layer_at(const Calorimeter *calorimeter, int layer) {
  return (const CellLayer *)calorimeter->layers.items + layer;
}

// A ring is the cells of a layer at one eta. There are n_eta on each side, numbered by rising eta.
static double ring_width(const CellLayer *layer) {
  return ((double)layer->eta_max - (double)layer->eta_min) / layer->n_eta;
}

static double ring_eta(const CellLayer *layer, int32_t ring) {
  const double from_centre = ring + 0.5 - layer->n_eta;
  return from_centre * ring_width(layer) + copysign((double)layer->eta_min, from_centre);
}

static int32_t ring_at(const CellLayer *layer, double eta) {
  const double outwards = (fabs(eta) - (double)layer->eta_min) / ring_width(layer);
  if (!(outwards >= 0 && outwards < layer->n_eta)) return -1;
  return eta < 0 ? layer->n_eta - 1 - (int32_t)outwards : layer->n_eta + (int32_t)outwards;
}

static int32_t cell_number(const Calorimeter *calorimeter, int layer, int32_t ring, int32_t step) {
  const int32_t n_phi = layer_at(calorimeter, layer)->n_phi;
  return calorimeter->first_cell[layer] + ring * n_phi + (step + n_phi) % n_phi;
}

int32_t simulated_cell_at(const Calorimeter *calorimeter, int layer, double eta, double phi) {
  const CellLayer *cells = layer_at(calorimeter, layer);
  const int32_t ring = ring_at(cells, eta);
  const double turns = phi / (2 * PI_F64) + 0.5;
  const int32_t step = (int32_t)((turns - floor(turns)) * cells->n_phi);
  return ring < 0 ? -1 : cell_number(calorimeter, layer, ring, step);
}

// Sets a point at this depth (a radius in a barrel, |z| in an endcap) and returns its radius.
static double place_point(float point[3], const SimulatedCell *cell, float depth) {
  const double slope = sinh_f64((double)cell->eta);
  const double rho = (double)depth / (cell->layer->shape == LAYER_BARREL ? 1 : fabs(slope));
  point[0] = (float)(rho * cos_f64((double)cell->phi));
  point[1] = (float)(rho * sin_f64((double)cell->phi));
  point[2] = (float)(rho * slope);
  return rho;
}

static SimulatedCell make_cell(const CellLayer *layer, int32_t ring, int32_t step) {
  const double eta = ring_eta(layer, ring), deta = ring_width(layer);
  const double dphi = 2 * PI_F64 / layer->n_phi;
  SimulatedCell cell = {.layer = layer,
                        .eta = (float)eta,
                        .phi = (float)((step + 0.5) * dphi - PI_F64),
                        .deta = (float)deta};
  place_point(cell.front, &cell, layer->front);
  const double rho = place_point(cell.centre, &cell, layer->front + layer->thickness / 2);
  // The face across the line of flight is rho^2 deta dphi; the path through the layer is oblique.
  const double obliquity = cosh_f64(eta) / (layer->shape == LAYER_BARREL ? 1 : fabs(sinh_f64(eta)));
  cell.volume = (float)(rho * rho * deta * dphi * (double)layer->thickness * obliquity);
  return cell;
}

static void check_layer(const CellLayer *layer, const char *name) {
  if (!(layer->eta_min < layer->eta_max))
    rf_fail(RF_USAGE, "simulation.cell_layers.%s: eta_min must be below eta_max", name);
  if (layer->shape == LAYER_ENDCAP && layer->eta_min == 0)
    rf_fail(RF_USAGE, "simulation.cell_layers.%s: an endcap needs an eta_min above 0", name);
}

static void make_cells(RfPool *pool, Calorimeter *calorimeter) {
  const int n_layers = calorimeter->layers.count;
  int32_t *first_cell = NEW(pool, int32_t, n_layers + 1);
  for (int i = 0; i < n_layers; i++) {
    const CellLayer *layer = layer_at(calorimeter, i);
    check_layer(layer, calorimeter->layers.names[i]);
    const int64_t end = first_cell[i] + (int64_t)2 * layer->n_eta * layer->n_phi;
    if (end > MOST_CELLS)
      rf_fail(RF_USAGE, "simulation.cell_layers: more than %s cells; lower n_eta or n_phi",
              rf_count_text(pool, MOST_CELLS));
    first_cell[i + 1] = (int32_t)end;
  }
  SimulatedCell *cells = NEW(pool, SimulatedCell, first_cell[n_layers]);
  for (int i = 0; i < n_layers; i++) {
    const CellLayer *layer = layer_at(calorimeter, i);
    for (int32_t nth = 0; nth < first_cell[i + 1] - first_cell[i]; nth++)
      cells[first_cell[i] + nth] = make_cell(layer, nth / layer->n_phi, nth % layer->n_phi);
  }
  calorimeter->first_cell = first_cell;
  calorimeter->n_cells = first_cell[n_layers];
  calorimeter->cells = cells;
}

typedef struct {
  RfPool *pool;
  const Calorimeter *calorimeter;
  const int8_t *kinds;
  NeighbourTable table; // only counted while it has no columns
} NeighbourFinder;

static void add_neighbour(NeighbourFinder *finder, int32_t from, int32_t to, Direction direction) {
  NeighbourTable *table = &finder->table;
  if (finder->kinds[direction] < 0) return;
  if (table->rows.count == INT32_MAX)
    rf_fail(RF_USAGE, "simulation.cell_layers: too many links; lower n_eta or n_phi");
  const int32_t row = table->rows.count++;
  if (!table->cell) return;
  table->cell[row] = from;
  table->neighbour[row] = to;
  table->kind[row] = (uint8_t)finder->kinds[direction];
}

static void add_within_layer(NeighbourFinder *finder, int layer, int32_t ring) {
  static const struct {
    int phi, eta;
  } moves[] = {[TO_PHI_DOWN] = {-1, 0},           [TO_PHI_UP] = {1, 0},
               [TO_ETA_DOWN] = {0, -1},           [TO_ETA_UP] = {0, 1},
               [TO_PHI_DOWN_ETA_DOWN] = {-1, -1}, [TO_PHI_DOWN_ETA_UP] = {-1, 1},
               [TO_PHI_UP_ETA_DOWN] = {1, -1},    [TO_PHI_UP_ETA_UP] = {1, 1}};
  const Calorimeter *calorimeter = finder->calorimeter;
  const CellLayer *cells = layer_at(calorimeter, layer);
  for (int direction = 0; direction < COUNT_OF(moves); direction++) {
    const int32_t other = ring + moves[direction].eta;
    const bool crosses_gap = (ring < cells->n_eta) != (other < cells->n_eta) && cells->eta_min > 0;
    if (other < 0 || other >= 2 * cells->n_eta || crosses_gap) continue;
    for (int32_t step = 0; step < cells->n_phi; step++)
      add_neighbour(finder, cell_number(calorimeter, layer, ring, step),
                    cell_number(calorimeter, layer, other, step + moves[direction].phi),
                    (Direction)direction);
  }
}

typedef struct {
  int layer;
  int32_t ring;
} Ring;

// Joins, both ways, the cells of two rings that overlap in phi.
static void join_rings(NeighbourFinder *finder, Ring from, Ring to, Direction there,
                       Direction back) {
  const Calorimeter *calorimeter = finder->calorimeter;
  const int32_t n_from = layer_at(calorimeter, from.layer)->n_phi;
  const int32_t n_to = layer_at(calorimeter, to.layer)->n_phi;
  for (int32_t step = 0; step < n_from; step++)
    for (int32_t other = step * n_to / n_from; other * n_from < (step + 1) * n_to; other++) {
      const int32_t a = cell_number(calorimeter, from.layer, from.ring, step);
      const int32_t b = cell_number(calorimeter, to.layer, to.ring, other);
      add_neighbour(finder, a, b, there);
      add_neighbour(finder, b, a, back);
    }
}

static void join_layer_behind(NeighbourFinder *finder, int layer, int32_t ring) {
  const Calorimeter *calorimeter = finder->calorimeter;
  const CellLayer *front = layer_at(calorimeter, layer);
  const double eta = ring_eta(front, ring);
  int next = layer + 1;
  while (next < calorimeter->layers.count && ring_at(layer_at(calorimeter, next), eta) < 0) next++;
  if (next == calorimeter->layers.count) return;

  const CellLayer *behind = layer_at(calorimeter, next);
  const bool same = behind->detector == front->detector;
  const double touching = 0.999 * (ring_width(front) + ring_width(behind)) / 2; // is no overlap
  for (int32_t other = 0; other < 2 * behind->n_eta; other++)
    if (fabs(ring_eta(behind, other) - eta) < touching)
      join_rings(finder, (Ring){layer, ring}, (Ring){next, other},
                 same ? TO_LAYER_BEHIND : TO_DETECTOR_BEHIND,
                 same ? TO_LAYER_BEFORE : TO_DETECTOR_BEFORE);
}

static void join_continued_layer(NeighbourFinder *finder, int layer) {
  const RfRecords *layers = &finder->calorimeter->layers;
  const CellLayer *outer = layer_at(finder->calorimeter, layer);
  if (!*outer->continues) return;
  const RfNames names = {layers->count, layers->names};
  const int continued = rf_find_name(names, outer->continues);
  if (continued < 0 || continued == layer)
    rf_fail(RF_USAGE, "simulation.cell_layers.%s.continues: '%s' is not another layer; %s",
            layers->names[layer], outer->continues,
            rf_suggest(finder->pool, outer->continues, names));
  const int32_t last_ring = 2 * layer_at(finder->calorimeter, continued)->n_eta - 1;
  join_rings(finder, (Ring){continued, 0}, (Ring){layer, outer->n_eta - 1}, TO_CONTINUED_OUTWARDS,
             TO_CONTINUED_INWARDS);
  join_rings(finder, (Ring){continued, last_ring}, (Ring){layer, outer->n_eta},
             TO_CONTINUED_OUTWARDS, TO_CONTINUED_INWARDS);
}

static void find_all_neighbours(NeighbourFinder *finder) {
  finder->table.rows.count = 0;
  for (int layer = 0; layer < finder->calorimeter->layers.count; layer++) {
    for (int32_t ring = 0; ring < 2 * layer_at(finder->calorimeter, layer)->n_eta; ring++) {
      add_within_layer(finder, layer, ring);
      join_layer_behind(finder, layer, ring);
    }
    join_continued_layer(finder, layer);
  }
}

const Calorimeter *simulate_calorimeter(RfSimulation *simulation,
                                        const int8_t kinds[N_DIRECTIONS]) {
  const CaloSimulationParams *params = simulation->params;
  Calorimeter *calorimeter = simulation->state;
  if (params->cell_layers.count == 0)
    rf_fail(RF_USAGE, "simulation.cell_layers is empty: describe the calorimeter to simulate");
  if (params->shower_min_energy > params->shower_max_energy)
    rf_fail(RF_USAGE, "simulation.shower_min_energy is above shower_max_energy");
  calorimeter->layers = params->cell_layers;
  make_cells(simulation->pool, calorimeter);

  NeighbourFinder finder = {.pool = simulation->pool, .calorimeter = calorimeter, .kinds = kinds};
  find_all_neighbours(&finder);
  rf_allocate_view(simulation->pool, neighbours_file.type, "cell neighbour kind",
                   finder.table.rows.count, AS(NeighbourTable, &finder.table));
  find_all_neighbours(&finder);
  rf_simulation_put(simulation, &neighbours_file, AS(NeighbourTable, &finder.table));
  return calorimeter;
}
