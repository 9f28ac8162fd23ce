// The formulas of following, against finite differences, Runge-Kutta and plain matrix algebra.
#include "kernels/following/filter.h"
#include "kernels/following/route.h"
#include "tests/support/support.h"

static const Field uniform = {.uniform = 0.006f};

static TrackState state_of(const Field *field, const double place[3], double phi, double cot,
                           double u) {
  TrackState track = {.at = {place[0], place[1], place[2], cos(phi), sin(phi), .u = u,
                             .field = field_at(field, place[0], place[1], place[2])}};
  set_cot(&track.at, cot);
  return track;
}

// phi, cot, u and the path. They include no curvature, a step back and nearly half a turn.
static const double steps[][4] = {{0.3, 0.5, 1, 40}, {-2, -3, -0.7, 25},     {3, 0, 5, 100},
                                  {1, 9, 0.05, -15}, {-0.5, -0.2, 1e-9, 60}, {2, 1, -2, 0.3}};

// The parameters of `other` in the plane of `reference`.
static void parameters_in_plane(const Helix *reference, TrackState other, double found[N_PARS]) {
  for (int round = 0; round < 4; round++)
    step_by(&uniform, &other,
            ahead_of(reference, reference->x - other.at.x, reference->y - other.at.y));
  found[PAR_D] = left_of(reference, other.at.x - reference->x, other.at.y - reference->y);
  found[PAR_PHI] = asin(left_of(reference, other.at.tx, other.at.ty));
  found[PAR_Z] = other.at.z;
  found[PAR_COT] = other.at.cot;
  found[PAR_U] = other.at.u;
}

static void differentiate(TrackState start, double path, double slopes[N_PARS][N_PARS]) {
  const double small = 1e-5;
  TrackState end = start;
  step_by(&uniform, &end, path);
  for (int by = 0; by < N_PARS; by++) {
    double found[2][N_PARS];
    for (int side = 0; side < 2; side++) {
      TrackState moved = start;
      double change[N_PARS] = {0};
      change[by] = side ? small : -small;
      shift_helix(&moved.at, change);
      step_by(&uniform, &moved, path);
      parameters_in_plane(&end.at, moved, found[side]);
    }
    for (int i = 0; i < N_PARS; i++) slopes[i][by] = (found[1][i] - found[0][i]) / (2 * small);
  }
}

// Positive, with every element filled.
static void fill_covariance(TrackState *track, double scale) {
  for (int i = 0; i < N_PARS; i++)
    for (int j = i; j < N_PARS; j++)
      track->cov[i][j] = scale * (i == j ? 1 + i : 0.3 * sin(i + 2 * j));
}

TEST_CASE(the_jacobian_is_that_of_finite_differences) {
  for (int n = 0; n < COUNT_OF(steps); n++) {
    const TrackState start =
        state_of(&uniform, (double[]){3, -4, 5}, steps[n][0], steps[n][1], steps[n][2]);
    const Jacobian jacobian = jacobian_of(&start.at, bending_of(&start.at), steps[n][3]);
    double slopes[N_PARS][N_PARS];
    differentiate(start, steps[n][3], slopes);
    for (int by = 0; by < N_PARS; by++) {
      double change[N_PARS] = {0};
      change[by] = 1;
      apply_jacobian(&jacobian, change);
      for (int i = 0; i < N_PARS; i++)
        assert_near(change[i], slopes[i][by], 1e-6 * (1 + fabs(change[i])));
    }
  }
}

TEST_CASE(a_step_carries_the_covariance_with_those_differences) {
  for (int n = 0; n < COUNT_OF(steps); n++) {
    TrackState start =
        state_of(&uniform, (double[]){3, -4, 5}, steps[n][0], steps[n][1], steps[n][2]);
    fill_covariance(&start, 1);
    TrackState end = start;
    double slopes[N_PARS][N_PARS];
    differentiate(start, steps[n][3], slopes);
    step_by(&uniform, &end, steps[n][3]);
    for (int i = 0; i < N_PARS; i++)
      for (int j = i; j < N_PARS; j++) {
        double expected = 0;
        for (int k = 0; k < N_PARS * N_PARS; k++)
          expected += slopes[i][k / N_PARS] * covariance_of(&start, k / N_PARS, k % N_PARS) *
                      slopes[j][k % N_PARS];
        assert_near(end.cov[i][j], expected, 1e-6 * sqrt(end.cov[i][i] * end.cov[j][j]));
      }
  }
}

