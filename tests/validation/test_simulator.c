// The pixel simulator: its events are repeatable, as busy as CMS's, and obey the physics it states.
#include <math.h>
#include <stdlib.h>

#include "tests/validation/checks.h"

static void simulate_hits(int n_events, const char *simulation) {
  write_file("hits.yaml", rf_text(test_pool,
                                  "extends: detectors/cms-phase1\n"
                                  "nodes: {hits: {simulation: {%s}}}\n"
                                  "store: [hits, particles, true_vertices]\n",
                                  simulation));
  run_quickly("hits.yaml --simulate %d", n_events);
}

#define HITS_AND_PARTICLES "hits JOIN particles USING (run, event, particle)"
#define NO_DISTURBANCE \
  "beam_pipe_material: 0, resolution_x: 1e-6, resolution_y: 1e-6, hit_efficiency: 1, " \
  "noise_per_hit: 0"

TEST_CASE(an_event_depends_on_its_seed_and_number_alone) {
  simulate_hits(4, "pileup: 3");
  run_quickly("hits.yaml --simulate 4 --select 2 --threads 1");
  run_quickly("hits.yaml --simulate 4 --seed 2");
  assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT hash) FROM events WHERE run < 3"), 4);
  assert_int_equal(sql_int("t.db", "SELECT count(DISTINCT hash) FROM events"), 8);
}

TEST_CASE(phase_1_is_as_busy_as_the_cms_open_data) {
  const int n_events = 30;
  write_file("hits.yaml", "extends: detectors/cms-phase1\nnodes: {hits: {}}\n");
  run_quickly("hits.yaml --simulate %d", n_events);
  assert_between((double)rows_of("hits") / n_events, 14000, 16000);

  const double in_cms[] = {2805, 2170, 1833, 1484, 972, 1134, 1137, 965, 1043, 1099};
  simulate_hits(3, "");
  for (int layer = 0; layer < COUNT_OF(in_cms); layer++) {
    const double share = sql_real("t.db", "SELECT avg(layer = %d) FROM hits", layer);
    assert_between(share / (in_cms[layer] / 14642), 0.7, 1.3);
  }
  assert_between(sql_real("t.db", "SELECT avg(particle < 0) FROM hits"), 0.19, 0.21);
  assert_true(sql_real("t.db", "SELECT avg(secondary) FROM " HITS_AND_PARTICLES) > 0.1);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM hits WHERE particle >= 0"),
                   sql_int("t.db", "SELECT count(*) FROM " HITS_AND_PARTICLES));
  // Modules overlap a little in the barrel and a lot in the disks.
  const char *twice = "SELECT avg(n > 1) FROM (SELECT count(*) AS n FROM " HITS_AND_PARTICLES
                      " WHERE pt > 0.9 AND NOT secondary AND %s GROUP BY event, particle, layer)";
  assert_between(sql_real("t.db", twice, "layer < 4"), 0.02, 0.08);
  assert_between(sql_real("t.db", twice, "layer >= 4"), 0.3, 0.6);
}

TEST_CASE(without_material_hits_lie_on_their_particles_helices) {
  simulate_hits(1, "pileup: 20, sensor_material: 0, " NO_DISTURBANCE);
  sql_run("t.db", "CREATE TABLE helices AS SELECT x - vx AS dx, y - vy AS dy, z - vz AS dz, phi,"
                  " sinh(eta) AS slope, pt / particles.charge / 0.0114256972711507 AS radius"
                  " FROM " HITS_AND_PARTICLES);
  assert_true(sql_int("t.db", "SELECT count(*) FROM helices") > 3000);
  // A positive particle circles about a point to its right.
  assert_between(sql_real("t.db",
                          "SELECT max(abs(sqrt(pow(dx - radius * sin(phi), 2)"
                          " + pow(dy + radius * cos(phi), 2)) - abs(radius))) FROM helices"),
                 0, 2e-5);
  assert_between(sql_real("t.db", "SELECT max(abs(dz - slope * 2 * radius * atan2(dx * sin(phi)"
                                  " - dy * cos(phi), dx * cos(phi) + dy * sin(phi))))"
                                  " FROM helices WHERE abs(radius) < 100"),
                 0, 0.01);
}

// Two barrels and a disk without gaps. Only the first scatters before the second is reached.
static void simulate_closed_detector(const char *simulation) {
  write_file(
      "closed.yaml",
      rf_text(
          test_pool,
          "shared: {b_field: 0.006, layers: {in: {}, out: {}, end: {shape: disk}}}\n"
          "nodes:\n  hits:\n    simulation: {%s, " NO_DISTURBANCE ",\n"
          "      pileup: 0, jets: 0, secondaries_per_hit: 0, beam_sigma_z: 0, barrels: {\n"
          "        in: {radius: 5, ladders: 40, modules: 4, spacing: 10, \n"
          "             width: 0.787017, length: 10},\n"
          "        out: {radius: 15, ladders: 60, modules: 4, spacing: 10, \n"
          "              width: 1.572233, length: 10}},\n"
          "      rings: {only: {radius: 10, modules: 40, stagger: 0.2, width: 3, length: 14}},\n"
          "      disks: {end: {z: 30, rings: only}}}\n"
          "store: [hits, particles]\n",
          simulation));
  run_quickly("closed.yaml --simulate 1");
}

