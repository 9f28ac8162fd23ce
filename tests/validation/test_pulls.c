// The fit's errors are right for tracks that follow its model: helices with a kink at each hit but
// the last, on modules that are tilted and turned so that their errors in r-phi and z correlate.
#include "recoflow/random.h"
#include "tests/validation/checks.h"

enum { N_EVENTS = 250, TRACKS_PER_EVENT = 16, MAX_LAYERS = 6 };
static const double b_field = 0.006, material_per_cm = 0.002, sigma_x = 0.001, sigma_y = 0.004;
static const double radii[MAX_LAYERS] = {3, 7, 12, 18, 25, 33};

typedef struct {
  double x, y, z, phi, slope, curvature; // positive particles turn clockwise
} Helix;

static Helix moved(Helix helix, double path) {
  const double phi = helix.phi - helix.curvature * path;
  helix.x += (sin(helix.phi) - sin(phi)) / helix.curvature;
  helix.y += (cos(phi) - cos(helix.phi)) / helix.curvature;
  helix.z += helix.slope * path;
  helix.phi = phi;
  return helix;
}

// The variance of the scattering angle that the fit gives to a path across the beam.
static double scattering(const Helix *helix, double path) {
  const double secant2 = 1 + helix->slope * helix->slope, pt = b_field / helix->curvature;
  const double lengths = path * sqrt(secant2) * material_per_cm;
  return 0.7 * pow(0.0136 * (1 + 0.038 * log(lengths)), 2) * lengths / (pt * pt * secant2);
}

typedef struct {
  Random random;
  FILE *hits, *modules, *particles;
  int n_modules;
} Sample;

// Each hit has a module of its own, centred on the true crossing.
static void add_hit(Sample *sample, int event, int particle, int layer, const Helix *at) {
  const double phi = atan2(at->y, at->x), tilt = 0.6, turn = 0.7;
  const double around[] = {-sin(phi), cos(phi), 0};
  const double along[] = {sin(tilt) * cos(phi), sin(tilt) * sin(phi), cos(tilt)};
  const int module = sample->n_modules++;
  fprintf(sample->modules, "%d,%d,%.9g,%.9g,%.9g", module, layer, at->x, at->y, at->z);
  for (int i = 0; i < 3; i++)
    fprintf(sample->modules, ",%.9g", cos(turn) * around[i] + sin(turn) * along[i]);
  for (int i = 0; i < 3; i++)
    fprintf(sample->modules, ",%.9g", cos(turn) * along[i] - sin(turn) * around[i]);
  fputc('\n', sample->modules);
  const double x_local = sigma_x * random_gaussian(&sample->random);
  const double y_local = sigma_y * random_gaussian(&sample->random);
  fprintf(sample->hits, "%d,%d,%d,%.9g,%.9g,%g,%g\n", event, particle, module, x_local, y_local,
          sigma_x * sigma_x, sigma_y * sigma_y);
}

static void add_track(Sample *sample, int event, int particle, int n_layers, int charge) {
  Random *random = &sample->random;
  const double pt = random_between(random, 1, 3), eta = random_between(random, -1.5, 1.5);
  Helix helix = {.phi = 2 * PI_F64 * (particle + 0.5 * random_uniform(random)) / TRACKS_PER_EVENT,
                 .slope = sinh(eta),
                 .curvature = charge * b_field / pt};
  helix.x = random_between(random, -0.1, 0.1);
  helix.y = random_between(random, -0.1, 0.1);
  helix.z = random_between(random, -5, 5);
  fprintf(sample->particles, "%d,%d,%.9g,%.9g,%.9g,%d,%.9g,%.9g,%.9g\n", event, particle, pt, eta,
          helix.phi, charge, helix.x, helix.y, helix.z);
  for (int layer = 0; layer < n_layers; layer++) {
    const double before = radii[layer] - (layer ? radii[layer - 1] : 0);
    helix = moved(helix, before);
    add_hit(sample, event, particle, layer, &helix);
    if (layer == n_layers - 1) break;
    const double variance = scattering(&helix, radii[layer + 1] - radii[layer]) +
                            (layer ? scattering(&helix, before) : 0);
    const double secant2 = 1 + helix.slope * helix.slope;
    helix.phi += sqrt(variance * secant2) * random_gaussian(random);
    helix.slope += sqrt(variance) * secant2 * random_gaussian(random);
  }
}

