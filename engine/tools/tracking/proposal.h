// Proposes layer pairs and their windows from the way true particles go through the layers.
#pragma once

#include "recoflow/tracking.h"

// clang-format off
#define PROPOSAL_HIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, layer) COLUMN(const float, r) COLUMN(const float, z) \
  COLUMN(const int16_t, iphi) COLUMN(const int64_t, particle)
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
} ProposalRules;

typedef struct {
  int32_t inner, outer; // layers
  int64_t n_particles, n_starting;
  bool starts;
  double z_min, z_max, dr_max, phi_cut;
  int n_doublets;
  struct Measurement *doublets;
} ProposedPair;

typedef struct {
  RfPool *pool;
  ProposalRules rules;
  int64_t n_particles;
  int n_pairs;
  ProposedPair *pairs;
  double z0_cut, min_radius; // cm; the latter of curvature
} Proposal;

// Takes one event's rows of host tables.
void learn_from_event(Proposal *proposal, const ProposalHits *hits, int32_t first_hit,
                      int32_t n_hits, const ProposalParticles *particles, int32_t first_particle,
                      int32_t n_particles);

// Keeps the pairs that are common enough, sorted by their layers, and sets the windows.
void finish_proposal(Proposal *proposal);
