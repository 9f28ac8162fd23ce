// A Kalman filter that takes the best hit and never branches. A thread makes this loop for a seed:
//
//   for each surface that the track crosses, until it leaves, turns back or has too many holes
//     carry the track and its covariance there
//     add the passing hit of least chi2, then the material, then hits of overlapping modules
//
// The plain search tries all hits of the layer. Here a grid gives those within the track's errors.
#include "kernels/following/follow.h"

#include "recoflow/team.h"

// An event has its earlier candidates, and then one for each seed.
STEP int32_t earlier_before(const FollowArgs *args, int32_t event) {
  return args->earlier.rows.offsets ? args->earlier.rows.offsets[event] : 0;
}

STEP void place_event(const FollowArgs *args, int32_t event) {
  args->offsets[event] = earlier_before(args, event) + args->seeds.rows.offsets[event];
}
ITEM_KERNEL(place_candidates, FollowArgs, place_event)

STEP int32_t seed_row(const FollowArgs *args, int32_t entry) {
  const int32_t row = args->seed_hits.hit_row[entry];
  return args->origins ? args->origins[row] : row;
}

// At a, on the helix through three points. Its tangent there is off the chord to c by half the
// turn.
FORMULA Helix helix_through(const Field *field, Vector a, Vector b, Vector c) {
  const double bx = (double)(b.x - a.x), by = (double)(b.y - a.y);
  const double cx = (double)(c.x - a.x), cy = (double)(c.y - a.y), chord = sqrt(cx * cx + cy * cy);
  const double sine = (bx * cy - by * cx) /
                      sqrt((bx * bx + by * by) * ((cx - bx) * (cx - bx) + (cy - by) * (cy - by)));
  const double k = 2 * sine / chord, cosine = sqrt(1 - sine * sine);
  Helix helix = {(double)a.x,
                 (double)a.y,
                 (double)a.z,
                 (cosine * cx + sine * cy) / chord,
                 (cosine * cy - sine * cx) / chord,
                 0,
                 0,
                 1,
                 field_at(field, (double)a.x, (double)a.y, (double)a.z)};
  set_cot(&helix, (double)(c.z - a.z) / (2 * path_of_angle(k, 0.5 * chord, cosine)));
  helix.u = -k / (helix.secant * (double)field_at(field, (double)b.x, (double)b.y, (double)b.z).z);
  return helix;
}

// The errors are wide, since the seed's hits are about to be counted again.
FORMULA TrackState state_of_seed(const FollowCuts *cuts, Helix helix) {
  TrackState state = {helix, {{0}}};
  const double g = helix.secant * helix.secant;
  const double position = (double)cuts->seed_error_position, angle = (double)cuts->seed_error_angle;
  const double relative = (double)cuts->seed_error_share * helix.u;
  const double absolute = (double)cuts->seed_error_q_over_pt;
  state.cov[PAR_D][PAR_D] = position * position;
  state.cov[PAR_PHI][PAR_PHI] = angle * angle;
  state.cov[PAR_Z][PAR_Z] = position * position * g;
  state.cov[PAR_COT][PAR_COT] = angle * angle * g;
  state.cov[PAR_U][PAR_U] = relative * relative + absolute * absolute / g;
  return state;
}

FORMULA LastState last_state_of(const TrackState *state) {
  const Helix *at = &state->at;
  LastState last = {(float)at->x,  (float)at->y,   (float)at->z, (float)at->tx,
                    (float)at->ty, (float)at->cot, (float)at->u, {0}};
  UNROLL for (int i = 0; i < N_PARS; i++) last.variances[i] = (float)state->cov[i][i];
  return last;
}

// The seed's hits, from `entry` to before `end`, are taken whatever their chi2; a second one in a
// layer is left to the search. Layers that the seed skips are searched like those beyond it. A
// looper is followed until it turns back.
STEP Stop walk_outwards(const FollowArgs *args, Walk *walk, int32_t entry, int32_t end,
                        LastState *last) {
  const Search *search = &args->search;
  const Tracker *tracker = &search->tracker;
  for (;;) {
    int32_t given = -1, surface = NO_SURFACE;
    for (; entry < end && given < 0; entry += given < 0) {
      const int32_t row = seed_row(args, entry);
      surface = tracker->surface_of_layer[search->points[row].layer];
      if (is_to_come(tracker, &walk->route, surface)) given = row;
    }
    const Helix *at = &walk->state.at;
    const double limit =
        given < 0 ? path_to_apex(at) : path_to_point(at, search->points[given].position);
    Route route = walk->route;
    const Crossing next = next_crossing(tracker, at, &route, limit);
    if (given < 0 && next.surface == NO_SURFACE)
      return is_looper(tracker, at) ? STOP_LOOPER : STOP_EDGE;
    if (given < 0 || (walk->n_hits > 0 && next.surface != NO_SURFACE && next.surface != surface)) {
      step_by(&tracker->field, &walk->state, next.path);
      walk->route = route, surface = next.surface, given = -1;
    }
    if (cross_surface(search, walk, surface, given)) *last = last_state_of(&walk->state);
    if (!(walk->chi2 >= 0)) return STOP_COVARIANCE;
    if (has_too_many_holes(search, walk)) return STOP_HOLES;
  }
}

