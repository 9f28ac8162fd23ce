// Scores tracks and vertices against truth: truth.c finds each particle's hits and chooses the
// reference particles, matching.c pairs tracks with particles, scores.c adds up the metrics, and
// completeness.c those that count hits.
#pragma once

#include "kernels/validation/owner.h"
#include "recoflow/launch.h"
#include "recoflow/tracking.h"

typedef struct {
  float reference_min_pt, reference_max_eta, reference_max_radius;
  int32_t reference_min_layers, reference_min_hits, reference_min_true_hits;
  bool reference_secondaries;
  int32_t track_min_quality, track_min_hits;
  float track_min_pt, track_max_eta;
  double match_min_share;
  float match_max_dphi, match_max_deta, match_max_dz, match_max_dpt;
  float outlier_pull;
  int32_t true_vertex_min_particles;
  float vertex_match_max_dz;
  float b_field;
} ValidationCuts;

// clang-format off
// FIGURE(name, kind, scale, unit): values are multiplied by `scale` and summed as integers.
#define TRACK_FIGURES(FIGURE) \
  FIGURE(efficiency, RATIO, 1, "") \
  FIGURE(fake_rate, RATIO, 1, "") \
  FIGURE(duplicate_rate, RATIO, 1, "") \
  FIGURE(outlier_rate, RATIO, 1, "") \
  FIGURE(pt_resolution, WIDTH, 1e5, "") \
  FIGURE(eta_resolution, WIDTH, 1e7, "") \
  FIGURE(phi_resolution, WIDTH, 1e7, "rad") \
  FIGURE(tip_resolution, WIDTH, 1e6, "cm") \
  FIGURE(zip_resolution, WIDTH, 1e6, "cm") \
  FIGURE(q_over_pt_pull_mean, MEAN, 1e3, "") \
  FIGURE(cot_theta_pull_mean, MEAN, 1e3, "") \
  FIGURE(phi_pull_mean, MEAN, 1e3, "") \
  FIGURE(tip_pull_mean, MEAN, 1e3, "") \
  FIGURE(zip_pull_mean, MEAN, 1e3, "") \
  FIGURE(q_over_pt_pull_width, WIDTH, 1e3, "") \
  FIGURE(cot_theta_pull_width, WIDTH, 1e3, "") \
  FIGURE(phi_pull_width, WIDTH, 1e3, "") \
  FIGURE(tip_pull_width, WIDTH, 1e3, "") \
  FIGURE(zip_pull_width, WIDTH, 1e3, "")

#define VERTEX_FIGURES(FIGURE) \
  FIGURE(vertex_efficiency, RATIO, 1, "") \
  FIGURE(vertex_fake_rate, RATIO, 1, "") \
  FIGURE(primary_vertex_efficiency, RATIO, 1, "") \
  FIGURE(vertex_resolution, WIDTH, 1e6, "cm")

// These need matching by hits.
#define HIT_FIGURES(FIGURE) \
  FIGURE(full_efficiency, RATIO, 1, "") \
  FIGURE(hit_efficiency, RATIO, 1, "") \
  FIGURE(hit_purity, RATIO, 1, "") \
  FIGURE(holes_per_track, MEAN, 1, "") \
  FIGURE(truncation_rate, RATIO, 1, "") \
  FIGURE(double_majority_efficiency, RATIO, 1, "") \
  FIGURE(double_majority_fake_rate, RATIO, 1, "")
// clang-format on

// The numbers of the metrics of one bin, or of all bins together. Each of the last three has five
// in a row: one for each track parameter, in the order above.
enum {
  FIGURE_EFFICIENCY,
  FIGURE_FAKE_RATE,
  FIGURE_DUPLICATE_RATE,
  FIGURE_OUTLIER_RATE,
  FIGURE_RESOLUTIONS,
  N_TRACK_PARAMETERS = 5,
  FIGURE_PULL_MEANS = FIGURE_RESOLUTIONS + N_TRACK_PARAMETERS,
  FIGURE_PULL_WIDTHS = FIGURE_PULL_MEANS + N_TRACK_PARAMETERS,
  N_TRACK_FIGURES = FIGURE_PULL_WIDTHS + N_TRACK_PARAMETERS,
};

// These follow the track figures of all bins together.
enum {
  FIGURE_VERTEX_EFFICIENCY = N_TRACK_FIGURES,
  FIGURE_VERTEX_FAKE_RATE,
  FIGURE_PRIMARY_VERTEX,
  FIGURE_VERTEX_RESOLUTION,
  N_FIGURES,
};

// These are a set of their own.
enum {
  FIGURE_FULL_EFFICIENCY,
  FIGURE_HIT_EFFICIENCY,
  FIGURE_HIT_PURITY,
  FIGURE_HOLES,
  FIGURE_TRUNCATION_RATE,
  FIGURE_DOUBLE_MAJORITY_EFFICIENCY,
  FIGURE_DOUBLE_MAJORITY_FAKE_RATE,
  N_HIT_FIGURES,
};

enum { AXIS_PT, AXIS_ETA, AXIS_PHI, N_AXES };

typedef struct {
  const float *edges;
  int32_t n_bins;
} Axis;

// Where a set of figures lies among the metrics: those of bin b begin at first_of_axis + b
// n_figures.
typedef struct {
  int32_t n_figures, first_metric, first_of_axis[N_AXES];
} FigureSet;

// What is found out about each row of the particles.
typedef struct {
  float pt, eta, phi;
  int32_t n_layers;
  int32_t hits_listed, n_true_hits; // only wanted particles have theirs listed
  int32_t has_double_majority;
  int32_t first_track; // the lowest row of the tracks that match it, or NO_TRACK
  bool wanted;         // it is a reference particle, as far as is known without its hits
} ParticleFacts;

