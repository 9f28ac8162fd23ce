// The tables between the tracking nodes. Public columns know a hit by its row in the input event
// (`hit`, `inner`, `outer`); internal ones named `*_row` are rows of a table for the whole batch.
#pragma once

#include "recoflow/view.h"

// clang-format off

// Sorted by layer, and then by module. `sensor` tells the modules of a layer apart, and
// with a geometry it is the row of the module's frame.
#define HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, hit, "", "The hit's row within its event in the input") \
  COLUMN(int16_t, layer, "", "Its layer's position in `layers`") \
  COLUMN(int64_t, module, "", "Its module's identifier in the input") \
  COLUMN(float, x, "cm", "Position relative to the beam spot") \
  COLUMN(float, y, "cm", "Position relative to the beam spot") \
  COLUMN(float, z, "cm", "Position along the beam, relative to the beam spot") \
  COLUMN(float, r, "cm", "Distance from the beam line") \
  COLUMN(int16_t, iphi, "pi/32768", "Azimuth") \
  COLUMN(float, x_local, "cm", "Position on the module") \
  COLUMN(float, y_local, "cm", "Position on the module") \
  COLUMN(float, var_x, "cm^2", "Variance of x_local") \
  COLUMN(float, var_y, "cm^2", "Variance of y_local") \
  COLUMN(int16_t, size_x, "pixel/8", "Cluster length; negative at the module's edge") \
  COLUMN(int16_t, size_y, "pixel/8", "Cluster length; negative at the module's edge") \
  COLUMN(int32_t, charge, "e", "Cluster charge, saturated at 24 bits") \
  COLUMN(uint8_t, status, "", "Bits 0 to 3: big_x, one_x, big_y, one_y; 4 to 6: charge class") \
  COLUMN(int64_t, hit_id, "", "The hit's identifier in the input") \
  COLUMN(int64_t, particle, "", "The identifier of the true particle; -1 if none is given") \
  COLUMN(int32_t, sensor, "", "Its module") \
  COLUMN(int32_t, module_number, "", "Its module, as `modules_per_ladder` counts them") \
  COLUMN(int32_t, event_row, "", "Its event's position in the batch")

#define PARTICLE_COLUMNS(COLUMN) PARTICLE_COLUMNS_WITH(int8_t, COLUMN)
#define PARTICLE_COLUMNS_WITH(Charge, COLUMN) \
  COLUMN(int64_t, particle, "", "The particle's identifier") \
  COLUMN(float, pt, "GeV", "Transverse momentum at production") \
  COLUMN(float, eta, "", "Pseudorapidity at production") \
  COLUMN(float, phi, "rad", "Azimuth at production") \
  COLUMN(float, px, "GeV", "Momentum at production") \
  COLUMN(float, py, "GeV", "Momentum at production") \
  COLUMN(float, pz, "GeV", "Momentum at production") \
  COLUMN(Charge, charge, "e", "Electric charge") \
  COLUMN(float, vx, "cm", "Production point") \
  COLUMN(float, vy, "cm", "Production point") \
  COLUMN(float, vz, "cm", "Production point") \
  COLUMN(uint8_t, secondary, "", "1 if it was made in the detector's material") \
  COLUMN(int32_t, vertex, "", "The collision that it descends from") \
  COLUMN(int32_t, n_hits, "", "Its number of hits in the whole detector")

#define TRUTH_COLUMNS(COLUMN) \
  COLUMN(int64_t, hit_id, "", "A hit's identifier") \
  COLUMN(int64_t, particle, "", "The identifier of the particle that made it")

#define TRUE_VERTEX_COLUMNS(COLUMN) \
  COLUMN(int32_t, vertex, "", "The collision's number") \
  COLUMN(float, x, "cm", "Its position") \
  COLUMN(float, y, "cm", "Its position") \
  COLUMN(float, z, "cm", "Its position")

