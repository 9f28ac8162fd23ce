// The node `validation`, against the reference program's figures and against the same rules in SQL.
#include <math.h>
#include <stdlib.h>

#include "tests/validation/checks.h"

#define TTBAR "-g $DATA/cms-phase1 -i $DATA/cms-phase1/ttbar-pu50"

TEST_CASE(the_reference_programs_figures_come_out) {
  need_reference_data();
  write_file("two.yaml", "extends: cms-pixel-11_2\n"
                         "nodes: {long: {module: validation, inputs: {tracks: vertices},\n"
                         "               params: {track_min_hits: 4}}}\n"
                         "store: []\n");
  run_quickly("two.yaml " TTBAR);
  const char *figure = "SELECT printf('%%.4f of %%d', value, denominator) FROM metrics"
                       " WHERE node = '%s' AND name = '%s'";
  assert_string_equal(sql_text("t.db", figure, "validation", "efficiency"), "0.9568 of 5042");
  assert_string_equal(sql_text("t.db", figure, "validation", "fake_rate"), "0.2968 of 16942");
  assert_string_equal(sql_text("t.db", figure, "validation", "duplicate_rate"), "0.0001 of 16942");
  assert_string_equal(sql_text("t.db", figure, "long", "efficiency"), "0.8128 of 5042");
  assert_string_equal(sql_text("t.db", figure, "long", "fake_rate"), "0.0050 of 9632");
  write_file("resolution.csv", recoflow("query t.db resolution --format csv"));
  assert_between(atof(shell("grep ^validation,pt, resolution.csv | cut -d, -f5").out), 0.03475,
                 0.03485);
  assert_between(atof(shell("grep ^long,pt, resolution.csv | cut -d, -f5").out), 0.03395, 0.03405);
}

TEST_CASE(the_trigger_pipeline_has_its_figures) {
  need_reference_data();
  run_quickly("cms-pixel-hlt " TTBAR " --storage none");
  assert_between(metric("efficiency"), 0.95435, 0.95445);
  assert_between(metric("fake_rate"), 0.28555, 0.28565);
}

static void run_with_truth_stored(const char *params) {
  write_file("all.yaml",
             rf_text(test_pool,
                     "extends: cms-pixel-hlt\n"
                     "nodes: {validation: {params: {%s}}}\n"
                     "store: [hits, particles, true_vertices, tracks, track_hits, vertices]\n",
                     params));
  run_quickly("all.yaml --simulate 3 --set hits.simulation.pileup=20");
  sql_run("t.db",
          "CREATE TABLE wanted AS SELECT event, particle, vertex, pt, eta FROM particles"
          " JOIN hits USING (event, particle) WHERE NOT secondary AND pt > 0.9 AND abs(eta) < 2.5"
          " GROUP BY event, particle HAVING count(DISTINCT layer) >= 3");
}

static void assert_ratio(const char *name, const char *count, const char *of) {
  assert_int_equal(denominator(name), sql_int("t.db", "SELECT count(*) FROM %s", of));
  assert_int_equal(numerator(name), sql_int("t.db", "SELECT count(*) FROM %s WHERE %s", of, count));
  assert_true(numerator(name) > 0 && numerator(name) < denominator(name));
}

static void assert_scores_follow_from_matches(const char *tracks) {
  assert_ratio("efficiency", "(event, particle) IN (SELECT event, particle FROM matches)",
               "wanted");
  assert_ratio("fake_rate", "(event, track) NOT IN (SELECT event, track FROM matches)", tracks);
}

TEST_CASE(matching_by_hits_equals_sql) {
  run_with_truth_stored("track_min_quality: loose");
  sql_run("t.db",
          "CREATE TABLE matches AS SELECT event, track, particle FROM tracks"
          " JOIN track_hits USING (event, track) JOIN hits USING (event, hit) WHERE particle >= 0"
          " GROUP BY event, track, particle HAVING 4 * count(*) >= 3 * n_hits");
  assert_scores_follow_from_matches("tracks");
  assert_true(numerator("duplicate_rate") > 0);
  assert_int_equal(
      numerator("duplicate_rate"),
      sql_int("t.db", "SELECT count(*) - count(DISTINCT event || ' ' || particle) FROM matches"));
  assert_int_equal(
      sql_int("t.db",
              "SELECT count(*) FROM matches JOIN track_matches USING (event, track, particle)"),
      sql_int("t.db", "SELECT count(particle) FROM track_matches"));

  const char *bin = "FROM metric_bins WHERE name = 'efficiency' AND axis = 'pt' AND low = 1.2";
  assert_int_equal(sql_int("t.db", "SELECT denominator %s", bin),
                   sql_int("t.db", "SELECT count(*) FROM wanted WHERE pt >= 1.2 AND pt < 1.5"));
  assert_int_equal(
      sql_int("t.db",
              "SELECT sum(numerator) FROM metric_bins WHERE name = 'fake_rate' AND axis = 'phi'"),
      numerator("fake_rate"));
}

