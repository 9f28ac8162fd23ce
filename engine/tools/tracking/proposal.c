#include "engine/tools/tracking/proposal.h"

#include <stdlib.h>

#include "recoflow/tracking/arcs.h"

// What the doublet cuts look at. `curvature` is that of the circle through the beam line.
enum { INNER_Z, DELTA_R, DELTA_PHI, ABS_Z0, CURVATURE, N_QUANTITIES };
struct Measurement {
  float values[N_QUANTITIES];
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// ---- Learning ----

typedef struct {
  int64_t particle;
  float z; // where it was made
} Origin;

typedef struct {
  int64_t particle;
  float distance; // squared, from the particle's origin
  int32_t row;
} TrueHit;

static int by_particle(const void *a, const void *b) {
  return ORDER(((const Origin *)a)->particle, ((const Origin *)b)->particle);
}

static int along_particles(const void *first, const void *second) {
  const TrueHit *a = first, *b = second;
  if (a->particle != b->particle) return ORDER(a->particle, b->particle);
  return a->distance != b->distance ? ORDER(a->distance, b->distance) : ORDER(a->row, b->row);
}

static double length_of(const float *x, const float *y, int32_t row) {
  return x && y ? (double)sqrtf(x[row] * x[row] + y[row] * y[row]) : 0;
}

static bool is_chosen(const ProposalRules *rules, const ProposalParticles *particles, int32_t row) {
  const double pt =
      particles->pt ? (double)particles->pt[row] : length_of(particles->px, particles->py, row);
  return pt > rules->min_pt && !(particles->secondary && particles->secondary[row]) &&
         length_of(particles->vx, particles->vy, row) <= rules->max_radius;
}

static ProposedPair *pair_between(Proposal *proposal, int32_t inner, int32_t outer) {
  for (int i = 0; i < proposal->n_pairs; i++)
    if (proposal->pairs[i].inner == inner && proposal->pairs[i].outer == outer)
      return &proposal->pairs[i];
  ProposedPair *pair = APPEND(proposal->pool, proposal->pairs, proposal->n_pairs);
  *pair = (ProposedPair){.inner = inner, .outer = outer};
  return pair;
}

// The cuts on arcs, solved for their limits.
static void measure_doublet(RfPool *pool, ProposedPair *pair, const ProposalHits *hits,
                            int32_t inner, int32_t outer) {
  const float r_inner = hits->r[inner], r_outer = hits->r[outer], dr = r_outer - r_inner;
  if (!(dr > 0)) return;
  const float iphi = (float)iphi_distance(hits->iphi[inner], hits->iphi[outer]);
  const Arcs arcs = arcs_of(r_inner, r_outer, iphi * RADIANS_PER_IPHI);
  *APPEND(pool, pair->doublets, pair->n_doublets) = (struct Measurement){{
      [INNER_Z] = hits->z[inner],
      [DELTA_R] = dr,
      [DELTA_PHI] = iphi,
      [ABS_Z0] = fabsf(scaled_z0(arcs, hits->z[inner], hits->z[outer])) / arcs.dphi,
      [CURVATURE] = 2 * arcs.sine / sqrtf(arcs.chord_squared),
  }};
}

static const TrueHit *end_of_layer(const ProposalHits *hits, const TrueHit *begin,
                                   const TrueHit *end) {
  const TrueHit *hit = begin;
  while (hit < end && hits->layer[hit->row] == hits->layer[begin->row]) hit++;
  return hit;
}

// Each step from one layer to the next gives a doublet, from the last hit to the first.
static void follow_particle(Proposal *proposal, const ProposalHits *hits, const TrueHit *begin,
                            const TrueHit *end) {
  const TrueHit *second = end_of_layer(hits, begin, end);
  proposal->n_particles += second < end;
  for (const TrueHit *outer = second; outer < end; outer = end_of_layer(hits, outer, end)) {
    const int32_t inner_row = outer[-1].row;
    ProposedPair *pair = pair_between(proposal, hits->layer[inner_row], hits->layer[outer->row]);
    pair->n_particles++;
    pair->n_starting += outer == second;
    measure_doublet(proposal->pool, pair, hits, inner_row, outer->row);
  }
}

void learn_from_event(Proposal *proposal, const ProposalHits *hits, int32_t first_hit,
                      int32_t n_hits, const ProposalParticles *particles, int32_t first_particle,
                      int32_t n_particles) {
  RfPool *pool = rf_pool_new(proposal->pool);
  Origin *origins = NEW(pool, Origin, n_particles);
  TrueHit *true_hits = NEW(pool, TrueHit, n_hits);
  size_t n_origins = 0, count = 0;
  for (int32_t row = first_particle; row < first_particle + n_particles; row++)
    if (is_chosen(&proposal->rules, particles, row))
      origins[n_origins++] =
          (Origin){particles->particle[row], particles->vz ? particles->vz[row] : 0};
  qsort(origins, n_origins, sizeof *origins, by_particle);
  for (int32_t row = first_hit; row < first_hit + n_hits; row++) {
    const Origin wanted = {.particle = hits->particle[row]};
    const Origin *origin = bsearch(&wanted, origins, n_origins, sizeof wanted, by_particle);
    if (!origin) continue;
    const float dz = hits->z[row] - origin->z;
    true_hits[count++] = (TrueHit){wanted.particle, hits->r[row] * hits->r[row] + dz * dz, row};
  }
  qsort(true_hits, count, sizeof *true_hits, along_particles);
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && true_hits[end].particle == true_hits[begin].particle) end++;
    follow_particle(proposal, hits, true_hits + begin, true_hits + end);
  }
  rf_pool_free(pool);
}

