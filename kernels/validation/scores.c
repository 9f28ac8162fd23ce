// Fills the tables of reference particles and of matches, and adds up the metrics.
#include "kernels/validation/bins.h"
#include "recoflow/maths.h"

// Values this large would overflow the sum of squares within a few million entries.
STEP bool is_summable(const ValidationArgs *args, int figure, float value) {
  return fabsf(value * args->scales[figure]) < 0x1p21f;
}

STEP void tally(const ValidationArgs *args, const Bins *bins, int figure, float value) {
  tally_whole(args, bins, figure, (int64_t)floorf(value * args->scales[figure] + 0.5f));
}

// ---- Tracks ----

STEP void score_track(const ValidationArgs *args, int32_t track) {
  const ScoredTracks *tracks = &args->tracks;
  const int32_t owner = args->track_owners[track];
  const bool counted = is_good_enough(args, track) &&
                       !(tracks->pt[track] <= args->cuts.track_min_pt) &&
                       fabsf(tracks->eta[track]) < args->cuts.track_max_eta;
  const bool fake = counted && owner < 0;
  const bool duplicate = counted && owner >= 0 && args->facts[owner].first_track != track;
  args->matches.track[track] = tracks->track[track];
  args->matches.particle[track] = owner < 0 ? -1 : args->particles.particle[owner];
  args->matches.counted[track] = counted;
  args->matches.fake[track] = fake;
  args->matches.duplicate[track] = duplicate;
  if (!counted) return;
  const Bins bins = bins_of(args, &args->track_figures, tracks->pt[track], tracks->eta[track],
                            tracks->phi[track]);
  tally(args, &bins, FIGURE_FAKE_RATE, fake);
  tally(args, &bins, FIGURE_DUPLICATE_RATE, duplicate);
}
ITEM_KERNEL(score_tracks, ValidationArgs, score_track)

// ---- Reference particles ----

typedef struct {
  float phi, tip, zip, cot_theta;
} Perigee;

// A particle made at p = (x, y) with curvature k circles about p + n / k, where
// n = (sin phi, -cos phi). Nearest the beam line, then, k p + n = (1 + k tip) n.
STEP Perigee true_perigee(const ValidationArgs *args, int32_t row, int charge) {
  const TrueParticles *particles = &args->particles;
  const ParticleFacts *facts = &args->facts[row];
  const double x = particles->vx ? (double)particles->vx[row] : 0;
  const double y = particles->vy ? (double)particles->vy[row] : 0;
  const double k = charge * (double)args->cuts.b_field / (double)facts->pt;
  double sine, cosine;
  sincos_f64((double)facts->phi, &sine, &cosine);
  const double across = k * x + sine, along = cosine - k * y;
  const double phi = atan2_f64(across, along), cot_theta = sinh_f64((double)facts->eta);
  const double tip = (2 * (x * sine - y * cosine) + k * (x * x + y * y)) /
                     (1 + sqrt(across * across + along * along));
  const double path = k != 0 ? wrap_angle_f64(phi - (double)facts->phi) / k : x * cosine + y * sine;
  const double z = particles->vz ? (double)particles->vz[row] : NAN_F64;
  const Perigee perigee = {(float)phi, (float)tip, (float)(z - cot_theta * path), (float)cot_theta};
  return perigee;
}

// A track with any pull beyond the limit is an outlier, and is left out of the means and widths.
STEP void score_fit(const ValidationArgs *args, const Bins *bins, int32_t row, float *residuals) {
  const ScoredTracks *tracks = &args->tracks;
  const ParticleFacts *facts = &args->facts[row];
  const int32_t track = facts->first_track;
  const int charge = args->particles.charge ? args->particles.charge[row] : tracks->charge[track];
  const Perigee truth = true_perigee(args, row, charge);
  residuals[0] = tracks->pt[track] / facts->pt - 1;
  residuals[1] = tracks->eta[track] - facts->eta;
  residuals[2] = wrap_angle_f32(tracks->phi[track] - truth.phi);
  residuals[3] = tracks->tip[track] - truth.tip;
  residuals[4] = tracks->zip[track] - truth.zip;
  const float q_over_pt = (float)charge / facts->pt;
  const float pulls[N_TRACK_PARAMETERS] = {
      (tracks->q_over_pt[track] - q_over_pt) / tracks->err_q_over_pt[track],
      (tracks->cot_theta[track] - truth.cot_theta) / tracks->err_cot_theta[track],
      residuals[2] / tracks->err_phi[track], residuals[3] / tracks->err_tip[track],
      residuals[4] / tracks->err_zip[track]};
  const bool known[N_TRACK_PARAMETERS] = {args->cuts.b_field != 0, true, true, true,
                                          args->particles.vz != NULL};
  bool outlier = false;
  for (int i = 0; i < N_TRACK_PARAMETERS; i++)
    outlier |= known[i] && !(fabsf(pulls[i]) <= args->cuts.outlier_pull &&
                             is_summable(args, FIGURE_RESOLUTIONS + i, residuals[i]));
  tally(args, bins, FIGURE_OUTLIER_RATE, outlier);
  for (int i = 0; i < N_TRACK_PARAMETERS && !outlier; i++) {
    if (!known[i]) continue;
    tally(args, bins, FIGURE_RESOLUTIONS + i, residuals[i]);
    tally(args, bins, FIGURE_PULL_MEANS + i, pulls[i]);
    tally(args, bins, FIGURE_PULL_WIDTHS + i, pulls[i]);
  }
}