// Without the fishbone, with overlapping modules and with loose tracks, many are incomplete or
// mixed.
TEST_CASE(hit_efficiency_holes_and_double_majority_equal_sql) {
  write_file("all.yaml", "extends: cms-pixel-phase2\n"
                         "shared: {min_hits: 3, track_min_quality: edup, min_quality: dup,\n"
                         "         reference_min_pt: 0.3, reference_max_eta: 4,\n"
                         "         reference_min_true_hits: 4}\n"
                         "nodes: {fishbone: null}\n"
                         "store: [hits, particles, tracks, track_hits]\n");
  run_quickly("all.yaml --simulate 2 --set hits.simulation.pileup=5");
  sql_run(
      "t.db",
      "CREATE TABLE own AS SELECT event, particle, hit, layer, r * r + (z - vz) * (z - vz) AS way"
      "  FROM hits JOIN particles USING (event, particle);"
      "CREATE INDEX by_hit ON own(event, hit); CREATE INDEX by_particle ON own(event, particle);"
      "CREATE TABLE wanted AS SELECT event, particle, count(*) AS n"
      "  FROM own JOIN particles USING (event, particle) WHERE NOT secondary AND pt > 0.3"
      "  AND abs(eta) < 4 GROUP BY 1, 2 HAVING n >= 4 AND count(DISTINCT layer) >= 3;"
      "CREATE TABLE shares AS SELECT event, track, particle, n_hits, count(*) AS owned,"
      "  (SELECT count(*) FROM own AS o WHERE o.event = own.event AND o.particle = own.particle)"
      "  AS made FROM tracks JOIN track_hits USING (event, track) JOIN own USING (event, hit)"
      "  GROUP BY 1, 2, 3;"
      "CREATE TABLE doubles AS SELECT * FROM shares WHERE 2 * owned > max(n_hits, made);"
      "CREATE TABLE fullest AS SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY event,"
      "  particle ORDER BY owned DESC, track) AS rank FROM shares WHERE 4 * owned >= 3 * n_hits)"
      "  JOIN wanted USING (event, particle) WHERE rank = 1;"
      "CREATE TABLE crossed AS SELECT event, particle, min(way) AS way, count(position) > 0 AS held"
      "  FROM fullest JOIN own USING (event, particle)"
      "  LEFT JOIN track_hits USING (event, track, hit) GROUP BY event, particle, layer;"
      "CREATE TABLE missed AS SELECT event, particle,"
      "  sum(NOT held AND way BETWEEN first AND last) AS n_holes,"
      "  sum(way NOT BETWEEN first AND last) AS n_layers_cut_off"
      "  FROM crossed JOIN (SELECT event, particle, min(way) AS first, max(way) AS last"
      "    FROM crossed WHERE held GROUP BY 1, 2) USING (event, particle) GROUP BY 1, 2");
  assert_ratio("full_efficiency",
               "(event, particle) IN (SELECT event, particle FROM fullest WHERE 2 * owned > n)",
               "wanted");
  assert_true(numerator("full_efficiency") < numerator("efficiency"));
  assert_ratio("double_majority_efficiency",
               "(event, particle) IN (SELECT event, particle FROM doubles)", "wanted");
  assert_ratio("double_majority_fake_rate",
               "(event, track) NOT IN (SELECT event, track FROM doubles)", "tracks");
  assert_ratio("truncation_rate", "n_layers_cut_off > 0", "missed");
  assert_int_equal(numerator("hit_efficiency"), sql_int("t.db", "SELECT sum(owned) FROM fullest"));
  assert_int_equal(denominator("hit_efficiency"), sql_int("t.db", "SELECT sum(n) FROM wanted"));
  assert_near(metric("hit_purity"),
              sql_real("t.db", "SELECT 1.0 * sum(owned) / sum(n_hits) FROM shares"
                               " WHERE 4 * owned >= 3 * n_hits"),
              1e-12);
  assert_true(metric("holes_per_track") > 0);
  assert_near(metric("holes_per_track"), sql_real("t.db", "SELECT avg(n_holes) FROM missed"),
              1e-12);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM reference_particles AS p"
                                   " JOIN missed USING (event, particle, n_holes, n_layers_cut_off)"
                                   " JOIN fullest USING (event, particle)"
                                   " WHERE n_found_hits = owned AND n_true_hits = n"),
                   numerator("efficiency"));
  assert_int_equal(sql_int("t.db", "SELECT numerator FROM metric_bins"
                                   " WHERE name = 'hit_efficiency' AND axis = 'eta' AND low = 1"),
                   sql_int("t.db", "SELECT sum(owned) FROM fullest JOIN particles"
                                   " USING (event, particle) WHERE eta >= 1 AND eta < 1.5"));
}

