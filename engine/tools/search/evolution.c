// After a few points anywhere in the ranges, each new one is a change of a point on the front. Half
// start from the best one so far, which refines the choice; the others move the front, most of all
// near it.
#include "engine/tools/search/evolution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROPOSAL_TRIES = 200, SCOUTS = 12, FRONT_DRAWS = 3 };
static const double chance_of_best = 0.5, chance_of_mate = 0.3;
// A step's width, as a share of the range, is uniform in its logarithm.
static const double least_width = 0.03, most_over_least_width = 12;

void seed_evolution(Evolution *search, int64_t seed) {
  const uint64_t mixed = ((uint64_t)seed + 1) * 0x9e3779b97f4a7c15u;
  for (int i = 0; i < 3; i++) search->random[i] = (unsigned short)(mixed >> (16 * (i + 1)));
}

static double uniform(Evolution *search) { return erand48(search->random); }

// Near enough to a unit Gaussian.
static double bell(Evolution *search) {
  double sum = -6;
  for (int i = 0; i < 12; i++) sum += uniform(search);
  return sum;
}

static bool dominates(const Evolution *search, int a, int b) {
  bool better = a < b; // of equal points, the first stands for all
  for (int c = 0; c < search->n_costs; c++) {
    if (search->candidates[a].costs[c] > search->candidates[b].costs[c]) return false;
    better |= search->candidates[a].costs[c] < search->candidates[b].costs[c];
  }
  return better;
}

bool is_on_front(const Evolution *search, int candidate) {
  for (int other = 0; other < search->count; other++)
    if (dominates(search, other, candidate)) return false;
  return true;
}

static double score(const Evolution *search, const double *ideal, const Candidate *candidate) {
  if (search->deciding_cost >= 0) return candidate->costs[search->deciding_cost];
  double sum = 0;
  for (int c = 0; c < search->n_costs; c++) sum += pow(candidate->costs[c] - ideal[c], 2);
  return isnan(sum) ? HUGE_VAL : sum;
}

int best_candidate(const Evolution *search) {
  double ideal[search->n_costs];
  for (int c = 0; c < search->n_costs; c++) {
    ideal[c] = HUGE_VAL;
    for (int i = 0; i < search->count; i++)
      ideal[c] = fmin(ideal[c], search->candidates[i].costs[c]);
  }
  int best = 0;
  for (int i = 1; i < search->count; i++) {
    const Candidate *rival = &search->candidates[i], *holder = &search->candidates[best];
    const double lead = score(search, ideal, holder) - score(search, ideal, rival);
    if (rival->shortfall != holder->shortfall
            ? rival->shortfall < holder->shortfall
            : lead > 0 || (lead == 0 && dominates(search, i, best)))
      best = i;
  }
  return best;
}

static double distance(const Evolution *search, int a, int b) {
  double sum = 0;
  for (int c = 0; c < search->n_costs; c++)
    sum += fabs(search->candidates[a].costs[c] - search->candidates[b].costs[c]);
  return sum;
}

// Of a few points drawn from the front, the nearest to the best one.
static const double *front_member(Evolution *search, int best) {
  int nearest = -1;
  for (int drawn = 0; drawn < FRONT_DRAWS;) {
    const int pick = (int)(uniform(search) * search->count);
    if (!is_on_front(search, pick)) continue;
    if (drawn++ == 0 || distance(search, pick, best) < distance(search, nearest, best))
      nearest = pick;
  }
  return search->candidates[nearest].position;
}

// Wide positive ranges are searched in their logarithm.
static double moved(const Axis *axis, double value, double step) {
  if (axis->low > 0 && axis->high >= 10 * axis->low)
    return value * pow(axis->high / axis->low, step);
  return value + step * (axis->high - axis->low);
}

// Three significant digits make YAML that people can read.
static double settled(const Axis *axis, double value) {
  char digits[32];
  const double resolution = (axis->high - axis->low) / fmax(fabs(value), 1e-300);
  snprintf(digits, sizeof digits, "%.*g", resolution < 0.1 ? 6 : 3, value);
  return fmin(fmax(axis->whole ? round(value) : strtod(digits, NULL), axis->low), axis->high);
}

static void scout(Evolution *search, double *position) {
  for (int a = 0; a < search->n_axes; a++) {
    const Axis *axis = &search->axes[a];
    position[a] = settled(axis, moved(axis, axis->low, uniform(search)));
  }
}

static void breed(Evolution *search, double *child) {
  const int best = best_candidate(search);
  const double *parent = uniform(search) < chance_of_best ? search->candidates[best].position
                                                          : front_member(search, best);
  const double *mate = uniform(search) < chance_of_mate ? front_member(search, best) : parent;
  const double width = least_width * pow(most_over_least_width, uniform(search));
  const double chance = (1 + 3 * uniform(search)) / (search->n_axes + 1);
  for (int a = 0; a < search->n_axes; a++) {
    const Axis *axis = &search->axes[a];
    child[a] = fmin(fmax((uniform(search) < 0.5 ? parent : mate)[a], axis->low), axis->high);
    if (uniform(search) < chance)
      child[a] = settled(axis, moved(axis, child[a], width * bell(search)));
  }
}

static bool was_tried(const Evolution *search, const double *position) {
  for (int i = 0; i < search->count; i++)
    if (memcmp(search->candidates[i].position, position,
               (size_t)search->n_axes * sizeof *position) == 0)
      return true;
  return false;
}

Candidate *propose_candidate(Evolution *search) {
  double *position = NEW(search->pool, double, search->n_axes);
  for (int a = 0; a < search->n_axes; a++) position[a] = search->axes[a].start;
  for (int tries = 0; was_tried(search, position); tries++) {
    if (tries == PROPOSAL_TRIES) return NULL;
    (search->count <= SCOUTS ? scout : breed)(search, position);
  }
  Candidate *candidate = APPEND(search->pool, search->candidates, search->count);
  *candidate = (Candidate){position, NEW(search->pool, double, search->n_costs), 0};
  return candidate;
}
