// Pairs of an event's rows, from one table or two, by a nested-loop join. The plain loop is
//
//   for each row, and each other row of its event
//     if the two are within the radius and pass `where`:
//       list the pair, or keep it if it is the nearest so far, or add its value to the cone's sum
//
// Here a warp takes a row, and tries 32 others at a time. Listed pairs are counted first.
#pragma once

#include "kernels/tables/program.h"

// The values that a Tile is given. The last five are those of the sum of the four-momenta.
typedef enum {
  PAIR_DELTA_ETA,
  PAIR_DELTA_PHI,
  PAIR_DELTA_R,
  PAIR_MASS,
  PAIR_PT,
  PAIR_ETA,
  PAIR_PHI,
  PAIR_RAPIDITY,
  N_PAIR_QUANTITIES
} PairQuantity;
enum { PAIR_DISTANCE_BITS = (1 << PAIR_MASS) - 1 };
#define PAIR_DISTANCES "delta_eta delta_phi delta_r"
#define PAIR_QUANTITIES PAIR_DISTANCES " mass pt eta phi rapidity"

typedef struct {
  double x, y, z, energy;
} FourMomentum;

typedef struct {
  Rows rows;
  const double *eta, *phi;
  const FourMomentum *momenta; // NULL if only distances are wanted
  const int64_t *keys;         // [key * rows.count + row]
} PairSide;

typedef struct {
  PairSide sides[N_SIDES];
  int32_t n_keys;    // if both are of one table, these tell that two rows are the same
  bool once;         // both are the same rows, and a row's partners are those after it
  double radius;     // delta_r must be less, unless this is infinite
  uint32_t computed; // a bit for each quantity
  Program where;
} PairSearch;

typedef struct {
  const double *pt, *eta, *phi, *mass;
  FourMomentum *momenta;
} MomentumArgs;

typedef struct {
  Rows rows;
  ColumnForm form;
  const void *column; // NULL: the rows' numbers within their events
  int64_t *keys;
} KeyArgs;

typedef struct {
  Rows first, second;
  bool once;
  int64_t *total;
} CandidateArgs;

// Rows of the two sides, for each pair or each row of the first.
typedef struct {
  int32_t count;
  int32_t *first;  // NULL: 0, 1, 2, ...
  int32_t *second; // -1 if it has no partner
} PairList;

typedef struct {
  PairSearch search;
  int32_t *starts; // of each first row's pairs; without a list, their numbers are put here
  PairList list;
} PairFindArgs;

typedef struct {
  Rows first;
  const int32_t *starts;
  int32_t *offsets;
} PairOffsetArgs;

typedef struct {
  PairSearch search;
  PairList list;
  double *quantities[N_PAIR_QUANTITIES]; // those that are not NULL
  const int64_t *names[N_SIDES];         // by row
  int64_t *named[N_SIDES];               // by pair, unless it is NULL
} PairColumnArgs;

typedef struct {
  PairSearch search;
  PairList list; // not for cones
  Program value;
  double *values;
} PairValueArgs;

// An item is a row.
KERNEL_SIGNATURE(make_momenta, MomentumArgs);
KERNEL_SIGNATURE(take_keys, KeyArgs);
// An item is an event; for the offsets, there is one more.
KERNEL_SIGNATURE(count_candidates, CandidateArgs);
KERNEL_SIGNATURE(place_pairs, PairOffsetArgs);
// An item is a row of the first side.
KERNEL_SIGNATURE(find_pairs, PairFindArgs);
KERNEL_SIGNATURE(find_nearest, PairFindArgs);
KERNEL_SIGNATURE(sum_in_cones, PairValueArgs);
// An item is a tile of the list.
KERNEL_SIGNATURE(describe_pairs, PairColumnArgs);
KERNEL_SIGNATURE(evaluate_pairs, PairValueArgs);