// Position and unit direction, by the Lorentz force, for each cm of the path in x-y.
static void rates(const Field *field, double u, const double y[6], double rate[6]) {
  const Vector at = field_at(field, y[0], y[1], y[2]);
  const double b[3] = {(double)at.x, (double)at.y, (double)at.z}, stretch = 1 / hypot(y[3], y[4]);
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    rate[i] = stretch * y[3 + i];
    rate[3 + i] = stretch * u * (y[3 + j] * b[k] - y[3 + k] * b[j]);
  }
}

static void integrate(const Field *field, double u, double path, double y[6]) {
  enum { N_STEPS = 4000 };
  for (int step = 0; step < N_STEPS; step++) {
    double rate[6], middle[6];
    rates(field, u, y, rate);
    for (int i = 0; i < 6; i++) middle[i] = y[i] + rate[i] * path / (2 * N_STEPS);
    rates(field, u, middle, rate);
    for (int i = 0; i < 6; i++) y[i] += rate[i] * path / N_STEPS;
  }
}

// The field falls by a fifth over 2 m in z, about an axis that is not the beam's. Shorter steps
// must come closer.
TEST_CASE(a_step_in_a_map_is_that_of_runge_kutta) {
  enum { N_R = 16, N_Z = 61 };
  static FieldPoint map[N_R * N_Z];
  for (int j = 0; j < N_Z; j++)
    for (int i = 0; i < N_R; i++) {
      const float r = 10.0f * (float)i, z = 10.0f * (float)j - 300;
      map[j * N_R + i] = (FieldPoint){3e-8f * r * z, 0.006f - 3e-8f * (z * z - r * r / 2)};
    }
  const Field field = {map, N_R, N_Z, 0, -300, 0.1f, 0.1f, {5, -8, 12}, 0, 2};
  static const double cases[][4] = {{0.8, 2, 0.4, 30}, {0.5, -1, -0.7, 45}, {1, 4, 0.2, -12}};
  for (int run = 0; run < 2 * COUNT_OF(cases); run++) {
    const int n = run / 2, n_steps = run % 2 ? 4 : 1;
    const double angle = 1e-4 / n_steps; // a layer scatters by 2e-3 at 1 GeV
    TrackState track =
        state_of(&field, (double[]){30, 35, 120}, cases[n][0], cases[n][1], cases[n][2]);
    const Helix *at = &track.at;
    double y[6] = {
        at->x, at->y, at->z, at->tx / at->secant, at->ty / at->secant, at->cot / at->secant};
    integrate(&field, at->u, cases[n][3], y);
    for (int step = 0; step < n_steps; step++) step_by(&field, &track, cases[n][3] / n_steps);
    assert_near(left_of(at, y[0] - at->x, y[1] - at->y), 0, 1e-3);
    assert_near(at->z + at->cot * ahead_of(at, y[0] - at->x, y[1] - at->y), y[2], 1e-3);
    assert_near(left_of(at, y[3], y[4]) * at->secant, 0, angle);
    assert_near(atan(at->cot), atan2(y[5], hypot(y[3], y[4])), angle);
  }
}

TEST_CASE(paths_end_on_the_barrel_at_the_point_and_at_the_apex) {
  for (int sign = -1; sign <= 1; sign += 2) {
    const TrackState start = state_of(&uniform, (double[]){10, 2, 0}, 0.4, 0.5, sign * 3.0);
    for (int radius = 4; radius < 90; radius += 12) {
      TrackState track = start;
      step_by(&uniform, &track, path_to_radius(&track.at, radius));
      assert_near(hypot(track.at.x, track.at.y), radius, 1e-4);
      assert_true(ahead_of(&track.at, track.at.x, track.at.y) > 0);
    }
    assert_true(isnan(path_to_radius(&start.at, 110)));
    TrackState track = start;
    step_to_point(&uniform, &track, (Vector){30, 20, 0});
    assert_near(ahead_of(&track.at, 30 - track.at.x, 20 - track.at.y), 0, 1e-4);
    step_by(&uniform, &track, path_to_apex(&track.at));
    assert_near(ahead_of(&track.at, track.at.x, track.at.y), 0, 1e-4);
    assert_true(hypot(track.at.x, track.at.y) > 90);
  }
}

// Beside a track along x, on a tilted module.
static const Measurement tilted = {
    {10, 0.03f, -0.02f}, 0, {0.004f, 0.01f, 0}, 0, {0.01f, -0.004f, 0.03f}, 0, 0};

