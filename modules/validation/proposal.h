// Proposes layer pairs and their windows from the way true particles go through the layers.
#pragma once

#include "kernels/tracking/hits.h"
#include "modules/tracking/hit_files.h"
#include "recoflow/pool.h"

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
void learn_from_event(Proposal *proposal, const Hits *hits, int32_t first_hit, int32_t n_hits,
                      const Particles *particles, int32_t first_particle, int32_t n_particles);

// Keeps the pairs that are common enough, sorted by their layers, and sets the windows.
void finish_proposal(Proposal *proposal);
