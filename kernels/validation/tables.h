// The tables of track validation. As in tracking, columns named `*_row` are rows within the batch.
#pragma once

#include "kernels/tracking/tables.h"

// clang-format off

// Residuals are fitted minus true values at the point nearest the beam line; NaN without a track.
#define REFERENCE_COLUMNS(COLUMN) \
  COLUMN(int64_t, particle, "", "The particle's identifier") \
  COLUMN(float, pt, "GeV", "Transverse momentum at production") \
  COLUMN(float, eta, "", "Pseudorapidity at production") \
  COLUMN(float, phi, "rad", "Azimuth at production") \
  COLUMN(int8_t, charge, "e", "Electric charge") \
  COLUMN(int16_t, n_layers, "", "Layers in which it has hits, if the hits have truth") \
  COLUMN(int32_t, track, "", "The first track that matches it, if any does") \
  COLUMN(float, pt_residual, "", "The track's pt over the true one, less 1") \
  COLUMN(float, eta_residual, "", "The track's eta less the true one") \
  COLUMN(float, phi_residual, "rad", "The track's phi less the true one") \
  COLUMN(float, tip_residual, "cm", "The track's tip less the true one") \
  COLUMN(float, zip_residual, "cm", "The track's zip less the true one") \
  COLUMN(int32_t, first_hit, "", "Its first row in the particles' hits") \
  COLUMN(int32_t, n_hits, "", "Its number of rows there")

#define TRACK_MATCH_COLUMNS(COLUMN) \
  COLUMN(int32_t, track, "", "The track's number") \
  COLUMN(int64_t, particle, "", "The particle that it matches, if it is good enough to try") \
  COLUMN(uint8_t, counted, "", "1 if it counts in the fake and duplicate rates") \
  COLUMN(uint8_t, fake, "", "1 if it counts and matches no particle") \
  COLUMN(uint8_t, duplicate, "", "1 if it counts and an earlier track matches its particle")

// Each particle's hits, by rising row and hence by layer.
#define PARTICLE_HIT_COLUMNS(COLUMN) COLUMN(int32_t, hit_row, "", "A row of the hits")

#define HIT_OWNER_COLUMNS(COLUMN) \
  COLUMN(int32_t, reference_row, "", "The reference particle that made the hit, or -1")

#define LOST_PARTICLE_COLUMNS(COLUMN) \
  COLUMN(int64_t, particle, "", "The identifier of a reference particle that no track matches") \
  COLUMN(int8_t, lost_in, "", "The node that lost it; its name is in `labels`") \
  COLUMN(int16_t, cut, "", "The cut that lost it; its name is in `labels`") \
  COLUMN(int32_t, pair, "", "The layer pair where that happened, if there is one")

typedef struct { Rows rows; REFERENCE_COLUMNS(COLUMN_POINTER) } References;
typedef struct { Rows rows; TRACK_MATCH_COLUMNS(COLUMN_POINTER) } TrackMatches;
typedef struct { Rows rows; PARTICLE_HIT_COLUMNS(COLUMN_POINTER) } ParticleHits;
typedef struct { Rows rows; HIT_OWNER_COLUMNS(COLUMN_POINTER) } HitOwners;
typedef struct { Rows rows; LOST_PARTICLE_COLUMNS(COLUMN_POINTER) } LostParticles;

// clang-format on

// The owner of at least `min_share` (over a half) of these hits, or -1.
FORMULA int32_t owner_of_most(const int32_t *owners, const int32_t *hit_rows, int32_t n_hits,
                              double min_share) {
  for (int32_t first = 0; 2 * first < n_hits; first++) {
    const int32_t owner = owners[hit_rows[first]];
    int32_t owned = 0;
    for (int32_t i = first; i < n_hits; i++) owned += owners[hit_rows[i]] == owner;
    if ((double)owned / n_hits >= min_share) return owner;
  }
  return -1;
}