static void fit_sample(int n_layers, int charge, const char *settings) {
  Sample sample = {
      random_stream(1, (uint64_t)n_layers, charge > 0),
      start_table("in/hits.csv", "event,particle,module,x_local,y_local,var_x,var_y\n"),
      start_table("in/modules.csv", "module,layer,x,y,z,r_xx,r_xy,r_xz,r_yx,r_yy,r_yz\n"),
      start_table("in/particles.csv", "event,particle,pt,eta,phi,charge,vx,vy,vz\n"), 0};
  for (int event = 0; event < N_EVENTS; event++)
    for (int particle = 0; particle < TRACKS_PER_EVENT; particle++)
      add_track(&sample, event, particle, n_layers, charge);
  assert_true(!fclose(sample.hits) && !fclose(sample.modules) && !fclose(sample.particles));
  // No cut may trim the tails.
  write_file(
      "loose.yaml",
      rf_text(test_pool,
              "extends: chains/pixel-tracking\n"
              "shared:\n"
              "  {b_field: %g, material_per_cm: %g, min_hits: %d,\n"
              "   layers: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}},\n"
              "   pairs: {ab: {inner: a, outer: b}, bc: {inner: b, outer: c},\n"
              "           cd: {inner: c, outer: d}, de: {inner: d, outer: e},\n"
              "           ef: {inner: e, outer: f}},\n"
              "   phi_cut: 800, do_pt_cut: false, theta_cut_barrel: 1, dca_cut_outer: 100,\n"
              "   chi2_form: constant, chi2_coeff: 1e6, triplet_min_pt: 0, outlier_pull: 1000}\n"
              "store: [{table: tracks, columns: chi2}]\n",
              b_field, material_per_cm, n_layers));
  run_quickly("loose.yaml -g in -i in --batch 50 %s", settings);
  assert_int_equal(denominator("phi_pull_width"), N_EVENTS * TRACKS_PER_EVENT);
}

static const char *const parameters[] = {"phi", "tip", "q_over_pt", "cot_theta", "zip"};

static double pull(const char *parameter, const char *moment) {
  return metric(rf_text(test_pool, "%s_pull_%s", parameter, moment));
}

TEST_CASE(the_corrected_fit_has_unit_pulls) {
  for (int n_layers = 3; n_layers <= MAX_LAYERS; n_layers++)
    for (int charge = -1; charge <= 1; charge += 2) {
      fit_sample(n_layers, charge, "");
      for (int i = 0; i < COUNT_OF(parameters); i++) {
        const double mean = pull(parameters[i], "mean"), width = pull(parameters[i], "width");
        if (!(fabs(mean) < 0.1 && fabs(width - 1) < 0.1))
          fail_msg("%d layers, charge %d: the pulls of %s have mean %g and width %g", n_layers,
                   charge, parameters[i], mean, width);
      }
      assert_between(sql_real("t.db", "SELECT avg(chi2) FROM tracks WHERE " LAST_RUN), 0.9, 1.1);
    }
}

// The sample can tell right from wrong: each of CMSSW's mistakes spoils it.
TEST_CASE(the_uncorrected_fit_has_not) {
  fit_sample(4, -1, "--set fit.charge_factor=false");
  assert_true(fabs(pull("zip", "width") - 1) > 0.1);
  fit_sample(4, 1, "--set fit.true_jacobians=false");
  assert_true(fabs(pull("tip", "width") - 1) > 0.1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_corrected_fit_has_unit_pulls),
      TEST(the_uncorrected_fit_has_not),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
