// Gives every ntuplet its quality, and copies the good ones to the tracks.
//
// The cleaners work in rounds. All groups of a round see the qualities as they were at its start,
// and an ntuplet then takes the lowest that any gave it, so no order of threads can show.
#pragma once

#include "kernels/tracking/cleaners.h"
#include "recoflow/launch.h"

typedef struct {
  int32_t cleaner; // a SelectionCut
  int32_t list;    // of groups
  bool duels;
} Round;

typedef struct {
  int32_t n_rounds, n_lists; // for each event
  const Round *rounds;
  const int32_t *list_of_pair, *list_of_layer; // the latter is NULL if no cleaner looks at hits
} Schedule;

enum {
  FITTED_COUNTER,
  FAILED_FITS_COUNTER,
  LOOSE_COUNTER,
  STRICT_COUNTER,
  HIGH_PURITY_COUNTER,
  N_SELECTION_COUNTERS
};

typedef struct {
  int32_t n_tracks, n_hits;
} KeptRows;

typedef struct {
  int64_t duels; // the pairs of ntuplets in all groups
  KeptRows kept;
} SelectionTotals;

enum { NTUPLETS_PER_TILE = 256, COPIERS_PER_SEGMENT = 8 };

// A list has several counters, each in a cache line of its own, so that atomics do not queue up.
enum {
  COUNTERS_PER_LIST = 8,
  COUNTER_SPACING = 32,
  LIST_SPACING = COUNTERS_PER_LIST * COUNTER_SPACING
};

// A hit of an ntuplet that takes part in the cleaning.
typedef struct ALIGNED(16) {
  int32_t ntuplet, entry;
  int32_t places[2]; // in the groups of its doublet and of the hit
} Membership;

typedef struct ALIGNED(16) {
  int32_t first_member, size;
  int32_t layer; // of the shared hit; -1 for a doublet
} ListedGroup;

// clang-format off
// What it reads.
#define CANDIDATE_NTUPLET_COLUMNS(COLUMN) \
  COLUMN(const int16_t, n_hits) COLUMN(const int16_t, n_layers) COLUMN(const int32_t, first_hit) \
  COLUMN(const uint8_t, early_duplicate) COLUMN(const int32_t, event_row) \
  COLUMN(const TrackFit, fit) COLUMN(const uint8_t, killed)
VIEW(CandidateNtuplets, CANDIDATE_NTUPLET_COLUMNS);
#define CANDIDATE_HIT_COLUMNS(COLUMN) \
  COLUMN(const int32_t, hit_row) COLUMN(const int32_t, doublet_row)
VIEW(CandidateHits, CANDIDATE_HIT_COLUMNS);
#define SHARED_DOUBLET_COLUMNS(COLUMN) COLUMN(const int32_t, pair)
VIEW(SharedDoublets, SHARED_DOUBLET_COLUMNS);
#define SHARED_HIT_COLUMNS(COLUMN) COLUMN(const int32_t, hit) COLUMN(const int16_t, layer)
VIEW(SharedHits, SHARED_HIT_COLUMNS);

// What it writes.
#define NEW_TRACK_COLUMNS(COLUMN) \
  COLUMN(int32_t, track) COLUMN(int8_t, quality) COLUMN(int16_t, n_hits) \
  COLUMN(int16_t, n_layers) COLUMN(int32_t, first_hit) COLUMN(float, var_zip) FIT_COLUMNS(COLUMN)
VIEW(NewTracks, NEW_TRACK_COLUMNS);
#define NEW_TRACK_HIT_COLUMNS(COLUMN) \
  COLUMN(int32_t, track) COLUMN(int16_t, position) COLUMN(int32_t, hit) COLUMN(int32_t, hit_row)
VIEW(NewTrackHits, NEW_TRACK_HIT_COLUMNS);
#define GRADED_NTUPLET_COLUMNS(COLUMN) COLUMN(int8_t, quality) COLUMN(int8_t, failed_cut)
VIEW(GradedNtuplets, GRADED_NTUPLET_COLUMNS);
// clang-format on

typedef struct {
  QualityCuts cuts;
  CleanerParams cleaners;
  Schedule schedule;
  int32_t min_quality;
  const Layer *layers;
  SharedHits hits;
  SharedDoublets linked;
  CandidateNtuplets ntuplets; // killed is NULL without a late fishbone
  CandidateHits ntuplet_hits;

  // There is a group for each linked doublet, then one for each hit. The lists of each event come
  // last, and are laid out as groups whose members are the groups with two ntuplets or more.
  int32_t *group_starts, *lists_filled; // zeroed
  Membership *memberships;              // from the first entry of each tile of ntuplets on
  int32_t *n_memberships;               // by tile
  GroupedNtuplet *members;
  ListedGroup *listed_groups;
  Ruling *rulings;                  // by listed group
  int32_t *qualities, *failed_cuts; // by ntuplet
  SelectionTotals *totals;          // zeroed
  int32_t n_parts;                  // of each event; those of all events are the segments
  int32_t rounds_played;
  bool judged; // the next round

  int32_t *track_rows, *hit_rows; // by ntuplet: where it goes within its segment
  int32_t *kept_ntuplets;         // from each segment's first ntuplet on
  KeptRows *kept;                 // by segment
  int32_t *track_offsets, *track_hit_offsets;
  GradedNtuplets graded;
  NewTracks tracks;
  NewTrackHits track_hits;
  int64_t *counters, *cutflow;
} SelectionArgs;

KERNEL_SIGNATURE(classify_ntuplets, SelectionArgs); // for each tile of ntuplets
KERNEL_SIGNATURE(fill_groups, SelectionArgs);       // likewise
KERNEL_SIGNATURE(play_half_round, SelectionArgs);   // for each segment
KERNEL_SIGNATURE(clean_ntuplets, SelectionArgs);    // for each segment; plays the other rounds
KERNEL_SIGNATURE(copy_tracks, SelectionArgs);       // for each copier of each segment
