// Events of the toy calorimeter. A shower is a cloud of energy spots about a line from the origin.
#include "modules/simulation/calorimeter/simulator.h"

#include "modules/cells/showers.h"
#include "recoflow/random.h"

#define FIELD(...) PARAM(CellLayer, __VA_ARGS__)
static const RfParam layer_fields[] = {
    {CHOICE_PARAM(CellLayer, shape, "barrel", "A cylinder, or a disc at each end"),
     .choices = "barrel endcap"},
    {FIELD(detector, "0", "",
           "Its cells' `detector`. Links between layers of different detectors are prevSuperCalo "
           "and nextSuperCalo"),
     .max = 100},
    {FIELD(layer, NULL, "", "Its cells' `depth` or `sampling`"), .max = 100},
    {FIELD(front, NULL, "cm", "Radius or |z| of the front face"), .min = 1, .max = 1e4},
    {FIELD(thickness, NULL, "cm", "In radius or in z"), .min = 0.01, .max = 1e4},
    {FIELD(eta_min, "0", "", "Least |eta|"), .max = 10},
    {FIELD(eta_max, NULL, "", "Greatest |eta|"), .max = 10},
    {FIELD(n_eta, NULL, "", "Cells in eta, on each side"), .min = 1, .max = 4096},
    {FIELD(n_phi, NULL, "", "Cells in phi"), .min = 3, .max = 4096},
    {FIELD(em_share, "1", "", "Its relative share of an electromagnetic shower"), .max = 100},
    {FIELD(hadron_share, "1", "", "Its mean relative share of a hadronic shower"), .max = 100},
    {FIELD(noise, NULL, "GeV", "Gaussian noise of a cell"), .min = 1e-6, .max = 100},
    {FIELD(continues, "''", "", "The layer that it adjoins at its least |eta|"), .is_name = true},
    {0},
};

#define SETTING(...) PARAM(CaloSimulationParams, __VA_ARGS__)
const RfParam calo_simulation_params[] = {
    {RECORDS_PARAM(CaloSimulationParams, cell_layers, layer_fields, "{}",
                   "The layers of cells, from the inside out")},
    {SETTING(hard_showers, "10", "", "Showers with truth in each event"), .max = 1e5},
    {SETTING(shower_min_energy, "5", "GeV", "Their energy is uniform in its logarithm"),
     .min = 1e-3, .max = 1e5},
    {SETTING(shower_max_energy, "200", "GeV", "Their greatest energy"), .min = 1e-3, .max = 1e5},
    {SETTING(shower_max_eta, "2.5", "", "Their eta is uniform up to this"), .max = 10},
    {SETTING(soft_showers, "200", "", "Mean number of pile-up showers"), .max = 1e6},
    {SETTING(soft_shower_et, "0.5", "GeV", "Their mean transverse energy"), .max = 1e3},
    {SETTING(em_probability, "0.5", "", "That a shower is electromagnetic"), .max = 1},
    {SETTING(em_width, "2", "cm", "Mean distance of its energy from the axis"), .max = 1e3},
    {SETTING(hadron_width, "8", "cm", "The same for a hadronic shower"), .max = 1e3},
    {SETTING(em_resolution, "0.1", "GeV^0.5", "sigma(E) / sqrt(E), electromagnetic"), .max = 10},
    {SETTING(hadron_resolution, "0.5", "GeV^0.5", "sigma(E) / sqrt(E), hadronic"), .max = 10},
    {SETTING(shower_spots, "300", "", "Most energy spots of a shower in a layer"), .min = 1,
     .max = 1e5},
    {SETTING(cell_time_spread, "10", "ns",
             "Spread of the time of a cell at its noise level; it narrows with energy"),
     .max = 1e3},
    {SETTING(zero_suppression, "0", "",
             "Leaves out cells whose |energy| is below this many times their noise"),
     .max = 100},
    {0},
};

// Apart, so that more pile-up leaves the hard showers and the noise as they were.
enum { HARD_STREAM = 0x100, SOFT_STREAM, READOUT_STREAM };

typedef struct {
  const CaloSimulationParams *params;
  const Calorimeter *calorimeter;
  double *deposits; // by cell
  double *shares;   // by layer, of the shower in hand
} Event;

typedef struct {
  double energy, eta, phi;
  bool electromagnetic;
} Shower;

static Shower random_shower(const CaloSimulationParams *params, Random *random, double max_eta) {
  Shower shower = {.eta = random_between(random, -max_eta, max_eta)};
  shower.phi = random_between(random, -PI_F64, PI_F64);
  shower.electromagnetic = random_uniform(random) < (double)params->em_probability;
  return shower;
}

