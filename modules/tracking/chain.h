// What the tracking nodes know of those before them, through rf_setup_upstream().
#pragma once

#include "kernels/tracking/doublet_cuts.h"
#include "kernels/tracking/link_cuts.h"
#include "kernels/tracking/quality_cuts.h"
#include "modules/tracking/hit_geometry.h"

extern const RfModule hits_module, phi_bins_module, doublets_module, links_module, fishbone_module;
extern const RfModule ntuplets_module, fit_module, selection_module, vertices_module;

// The parameters of phi_bins.
typedef struct {
  int32_t phi_bins;
} PhiBinsParams;

// The state of doublets.
typedef struct {
  LayerGraph host;  // its pointers are to host memory
  LayerGraph graph; // for kernels
  const char **pair_names;
  const bool *reaches; // [from * n_layers + to]: active pairs lead from one layer to the other
  int32_t n_bins;
} DoubletsState;

// The state of links.
typedef struct {
  LayerGraph graph;
  LinkCuts cuts; // for kernels
} LinksState;

// The parameters of ntuplets.
typedef struct {
  int32_t min_hits, max_fishbone_hits;
} NtupletParams;

// The state of the nearest node of a module upstream, which the ports' types guarantee.
static inline const void *state_above(RfSetup *setup, const RfModule *module) {
  return rf_setup_upstream(setup, module)->state;
}

// Parameters that several nodes have, and that therefore belong in `shared`.
#define MIN_HITS_PARAM(Struct) \
  PARAM(Struct, min_hits, "4", "", "Least number of layers on a track"), .min = TRIPLET, .max = 100
#define B_FIELD_PARAM(Struct) \
  PARAM(Struct, b_field, NULL, "GeV/cm", \
        "pt over the radius of curvature: 0.00299792458 times the field in tesla, along +z"), \
      .min = 1e-6, .max = 1
