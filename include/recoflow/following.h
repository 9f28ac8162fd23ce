// What the nodes that follow seeds through a whole tracker share. They work in the detector's
// frame, and their `hit_row` is always a row of all hits, whichever a pass has left.
#pragma once

#include "recoflow/tracking.h"

// From the source, from configure() on. A hit's position plus this is in the detector's frame.
typedef struct {
  Vector position;
} BeamSpot;

// A layer, or material without hits, as a cylinder or a disk.
typedef struct {
  float position;       // r of a barrel, z of a disk
  float half_thickness; // over which its modules are staggered
  float low, high;      // z of a barrel, r of a disk
  float material;       // radiation lengths
  float energy_loss;    // GeV in each of them
  int32_t layer;        // -1 if it is passive
  int32_t shape;
} Surface;

// Fields are in GeV/cm, as b_field is.
typedef struct ALIGNED(8) {
  float br, bz;
} FieldPoint;

typedef struct {
  const FieldPoint *map; // [z * n_r + r]; NULL if the field is uniform
  int32_t n_r, n_z;
  float first_r, first_z, r_per_cm, z_per_cm;
  Vector centre;
  float uniform;
  float short_step; // within which a map is not read again
} Field;

// How a particle passes through material.
typedef struct {
  float particle_mass, min_incidence, max_loss_share;
} MaterialModel;

// From `tracker`, from prepare() on, for kernels.
typedef struct {
  const Surface *surfaces; // barrels by rising r, then disks by rising z
  const int32_t *surface_of_layer;
  int32_t n_surfaces, n_barrels, n_layers;
  float max_r, min_z, max_z; // of the layers
  float edge_margin;
  MaterialModel material;
  int32_t azimuth_bins, length_bins;
  Vector beam_spot;
  Field field;
} Tracker;

// A hit as a point, with its module's two axes scaled to their standard deviations.
typedef struct ALIGNED(16) {
  Vector position;
  int32_t hit;
  Vector error_x;
  int32_t sensor;
  Vector error_y;
  int16_t layer, iphi;
} Measurement;

// The largest variances of a layer's hits, around the beam and along z or r, as float_bits().
typedef struct {
  int32_t around, along;
} LayerErrors;

// A track at its last hit (kernels/following/helix.h).
typedef struct ALIGNED(16) {
  float x, y, z, tx, ty, cot, u;
  float variances[5];
} LastState;

// Why following ended.
typedef enum { STOP_EDGE, STOP_HOLES, STOP_LOOPER, STOP_COVARIANCE } Stop;
#define STOP_NAMES "edge holes looper covariance"

// The first cut that a candidate failed. A node leaves those that pass at the next node's first.
typedef enum {
  FATE_COVARIANCE,
  FATE_HITS,
  FATE_CHI2,
  FATE_UNDECIDED,
  FATE_SHARED_HITS,
  FATE_ACCEPTED,
} Fate;
#define FATE_NAMES "covariance hits chi2 undecided shared_hits accepted"

// clang-format off

#define MEASUREMENT_COLUMNS(COLUMN) COLUMN(Measurement, point, "cm", "The hit of the same row")
#define GRID_COLUMNS(COLUMN) COLUMN(int32_t, hit_row, "", "A row of all hits")
#define LAYER_ERROR_COLUMNS(COLUMN) COLUMN(LayerErrors, largest, "cm^2", "Of the layer's hits")
#define TAKEN_HIT_COLUMNS(COLUMN) COLUMN(uint8_t, taken, "", "1 if it is on an accepted candidate")

// Each pass adds its own to those of the earlier ones.
#define CANDIDATE_COLUMNS(COLUMN) \
  COLUMN(int16_t, pass, "", "The pass that found it, from 1") \
  COLUMN(int32_t, seed, "", "Its seed's `track` in that pass") \
  COLUMN(int16_t, n_hits, "", "Number of hits") \
  COLUMN(int16_t, n_layers, "", "Number of layers with hits") \
  COLUMN(int16_t, n_holes, "", "Layers between those that it crosses without a hit") \
  COLUMN(float, chi2, "", "Sum of its hits' chi-squared") \
  COLUMN(int8_t, stop, "", "Why following ended; its name is in `labels`") \
  COLUMN(int8_t, fate, "", "The cut that it failed, or `accepted`; its name is in `labels`") \
  COLUMN(int32_t, first_hit, "", "Its first row in the table of its hits") \
  COLUMN(LastState, last, "", "The track at its last hit")

#define CANDIDATE_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, track, "", "The number among the event's candidates") \
  COLUMN(int16_t, position, "", "From 0, outwards") \
  COLUMN(int32_t, hit, "", "The hit's row within its event in the input") \
  COLUMN(int32_t, hit_row, "", "Its row in all hits")

#define REFIT_COLUMNS(COLUMN) COLUMN(int8_t, failed_cut, "", "The candidate's RefitCut, or -1")

// clang-format on

// The types of ports, which only modules need.
#ifndef __CUDACC__

// From `follow`, from configure() on.
typedef struct {
  int32_t number;
} FollowingPass;

static const RfTableType measurements_type = {"measurements", "All hits, as the filter reads them",
                                              COLUMNS(MEASUREMENT_COLUMNS), .internal = "*"};

// Within a bin, the order depends on the back end.
static const RfTableType grid_type = {"grid", "Each layer's hits by azimuth, then by z or r",
                                      COLUMNS(GRID_COLUMNS), .internal = "*"};

// At [((event * n_layers + layer) * azimuth_bins + azimuth) * length_bins + length].
static const RfTableType grid_starts_type = {"grid_starts", "Each bin's first row in the grid",
                                             COLUMNS(START_COLUMNS), .internal = "*"};

// At [event * n_layers + layer].
static const RfTableType layer_errors_type = {"layer_errors", "Each layer's largest hit errors",
                                              COLUMNS(LAYER_ERROR_COLUMNS), .internal = "*"};

static const RfTableType taken_hits_type = {"taken_hits", "Which of all hits are on a track",
                                            COLUMNS(TAKEN_HIT_COLUMNS), .internal = "*"};

// Rising, with a row for each of the hits that `unused_hits` leaves.
static const RfTableType hit_origins_type = {"hit_origins", "Each unused hit's row in all hits",
                                             COLUMNS(GRID_COLUMNS), .internal = "*"};

static const RfTableType candidates_type = {"candidates", "Followed seeds, of all passes so far",
                                            COLUMNS(CANDIDATE_COLUMNS), .row_name = "track",
                                            .internal = "first_hit last"};

static const RfTableType candidate_hits_type = {"candidate_hits", "The hits of each candidate",
                                                COLUMNS(CANDIDATE_HIT_COLUMNS),
                                                .key = "track position", .internal = "hit_row"};

static const RfTableType refits_type = {"refits", "What the final fit made of each candidate",
                                        COLUMNS(REFIT_COLUMNS), .internal = "*"};

#endif
