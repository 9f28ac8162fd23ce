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
  LinkTable links; // only counted while it has no columns
} Linker;

static void add_link(Linker *linker, int32_t from, int32_t to, LinkDirection direction) {
  LinkTable *links = &linker->links;
  if (linker->kinds[direction] < 0) return;
  if (links->rows.count == INT32_MAX)
    rf_fail(RF_USAGE, "simulation.cell_layers: too many links; lower n_eta or n_phi");
  const int32_t row = links->rows.count++;
  if (!links->cell) return;
  links->cell[row] = from;
  links->neighbour[row] = to;
  links->kind[row] = (uint8_t)linker->kinds[direction];
}

static void link_within_layer(Linker *linker, int layer, int32_t ring) {
  static const struct {
    int phi, eta;
  } moves[] = {[LINK_PHI_DOWN] = {-1, 0},           [LINK_PHI_UP] = {1, 0},
               [LINK_ETA_DOWN] = {0, -1},           [LINK_ETA_UP] = {0, 1},
               [LINK_PHI_DOWN_ETA_DOWN] = {-1, -1}, [LINK_PHI_DOWN_ETA_UP] = {-1, 1},
               [LINK_PHI_UP_ETA_DOWN] = {1, -1},    [LINK_PHI_UP_ETA_UP] = {1, 1}};
  const Calorimeter *calorimeter = linker->calorimeter;
  const CellLayer *cells = layer_at(calorimeter, layer);
  for (int direction = 0; direction < COUNT_OF(moves); direction++) {
    const int32_t other = ring + moves[direction].eta;
    const bool crosses_gap = (ring < cells->n_eta) != (other < cells->n_eta) && cells->eta_min > 0;
    if (other < 0 || other >= 2 * cells->n_eta || crosses_gap) continue;
    for (int32_t step = 0; step < cells->n_phi; step++)
      add_link(linker, cell_number(calorimeter, layer, ring, step),
               cell_number(calorimeter, layer, other, step + moves[direction].phi),
               (LinkDirection)direction);
  }
}

typedef struct {
  int layer;
  int32_t ring;
} Ring;

// Links, both ways, the cells of two rings that overlap in phi.
static void link_rings(Linker *linker, Ring from, Ring to, LinkDirection there,
                       LinkDirection back) {
  const Calorimeter *calorimeter = linker->calorimeter;
  const int32_t n_from = layer_at(calorimeter, from.layer)->n_phi;
  const int32_t n_to = layer_at(calorimeter, to.layer)->n_phi;
  for (int32_t step = 0; step < n_from; step++)
    for (int32_t other = step * n_to / n_from; other * n_from < (step + 1) * n_to; other++) {
      const int32_t a = cell_number(calorimeter, from.layer, from.ring, step);
      const int32_t b = cell_number(calorimeter, to.layer, to.ring, other);
      add_link(linker, a, b, there);
      add_link(linker, b, a, back);
    }
}

static void link_to_layer_behind(Linker *linker, int layer, int32_t ring) {
  const Calorimeter *calorimeter = linker->calorimeter;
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
      link_rings(linker, (Ring){layer, ring}, (Ring){next, other},
                 same ? LINK_LAYER_BEHIND : LINK_DETECTOR_BEHIND,
                 same ? LINK_LAYER_BEFORE : LINK_DETECTOR_BEFORE);
}

static void link_to_continued_layer(Linker *linker, int layer) {
  const RfRecords *layers = &linker->calorimeter->layers;
  const CellLayer *outer = layer_at(linker->calorimeter, layer);
  if (!*outer->continues) return;
  const RfNames names = {layers->count, layers->names};
  const int continued = rf_find_name(names, outer->continues);
  if (continued < 0 || continued == layer)
    rf_fail(RF_USAGE, "simulation.cell_layers.%s.continues: '%s' is not another layer; %s",
            layers->names[layer], outer->continues,
            rf_suggest(linker->pool, outer->continues, names));
  const int32_t last_ring = 2 * layer_at(linker->calorimeter, continued)->n_eta - 1;
  link_rings(linker, (Ring){continued, 0}, (Ring){layer, outer->n_eta - 1}, LINK_CONTINUED_OUTWARDS,
             LINK_CONTINUED_INWARDS);
  link_rings(linker, (Ring){continued, last_ring}, (Ring){layer, outer->n_eta},
             LINK_CONTINUED_OUTWARDS, LINK_CONTINUED_INWARDS);
}

static void link_all(Linker *linker) {
  linker->links.rows.count = 0;
  for (int layer = 0; layer < linker->calorimeter->layers.count; layer++) {
    for (int32_t ring = 0; ring < 2 * layer_at(linker->calorimeter, layer)->n_eta; ring++) {
      link_within_layer(linker, layer, ring);
      link_to_layer_behind(linker, layer, ring);
    }
    link_to_continued_layer(linker, layer);
  }
}

const Calorimeter *simulate_calorimeter(RfSimulation *simulation,
                                        const int8_t kinds[N_LINK_DIRECTIONS]) {
  const CaloSimulationParams *params = simulation->params;
  Calorimeter *calorimeter = simulation->state;
  if (params->cell_layers.count == 0)
    rf_fail(RF_USAGE, "simulation.cell_layers is empty: describe the calorimeter to simulate");
  if (params->shower_min_energy > params->shower_max_energy)
    rf_fail(RF_USAGE, "simulation.shower_min_energy is above shower_max_energy");
  calorimeter->layers = params->cell_layers;
  make_cells(simulation->pool, calorimeter);

  Linker linker = {.pool = simulation->pool, .calorimeter = calorimeter, .kinds = kinds};
  link_all(&linker);
  rf_allocate_view(simulation->pool, neighbours_file.type, "cell neighbour kind",
                   linker.links.rows.count, &linker.links);
  link_all(&linker);
  rf_simulation_put(simulation, &neighbours_file, &linker.links);
  return calorimeter;
}