// Where each of a series of groups begins in another table, and where the last one ends.
#define START_COLUMNS(COLUMN) COLUMN(int32_t, start, "", "The group's first row")
VIEW(Starts, START_COLUMNS);

// The hits again, each layer's sorted by azimuth bin and within a bin from last to first. A layer
// has the same range of rows here as in the hits.
#define BINNED_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, hit, "", "The hit's row within its event in the input") \
  COLUMN(int16_t, bin, "", "Its azimuth bin") \
  COLUMN(int32_t, hit_row, "", "Its row in the hits") \
  COLUMN(DoubletHit, searched, "", "What the doublet cuts read; see layout.h") \
  COLUMN(HitPoint, point, "cm", "x, y, z and r together")

// Sorted by the binned row of the inner hit, then by pair, then by rising azimuth bin.
#define DOUBLET_COLUMNS(COLUMN) \
  COLUMN(int32_t, pair, "", "The layer pair's position in `pairs`") \
  COLUMN(int32_t, inner, "", "The inner hit") \
  COLUMN(int32_t, outer, "", "The outer hit") \
  COLUMN(DoubletEnds, ends, "", "Both hits' rows in the binned hits") \
  COLUMN(RadialPoint, outer_point, "cm", "The outer hit, if it may continue a doublet")

// The doublets that continue another or are continued by one, in the same order.
#define LINKED_DOUBLET_COLUMNS(COLUMN) \
  COLUMN(int32_t, pair, "", "The layer pair's position in `pairs`") \
  COLUMN(int32_t, inner, "", "The inner hit") \
  COLUMN(int32_t, outer, "", "The outer hit") \
  COLUMN(int32_t, n_links, "", "How many doublets continue it") \
  COLUMN(uint8_t, killed, "", "1 if the fishbone removed it") \
  COLUMN(int32_t, inner_row, "", "The inner hit's row in the hits") \
  COLUMN(int32_t, outer_row, "", "The outer hit's row in the hits") \
  COLUMN(int32_t, first_link, "", "Its first row in the links") \
  COLUMN(int32_t, fishbone_row, "", "The row of the extra hit that the fishbone gave it, or -1")

// The linked doublets that continue each one.
#define LINK_COLUMNS(COLUMN) COLUMN(int32_t, doublet_row, "", "A row of the linked doublets")

// The linked doublets that end on each hit. The steps are padded (layout.h).
#define ARRIVAL_COLUMNS(COLUMN) \
  LINK_COLUMNS(COLUMN) \
  COLUMN(float, dx, "cm", "The step from the outer hit to the inner") \
  COLUMN(float, dy, "cm", "Likewise") \
  COLUMN(float, dz, "cm", "Likewise")

#define FIT_COLUMNS(COLUMN) \
  COLUMN(float, pt, "GeV", "Transverse momentum") \
  COLUMN(float, eta, "", "Pseudorapidity") \
  COLUMN(float, phi, "rad", "Azimuth at the point nearest the beam line") \
  COLUMN(float, tip, "cm", "That point is at (tip sin phi, -tip cos phi, zip)") \
  COLUMN(float, zip, "cm", "z of that point") \
  COLUMN(int8_t, charge, "e", "Electric charge") \
  COLUMN(float, chi2, "", "Chi-squared of the fit per degree of freedom") \
  COLUMN(float, q_over_pt, "1/GeV", "Charge over transverse momentum") \
  COLUMN(float, cot_theta, "", "Slope dz/ds") \
  COLUMN(float, err_phi, "rad", "Standard error of phi") \
  COLUMN(float, err_tip, "cm", "Standard error of tip") \
  COLUMN(float, err_q_over_pt, "1/GeV", "Standard error of q_over_pt") \
  COLUMN(float, err_cot_theta, "", "Standard error of cot_theta") \
  COLUMN(float, err_zip, "cm", "Standard error of zip") \
  COLUMN(float, cov_phi_tip, "cm", "Covariance of phi and tip") \
  COLUMN(float, cov_phi_q_over_pt, "1/GeV", "Covariance of phi and q_over_pt") \
  COLUMN(float, cov_tip_q_over_pt, "cm/GeV", "Covariance of tip and q_over_pt") \
  COLUMN(float, cov_cot_theta_zip, "cm", "Covariance of cot_theta and zip")

