// A toy calorimeter for --simulate: layers of eta-phi cells described in YAML, with parametrised
// showers, pile-up and noise. Each chain wraps it in a Simulator that writes its own tables.
// Units are GeV, cm and ns.
#pragma once

#include "recoflow/module.h"

typedef enum { LAYER_BARREL, LAYER_ENDCAP } LayerShape;

// It covers eta_min < |eta| < eta_max, on both sides.
typedef struct {
  int32_t shape;
  int32_t detector, layer;
  float front, thickness;
  float eta_min, eta_max;
  int32_t n_eta, n_phi;
  float em_share, hadron_share;
  float noise;
  const char *continues;
} CellLayer;

typedef struct {
  RfRecords cell_layers; // of CellLayer, from the inside out
  int32_t hard_showers;
  float shower_min_energy, shower_max_energy, shower_max_eta;
  float soft_showers, soft_shower_et;
  float em_probability;
  float em_width, hadron_width;
  float em_resolution, hadron_resolution;
  int32_t shower_spots;
  float cell_time_spread;
  float zero_suppression;
} CaloSimulationParams;

// A Simulator's `params`, for CaloSimulationParams.
extern const RfParam calo_simulation_params[];

typedef struct {
  const CellLayer *layer;
  float eta, phi, deta;      // the centre, and the full width
  float front[3], centre[3]; // x, y, z of the middle of its front face and of its volume
  float volume;
} SimulatedCell;

// A Simulator's state. Cells are numbered by layer, then by rising eta, then by rising phi.
typedef struct {
  RfRecords layers;
  const int32_t *first_cell; // of each layer
  int32_t n_cells;
  const SimulatedCell *cells;
} Calorimeter;

// The cell of a layer (by its position in the list) in this direction, or -1.
int32_t simulated_cell_at(const Calorimeter *calorimeter, int layer, double eta, double phi);

// A cell links to those of its layer around it, and to those that it overlaps in the nearest layers
// before and behind it. Every link has its reverse.
typedef enum {
  TO_PHI_DOWN,
  TO_PHI_UP,
  TO_ETA_DOWN,
  TO_ETA_UP,
  TO_PHI_DOWN_ETA_DOWN,
  TO_PHI_DOWN_ETA_UP,
  TO_PHI_UP_ETA_DOWN,
  TO_PHI_UP_ETA_UP,
  TO_LAYER_BEFORE, // in the same detector
  TO_LAYER_BEHIND,
  TO_DETECTOR_BEFORE, // in another
  TO_DETECTOR_BEHIND,
  TO_CONTINUED_INWARDS, // in |eta|, between a layer and the one that it `continues`
  TO_CONTINUED_OUTWARDS,
  N_DIRECTIONS,
} Direction;

// For geometry(): checks the layers, fills the state and hands over the table `neighbours`.
// `kinds` gives the chain's kind for each direction, or -1 to leave those links out.
const Calorimeter *simulate_calorimeter(RfSimulation *simulation, const int8_t kinds[N_DIRECTIONS]);

// By rising cell. Without zero suppression every cell is there.
typedef struct {
  int32_t count;
  int32_t *cell;
  float *energy, *time;
} SimulatedHits;

// For event(): hands over the table `showers` and returns the hits, in the simulation's pool.
SimulatedHits simulate_hits(RfSimulation *simulation, uint64_t seed, int64_t number);
