// The typed constants that tracking nodes publish for those below them (recoflow/module.h).
#pragma once

#include "recoflow/tracking/detector.h"

// ---- From `hits` ----

// From configure() on, in host memory.
typedef struct {
  int32_t count;
  const char **names;
  const Layer *items;
} TrackerLayers;

// From prepare() on, for kernels.
typedef struct {
  const Layer *layers;
  const ModuleFrame *frames; // by the hits' `sensor`; NULL if the input does not give them
} TrackerGeometry;

// ---- From `phi_bins` ----

// From configure() on.
typedef struct {
  int32_t n_bins; // in each layer
} PhiBinning;

// ---- From `doublets` ----

// A layer pair with its cuts. Lengths are in cm, cluster sizes in eighths of a pixel.
typedef struct {
  int32_t inner, outer; // layers
  int32_t rank;         // among the active pairs that leave the inner layer
  bool active;
  bool starts;        // a track may start with it
  bool predicts_size; // from the slope; otherwise the two hits' sizes are compared
  bool arc_length;    // the origin and momentum cuts follow the circle, not the radius
  float z_min, z_max;
  int32_t phi_cut;
  float dr_min, dr_max, z0_cut;
  float z0_slack;         // 0, or infinite to pass all
  float diameter_squared; // of the track with the least transverse momentum; 0 passes all
  float min_size, max_dsize, size_per_slope;
  int32_t modules_per_ladder; // if not 0, sizes on the inner layer's odd ladders are not trusted
} PairCuts;

// From prepare() on, for kernels.
typedef struct {
  int32_t n_layers, n_pairs;
  int32_t n_ranks; // the most active pairs that leave one layer
  const PairCuts *pairs;
  // The active pairs whose inner layer is l are leaving[leaving_starts[l]] and on, in rising order.
  const int32_t *leaving_starts, *leaving;
  const bool *entered;         // by layer: an active pair leads into it
  const int32_t *pair_between; // [inner * n_layers + outer]
} LayerGraph;

// From configure() on, in host memory.
typedef struct {
  LayerGraph graph;
  const char **names;
  const bool *reaches; // [from * n_layers + to]: active pairs lead from one layer to the other
} LayerPairs;

// ---- From `links` ----

// From prepare() on, for kernels.
typedef struct {
  float align_pt;                     // GeV
  float min_curvature, max_curvature; // 1/cm, signed
  const float *theta_cuts;            // by the layer of hit 2
  const float *bounds;                // likewise: a little over (theta_cut / align_pt)^2
  const float *dca_cuts;              // cm, by the layer of hit 1
  bool arc_length, stable_approach;
} LinkCuts;

// ---- From `ntuplets`, `selection` and `validation`, all from configure() on ----

typedef struct {
  int32_t min_hits; // the least number of layers
} NtupletLength;

typedef enum { SELECTION_V13, SELECTION_V11_2 } SelectionRule;

typedef struct {
  SelectionRule rule;
} TrackSelection;

typedef struct {
  double min_share; // of a track's hits, which its particle must own
} HitMatching;
