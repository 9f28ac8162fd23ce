// The fit's derivatives against finite differences, and each of CMSSW's mistakes with and without
// its correction.
#include "kernels/tracking/broken_line.h"
#include "tests/tracking/toy.h"

static const double step = 1e-6, tolerance = 1e-6;

// A step of the fit as a function of its three old parameters.
typedef CircleStep (*Step)(const double *old);

static double largest_mistake(Step function, double first, double second, double curvature) {
  const Jacobian claimed = function((double[]){first, second, curvature}).jacobian;
  double largest = 0;
  for (int i = 0; i < 3; i++) {
    double up[] = {first, second, curvature}, down[] = {first, second, curvature};
    up[i] += step;
    down[i] -= step;
    const Circle above = function(up).circle, below = function(down).circle;
    const double phi = asin(cross(below.direction, above.direction)) / (2 * step);
    const double tip = (above.tip - below.tip) / (2 * step);
    assert_true(isfinite(phi + tip + claimed.phi[i] + claimed.tip[i]));
    largest = fmax(largest, fmax(fabs(phi - claimed.phi[i]), fabs(tip - claimed.tip[i])));
  }
  return largest;
}

static Point heading(double phi) { return point_of(cos(phi), sin(phi)); }

static CircleStep shifted(const double *old) {
  return shift_circle((Circle){heading(old[0]), old[1], old[2]}, point_of(2.5, -1.5), false);
}

static CircleStep shifted_as_in_v13(const double *old) {
  return shift_circle((Circle){heading(old[0]), old[1], old[2]}, point_of(2.5, -1.5), true);
}

TEST_CASE(the_shift_has_its_true_jacobian_and_that_of_version_13_is_wrong) {
  for (int i = 0; i < 12; i++) {
    const double phi = 0.55 * i, tip = 0.1 * (i - 5), curvature = i % 2 ? 0.03 : -0.02;
    assert_true(largest_mistake(shifted, phi, tip, curvature) < tolerance);
    assert_true(largest_mistake(shifted_as_in_v13, phi, tip, curvature) > 10 * tolerance);
  }
}

// Two hits on a circle about the origin, moved outwards by the first two parameters.
enum { RADIUS = 40 };

static Chord chord_of(const double *old, Point *first_moved) {
  const Point first = heading(0.7), second = heading(old[2] > 0 ? 0.6 : 0.8);
  *first_moved = scaled(first, old[0]);
  return (Chord){minus(scaled(second, RADIUS + old[1]), scaled(first, RADIUS + old[0])), first,
                 second};
}

// The circle is shifted back to where the origin was before the hits moved.
static CircleStep through_chord(const double *old) {
  Point moved;
  CircleStep result = circle_at_first_hit(chord_of(old, &moved), old[2]);
  result.circle = shift_circle(result.circle, moved, false).circle;
  return result;
}

static CircleStep through_chord_as_in_cmssw(const double *old) {
  Point moved;
  const Chord chord = chord_of(old, &moved);
  return cms_circle_at_midpoint(chord, old[2], old[2] > 0 ? 1 : -1, RADIUS, true);
}

TEST_CASE(the_circle_through_two_hits_has_its_true_jacobian_and_that_of_cmssw_is_wrong) {
  for (int charge = -1; charge <= 1; charge += 2) {
    assert_true(largest_mistake(through_chord, 0, 0, (double)charge / RADIUS) < tolerance);
    assert_true(largest_mistake(through_chord, 0, 0.02, charge * 0.026) < tolerance);
    assert_true(largest_mistake(through_chord_as_in_cmssw, 0, 0, (double)charge / RADIUS) > 0.1);
  }
}

static void assert_derivative(double above, double below, double claimed) {
  assert_true(fabs((above - below) / (2 * step) - claimed) < tolerance);
}

TEST_CASE(the_line_has_its_true_jacobian) {
  for (int i = -3; i <= 3; i++) {
    const RoughHelix rough = {.cos_dip = cos(0.4 * i), .sin_dip = sin(0.4 * i)};
    const double along = 3, slope = 0.01, offset = 2;
    const Line line = line_at_beam(&rough, along, slope, offset);
    const Line steeper = line_at_beam(&rough, along, slope + step, offset);
    const Line flatter = line_at_beam(&rough, along, slope - step, offset);
    assert_derivative(steeper.cot_theta, flatter.cot_theta, line.cot_by_slope);
    assert_derivative(steeper.zip, flatter.zip, line.zip_by_slope);
    assert_derivative(line_at_beam(&rough, along, slope, offset + step).zip,
                      line_at_beam(&rough, along, slope, offset - step).zip, line.zip_by_offset);
  }
}

