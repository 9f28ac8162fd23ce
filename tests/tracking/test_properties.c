// What must hold for any tracker and any ideal track, on seeded random events.
#include <math.h>
#include <stdio.h>

#include "recoflow/random.h"
#include "tests/support/support.h"

enum { N_LAYERS = 5, N_EVENTS = 60, N_TRACKS = 6, N_PARTICLES = N_EVENTS * N_TRACKS };

typedef struct {
  double b_field, first_radius, last_radius, min_pt, max_pt;
  double turn;                        // of the whole event about the beam
  bool mirror_y, mirror_z, backwards; // the last is the order of the rows
  bool along_axes;                    // tracks set off along x and y, where nothing is rounded
  int copies;                         // a mask of the layers whose hits are listed twice
  double copy_spread;                 // cm, of a copy within its layer
  double beam_x, beam_y;
} Scene;

static const Scene pixels = {
    .b_field = 0.0114, .first_radius = 3, .last_radius = 19, .min_pt = 1, .max_pt = 20};

typedef struct {
  double pt, phi, cot_theta, z;
  int charge;
} Particle;

// The tracks of an event come from one point, and are far apart.
static Particle particle_of(const Scene *scene, int number) {
  Random collision = random_stream(1, (uint64_t)(number / N_TRACKS), 0);
  Random own = random_stream(2, (uint64_t)number, 0);
  Particle particle = {.z = random_between(&collision, -8, 8),
                       .charge = random_uniform(&own) < 0.5 ? -1 : 1};
  particle.pt = exp(random_between(&own, log(scene->min_pt), log(scene->max_pt)));
  particle.phi = scene->along_axes ? M_PI / 2 * number : random_between(&own, -M_PI, M_PI);
  particle.cot_theta = 0.7 * (number % N_TRACKS) - 2 + random_between(&own, 0, 0.3);
  if (scene->mirror_y) particle.phi *= -1, particle.charge *= -1;
  if (scene->mirror_z) particle.z *= -1, particle.cot_theta *= -1;
  particle.phi += scene->turn;
  return particle;
}

// `iphi` is about the detector's axis, as a file that is not relative to the beam has it.
static void write_hit(FILE *file, const Scene *scene, int number, int layer, bool is_copy) {
  const Particle particle = particle_of(scene, number);
  const double r =
      scene->first_radius + (scene->last_radius - scene->first_radius) * layer / (N_LAYERS - 1);
  const double sine = 0.5 * r * particle.charge * scene->b_field / particle.pt;
  const double path = sine != 0 ? r * asin(sine) / sine : r;
  Random random = random_stream(3, (uint64_t)number, (uint64_t)layer);
  const double spread = is_copy ? scene->copy_spread : 0;
  const double phi = particle.phi - asin(sine) + spread * random_between(&random, -1, 1) / r;
  const double x = r * cos(phi) + scene->beam_x, y = r * sin(phi) + scene->beam_y;
  fprintf(file, "%d,%d,%d,%.9g,%.9g,%.9g,%d\n", number / N_TRACKS, number, layer, x, y,
          particle.z + particle.cot_theta * path + spread * random_between(&random, -1, 1),
          (int16_t)(uint16_t)lround(atan2(y, x) * 32768 / M_PI));
}

static void write_scene(const Scene *scene) {
  write_file(
      "detector.yaml",
      rf_text(test_pool,
              "shared:\n  b_field: %g\n  beam_spot: [%g, %g, 0]\n  min_hits: %d\n"
              "  layers: {a: {innermost: true}, b: {}, c: {}, d: {}, e: {}}\nnodes: {hits: {}}\n",
              scene->b_field, scene->beam_x, scene->beam_y, N_LAYERS));
  write_file("tracker.yaml", "extends: [detector.yaml, chains/pixel-tracking]\nshared:\n  phi_cut: "
                             "6000\n  doublet_pt_min: 0.89\n  vertex_err_max: 1\n"
                             "  pairs: {ab: {inner: a, outer: b}, bc: {inner: b, outer: c}, cd: "
                             "{inner: c, outer: d}, de: {inner: d, outer: e}}\n");
  FILE *hits = start_table("in/hits.csv", "event,particle,layer,x,y,z,iphi\n");
  FILE *particles = start_table("in/particles.csv", "event,particle,pt,eta,phi,charge,vz\n");
  for (int i = 0; i < N_PARTICLES * N_LAYERS; i++) {
    const int at = scene->backwards ? N_PARTICLES * N_LAYERS - 1 - i : i, number = at / N_LAYERS,
              layer = at % N_LAYERS;
    write_hit(hits, scene, number, layer, false);
    if (scene->copies >> layer & 1) write_hit(hits, scene, number, layer, true);
    const Particle particle = particle_of(scene, number);
    if (layer == 0)
      fprintf(particles, "%d,%d,%.9g,%.9g,%.9g,%d,%.9g\n", number / N_TRACKS, number, particle.pt,
              asinh(particle.cot_theta), particle.phi, particle.charge, particle.z);
  }
  assert_int_equal(fclose(hits) | fclose(particles), 0);
}