#define PATH_COLUMNS(COLUMN) \
  COLUMN(int8_t, quality, "", "0 bad, 1 edup, 2 dup, 3 loose, 4 strict, 5 tight, 6 high_purity") \
  COLUMN(int16_t, n_hits, "", "Number of hits, those from the fishbone included") \
  COLUMN(int16_t, n_layers, "", "Number of layers with hits") \
  COLUMN(int32_t, first_hit, "", "Its first row in the table of its hits")

// Every path of linked doublets. Early duplicates are not fitted: their parameters are NaN.
#define NTUPLET_COLUMNS(COLUMN) \
  PATH_COLUMNS(COLUMN) \
  COLUMN(uint8_t, early_duplicate, "", "1 if it shares a doublet with a longer ntuplet") \
  COLUMN(uint8_t, killed, "", "1 if the late fishbone removed one of its doublets") \
  COLUMN(int8_t, failed_cut, "", "The SelectionCut that cost it the highest quality") \
  COLUMN(int32_t, event_row, "", "Its event's position in the batch") \
  COLUMN(TrackFit, fit, "", "The fit, from which the next columns follow; unset if there is none") \
  FIT_COLUMNS(COLUMN)

#define TRACK_COLUMNS(COLUMN) \
  COLUMN(int32_t, track, "", "Its number among the event's ntuplets") \
  PATH_COLUMNS(COLUMN) \
  COLUMN(int32_t, vertex, "", "Its vertex, if it has one") \
  COLUMN(float, var_zip, "cm^2", "Variance of zip") \
  FIT_COLUMNS(COLUMN)

// The hits of ntuplets, and of tracks.
#define PATH_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, track, "", "The number among the event's ntuplets") \
  COLUMN(int16_t, position, "", "From 0, outwards") \
  COLUMN(int32_t, hit, "", "The hit's row within its event in the input") \
  COLUMN(int32_t, hit_row, "", "Its row in the hits") \
  COLUMN(int32_t, doublet_row, "", "Ntuplets only: the linked doublet that starts at it, or -1")

#define VERTEX_COLUMNS(COLUMN) \
  COLUMN(float, z, "cm", "Position along the beam") \
  COLUMN(float, error, "cm", "Error of z, scaled by sqrt(chi2 / ndof)") \
  COLUMN(float, chi2, "", "Chi-squared of its tracks about z") \
  COLUMN(int32_t, ndof, "", "Its number of tracks less one") \
  COLUMN(float, sum_pt2, "GeV^2", "Sum of its tracks' squared transverse momenta")

typedef struct ALIGNED(16) { float x, y, z, r; } HitPoint;
typedef struct ALIGNED(16) {
  float r, z;
  uint32_t angle; // iphi in the upper half, so that differences wrap
  float size;
} DoubletHit;
typedef struct ALIGNED(8) { float r, z; } RadialPoint;
typedef struct ALIGNED(8) { int32_t inner, outer; } DoubletEnds;

typedef struct ALIGNED(16) {
  float q_over_pt, cot_theta, var_q_over_pt, var_cot_theta;
  float pt, tip, zip, chi2;
  float phi, var_phi, var_tip, var_zip;
  float cov_phi_tip, cov_phi_q_over_pt, cov_tip_q_over_pt, cov_cot_theta_zip;
} TrackFit;

// clang-format on

typedef enum {
  QUALITY_BAD,
  QUALITY_EARLY_DUPLICATE,
  QUALITY_DUPLICATE,
  QUALITY_LOOSE,
  QUALITY_STRICT,
  QUALITY_TIGHT,
  QUALITY_HIGH_PURITY,
} Quality;