STEP void count_in_true_vertex(const ValidationArgs *args, int32_t row) {
  const int32_t *offsets = args->true_vertices.rows.offsets + event_of(args->particles.rows, row);
  for (int32_t vertex = offsets[0]; vertex < offsets[1]; vertex++)
    if (args->true_vertices.vertex[vertex] == args->particles.vertex[row])
      atomic_add_i32(&args->vertex_sizes[vertex], 1);
}

STEP void score_particle(const ValidationArgs *args, int32_t row) {
  if (!is_reference(args, row)) return;
  const ParticleFacts *facts = &args->facts[row];
  const bool found = facts->first_track != NO_TRACK;
  const Bins bins = bins_of(args, &args->track_figures, facts->pt, facts->eta, facts->phi);
  float residuals[N_TRACK_PARAMETERS] = {NAN, NAN, NAN, NAN, NAN};
  tally(args, &bins, FIGURE_EFFICIENCY, found);
  if (found) score_fit(args, &bins, row, residuals);
  if (args->vertex_sizes) count_in_true_vertex(args, row);

  const References *table = &args->references;
  const int32_t to = args->reference_starts[row];
  table->particle[to] = args->particles.particle[row];
  table->pt[to] = facts->pt;
  table->eta[to] = facts->eta;
  table->phi[to] = facts->phi;
  table->charge[to] = (int8_t)(args->particles.charge ? args->particles.charge[row] : 0);
  table->n_layers[to] = (int16_t)(args->hit_owners ? facts->n_layers : -1);
  table->track[to] = found ? args->tracks.track[facts->first_track] : -1;
  table->pt_residual[to] = residuals[0];
  table->eta_residual[to] = residuals[1];
  table->phi_residual[to] = residuals[2];
  table->tip_residual[to] = residuals[3];
  table->zip_residual[to] = residuals[4];
  table->first_hit[to] = args->hit_starts[row];
  table->n_hits[to] = facts->hits_listed;
}
ITEM_KERNEL(score_particles, ValidationArgs, score_particle)

// ---- Vertices: a true and a found one match if each is the other's nearest, and near enough ----

typedef struct {
  Rows rows;
  const float *z;
} Points;

STEP int32_t nearest_point(Points points, int32_t event, float z, float limit) {
  int32_t nearest = -1;
  for (int32_t row = points.rows.offsets[event]; row < points.rows.offsets[event + 1]; row++)
    if (fabsf(points.z[row] - z) < limit) limit = fabsf(points.z[row] - z), nearest = row;
  return nearest;
}

STEP int32_t partner_of(const ValidationArgs *args, bool is_true, int32_t row) {
  const Points truth = {args->true_vertices.rows, args->true_vertices.z};
  const Points found = {args->vertices.rows, args->vertices.z};
  const Points own = is_true ? truth : found, others = is_true ? found : truth;
  const int32_t event = event_of(own.rows, row);
  const float limit = args->cuts.vertex_match_max_dz;
  const int32_t other = nearest_point(others, event, own.z[row], limit);
  return other >= 0 && nearest_point(own, event, others.z[other], limit) == row ? other : -1;
}

// The signal collision is number 0, and so is the found vertex with the largest sum of pt^2.
STEP void score_true_vertex(const ValidationArgs *args, int32_t row) {
  const Bins all = {1, {0}};
  const float z = args->true_vertices.z[row];
  if (args->true_vertices.vertex[row] == 0) {
    const int32_t *found = args->vertices.rows.offsets + event_of(args->true_vertices.rows, row);
    tally(args, &all, FIGURE_PRIMARY_VERTEX,
          found[0] < found[1] &&
              fabsf(args->vertices.z[found[0]] - z) < args->cuts.vertex_match_max_dz);
  }
  if (args->vertex_sizes[row] < args->cuts.true_vertex_min_particles) return;
  const int32_t partner = partner_of(args, true, row);
  tally(args, &all, FIGURE_VERTEX_EFFICIENCY, partner >= 0);
  if (partner >= 0) tally(args, &all, FIGURE_VERTEX_RESOLUTION, args->vertices.z[partner] - z);
}
ITEM_KERNEL(score_true_vertices, ValidationArgs, score_true_vertex)

STEP void score_found_vertex(const ValidationArgs *args, int32_t row) {
  const Bins all = {1, {0}};
  tally(args, &all, FIGURE_VERTEX_FAKE_RATE, partner_of(args, false, row) < 0);
}
ITEM_KERNEL(score_found_vertices, ValidationArgs, score_found_vertex)