TEST_CASE(a_hit_is_added_as_the_textbook_has_it) {
  TrackState before = state_of(&uniform, (double[]){10, 0, 0}, 0, 0.7, 1);
  fill_covariance(&before, 1e-4);
  const Residual r = residual_of(&before.at, &tilted);
  assert_near(r.dz, 0.01 * -0.7 * 0.004 - 0.004 * (0.03 - 0.7 * 0.01), 1e-10);
  const double dd = r.dd + before.cov[PAR_D][PAR_D], dz = r.dz + before.cov[PAR_D][PAR_Z];
  const double zz = r.zz + before.cov[PAR_Z][PAR_Z], determinant = dd * zz - dz * dz;
  TrackState after = before;
  assert_near(add_hit(&uniform, &after, &tilted), chi2_of_hit(&before, &tilted), 1e-9);
  const double changes[N_PARS] = {after.at.y, after.at.ty / after.at.tx, after.at.z,
                                  after.at.cot - 0.7, after.at.u - 1};
  for (int i = 0; i < N_PARS; i++) {
    const double d = covariance_of(&before, i, PAR_D), z = covariance_of(&before, i, PAR_Z);
    const double gain_d = (d * zz - z * dz) / determinant, gain_z = (z * dd - d * dz) / determinant;
    assert_near(changes[i], gain_d * r.d + gain_z * r.z, 1e-12);
    for (int j = i; j < N_PARS; j++)
      assert_near(after.cov[i][j],
                  before.cov[i][j] - gain_d * covariance_of(&before, j, PAR_D) -
                      gain_z * covariance_of(&before, j, PAR_Z),
                  1e-15);
  }
}

TEST_CASE(a_covariance_that_is_not_positive_is_noticed) {
  TrackState track = state_of(&uniform, (double[]){10, 0, 0}, 0, 0.7, 1);
  fill_covariance(&track, 1);
  assert_true(is_positive_definite(track));
  track.cov[PAR_D][PAR_Z] = 2; // the variances are 1 and 3
  assert_false(is_positive_definite(track));
  assert_true(isnan(chi2_of_hit(&track, &tilted)));
  assert_true(isnan(add_hit(&uniform, &track, &tilted)));
}

// A pion of 1 GeV has beta = 0.99040, and crosses 0.02 sqrt(2) radiation lengths at 45 degrees.
TEST_CASE(material_scatters_and_slows_as_the_formulas_say) {
  const Surface barrel = {.material = 0.02f, .energy_loss = 0.036f, .shape = SHAPE_BARREL};
  TrackState track = state_of(&uniform, (double[]){10, 0, 0}, 0, 1, 1);
  const Passage passage =
      passage_through(&barrel, &track.at, (MaterialModel){0.13957f, 0.1f, 0.3f}, 1);
  add_material(&track, passage, 1);
  assert_near(sqrt(track.cov[PAR_PHI][PAR_PHI] / 2), 1.99652e-3, 1e-7);
  assert_near(sqrt(track.cov[PAR_COT][PAR_COT] / 4), 1.99652e-3, 1e-7);
  assert_near(1 - 1 / track.at.u, 1.04813e-3, 1e-7);
  add_material(&track, passage, -1);
  assert_near(track.at.u, 1, 2e-6);
}

// The track runs along the barrel, and is so heavy that beta is 1 / sqrt(2).
TEST_CASE(a_grazing_track_meets_limited_material) {
  const Surface barrel = {.material = 0.02f, .energy_loss = 0.036f, .shape = SHAPE_BARREL};
  const TrackState track = state_of(&uniform, (double[]){0, 10, 0}, 0, 0, 1);
  assert_near((double)passage_through(&barrel, &track.at, (MaterialModel){1, 0.25f, 0.3f}, 1).loss,
              0.036 * 0.08 * sqrt(8), 1e-8);
  assert_near(
      (double)passage_through(&barrel, &track.at, (MaterialModel){1, 0.25f, 0.005f}, 1).loss, 0.005,
      1e-8);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(the_jacobian_is_that_of_finite_differences),
                                     TEST(a_step_carries_the_covariance_with_those_differences),
                                     TEST(a_step_in_a_map_is_that_of_runge_kutta),
                                     TEST(paths_end_on_the_barrel_at_the_point_and_at_the_apex),
                                     TEST(a_hit_is_added_as_the_textbook_has_it),
                                     TEST(a_covariance_that_is_not_positive_is_noticed),
                                     TEST(material_scatters_and_slows_as_the_formulas_say),
                                     TEST(a_grazing_track_meets_limited_material)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
