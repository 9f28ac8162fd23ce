#include "engine/tools/tracking/proposal.h"

#include <stdlib.h>

#include "engine/base/order.h"
#include "recoflow/tracking/arcs.h"

// hypot() would tie the tarball and the wheel to glibc 2.35.
static double hypotenuse(double x, double y) { return sqrt(x * x + y * y); }

// ---- Learning ----

typedef struct {
  int64_t particle;
  float z; // where it was made
} Origin;

typedef struct {
  int64_t particle;
  float origin;   // its z
  float distance; // squared, from there
  int32_t row;
} TrueHit;

static int by_particle(const void *a, const void *b) {
  return COMPARED(((const Origin *)a)->particle, ((const Origin *)b)->particle);
}

static int along_particles(const void *first, const void *second) {
  const TrueHit *a = first, *b = second;
  if (a->particle != b->particle) return COMPARED(a->particle, b->particle);
  return a->distance != b->distance ? COMPARED(a->distance, b->distance) : COMPARED(a->row, b->row);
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

static double softest_curvature(const ProposalRules *rules) {
  return rules->min_pt > 0 ? fabs(rules->b_field) / rules->min_pt : 0;
}

// The angle at the beam line between a track's first direction and where it reaches this radius.
static double turn_at(float radius, double curvature) {
  return asin(fmin(0.5 * curvature * (double)radius, 1));
}

// The cuts on arcs, solved for their limits. An `origin` that is NaN becomes this doublet's z0.
static void measure_doublet(Proposal *proposal, ProposedPair *pair, const ProposalHits *hits,
                            int32_t inner, int32_t outer, float *origin) {
  RfPool *pool = proposal->pool;
  const float r_inner = hits->r[inner], r_outer = hits->r[outer], dr = r_outer - r_inner;
  if (!(dr > 0)) return;
  const float iphi = (float)iphi_distance(hits->iphi[inner], hits->iphi[outer]);
  const Arcs arcs = arcs_of(r_inner, r_outer, iphi * RADIANS_PER_IPHI);
  const float z0 = scaled_z0(arcs, hits->z[inner], hits->z[outer]) / arcs.dphi;
  const double softest = softest_curvature(&proposal->rules);
  if (isnan(*origin)) *origin = z0;
  add_measured(pool, &pair->inner_z, (double)hits->z[inner]);
  add_measured(pool, &pair->delta_r, (double)dr);
  add_measured(pool, &pair->delta_phi, (double)iphi);
  add_measured(pool, &pair->softest_phi,
               (turn_at(r_outer, softest) - turn_at(r_inner, softest)) / (double)RADIANS_PER_IPHI);
  add_measured(pool, &pair->z0_error, (double)fabsf(z0 - *origin));
  add_measured(pool, &pair->curvature, (double)(2 * arcs.sine / sqrtf(arcs.chord_squared)));
}

static double arc_over(double chord, double curvature) {
  const double sine = fmin(fmax(0.5 * chord * fabs(curvature), 1e-6), 1);
  return chord * asin(sine) / sine;
}

// The cuts of kernels/tracking/link_cuts.h, solved for their limits.
static void measure_triplet(Proposal *proposal, const ProposalHits *hits, int32_t first,
                            int32_t middle, int32_t last) {
  if (!(hits->r[first] < hits->r[middle] && hits->r[middle] < hits->r[last])) return;
  const double x = (double)hits->x[middle], y = (double)hits->y[middle];
  const double ux = (double)hits->x[first] - x, uy = (double)hits->y[first] - y;
  const double vx = (double)hits->x[last] - x, vy = (double)hits->y[last] - y;
  const double uu = ux * ux + uy * uy, vv = vx * vx + vy * vy;
  const double f = uu * vy - vv * uy, g = uu * vx - vv * ux, norm = 1 / hypotenuse(f, g);
  const double k = 2 * (ux * vy - uy * vx) * norm;
  const double approach = fabs(k * (x * x + y * y) + 2 * norm * (f * x - g * y)) /
                          (1 + hypotenuse(k * x + norm * f, k * y - norm * g));
  const double before = arc_over(sqrt(uu), k), after = arc_over(sqrt(vv), k), span = before + after;
  const double rise = (double)(hits->z[middle] - hits->z[first]);
  const double next_rise = (double)(hits->z[last] - hits->z[middle]);
  const double kink = fabs(next_rise * before - rise * after) * align_pt_of(&proposal->rules) /
                      (span * hypotenuse(span, rise + next_rise));
  add_measured(proposal->pool, &proposal->curvature, fabs(k));
  add_measured(proposal->pool, &proposal->layers[hits->layer[first]].approach, approach);
  add_measured(proposal->pool, &proposal->layers[hits->layer[middle]].kink, kink);
}

static const TrueHit *end_of_layer(const ProposalHits *hits, const TrueHit *begin,
                                   const TrueHit *end) {
  const TrueHit *hit = begin;
  while (hit < end && hits->layer[hit->row] == hits->layer[begin->row]) hit++;
  return hit;
}

// Each step from one layer to the next gives a doublet, from the last hit to the first. With the
// hit before it gives a triplet.
static void follow_particle(Proposal *proposal, const ProposalHits *hits, const TrueHit *begin,
                            const TrueHit *end) {
  const TrueHit *second = end_of_layer(hits, begin, end), *before = NULL;
  if (second == end) return;
  proposal->n_particles++;
  float origin = begin->origin;
  for (const TrueHit *outer = second; outer < end; outer = end_of_layer(hits, outer, end)) {
    const TrueHit *inner = outer - 1;
    ProposedPair *pair = pair_between(proposal, hits->layer[inner->row], hits->layer[outer->row]);
    pair->n_particles++;
    pair->n_starting += outer == second;
    measure_doublet(proposal, pair, hits, inner->row, outer->row, &origin);
    if (before) measure_triplet(proposal, hits, before->row, inner->row, outer->row);
    before = inner;
  }
  add_measured(proposal->pool, &proposal->origin, (double)fabsf(origin));
}

static Range including(Range range, bool is_empty, float value) {
  const double at = (double)value;
  return is_empty ? (Range){at, at} : (Range){fmin(range.low, at), fmax(range.high, at)};
}

static void place_layer(Proposal *proposal, const ProposalHits *hits, int32_t row) {
  ProposedLayer *layer = &proposal->layers[hits->layer[row]];
  const Vector beam = proposal->rules.beam_spot;
  const float x = hits->x[row] + beam.x, y = hits->y[row] + beam.y;
  layer->r = including(layer->r, layer->n_hits == 0, sqrtf(x * x + y * y));
  layer->z = including(layer->z, layer->n_hits == 0, hits->z[row] + beam.z);
  layer->n_hits++;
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
    place_layer(proposal, hits, row);
    const Origin wanted = {.particle = hits->particle[row]};
    const Origin *origin = bsearch(&wanted, origins, n_origins, sizeof wanted, by_particle);
    if (!origin || !proposal->rules.seeding[hits->layer[row]]) continue;
    const float dz = hits->z[row] - origin->z;
    true_hits[count++] = (TrueHit){wanted.particle, particles->vz ? origin->z : NAN,
                                   hits->r[row] * hits->r[row] + dz * dz, row};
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
  return a->inner != b->inner ? COMPARED(a->inner, b->inner) : COMPARED(a->outer, b->outer);
}

static int commonest_first(const void *first, const void *second) {
  const ProposedPair *a = first, *b = second;
  return a->n_particles != b->n_particles ? COMPARED(b->n_particles, a->n_particles)
                                          : by_layers(a, b);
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
    if ((double)pair.n_particles < least || pair.delta_r.count == 0) continue;
    if (leads_to(pairs, kept, pair.outer, pair.inner, NEW(proposal->pool, bool, kept))) continue;
    pair.starts = proposal->rules.starts_anywhere ||
                  (pair.n_starting > 0 && (double)pair.n_starting >= least);
    pairs[kept++] = pair;
  }
  proposal->n_pairs = kept;
  qsort(pairs, (size_t)kept, sizeof *pairs, by_layers);
}