// The variance that the line fit gives a hit on a tilted module, over that which follows from
// moving the hit along the module.
static double variance_over_true(double charge, bool charge_factor) {
  const FitParams params = {.charge_factor = charge_factor};
  const RoughHelix rough = {point_of(0, -charge * 100), 100, charge, .cos_dip = 0.6,
                            .sin_dip = 0.8};
  FitHit hit = {point_of(100 * sin(0.1), charge * 100 * (cos(0.1) - 1)),
                13,
                0,
                1,
                {0, 1, 0},
                {0.28, 0, -0.96}};
  const Measurement before =
      track_hit(&params, &rough, &hit, path_to(&rough, hit.position)).in_line;
  hit.position.x += step * hit.axis_y[0];
  hit.z += step * hit.axis_y[2];
  const Measurement after = track_hit(&params, &rough, &hit, path_to(&rough, hit.position)).in_line;
  return 1 / before.weight / pow((after.across - before.across) / step, 2);
}

TEST_CASE(tilted_modules_need_the_charge_factor_for_negative_particles) {
  assert_true(fabs(variance_over_true(1, true) - 1) < tolerance);
  assert_true(fabs(variance_over_true(-1, true) - 1) < tolerance);
  assert_true(fabs(variance_over_true(1, false) - 1) < tolerance);
  assert_true(variance_over_true(-1, false) < 0.5);
}

static void write_both_charges(double pt) {
  ToyHits hits = {0};
  add_track(&hits, (ToyTrack){0, pt, 1, 0.5, 2}, "0123");
  add_track(&hits, (ToyTrack){0, -pt, -2, -4, -1}, "0178");
  write_hits(&hits, 1);
}

TEST_CASE(exact_helices_come_back_under_every_rule) {
  write_both_charges(1.5);
  static const char *const pipelines[] = {
      "cms-pixel", "cms-pixel-11_2",
      "cms-pixel --set shared.true_jacobians=true --set shared.charge_factor=true"};
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    run_toy(pipelines[i]);
    assert_same_rows("SELECT charge, round(pt, 3), round(phi, 4), round(cot_theta, 4),"
                     " round(zip, 4), round(abs(tip), 4), round(chi2, 4) FROM tracks",
                     "VALUES (1, 1.5, 1, 0.5, 2, 0, 0), (-1, 1.5, -2, -4, -1, 0, 0)");
  }
}

TEST_CASE(true_jacobians_change_only_the_errors_of_phi_and_tip) {
  write_both_charges(1.5);
  run_toy("cms-pixel");
  recoflow("run cms-pixel --set shared.true_jacobians=true -i in -o " DB);
  const char *both = "SELECT count(*) FROM tracks a JOIN tracks b USING (track)"
                     " WHERE a.run = 1 AND b.run = 2 AND";
  assert_int_equal(sql_int(DB,
                           "%s a.pt = b.pt AND a.chi2 = b.chi2 AND a.err_zip = b.err_zip"
                           " AND a.err_q_over_pt = b.err_q_over_pt AND abs(a.tip - b.tip) < 1e-6",
                           both),
                   2);
  assert_int_equal(sql_int(DB, "%s a.err_phi != b.err_phi AND a.err_tip != b.err_tip", both), 2);
}

TEST_CASE(only_the_signed_curvature_cut_spares_negative_particles) {
  write_both_charges(1);
  run_toy("cms-pixel --set links.max_curvature=0.01");
  assert_string_equal(sql_text(DB, "SELECT group_concat(charge) FROM tracks"), "-1");
  run_toy("cms-pixel --set links.max_curvature=0.01 --set shared.signed_curvature=false");
  assert_int_equal(counter("ntuplets", "rows"), 0);
  assert_int_equal(counter("links", "links"), 0);
  assert_true(rejected_by("links", "curvature") > 0);
}

TEST_CASE(other_detectors_get_the_corrected_forms) {
  const char *resolved = recoflow("check trackml-pixel");
  assert_contains(resolved, "signed_curvature: false");
  assert_contains(resolved, "charge_factor: true");
  assert_contains(resolved, "true_jacobians: true");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_shift_has_its_true_jacobian_and_that_of_version_13_is_wrong),
      TEST(the_circle_through_two_hits_has_its_true_jacobian_and_that_of_cmssw_is_wrong),
      TEST(the_line_has_its_true_jacobian),
      TEST(tilted_modules_need_the_charge_factor_for_negative_particles),
      TEST(exact_helices_come_back_under_every_rule),
      TEST(true_jacobians_change_only_the_errors_of_phi_and_tip),
      TEST(only_the_signed_curvature_cut_spares_negative_particles),
      TEST(other_detectors_get_the_corrected_forms),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
