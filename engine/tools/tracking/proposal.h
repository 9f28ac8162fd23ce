// Proposes layer pairs and the cuts on doublets and links, from the way true particles go through
// the layers.
#pragma once

#include "engine/tools/tracking/limits.h"
#include "recoflow/tracking.h"

// clang-format off
#define PROPOSAL_HIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, layer) COLUMN(const float, x) COLUMN(const float, y) \
  COLUMN(const float, r) COLUMN(const float, z) COLUMN(const int16_t, iphi) COLUMN(const int64_t, particle)
VIEW(ProposalHits, PROPOSAL_HIT_COLUMNS);

// All but the first may be absent.
#define PROPOSAL_PARTICLE_COLUMNS(COLUMN) \
  COLUMN(const int64_t, particle) COLUMN(const uint8_t, secondary) \
  COLUMN(const float, pt) COLUMN(const float, px) COLUMN(const float, py) \
  COLUMN(const float, vx) COLUMN(const float, vy) COLUMN(const float, vz)
VIEW(ProposalParticles, PROPOSAL_PARTICLE_COLUMNS);
// clang-format on

typedef struct {
  double min_pt, max_radius; // of the particles to learn from
  double min_share;          // of them that must use a pair, or start with it
  double coverage;           // the share of true doublets that each limit keeps, before its margin
  bool starts_anywhere;      // whatever share starts there
  double b_field;
  Vector beam_spot;
  const bool *seeding; // by layer: pairs may use it
} ProposalRules;

// Curvatures are in 1/cm, and those of doublets are of the circle through the beam line.
typedef struct {
  int32_t inner, outer; // layers
  int64_t n_particles, n_starting;
  bool starts;
  Measured inner_z, delta_r, delta_phi, z0_error, curvature;
  Measured softest_phi; // the delta_phi that a particle of min_pt would have had
  double z_min, z_max, dr_max, phi_cut, z0_cut, max_curvature;
} ProposedPair;

// The cuts of `links`: the kink at a triplet's middle hit, and the approach of one from here.
typedef struct {
  Layer given;
  int64_t n_hits;
  Range r, z; // of all its hits, in the detector's frame
  Measured kink, approach;
  double theta_cut, dca_cut; // 0 without a triplet
} ProposedLayer;

typedef struct {
  RfPool *pool;
  ProposalRules rules;
  int64_t n_particles;
  int n_pairs, n_layers;
  ProposedPair *pairs;
  ProposedLayer *layers;
  const char **layer_names;
  Measured origin, curvature; // |z| of the particles' origins; of their triplets
  double max_zip, max_curvature;
} Proposal;

// The pt that the limits on kinks are for.
static inline double align_pt_of(const ProposalRules *rules) {
  return fmin(fmax(rules->min_pt, 0.1), 1e3);
}

// Takes one event's rows of host tables.
void learn_from_event(Proposal *proposal, const ProposalHits *hits, int32_t first_hit,
                      int32_t n_hits, const ProposalParticles *particles, int32_t first_particle,
                      int32_t n_particles);

// Keeps the pairs that are common enough, sorted by their layers, and sets the windows.
void finish_proposal(Proposal *proposal);