// A distance d from the axis is d / rho in both eta and phi. Spots outside the layer are lost.
static void deposit_in_layer(const Event *event, Random *random, Shower shower, int layer,
                             double energy) {
  const CaloSimulationParams *params = event->params;
  const Calorimeter *calorimeter = event->calorimeter;
  const SimulatedCell *hit =
      &calorimeter->cells[simulated_cell_at(calorimeter, layer, shower.eta, shower.phi)];
  const float rho = sqrtf(hit->centre[0] * hit->centre[0] + hit->centre[1] * hit->centre[1]);
  const float width = (shower.electromagnetic ? params->em_width : params->hadron_width) / rho;
  const double visible_spots = ceil(energy / (double)hit->layer->noise);
  const int n_spots =
      visible_spots < params->shower_spots ? (int)visible_spots : params->shower_spots;
  for (int spot = 0; spot < n_spots; spot++) {
    const double distance = (double)width * random_exponential(random);
    double along_phi, along_eta;
    sincos_f64(random_between(random, -PI_F64, PI_F64), &along_phi, &along_eta);
    const int32_t cell = simulated_cell_at(calorimeter, layer, shower.eta + distance * along_eta,
                                           shower.phi + distance * along_phi);
    if (cell >= 0) event->deposits[cell] += energy / n_spots;
  }
}

// The layers on the axis share the measured energy; a hadron's shares fluctuate.
static void deposit(const Event *event, Random *random, Shower shower) {
  const CaloSimulationParams *params = event->params;
  const CellLayer *layers = params->cell_layers.items;
  const float resolution =
      shower.electromagnetic ? params->em_resolution : params->hadron_resolution;
  const double measured =
      shower.energy + (double)resolution * sqrt(shower.energy) * random_gaussian(random);
  double total = 0;
  for (int i = 0; i < params->cell_layers.count; i++) {
    event->shares[i] = 0;
    if (simulated_cell_at(event->calorimeter, i, shower.eta, shower.phi) < 0) continue;
    event->shares[i] = shower.electromagnetic
                           ? (double)layers[i].em_share
                           : (double)layers[i].hadron_share * random_exponential(random);
    total += event->shares[i];
  }
  for (int i = 0; i < params->cell_layers.count && measured > 0; i++)
    if (event->shares[i] > 0)
      deposit_in_layer(event, random, shower, i, measured * event->shares[i] / total);
}

static Showers add_hard_showers(const Event *event, Random *random, RfPool *pool) {
  const CaloSimulationParams *params = event->params;
  Showers truth;
  rf_allocate_view(pool, &rf_showers_type, "*", params->hard_showers, AS(Showers, &truth));
  for (int32_t i = 0; i < params->hard_showers; i++) {
    Shower shower = random_shower(params, random, (double)params->shower_max_eta);
    shower.energy = exp_f64(random_between(random, log_f64((double)params->shower_min_energy),
                                           log_f64((double)params->shower_max_energy)));
    deposit(event, random, shower);
    truth.energy[i] = (float)shower.energy;
    truth.eta[i] = (float)shower.eta;
    truth.phi[i] = (float)shower.phi;
    truth.electromagnetic[i] = shower.electromagnetic;
  }
  return truth;
}

// Pile-up is uniform in eta over the whole calorimeter, and exponential in transverse energy.
static void add_soft_showers(const Event *event, Random *random) {
  const CaloSimulationParams *params = event->params;
  const CellLayer *layers = params->cell_layers.items;
  float max_eta = 0;
  for (int i = 0; i < params->cell_layers.count; i++) max_eta = max_f32(max_eta, layers[i].eta_max);
  for (int32_t left = random_poisson(random, (double)params->soft_showers); left > 0; left--) {
    Shower shower = random_shower(params, random, (double)max_eta);
    shower.energy =
        (double)params->soft_shower_et * random_exponential(random) * cosh_f64(shower.eta);
    deposit(event, random, shower);
  }
}

static SimulatedHits read_out(const Event *event, Random *random, RfPool *pool) {
  const int32_t n_cells = event->calorimeter->n_cells;
  SimulatedHits hits = {.cell = NEW(pool, int32_t, n_cells),
                        .energy = NEW(pool, float, n_cells),
                        .time = NEW(pool, float, n_cells)};
  for (int32_t cell = 0; cell < n_cells; cell++) {
    const float noise = event->calorimeter->cells[cell].layer->noise;
    const float energy = (float)(event->deposits[cell] + (double)noise * random_gaussian(random));
    const float jitter = event->params->cell_time_spread * (float)random_gaussian(random);
    if (fabsf(energy) < event->params->zero_suppression * noise) continue;
    hits.cell[hits.count] = cell;
    hits.energy[hits.count] = energy;
    hits.time[hits.count++] = jitter * noise / max_f32(fabsf(energy), noise);
  }
  return hits;
}

SimulatedHits simulate_hits(RfSimulation *simulation, uint64_t seed, int64_t number) {
  RfPool *pool = simulation->pool;
  const Calorimeter *calorimeter = simulation->state;
  const Event event = {.params = simulation->params,
                       .calorimeter = calorimeter,
                       .deposits = NEW(pool, double, calorimeter->n_cells),
                       .shares = NEW(pool, double, calorimeter->layers.count)};
  Random hard = random_stream(seed, (uint64_t)number, HARD_STREAM);
  Random soft = random_stream(seed, (uint64_t)number, SOFT_STREAM);
  Random readout = random_stream(seed, (uint64_t)number, READOUT_STREAM);
  const Showers truth = add_hard_showers(&event, &hard, pool);
  rf_simulation_put(simulation, &showers_file, AS(Showers, &truth));
  add_soft_showers(&event, &soft);
  return read_out(&event, &readout, pool);
}