// ---- Choosing pairs ----

static int by_layers(const void *first, const void *second) {
  const ProposedPair *a = first, *b = second;
  return a->inner != b->inner ? ORDER(a->inner, b->inner) : ORDER(a->outer, b->outer);
}

static int commonest_first(const void *first, const void *second) {
  const ProposedPair *a = first, *b = second;
  return a->n_particles != b->n_particles ? ORDER(b->n_particles, a->n_particles) : by_layers(a, b);
}

// `tried` marks the pairs that are known to lead elsewhere.
static bool leads_to(const ProposedPair *pairs, int count, int32_t from, int32_t to, bool *tried) {
  for (int i = 0; i < count && from != to; i++) {
    if (pairs[i].inner != from || tried[i]) continue;
    tried[i] = true;
    if (leads_to(pairs, count, pairs[i].outer, to, tried)) return true;
  }
  return from == to;
}

// Tracks are paths of pairs, so of the pairs that would form a loop the rarest is left out.
static void choose_pairs(Proposal *proposal) {
  const double least = proposal->rules.min_share * (double)proposal->n_particles;
  ProposedPair *pairs = proposal->pairs;
  qsort(pairs, (size_t)proposal->n_pairs, sizeof *pairs, commonest_first);
  int kept = 0;
  for (int i = 0; i < proposal->n_pairs; i++) {
    ProposedPair pair = pairs[i];
    if ((double)pair.n_particles < least || pair.n_doublets == 0) continue;
    if (leads_to(pairs, kept, pair.outer, pair.inner, NEW(proposal->pool, bool, kept))) continue;
    pair.starts = pair.n_starting > 0 && (double)pair.n_starting >= least;
    pairs[kept++] = pair;
  }
  proposal->n_pairs = kept;
  qsort(pairs, (size_t)kept, sizeof *pairs, by_layers);
}

// ---- Windows ----

// Other events will reach a little further than these.
static const double margin = 0.1;
// A disk's window has no width to take a margin from, so it gets this share of its |z|.
static const double least_z_margin = 0.01;
// All particles of a collision have its z0, so a few events do not show the tails of the beam spot.
static const double beam_sigmas = 3.5;

static int rising(const void *a, const void *b) {
  return ORDER(*(const float *)a, *(const float *)b);
}

// The value that this share of the pairs' doublets do not exceed, or (sign -1) do not fall below.
static double quantile(const Proposal *proposal, const ProposedPair *pairs, int n_pairs,
                       int quantity, float sign) {
  RfPool *pool = rf_pool_new(proposal->pool);
  size_t count = 0;
  for (int i = 0; i < n_pairs; i++) count += (size_t)pairs[i].n_doublets;
  float *values = NEW(pool, float, count), *next = values;
  for (const ProposedPair *pair = pairs; pair < pairs + n_pairs; pair++)
    for (int i = 0; i < pair->n_doublets; i++) *next++ = sign * pair->doublets[i].values[quantity];
  qsort(values, count, sizeof *values, rising);
  const float value = sign * values[(size_t)ceil(proposal->rules.coverage * (double)(count - 1))];
  rf_pool_free(pool);
  return (double)value;
}

static double upper_limit(const Proposal *proposal, const ProposedPair *pairs, int n_pairs,
                          int quantity) {
  return quantile(proposal, pairs, n_pairs, quantity, 1) * (1 + margin);
}

static double rms_z0(const Proposal *proposal) {
  double sum = 0, count = 0;
  for (const ProposedPair *pair = proposal->pairs; pair < proposal->pairs + proposal->n_pairs;
       pair++)
    for (int i = 0; i < pair->n_doublets; i++, count++)
      sum += pow((double)pair->doublets[i].values[ABS_Z0], 2);
  return sqrt(sum / count);
}

void finish_proposal(Proposal *proposal) {
  if (proposal->n_pairs) choose_pairs(proposal);
  if (!proposal->n_pairs) return;
  for (ProposedPair *pair = proposal->pairs; pair < proposal->pairs + proposal->n_pairs; pair++) {
    const double low = quantile(proposal, pair, 1, INNER_Z, -1);
    const double high = quantile(proposal, pair, 1, INNER_Z, 1);
    const double room = fmax(margin * (high - low) / 2, least_z_margin * fmax(-low, high));
    pair->z_min = low - room;
    pair->z_max = high + room;
    pair->dr_max = upper_limit(proposal, pair, 1, DELTA_R);
    pair->phi_cut = upper_limit(proposal, pair, 1, DELTA_PHI);
  }
  proposal->z0_cut = fmax(upper_limit(proposal, proposal->pairs, proposal->n_pairs, ABS_Z0),
                          beam_sigmas * rms_z0(proposal));
  proposal->min_radius = 1 / upper_limit(proposal, proposal->pairs, proposal->n_pairs, CURVATURE);
}