// ---- Limits ----

// A disk's window has no width to take a margin from, so it gets this share of its |z|.
static const double least_z_margin = 0.01;
// All particles of a collision have its z, so a few events do not show the tails of the beam spot.
static const double beam_sigmas = 3.5;
// Hits without errors would give limits that rounding decides.
static const double least_theta_cut = 1e-4, least_dca_cut = 0.01, least_curvature = 1e-5;

static double beam_length(Measured origins, double coverage) {
  double sum = 0;
  for (int i = 0; i < origins.count; i++) sum += pow((double)origins.values[i], 2);
  return fmax(quantile(origins, coverage) * (1 + LIMIT_MARGIN),
              beam_sigmas * sqrt(sum / origins.count));
}

// A pair that few particles use has seldom seen one as soft as min_pt.
static double curvature_limit(const ProposalRules *rules, Measured curvature) {
  return fmax(quantile(curvature, rules->coverage), softest_curvature(rules)) * (1 + LIMIT_MARGIN);
}

static void set_windows(const ProposalRules *rules, double beam, ProposedPair *pair) {
  const double coverage = rules->coverage;
  const Range z = bounded_range(pair->inner_z, coverage);
  const double middle = (z.low + z.high) / 2, least_room = least_z_margin * fabs(middle);
  pair->z_min = fmin(z.low, quantile(pair->inner_z, 1 - coverage) - least_room);
  pair->z_max = fmax(z.high, quantile(pair->inner_z, coverage) + least_room);
  pair->dr_max = fmax(bounded_range(pair->delta_r, coverage).high,
                      quantile(pair->delta_r, coverage) * (1 + LIMIT_MARGIN));
  pair->phi_cut = fmax(quantile(pair->delta_phi, coverage), quantile(pair->softest_phi, coverage)) *
                  (1 + LIMIT_MARGIN);
  pair->z0_cut = hypotenuse(beam, tail_limit(pair->z0_error, coverage));
  pair->max_curvature = curvature_limit(rules, pair->curvature);
}

void finish_proposal(Proposal *proposal) {
  const ProposalRules *rules = &proposal->rules;
  if (proposal->n_pairs) choose_pairs(proposal);
  if (!proposal->n_pairs) return;
  const double beam = beam_length(proposal->origin, rules->coverage);
  proposal->max_zip = beam;
  for (ProposedPair *pair = proposal->pairs; pair < proposal->pairs + proposal->n_pairs; pair++) {
    set_windows(rules, beam, pair);
    if (pair->starts) proposal->max_zip = fmax(proposal->max_zip, pair->z0_cut);
  }
  for (ProposedLayer *layer = proposal->layers; layer < proposal->layers + proposal->n_layers;
       layer++) {
    if (layer->kink.count)
      layer->theta_cut = fmax(tail_limit(layer->kink, rules->coverage), least_theta_cut);
    if (layer->approach.count)
      layer->dca_cut = fmax(tail_limit(layer->approach, rules->coverage), least_dca_cut);
  }
  proposal->max_curvature = fmax(curvature_limit(rules, proposal->curvature), least_curvature);
}