static double metric(const char *database, const char *name) {
  return sql_real(database, "SELECT value FROM metrics WHERE name = '%s' ORDER BY run DESC", name);
}

// Each particle gives one track with its parameters, and each event one vertex.
static void assert_all_found(const char *pipeline, const char *database) {
  remove(database);
  recoflow("run %s -i in -o %s", pipeline, database);
  if (metric(database, "efficiency") != 1) fail_msg("%s", recoflow("query %s losses", database));
  assert_int_equal(sql_int(database, "SELECT count(*) FROM tracks WHERE quality = 6"), N_PARTICLES);
  assert_near(metric(database, "outlier_rate"), 0, 0);
  assert_int_equal(sql_int(database, "SELECT count(*) FROM vertices WHERE ndof = %d", N_TRACKS - 1),
                   N_EVENTS);
  assert_int_equal(sql_int(database, "SELECT count(*) FROM vertices"), N_EVENTS);
}

static void check_scene(Scene scene, const char *database) {
  write_scene(&scene);
  assert_all_found("tracker.yaml", database);
}

TEST_CASE(an_ideal_track_is_found_in_a_tracker_of_any_size) {
  static const double radii[][2] = {{0.5, 4}, {3, 19}, {4, 60}, {25, 108}, {3, 140}};
  for (int i = 0; i < COUNT_OF(radii); i++) {
    Scene scene = pixels;
    scene.first_radius = radii[i][0], scene.last_radius = radii[i][1];
    scene.min_pt = 0.91, scene.max_pt = 3;
    check_scene(scene, "a.db");
    assert_int_equal(sql_int("a.db", "SELECT count(*) FROM warnings"), 0);
    recoflow("propose detector.yaml -i in >proposed.yaml");
    assert_all_found("proposed.yaml --set vertices.vertex_err_max=1", "a.db");
  }
}

TEST_CASE(a_track_is_found_however_stiff) {
  for (int i = 0; i < 6; i++) {
    Scene scene = pixels;
    scene.min_pt = pow(100, 1 + i - i % 2), scene.max_pt = 1e4 * scene.min_pt;
    scene.along_axes = i % 2;
    write_scene(&scene);
    remove("a.db");
    recoflow("run tracker.yaml -i in -o a.db --set links.dca_cut_inner=0.02");
    assert_int_equal(
        sql_int("a.db",
                "SELECT count(*) FROM tracks WHERE quality = 6 AND pt > 90 AND abs(tip) < 1e-4"),
        N_PARTICLES);
  }
}

TEST_CASE(a_stiff_track_beside_the_beam_fails_the_cut_on_that) {
  Scene scene = pixels;
  scene.min_pt = scene.max_pt = 1e7, scene.beam_y = 0.3, scene.along_axes = true;
  write_scene(&scene);
  recoflow("run tracker.yaml -i in -o a.db --set 'shared.beam_spot=[0,0,0]' --set "
           "doublets.do_pt_cut=false --set doublets.z0_cut=50");
  assert_int_equal(
      sql_int("a.db", "SELECT sum(value) FROM counts WHERE node = 'ntuplets' AND name = 'rows'"),
      N_PARTICLES / 2);
}

TEST_CASE(the_field_may_point_either_way) {
  Scene scene = pixels;
  scene.b_field *= -1;
  check_scene(scene, "a.db");
  assert_near(metric("a.db", "pt_resolution"), 0, 1e-3);
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM reference_particles AS p JOIN tracks AS t "
                                   "USING (event, track) WHERE p.charge = t.charge"),
                   N_PARTICLES);
  recoflow("propose detector.yaml -i in >proposed.yaml");
  assert_all_found("proposed.yaml", "a.db");
}

TEST_CASE(without_a_field_there_is_no_pt_and_no_cut_on_it) {
  Scene scene = pixels;
  scene.b_field = 0;
  for (int i = 0; i < 2; i++, scene.along_axes = true) {
    check_scene(scene, "a.db");
    assert_int_equal(
        sql_int("a.db", "SELECT count(pt) + count(q_over_pt) + sum(abs(charge)) FROM tracks"), 0);
    assert_int_equal(sql_int("a.db", "SELECT count(sum_pt2) FROM vertices"), 0);
    assert_true(isnan(metric("a.db", "pt_resolution")));
    assert_contains(sql_text("a.db", "SELECT message FROM warnings"), "b_field is 0");
  }
  assert_all_found("tracker.yaml --set validation.matching=parameters", "a.db");
}

TEST_CASE(the_simulator_follows_the_field) {
  static const char *const fields[] = {"0.006", "-0.006", "0"};
  for (int i = 0; i < COUNT_OF(fields); i++) {
    recoflow("run trackml-pixel --simulate 4 -o a.db --set hits.simulation.pileup=3 --set "
             "shared.b_field=%s"
             " --set shared.stable_approach=true",
             fields[i]);
    assert_true(metric("a.db", "efficiency") > 0.9 && metric("a.db", "outlier_rate") < 0.02);
  }
}

