// A Kalman filter against the flight. A thread makes this loop for an accepted candidate:
//
//   for each surface from its last hit to the beam line
//     carry the track there, and add its hits and the material
//     inside its first hit, search the unused hits for more
#include "kernels/following/refit.h"

#include "kernels/tracking/track_fit.h"
#include "recoflow/team.h"

// The outward fit is forgotten, but for a start near the truth.
FORMULA TrackState state_to_refit(const RefitArgs *args, const LastState *last) {
  const double x = (double)last->x, y = (double)last->y, z = (double)last->z;
  const double tx = (double)last->tx, ty = (double)last->ty, length = sqrt(tx * tx + ty * ty);
  TrackState state = {{x, y, z, tx / length, ty / length, 0, (double)last->u, 1,
                       field_at(&args->search.tracker.field, x, y, z)},
                      {{0}}};
  set_cot(&state.at, (double)last->cot);
  UNROLL for (int i = 0; i < N_PARS; i++) state.cov[i][i] =
      (double)args->cuts.refit_inflation * (double)last->variances[i];
  return state;
}

FORMULA int32_t hits_on_layer(const Measurement *points, const int32_t *rows, int32_t last) {
  int32_t first = last;
  while (first > 0 && points[rows[first - 1]].layer == points[rows[last]].layer) first--;
  return last - first + 1;
}

// A layer's hits share its material. That is reckoned with the outward fit's momentum, since this
// fit knows none at first.
STEP void filter_inwards(const Search *search, Walk *walk, const int32_t *rows, int32_t n_hits) {
  const Tracker *tracker = &search->tracker;
  TrackState *state = &walk->state;
  double u = state->at.u;
  for (int32_t next = n_hits - 1; next >= 0 && walk->chi2 >= 0;) {
    const Measurement *hit = &search->points[rows[next]];
    int32_t surface = tracker->surface_of_layer[hit->layer], count = 0;
    const Crossing between =
        next_crossing(tracker, &state->at, &walk->route, path_to_point(&state->at, hit->position));
    if (next < n_hits - 1 && between.surface != NO_SURFACE && between.surface != surface) {
      step_by(&tracker->field, state, between.path);
      surface = between.surface;
    } else {
      count = hits_on_layer(search->points, rows, next);
    }
    pass_surface(tracker, &walk->route, surface);
    Passage passage = {0, 0};
    for (int32_t nth = 0; nth < max_i32(count, 1); nth++) {
      if (count) walk->chi2 += add_hit(&tracker->field, state, &search->points[rows[next--]]);
      if (nth == 0)
        passage =
            passage_through(&tracker->surfaces[surface], &state->at, tracker->material, (float)u);
      u *= add_material(state, passage, -1.0 / max_i32(count, 1));
    }
  }
}

STEP void walk_to_beam(const Search *search, Walk *walk) {
  const Tracker *tracker = &search->tracker;
  const Helix *at = &walk->state.at;
  while (walk->chi2 >= 0) {
    const Crossing next =
        next_crossing(tracker, at, &walk->route, path_to_point(at, tracker->beam_spot));
    if (next.surface == NO_SURFACE) break;
    step_by(&tracker->field, &walk->state, next.path);
    cross_surface(search, walk, next.surface, -1);
  }
  step_to_point(&tracker->field, &walk->state, tracker->beam_spot);
}

// tip is -d, and q/pt is u secant.
FORMULA FinalFit fit_at_beam(const Walk *walk, Vector beam, int32_t n_hits) {
  const Helix *at = &walk->state.at;
  const double(*c)[N_PARS] = walk->state.cov;
  const double by_u = at->secant, by_cot = at->u * at->cot / at->secant;
  double with_q[N_PARS];
  UNROLL for (int i = 0; i < N_PARS; i++) with_q[i] =
      by_u * c[i][PAR_U] + by_cot * covariance_of(&walk->state, i, PAR_COT);
  FinalFit final;
  TrackFit *fit = &final.fit;
  fit->q_over_pt = (float)(at->u * at->secant);
  fit->pt = 1 / fabsf(fit->q_over_pt);
  fit->cot_theta = (float)at->cot;
  fit->phi = (float)atan2_f64(at->ty, at->tx);
  fit->tip = (float)-left_of(at, at->x - (double)beam.x, at->y - (double)beam.y);
  fit->zip = (float)(at->z - (double)beam.z);
  fit->chi2 = (float)(walk->chi2 / (2 * n_hits - N_PARS));
  fit->var_q_over_pt = (float)(by_u * with_q[PAR_U] + by_cot * with_q[PAR_COT]);
  fit->var_cot_theta = (float)c[PAR_COT][PAR_COT];
  fit->var_phi = (float)c[PAR_PHI][PAR_PHI];
  fit->var_tip = (float)c[PAR_D][PAR_D];
  fit->var_zip = (float)c[PAR_Z][PAR_Z];
  fit->cov_phi_tip = (float)-c[PAR_D][PAR_PHI];
  fit->cov_phi_q_over_pt = (float)with_q[PAR_PHI];
  fit->cov_tip_q_over_pt = (float)-with_q[PAR_D];
  fit->cov_cot_theta_zip = (float)c[PAR_Z][PAR_COT];
  final.cov_phi_cot_theta = (float)c[PAR_PHI][PAR_COT];
  final.cov_phi_zip = (float)c[PAR_PHI][PAR_Z];
  final.cov_tip_cot_theta = (float)-c[PAR_D][PAR_COT];
  final.cov_tip_zip = (float)-c[PAR_D][PAR_Z];
  final.cov_q_over_pt_cot_theta = (float)with_q[PAR_COT];
  final.cov_q_over_pt_zip = (float)with_q[PAR_Z];
  final.added_hits = (int16_t)walk->n_hits;
  final.added_layers = (int16_t)walk->n_layers;
  final.n_holes = (int16_t)walk->n_holes;
  return final;
}

