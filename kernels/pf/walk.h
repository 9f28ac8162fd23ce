// Visits the kept fractions of a cluster, after an iteration: the seed, then by rising cell.
//   for (Walk walk = start_walk(args, seed); walk.place >= 0; continue_walk(args, &walk))
#pragma once

#include "kernels/pf/clusters.h"

typedef struct {
  int32_t place;
  float fraction;
  ClusterState state;
  int32_t next_pair, end_pair;
  int32_t first_place; // of the tile in hand
  uint32_t left;       // its kept sharers that are still to come
} Walk;

STEP float fraction_at(const ClusterArgs *args, ClusterState state, int32_t place) {
  return weight_on(state, args->points[place].at) / args->placed[place].total;
}

STEP Walk start_walk(const ClusterArgs *args, int32_t seed) {
  const Walk walk = {
      seed, 1.0f, args->fits[seed].state, args->first_pair[seed], args->first_pair[seed + 1], 0, 0};
  return walk;
}

STEP void continue_walk(const ClusterArgs *args, Walk *walk) {
  for (; !walk->left && walk->next_pair < walk->end_pair; walk->next_pair++) {
    walk->left = args->shares[walk->next_pair].kept;
    walk->first_place = args->pair_places[walk->next_pair];
  }
  walk->place = -1;
  if (!walk->left) return;
  walk->place = walk->first_place + lowest_bit(walk->left);
  walk->left &= walk->left - 1;
  walk->fraction = fraction_at(args, walk->state, walk->place);
}