TEST_CASE(no_crossing_is_missed) {
  simulate_closed_detector("sensor_material: 0, signal_density: 1000, generated_min_pt: 0.1");
  sql_run("t.db", "CREATE TABLE paths AS SELECT sinh(eta) AS slope, pt / 0.006 AS radius,"
                  " sum(layer = 0) AS first, sum(layer = 1) AS second, sum(layer = 2) AS disk"
                  " FROM " HITS_AND_PARTICLES " GROUP BY particle");
  const char *at_barrel = "SELECT avg(%s = 1) FROM paths"
                          " WHERE abs(slope * 2 * radius * asin(%f / 2 / radius)) < 19.5";
  assert_between(sql_real("t.db", at_barrel, "first", 5.0), 1, 1);
  assert_between(sql_real("t.db", at_barrel, "second", 15.0), 1, 1);
  assert_between(sql_real("t.db", "SELECT avg(disk > 0) FROM paths WHERE slope > 1 AND"
                                  " 2 * radius * sin(15 / slope / radius) BETWEEN 3.5 AND 16.5"),
                 1, 1);
}

TEST_CASE(scattering_has_highlands_width) {
  simulate_closed_detector("sensor_material: 0.02, generated_max_eta: 0.05, signal_density: 40000,"
                           " generated_min_pt: 1, mean_pt: 3");
  const double kick = sql_real("t.db", "SELECT sqrt(avg(pow((z - sinh(eta) * r) / 10 * pt, 2)))"
                                       " FROM " HITS_AND_PARTICLES " WHERE layer = 1");
  assert_between(kick / (0.0136 * sqrt(0.02) * (1 + 0.038 * log(0.02))), 0.96, 1.04);
}

TEST_CASE(a_support_scatters_and_slows_particles) {
  need_full_speed();
  const char *particles = "sensor_material: 0, generated_max_eta: 0.05, signal_density: 20000,"
                          " generated_min_pt: 1, mean_pt: 3";
  simulate_closed_detector(
      rf_text(test_pool, "%s, supports: {tube: {radius: 10, material: 0.02}}", particles));
  const double kick = sql_real("t.db", "SELECT sqrt(avg(pow((z - sinh(eta) * r) / 5 * pt, 2)))"
                                       " FROM " HITS_AND_PARTICLES " WHERE layer = 1");
  assert_between(kick / (0.0136 * sqrt(0.02) * (1 + 0.038 * log(0.02))), 0.95, 1.05);

  // Losing 0.1 GeV at s = 9.5 cm before the second barrel bends it by s^2 / 2 times the rise in
  // curvature.
  remove("t.db");
  simulate_closed_detector(
      rf_text(test_pool, "%s, material_loss: 10, supports: {tube: {radius: 5.5, material: 0.01}}",
              particles));
  const double inside = sql_real(
      "t.db",
      "SELECT sum(pt / 0.006 - sqrt(pow(x - vx - particles.charge * pt / 0.006 * sin(phi), 2)"
      " + pow(y - vy + particles.charge * pt / 0.006 * cos(phi), 2)))"
      " / sum(9.5 * 9.5 / 2 * 0.006 * (1 / (pt - 0.1) - 1 / pt))"
      " FROM " HITS_AND_PARTICLES " WHERE layer = 1");
  assert_between(inside, 0.92, 1.1);
}

// Along the axis of a coil 100 cm long and 50 cm in radius.
static double on_axis(double z) {
  return (50 + z) / hypot(50, 50 + z) + (50 - z) / hypot(50, 50 - z);
}

// The change with z of x, y and the momentum, with the coil's centre at (2, 0, -10).
static void lorentz_force(const double *at, double z, double charge, double *change) {
  const double b = on_axis(z + 10), above = on_axis(z + 10.1), below = on_axis(z + 9.9);
  const double x = at[0] - 2, y = at[1], scale = charge * 0.006 / on_axis(0);
  const double bz = b - (x * x + y * y) / 4 * (above - 2 * b + below) / 0.01;
  const double bx = -x / 2 * (above - below) / 0.2, by = -y / 2 * (above - below) / 0.2;
  change[0] = at[2] / at[4], change[1] = at[3] / at[4];
  change[2] = scale * (change[1] * bz - by);
  change[3] = scale * (bx - change[0] * bz);
  change[4] = scale * (change[0] * by - change[1] * bx);
}