TEST_CASE(scan_shows_that_the_fishbone_adds_hits) {
  const char *scan = "scan cms-pixel --simulate 1 --set hits.simulation.pileup=5 -o t.db"
                     " --vary 'fishbone=null,{}' --show";
  assert_contains(recoflow("%s hit_efficiency,holes_per_track", scan),
                  "hit_efficiency  holes_per_track\n");
  assert_true(
      metric("hit_efficiency") >
      sql_real("t.db", "SELECT value FROM metrics WHERE run = 1 AND name = 'hit_efficiency'"));
  assert_refused("--show|did you mean 'hit_efficiency'", "%s hit_eficiency", scan);
}

TEST_CASE(matching_by_parameters_equals_sql) {
  run_with_truth_stored("matching: parameters, track_min_pt: 1, track_max_eta: 2");
  sql_run(
      "t.db",
      "CREATE TABLE matches AS SELECT event, track, particle FROM tracks AS t"
      " JOIN particles AS p USING (event, charge) WHERE quality = 6 AND abs(t.eta - p.eta) < 0.01"
      " AND cos(t.phi - p.phi) > cos(0.01) AND abs(zip - vz) < 0.1 AND abs(t.pt / p.pt - 1) < 0.3");
  assert_scores_follow_from_matches(
      "(SELECT * FROM tracks WHERE quality = 6 AND pt > 1 AND abs(eta) < 2)");
}

TEST_CASE(resolutions_and_vertices_equal_sql) {
  run_with_truth_stored("outlier_pull: 1000");
  const double width =
      sql_real("t.db", "SELECT sqrt(avg(d * d) - avg(d) * avg(d)) FROM (SELECT t.pt / p.pt - 1 AS d"
                       " FROM reference_particles JOIN tracks AS t USING (event, track)"
                       " JOIN particles AS p USING (event, particle))");
  assert_int_equal(numerator("outlier_rate"), 0);
  assert_between(metric("pt_resolution") / width, 0.999, 1.001);

  sql_run("t.db",
          "CREATE TABLE partners AS SELECT * FROM ("
          "SELECT event, found.vertex AS found, real.vertex AS real, found.z - real.z AS dz,"
          " rank() OVER (PARTITION BY event, found.vertex ORDER BY abs(found.z - real.z)) +"
          " rank() OVER (PARTITION BY event, real.vertex ORDER BY abs(found.z - real.z)) AS ranks"
          " FROM vertices AS found JOIN true_vertices AS real USING (event))"
          " WHERE ranks = 2 AND abs(dz) < 0.03");
  assert_ratio("vertex_efficiency", "(event, vertex) IN (SELECT event, real FROM partners)",
               "(SELECT event, vertex FROM wanted GROUP BY event, vertex HAVING count(*) >= 3)");
  assert_int_equal(numerator("vertex_fake_rate"),
                   rows_of("vertices") - sql_int("t.db", "SELECT count(*) FROM partners"));
  assert_between(metric("vertex_resolution"), 0.001, 0.01);
  assert_int_equal(numerator("primary_vertex_efficiency"), 3);
}

TEST_CASE(scheduling_changes_no_score) {
  const char *matchings[] = {"hits", "parameters"};
  for (int i = 0; i < COUNT_OF(matchings); i++) {
    const char *run = rf_text(test_pool,
                              "run cms-pixel-hlt --simulate 5 --set hits.simulation.pileup=8"
                              " --set validation.matching=%s -o %s.db",
                              matchings[i], matchings[i]);
    recoflow("%s --batch 1", run);
    recoflow("%s --batch 3 --debug poison,separate,reverse,plain", run);
    const char *tables[] = {"metrics",       "metric_bins",   "cutflow", "reference_particles",
                            "track_matches", "lost_particles"};
    for (int t = 0; t < COUNT_OF(tables); t++) {
      const char *rows =
          "query %s.db 'SELECT * FROM %s WHERE run = %d' --format csv | cut -d, -f2-";
      const char *first = recoflow(rows, matchings[i], tables[t], 1);
      assert_true(rf_split_text(test_pool, first, "\n").count > 2);
      assert_string_equal(first, recoflow(rows, matchings[i], tables[t], 2));
    }
  }
}