TEST_CASE(turning_mirroring_and_reordering_change_only_what_they_should) {
  check_scene(pixels, "plain.db");
  for (int i = 1; i < 16; i++) {
    Scene scene = pixels;
    scene.turn = i & 1 ? 0.9 * i : 0, scene.mirror_y = i & 2, scene.mirror_z = i & 4,
    scene.backwards = i & 8;
    check_scene(scene, "a.db");
    static const char sums[] =
        "SELECT sum(particle * (%d * q_over_pt + %d * (zip + cot_theta))) / sum(particle)"
        " FROM reference_particles JOIN tracks USING (event, track)";
    assert_near(sql_real("a.db", sums, scene.mirror_y ? -1 : 1, scene.mirror_z ? -1 : 1),
                sql_real("plain.db", sums, 1, 1), 1e-5);
  }
}

TEST_CASE(one_more_hit_costs_no_track) {
  static const double spreads[] = {0, 1e-6, 1e-3};
  static const int masks[] = {1, 2, 4, 8, 16, 15};
  for (int s = 0; s < COUNT_OF(spreads); s++)
    for (int m = 0; m < COUNT_OF(masks); m++) {
      Scene scene = pixels;
      scene.copies = masks[m], scene.copy_spread = spreads[s];
      check_scene(scene, "a.db");
    }
}

TEST_CASE(the_beam_spot_reaches_an_azimuth_that_the_file_gives) {
  Scene scene = pixels;
  scene.beam_x = 0.4, scene.beam_y = -0.3;
  check_scene(scene, "a.db");
  assert_contains(
      shell("$RECOFLOW run tracker.yaml -i in -o a.db --set shared.relative_to_beam=true").err,
      "relative_to_beam=false");
}

static void rewrite_particles(const char *program) {
  assert_int_equal(shell("awk -F, -v OFS=, '%s' whole.csv >in/particles.csv", program).status, 0);
}

TEST_CASE(truth_is_taken_as_generators_write_it) {
  write_scene(&pixels);
  assert_int_equal(shell("cp in/particles.csv whole.csv").status, 0);
  // Each event also gets a beam proton, a quark and a particle of unknown charge.
  rewrite_particles("NR > 1 {$6 = $6 \".0\"} 1; NR % 6 == 2 {print $1, 1000, 0, \"inf\", 0, 1, 0;"
                    " print $1, 1001, 50, 0, 0, 0.6666667, 0; print $1, 1002, 50, 0, 0, -999, 0}");
  assert_all_found("tracker.yaml --set validation.reference_min_layers=0", "a.db");

  rewrite_particles(
      "BEGIN {split(\"-11 -13 211 321 2212 3222 411 521 -3312 24 1000010020\", positive, \" \");"
      " split(\"22 111 130 2112 12 3122 421\", neutral, \" \")}"
      " {$6 = NR == 1 ? \"pdg\" : $6 * positive[1 + NR % 11]} 1;"
      " NR > 1 {print $1, $2 + 1000, 5, 0, 0, neutral[1 + NR % 7], 0}");
  assert_all_found(
      "tracker.yaml --set validation.matching=parameters --set validation.reference_min_layers=0",
      "a.db");

  rewrite_particles("{print $1, $2, $3, $4, $5}");
  assert_all_found("tracker.yaml", "a.db");
  assert_true(isnan(metric("a.db", "zip_resolution")) && metric("a.db", "pt_resolution") < 1e-3);
  assert_contains(sql_text("a.db", "SELECT message FROM warnings"), "lacks vz");

  rewrite_particles("NR > 1 {$2 += 5000} 1");
  assert_contains(shell("$RECOFLOW run tracker.yaml -i in -o a.db").err, "there is no efficiency");
}

TEST_CASE(a_hit_may_have_two_particles) {
  write_scene(&pixels);
  assert_int_equal(
      shell(
          "cd in && awk -F, -v OFS=, 'NR == 1 {print \"event,hit_id,particle\"}"
          " NR > 1 && NR %% 2 {print $1, NR, $2 + 1000} NR > 1 {print $1, NR, $2}' hits.csv "
          ">truth.csv &&"
          " awk -F, -v OFS=, '{$2 = NR == 1 ? \"hit_id\" : NR} 1' hits.csv >new && mv new hits.csv")
          .status,
      0);
  assert_all_found("tracker.yaml", "a.db");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(an_ideal_track_is_found_in_a_tracker_of_any_size),
      TEST(a_track_is_found_however_stiff),
      TEST(a_stiff_track_beside_the_beam_fails_the_cut_on_that),
      TEST(the_field_may_point_either_way),
      TEST(without_a_field_there_is_no_pt_and_no_cut_on_it),
      TEST(the_simulator_follows_the_field),
      TEST(turning_mirroring_and_reordering_change_only_what_they_should),
      TEST(one_more_hit_costs_no_track),
      TEST(the_beam_spot_reaches_an_azimuth_that_the_file_gives),
      TEST(truth_is_taken_as_generators_write_it),
      TEST(a_hit_may_have_two_particles)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
