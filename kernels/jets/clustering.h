// Sequential recombination of the generalised-kt family (Cacciari, Salam and Soyez, JHEP 04 (2008)
// 063). An object starts as a particle, whose number is its label, and weighs w = pt^2p.
#pragma once

#include "kernels/jets/particles.h"

enum { NO_LABEL = -1 };

// An event has so many more slots and tiles than particles.
enum { SPARE_SLOTS = 4 };

// An event's steps take milliseconds. In blocks of several they keep to few multiprocessors, and
// leave the others to other lanes' kernels.
enum { EVENTS_PER_GROUP = 8 };

// Labels are doubles here, so that they are compared side by side with the distances.
typedef struct {
  double *rapidity, *phi, *label;
  double *neighbour; // the nearest object within R, or NO_LABEL
  double *dr2;       // to that, or R^2
} Slots;

typedef struct ALIGNED(16) {
  int64_t bits; // of a distance. It is not negative, so they sort as it does
  int32_t label;
} Nearest;

typedef struct {
  int32_t n_strips, n_rows;
  double strips_per_radian, lowest_rapidity, rows_per_unit;
  double spacing; // the usual distance between neighbours
} Tiling;

typedef struct {
  Particles particles; // a jet's momentum replaces that of its first particle
  double radius, power;
  const double *least_pt2; // by event; NULL takes all particles
  int64_t allowance;       // distances that an event may compute

  // By particle:
  int32_t *merged_into; // a lower label; its own for a jet; NO_LABEL if it took no part
  double *weights;
  int32_t *slot_of, *changed;
  Nearest *tournament; // two for each
  // By slot:
  Slots slots;
  int32_t *starts;
  // By event:
  Tiling *tilings;
  int64_t *n_distances; // zeroed. Beyond the allowance the event is left unfinished
} ClusteringArgs;

KERNEL_SIGNATURE(tile_particles, ClusteringArgs);    // for each event
KERNEL_SIGNATURE(cluster_particles, ClusteringArgs); // for each group of events