FORMULA Fate fate_of(const FollowCuts *cuts, const Walk *walk, Stop stop) {
  if (stop == STOP_COVARIANCE) return FATE_COVARIANCE;
  if (walk->n_hits < cuts->min_track_hits) return FATE_HITS;
  return walk->chi2 < (double)cuts->max_chi2_per_hit * walk->n_hits ? FATE_UNDECIDED : FATE_CHI2;
}

STEP void follow_seed(const FollowArgs *args, int32_t seed) {
  const Search *search = &args->search;
  const int32_t event = event_of(args->seeds.rows, seed);
  const int32_t first = args->seeds.first_hit[seed], end = first + args->seeds.n_hits[seed];
  const Helix helix =
      helix_through(&search->tracker.field, search->points[seed_row(args, first)].position,
                    search->points[seed_row(args, first + (end - first) / 2)].position,
                    search->points[seed_row(args, end - 1)].position);
  Walk walk = {state_of_seed(&args->cuts, helix),
               start_route(&search->tracker, &helix, 1),
               event,
               args->found_rows + (int64_t)seed * most_hits(search),
               0,
               0,
               0,
               0,
               0};
  const Candidates *candidates = &args->candidates;
  const int32_t row = earlier_before(args, event + 1) + seed;
  const Stop stop = walk_outwards(args, &walk, first, end, &candidates->last[row]);
  const Fate fate = fate_of(&args->cuts, &walk, stop);
  candidates->pass[row] = (int16_t)args->pass;
  candidates->seed[row] = args->seeds.track[seed];
  candidates->first_hit[row] = candidates->n_hits[row] = (int16_t)walk.n_hits;
  candidates->n_layers[row] = (int16_t)walk.n_layers;
  candidates->n_holes[row] = (int16_t)walk.n_holes;
  candidates->chi2[row] = stop == STOP_COVARIANCE ? NAN : (float)walk.chi2;
  candidates->stop[row] = (int8_t)stop;
  candidates->fate[row] = (int8_t)fate;
  atomic_count_i64(&args->counters[event * N_FOLLOW_COUNTERS + stop]);
  if (args->cutflow) atomic_count_i64(&args->cutflow[fate]);
}

STEP void follow_group(const FollowArgs *args, int32_t group) {
  const int32_t first = group * WALKS_PER_GROUP;
  FOR_GROUP (seed, first, min_i32(first + WALKS_PER_GROUP, args->seeds.rows.count))
    follow_seed(args, seed);
}
GROUP_KERNEL(follow_seeds, FollowArgs, follow_group, WALKS_PER_GROUP)

#define COPY_COLUMN(Type, name, unit, meaning) args->candidates.name[to] = args->earlier.name[from];

STEP void copy_candidate(const FollowArgs *args, int32_t from) {
  const int32_t to = from + args->seeds.rows.offsets[event_of(args->earlier.rows, from)];
  CANDIDATE_COLUMNS(COPY_COLUMN)
  args->candidates.first_hit[to] = args->earlier.n_hits[from];
}
ITEM_KERNEL(copy_candidates, FollowArgs, copy_candidate)

STEP void list_hits_of(const FollowArgs *args, int32_t row) {
  const int32_t event = event_of(args->candidates.rows, row);
  const int32_t seed = row - earlier_before(args, event + 1);
  const int32_t first_seed = args->seeds.rows.offsets[event];
  const int32_t *hit_rows =
      seed >= first_seed ? args->found_rows + (int64_t)seed * most_hits(&args->search)
                         : args->earlier_hits.hit_row + args->earlier.first_hit[row - first_seed];
  for (int32_t i = 0; i < args->candidates.n_hits[row]; i++)
    put_hit(&args->candidate_hits, args->candidates.first_hit[row], row - args->offsets[event], i,
            hit_rows[i], args->search.points);
}
ITEM_KERNEL(list_candidate_hits, FollowArgs, list_hits_of)
