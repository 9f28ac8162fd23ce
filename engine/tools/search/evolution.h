// A seeded search for the Pareto front of several costs over a box of parameters.
#pragma once

#include <stdint.h>

#include "recoflow/text.h"

typedef struct {
  const char *name;
  double low, high, start;
  bool whole;
} Axis;

typedef struct {
  double *position; // by axis
  double *costs;    // lower is better; +infinity if unknown
  double shortfall; // how far it misses the requirements; 0 if it meets them
} Candidate;

typedef struct {
  RfPool *pool;
  int n_axes, n_costs;
  Axis *axes;
  // The cost that decides among points that meet the requirements, or -1 for the one nearest to
  // the best of every cost.
  int deciding_cost;
  unsigned short random[3];
  int count;
  Candidate *candidates;
} Evolution;

void seed_evolution(Evolution *search, int64_t seed);

// Adds an untried position, first of all the start; the caller then fills in its costs. NULL if it
// finds none, as in a small box of whole numbers.
Candidate *propose_candidate(Evolution *search);

// Whether no other candidate is as good in every cost and better in one.
bool is_on_front(const Evolution *search, int candidate);
int best_candidate(const Evolution *search);
