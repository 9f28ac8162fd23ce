// The tables of track validation. As in tracking, columns named `*_row` are rows within the batch.
#pragma once

#include "recoflow/view.h"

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
  COLUMN(int32_t, n_hits, "", "Its number of rows there") \
  COLUMN(int32_t, n_true_hits, "", "Its number of hits; this and the rest need matching by hits") \
  COLUMN(int32_t, n_found_hits, "", "How many are on the matching track that has most") \
  COLUMN(int32_t, n_holes, "", "Its layers that this track lacks between its first and last") \
  COLUMN(int32_t, n_layers_cut_off, "", "Those that it lacks before the first or after the last") \
  COLUMN(uint8_t, double_majority, "", "1 if a track and it have over half of each other's hits")

#define TRACK_MATCH_COLUMNS(COLUMN) \
  COLUMN(int32_t, track, "", "The track's number") \
  COLUMN(int64_t, particle, "", "The particle that it matches, if it is good enough to try") \
  COLUMN(uint8_t, counted, "", "1 if it counts in the fake and duplicate rates") \
  COLUMN(uint8_t, fake, "", "1 if it counts and matches no particle") \
  COLUMN(uint8_t, duplicate, "", "1 if it counts and an earlier track matches its particle") \
  COLUMN(int32_t, n_own_hits, "", "How many of its hits are its particle's, if matched by hits") \
  COLUMN(uint8_t, double_majority, "", "1 if it and a particle have over half of each other's hits")

// Each particle's hits, by rising row and hence by layer.
#define PARTICLE_HIT_COLUMNS(COLUMN) COLUMN(int32_t, hit_row, "", "A row of the hits")

#define HIT_OWNER_COLUMNS(COLUMN) \
  COLUMN(int32_t, reference_row, "", "The reference particle that made the hit, or -1")

#define LOST_PARTICLE_COLUMNS(COLUMN) \
  COLUMN(int64_t, particle, "", "The identifier of a reference particle that no track matches") \
  COLUMN(int8_t, lost_in, "", "The node that lost it; its name is in `labels`") \
  COLUMN(int16_t, cut, "", "The cut that lost it; its name is in `labels`") \
  COLUMN(int32_t, pair, "", "The layer pair where that happened, if there is one")

// clang-format on

// The types of ports, which only modules need.
#ifndef __CUDACC__

#include "recoflow/table.h"

static const RfTableType references_type = {"reference_particles",
                                            "The true particles that count for the efficiency",
                                            COLUMNS(REFERENCE_COLUMNS),
                                            .key = "particle",
                                            .nullable = "n_layers track n_holes n_layers_cut_off",
                                            .internal = "first_hit n_hits"};

static const RfTableType track_matches_type = {"track_matches", "Each track's true particle",
                                               COLUMNS(TRACK_MATCH_COLUMNS), .key = "track",
                                               .nullable = "particle n_own_hits"};

// This and the next need hits with truth.
static const RfTableType particle_hits_type = {"particle_hits",
                                               "The hits of each reference particle",
                                               COLUMNS(PARTICLE_HIT_COLUMNS), .internal = "*"};

static const RfTableType hit_owners_type = {"hit_owners", "Each hit's reference particle",
                                            COLUMNS(HIT_OWNER_COLUMNS), .internal = "*"};

static const RfTableType lost_particles_type = {
    "lost_particles", "Why each missed reference particle was lost", COLUMNS(LOST_PARTICLE_COLUMNS),
    .key = "particle", .nullable = "pair"};

#endif