FORMULA RefitCut first_failed_refit_cut(const RefitCuts *cuts, const Walk *walk,
                                        const TrackFit *fit) {
  if (!(walk->chi2 >= 0) || !is_positive_definite(walk->state)) return REFIT_COVARIANCE;
  if (!(fit->chi2 < cuts->refit_max_chi2)) return REFIT_CHI2;
  if (!(fabsf(fit->tip) < cuts->refit_max_tip)) return REFIT_TIP;
  return fit->pt > cuts->refit_min_pt ? REFIT_PASSED : REFIT_PT;
}

STEP void refit_candidate(const RefitArgs *args, int32_t row) {
  const Search *search = &args->search;
  const Candidates *candidates = &args->candidates;
  args->track_starts[row] = args->hit_starts[row] = 0;
  args->refits.failed_cut[row] = -1;
  if (candidates->fate[row] != FATE_ACCEPTED) return;

  const TrackState start = state_to_refit(args, &candidates->last[row]);
  Walk walk = {start,
               start_route(&search->tracker, &start.at, -1),
               event_of(candidates->rows, row),
               args->found_rows + (int64_t)row * most_hits(search),
               0,
               0,
               candidates->n_holes[row],
               0,
               0};
  filter_inwards(search, &walk, args->candidate_hits.hit_row + candidates->first_hit[row],
                 candidates->n_hits[row]);
  walk_to_beam(search, &walk);
  const int32_t n_hits = candidates->n_hits[row] + walk.n_hits;
  const FinalFit final = fit_at_beam(&walk, search->tracker.beam_spot, n_hits);
  const RefitCut cut = first_failed_refit_cut(&args->cuts, &walk, &final.fit);
  args->fits[row] = final;
  args->refits.failed_cut[row] = (int8_t)cut;
  int64_t *counters = args->counters + walk.event * N_REFIT_COUNTERS;
  if (args->cutflow) atomic_count_i64(&args->cutflow[cut]);
  if (cut == REFIT_COVARIANCE) atomic_add_i64(&counters[FAILED_FITS_COUNTER], 1);
  if (cut != REFIT_PASSED) return;
  if (walk.n_hits) atomic_add_i64(&counters[ADDED_HITS_COUNTER], walk.n_hits);
  args->track_starts[row] = 1;
  args->hit_starts[row] = n_hits;
}

STEP void refit_group(const RefitArgs *args, int32_t group) {
  const int32_t first = group * WALKS_PER_GROUP;
  FOR_GROUP (row, first, min_i32(first + WALKS_PER_GROUP, args->candidates.rows.count))
    refit_candidate(args, row);
}
GROUP_KERNEL(refit_candidates, RefitArgs, refit_group, WALKS_PER_GROUP)

#define STORE_CROSS_COVARIANCE(Type, name, unit, meaning) table->name[row] = final->name;

STEP void list_whole_track(const RefitArgs *args, int32_t candidate) {
  if (args->refits.failed_cut[candidate] != REFIT_PASSED) return;
  const Candidates *candidates = &args->candidates;
  const WholeTracks *table = &args->tracks;
  const FinalFit *final = &args->fits[candidate];
  const int32_t row = args->track_starts[candidate], first = args->hit_starts[candidate];
  const int32_t track = candidate - candidates->rows.offsets[event_of(candidates->rows, candidate)];
  const int32_t n_hits = args->hit_starts[candidate + 1] - first, n_added = final->added_hits;
  const FitColumns columns = columns_of_fit(&final->fit);
  FIT_COLUMNS(STORE_FIT_COLUMN)
  CROSS_COVARIANCE_COLUMNS(STORE_CROSS_COVARIANCE)
  table->track[row] = track;
  table->quality[row] = QUALITY_HIGH_PURITY;
  table->n_hits[row] = (int16_t)n_hits;
  table->n_layers[row] = (int16_t)(candidates->n_layers[candidate] + final->added_layers);
  table->n_holes[row] = final->n_holes;
  table->pass[row] = candidates->pass[candidate];
  table->first_hit[row] = first;
  table->var_zip[row] = final->fit.var_zip;
  const int32_t *added = args->found_rows + (int64_t)candidate * most_hits(&args->search);
  const int32_t *own = args->candidate_hits.hit_row + candidates->first_hit[candidate];
  for (int32_t i = 0; i < n_hits; i++)
    put_hit(&args->track_hits, first, track, i,
            i < n_added ? added[n_added - 1 - i] : own[i - n_added], args->search.points);
}
ITEM_KERNEL(list_whole_tracks, RefitArgs, list_whole_track)