// One track of 10 GeV through the four barrels, at eta = 0.
#define HITS(event, a, b, c, d) \
  event ",3,-0.0051,0,0," a "\n" event ",7,-0.028,0,1," b "\n" event ",11,-0.0691,0,2," c \
        "\n" event ",16,-0.1463,0,3," d "\n"
#define BIG "9007199254740993" // 2^53 + 1
#define NEXT "9007199254740992"
#define PARTICLES "event,particle,px,py,pz,charge,vz\n"

TEST_CASE(identifiers_are_exact_and_noise_is_no_particle) {
  write_file("in/hits.csv", "event,x,y,z,layer,particle\n" HITS("1", BIG, BIG, BIG, NEXT)
                                HITS("2", BIG, BIG, NEXT, NEXT) HITS("3", "-1", "-1", "-1", "-1")
                                    HITS("4", "0", "0", "0", "0"));
  write_file("in/particles.csv",
             PARTICLES "1," BIG ",10,0,0,1,0\n1," NEXT ",10,0,0,1,0\n"
                       "2," BIG ",10,0,0,1,0\n2," NEXT ",10,0,0,1,0\n4,7,10,0,0,0,0\n");
  run_quickly("cms-pixel -i in --batch 4 --debug poison,separate");
  assert_string_equal(
      sql_text("t.db", "SELECT group_concat(ifnull(particle, 'fake'), ' ') FROM track_matches"),
      BIG " fake fake fake");
  assert_true(numerator("efficiency") == 1 && denominator("efficiency") == 1);
  assert_between(sql_real("t.db", "SELECT pt_residual FROM reference_particles"), -0.01, 0.01);
}

TEST_CASE(it_steps_aside_without_truth_and_refuses_bad_truth) {
  write_file("in/hits.csv", "event,x,y,z,layer,particle\n" HITS("1", "5", "5", "5", "5"));
  run_quickly("cms-pixel -i in");
  assert_int_equal(rows_of("selection"), 1);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM metrics"), 0);

  write_file("in/particles.csv", "event,particle,pt\n1,5,10\n");
  const Outcome outcome = shell("$RECOFLOW run cms-pixel -i in -o t.db");
  assert_int_equal(outcome.status, 0);
  assert_contains(outcome.err, "not validated");

  write_file("in/particles.csv", PARTICLES "1,5,10,0,0,1,0\n1,4,1,0,0,1,0\n1,5,1,0,0,1,0\n");
  assert_refused("particles.csv|particle 5 is listed twice", "run cms-pixel -i in -o t.db");
  assert_refused("pt_edges|rise", "check cms-pixel --set 'validation.pt_edges=[1, 3, 2]'");

  write_file("in/particles.csv", PARTICLES "1,5,10,0,0,1,0\n");
  write_file("in/hits.csv", "event,x,y,z,layer\n1,3,0,0,0\n");
  assert_refused("matching|no column `particle`",
                 "run cms-pixel -i in -o t.db --set validation.matching=hits");
  run_quickly("cms-pixel -i in --set validation.eta_edges=[]");
  assert_true(numerator("efficiency") == 0 && denominator("efficiency") == 1);
  assert_true(isnan(metric("fake_rate")));
}

TEST_CASE(the_commands_of_the_manual_run) {
  need_full_speed();
  const char *printed = run_page("validation.md").out;
  assert_contains(printed, "tip_pull_width");
  assert_contains(printed, "b2_b3");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_reference_programs_figures_come_out),
      TEST(the_trigger_pipeline_has_its_figures),
      TEST(matching_by_hits_equals_sql),
      TEST(hit_efficiency_holes_and_double_majority_equal_sql),
      TEST(scan_shows_that_the_fishbone_adds_hits),
      TEST(matching_by_parameters_equals_sql),
      TEST(resolutions_and_vertices_equal_sql),
      TEST(scheduling_changes_no_score),
      TEST(identifiers_are_exact_and_noise_is_no_particle),
      TEST(it_steps_aside_without_truth_and_refuses_bad_truth),
      TEST(the_commands_of_the_manual_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