#define QUALITY_NAMES "bad edup dup loose strict tight high_purity"

// The types of ports, which only modules need.
#ifndef __CUDACC__

#include "recoflow/table.h"

static const RfTableType hits_type = {"hits",
                                      "Pixel hits",
                                      COLUMNS(HIT_COLUMNS),
                                      .key = "hit",
                                      .internal = "sensor module_number event_row",
                                      .widened = "module"};

static const RfTableType particles_type = {"particles", "True particles", COLUMNS(PARTICLE_COLUMNS),
                                           .key = "particle"};

static const RfTableType truth_type = {"truth", "The particle that made each hit",
                                       COLUMNS(TRUTH_COLUMNS), .key = "hit_id"};

static const RfTableType true_vertices_type = {"true_vertices", "True collisions",
                                               COLUMNS(TRUE_VERTEX_COLUMNS), .key = "vertex"};

static const RfTableType binned_hits_type = {"binned_hits", "Each layer's hits by azimuth",
                                             COLUMNS(BINNED_HIT_COLUMNS), .key = "hit",
                                             .internal = "hit_row searched point"};

static const RfTableType doublets_type = {"doublets", "Two hits that may lie on one track",
                                          COLUMNS(DOUBLET_COLUMNS), .key = "pair inner outer",
                                          .internal = "ends outer_point"};

static const RfTableType linked_doublets_type = {
    "linked_doublets", "Doublets that continue another, or that another continues",
    COLUMNS(LINKED_DOUBLET_COLUMNS), .key = "pair inner outer",
    .internal = "inner_row outer_row first_link fishbone_row"};

static const RfTableType ntuplets_type = {
    "ntuplets", "Track candidates: every path of linked doublets", COLUMNS(NTUPLET_COLUMNS),
    .row_name = "track", .internal = "first_hit failed_cut event_row fit"};

static const RfTableType ntuplet_hits_type = {"ntuplet_hits", "The hits of each ntuplet",
                                              COLUMNS(PATH_HIT_COLUMNS), .key = "track position",
                                              .internal = "hit_row doublet_row"};

static const RfTableType tracks_type = {
    "tracks",       "Fitted and selected tracks", COLUMNS(TRACK_COLUMNS),
    .key = "track", .nullable = "vertex",         .internal = "first_hit var_zip"};

static const RfTableType track_hits_type = {"track_hits", "The hits of each track",
                                            COLUMNS(PATH_HIT_COLUMNS), .key = "track position",
                                            .internal = "hit_row doublet_row"};

static const RfTableType vertices_type = {"vertices", "Collision points, by falling sum_pt2",
                                          COLUMNS(VERTEX_COLUMNS), .row_name = "vertex"};

static const RfTableType links_type = {"links", "The doublets that continue each doublet",
                                       COLUMNS(LINK_COLUMNS), .internal = "*"};

static const RfTableType arrivals_type = {"arrivals", "The linked doublets that end on each hit",
                                          COLUMNS(ARRIVAL_COLUMNS), .internal = "*"};

// At [event * n_layers + layer].
static const RfTableType layer_starts_type = {"layer_starts", "Each layer's first hit",
                                              COLUMNS(START_COLUMNS), .internal = "*"};

// At [(event * n_layers + layer) * n_bins + bin], into the binned hits.
static const RfTableType bin_starts_type = {"bin_starts", "Each bin's first hit",
                                            COLUMNS(START_COLUMNS), .internal = "*"};

// At the binned row of the inner hit.
static const RfTableType doublet_starts_type = {"doublet_starts", "Each hit's first doublet",
                                                COLUMNS(START_COLUMNS), .internal = "*"};

// At the row of the outer hit.
static const RfTableType arrival_starts_type = {"arrival_starts", "Each hit's first arrival",
                                                COLUMNS(START_COLUMNS), .internal = "*"};

#endif