TEST_CASE(in_a_coil_hits_lie_where_the_lorentz_force_leads) {
  simulate_closed_detector("sensor_material: 0, generated_min_pt: 0.3, beam_sigma_xy: 0,"
                           " coil_length: 100, coil_radius: 50, coil_centre: [2, 0, -10]");
  const RfNames numbers = rf_split_text(
      test_pool,
      sql_text("t.db",
               "SELECT group_concat(printf('%%.9g %%.9g %%.9g %%.9g %%.9g %%.9g %%d', x, y, z,"
               " pt * cos(phi), pt * sin(phi), pt * sinh(eta), particles.charge), ' ')"
               " FROM " HITS_AND_PARTICLES " WHERE layer > 0 AND abs(eta) > 0.5"),
      " ");
  enum { N_STEPS = 1000, N_STATE = 5, N_NUMBERS = 7 };
  assert_true(numbers.count > 20 * N_NUMBERS);
  for (int first = 0; first < numbers.count; first += N_NUMBERS) {
    double hit[N_NUMBERS], change[N_STATE], halfway[N_STATE];
    for (int i = 0; i < N_NUMBERS; i++) hit[i] = strtod(numbers.items[first + i], NULL);
    double at[N_STATE] = {0, 0, hit[3], hit[4], hit[5]};
    const double step = hit[2] / N_STEPS;
    for (int n = 0; n < N_STEPS; n++) {
      lorentz_force(at, n * step, hit[6], change);
      for (int i = 0; i < N_STATE; i++) halfway[i] = at[i] + step / 2 * change[i];
      lorentz_force(halfway, (n + 0.5) * step, hit[6], change);
      for (int i = 0; i < N_STATE; i++) at[i] += step * change[i];
    }
    assert_between(hypot(at[0] - hit[0], at[1] - hit[1]), 0, 0.005);
  }
}

TEST_CASE(a_layer_may_have_sensors_of_its_own) {
  simulate_hits(1, "sensor_material: 0, beam_pipe_material: 0, barrels: {b3: {resolution_y: 0.5},"
                   " b4: {resolution_y: 0.001}}");
  const char *error = "SELECT sqrt(avg(pow(z - vz - sinh(eta) * r, 2))) / sqrt(max(var_y))"
                      " FROM " HITS_AND_PARTICLES " WHERE layer = 2 AND pt > 0.5 AND NOT secondary";
  assert_between(sql_real("t.db", "%s", error), 0.9, 1.1);
  assert_string_equal(sql_text("t.db", "SELECT group_concat(printf('%%.4f', sigma)) FROM (SELECT"
                                       " sqrt(max(var_y)) AS sigma FROM hits WHERE layer IN (2, 3)"
                                       " GROUP BY layer)"),
                      "0.5000,0.0010");
}

TEST_CASE(clusters_grow_with_the_slope_and_hits_are_smeared) {
  simulate_hits(1, "sensor_material: 0, beam_pipe_material: 0");
  const char *barrel = "FROM " HITS_AND_PARTICLES " WHERE layer < 4 AND pt > 0.5 AND NOT secondary";
  assert_between(
      sql_real("t.db", "SELECT avg(size_y - 15.2 * abs(sinh(eta))) %s AND size_y > 0", barrel), 4,
      7);
  assert_between(sql_real("t.db", "SELECT min(abs(y_local)) %s AND size_y < 0", barrel), 3, 3.25);
  const double radius = 1 / 0.0114256972711507;
  assert_between(
      sql_real("t.db",
               "SELECT sqrt(avg(pow(z - vz - sinh(eta) * 2 * pt * %.9g * asin(r / 2 / pt / %.9g),"
               " 2) / var_y)) %s AND abs(eta) < 0.3",
               radius, radius, barrel),
      0.85, 1.15);
}

TEST_CASE(a_wrong_description_is_refused) {
  const char *run = "run cms-pixel --simulate 1 -o t.db --set";
  const char *barrel = "{radius: 3, ladders: 8, modules: 1, spacing: 1, width: 1, length: 1}";
  assert_refused("barrels.b5|no layer|b1", "%s 'hits.simulation.barrels.b5=%s'", run, barrel);
  assert_refused("barrels.p1|shape", "%s 'hits.simulation.barrels.p1=%s'", run, barrel);
  assert_refused("rings|iner|inner", "%s hits.simulation.disks.p1.rings=iner", run);
  assert_refused("pileup", "%s hits.simulation.pileup=-1", run);
  assert_refused("a coil needs", "%s hits.simulation.coil_length=100", run);
  write_file("bare.yaml", "shared: {b_field: 0.006, layers: {a: {}}}\nnodes: {hits: {}}\n");
  assert_refused("no sensors|simulation", "run bare.yaml --simulate 1 -o t.db");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(an_event_depends_on_its_seed_and_number_alone),
      TEST(phase_1_is_as_busy_as_the_cms_open_data),
      TEST(without_material_hits_lie_on_their_particles_helices),
      TEST(no_crossing_is_missed),
      TEST(scattering_has_highlands_width),
      TEST(a_support_scatters_and_slows_particles),
      TEST(in_a_coil_hits_lie_where_the_lorentz_force_leads),
      TEST(a_layer_may_have_sensors_of_its_own),
      TEST(clusters_grow_with_the_slope_and_hits_are_smeared),
      TEST(a_wrong_description_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