enum { NO_TRACK = INT32_MAX };

// clang-format off
// What it reads.
#define SCORED_TRACK_COLUMNS(COLUMN) \
  COLUMN(const int32_t, track) COLUMN(const int8_t, quality) COLUMN(const int16_t, n_hits) \
  COLUMN(const int32_t, first_hit) COLUMN(const float, pt) COLUMN(const float, eta) \
  COLUMN(const float, phi) COLUMN(const float, tip) COLUMN(const float, zip) \
  COLUMN(const int8_t, charge) COLUMN(const float, q_over_pt) COLUMN(const float, cot_theta) \
  COLUMN(const float, err_phi) COLUMN(const float, err_tip) COLUMN(const float, err_q_over_pt) \
  COLUMN(const float, err_cot_theta) COLUMN(const float, err_zip)
VIEW(ScoredTracks, SCORED_TRACK_COLUMNS);
#define SCORED_TRACK_HIT_COLUMNS(COLUMN) COLUMN(const int32_t, hit_row)
VIEW(ScoredTrackHits, SCORED_TRACK_HIT_COLUMNS);
#define TRUE_HIT_COLUMNS(COLUMN) \
  COLUMN(const int16_t, layer) COLUMN(const int32_t, event_row) COLUMN(const int64_t, particle) \
  COLUMN(const float, r) COLUMN(const float, z)
VIEW(TrueHits, TRUE_HIT_COLUMNS);
#define TRUE_PARTICLE_COLUMNS(COLUMN) \
  COLUMN(const int64_t, particle) COLUMN(const float, pt) COLUMN(const float, eta) \
  COLUMN(const float, phi) COLUMN(const float, px) COLUMN(const float, py) \
  COLUMN(const float, pz) COLUMN(const int8_t, charge) COLUMN(const float, vx) \
  COLUMN(const float, vy) COLUMN(const float, vz) COLUMN(const uint8_t, secondary) \
  COLUMN(const int32_t, vertex) COLUMN(const int32_t, n_hits)
VIEW(TrueParticles, TRUE_PARTICLE_COLUMNS);
#define FOUND_VERTEX_COLUMNS(COLUMN) COLUMN(const float, z)
VIEW(FoundVertices, FOUND_VERTEX_COLUMNS);
#define COLLISION_COLUMNS(COLUMN) COLUMN(const int32_t, vertex) COLUMN(const float, z)
VIEW(Collisions, COLLISION_COLUMNS);

// What it writes.
VIEW(References, REFERENCE_COLUMNS);
VIEW(TrackMatches, TRACK_MATCH_COLUMNS);
VIEW(ParticleHits, PARTICLE_HIT_COLUMNS);
VIEW(HitOwners, HIT_OWNER_COLUMNS);
// clang-format on

// One struct serves every kernel; each reads what the earlier ones wrote.
typedef struct {
  ValidationCuts cuts;
  bool by_hits; // tracks are matched by their hits, and not by their parameters
  Axis axes[N_AXES];
  FigureSet track_figures, hit_figures;
  float scales[N_FIGURES];
  int64_t *tallies;

  TrueHits hits;
  TrueParticles particles;
  ScoredTracks tracks;
  ScoredTrackHits track_hits;
  Collisions true_vertices;
  FoundVertices vertices;

  ParticleFacts *facts;
  int32_t *slots;            // hash tables from identifier to particle row; two slots a particle
  int32_t *hit_owners;       // each hit's particle row, or -1. NULL if the hits have no truth
  int32_t *hit_starts;       // each particle's first row in particle_hits
  int32_t *reference_starts; // each particle's row in `references`, if the next one's is higher
  uint64_t *by_eta;      // each event's particles in order of eta: float_order(eta), then the row
  int32_t *track_owners; // each track's particle row, or -1
  int32_t *vertex_sizes; // each true vertex's number of reference particles
  uint64_t *fullest_tracks; // by particle, 0 or: the most of its hits on a match, then ~that row

  References references;
  TrackMatches matches;
  ParticleHits particle_hits;
  HitOwners owners;
} ValidationArgs;

FORMULA bool is_reference(const ValidationArgs *args, int32_t particle) {
  return args->reference_starts[particle + 1] > args->reference_starts[particle];
}

FORMULA bool is_good_enough(const ValidationArgs *args, int32_t track) {
  return args->tracks.quality[track] >= args->cuts.track_min_quality &&
         args->tracks.n_hits[track] >= args->cuts.track_min_hits;
}

// In the order in which they run; the comment says what the items are.
KERNEL_SIGNATURE(describe_particles, ValidationArgs);    // particles
KERNEL_SIGNATURE(find_hit_owners, ValidationArgs);       // hits
KERNEL_SIGNATURE(list_particle_hits, ValidationArgs);    // hits
KERNEL_SIGNATURE(choose_references, ValidationArgs);     // particles
KERNEL_SIGNATURE(mark_reference_hits, ValidationArgs);   // hits
KERNEL_SIGNATURE(sort_particles_by_eta, ValidationArgs); // events
KERNEL_SIGNATURE(match_tracks, ValidationArgs);          // tracks
KERNEL_SIGNATURE(score_tracks, ValidationArgs);          // tracks
KERNEL_SIGNATURE(score_particles, ValidationArgs);       // particles
KERNEL_SIGNATURE(weigh_tracks, ValidationArgs);          // tracks
KERNEL_SIGNATURE(weigh_particles, ValidationArgs);       // particles
KERNEL_SIGNATURE(score_true_vertices, ValidationArgs);   // true vertices
KERNEL_SIGNATURE(score_found_vertices, ValidationArgs);  // vertices
