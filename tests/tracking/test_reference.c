// Against pixeltrack-standalone (11_2), and an independent evaluation of the rules of CMSSW 13.
#include "tests/tracking/toy.h"

#define PHASE1 "-g $DATA/cms-phase1 -i $DATA/cms-phase1/"

static void import_expected(const char *folder, const char *file, const char *table) {
  import_table(DB, table,
               rf_text(test_pool, "%s/cms-phase1/%s/%s", need_reference_data(), folder, file));
}

// The tables `ours` and `theirs` have every ntuplet, with its hits as text and one scale of
// quality.
static void run_beside(const char *pipeline, const char *input, const char *expected, bool v11_2) {
  need_reference_data();
  recoflow("run %s " PHASE1 "%s --set selection.min_quality=bad -o " DB, pipeline, input);
  const char *folder = rf_text(test_pool, "%s/%s", input, expected);
  import_expected(folder, "tracks.npz", "their_tracks");
  import_expected(folder, "vertices.npz", "their_vertices");
  import_expected(folder, "counts.csv", "their_counts");
  sql_run(DB,
          "CREATE TABLE ours AS SELECT * FROM tracks JOIN (SELECT event, track,"
          " group_concat(hit, ' ') hits FROM (SELECT * FROM track_hits ORDER BY event, track,"
          " position) GROUP BY event, track) USING (event, track);"
          "CREATE TABLE theirs AS SELECT *, %s grade, replace(printf(%s), ' -1', '') hits"
          " FROM their_tracks;"
          "CREATE INDEX by_hits ON theirs(event, hits)",
          v11_2 ? "CASE quality WHEN 1 THEN 2 WHEN 2 THEN 6 ELSE 0 END" : "quality",
          v11_2 ? "'%d %d %d %d %d', hit0, hit1, hit2, hit3, hit4"
                : "'%d %d %d %d %d %d %d %d', hit0, hit1, hit2, hit3, hit4, hit5, hit6, hit7");
}

static void assert_counter(const char *node, const char *name, const char *theirs) {
  assert_same_rows(rf_text(test_pool,
                           "SELECT event, value FROM counts WHERE node = '%s' AND name = '%s'",
                           node, name),
                   rf_text(test_pool, "SELECT event, %s FROM their_counts", theirs));
}

// A NULL is a difference.
static void assert_accepted_tracks(const char *condition) {
  assert_no_rows(rf_text(test_pool,
                         "SELECT 1 FROM ours o JOIN theirs t USING (event, hits)"
                         " WHERE o.quality = 6 AND (%s) IS NOT 1",
                         condition));
}

static void assert_agreement(void) {
  assert_counter("doublets", "rows", "doublets");
  assert_counter("links", "links", "doublet_links");
  assert_counter("fishbone", "killed", "doublets_killed_early");
  assert_counter("vertices", "rows", "vertices");
  assert_same_rows("SELECT event, hits, quality FROM ours",
                   "SELECT event, hits, grade FROM theirs");
  assert_accepted_tracks("abs(o.phi - t.phi) < 0.01 * o.err_phi");
  assert_accepted_tracks("abs(o.tip - t.tip) < 0.01 * o.err_tip");
  assert_accepted_tracks("abs(o.zip - t.zip) < 0.01 * o.err_zip");
  assert_accepted_tracks("abs(1 / o.pt - 1 / t.pt) < 0.01 * o.err_q_over_pt");
  assert_accepted_tracks("abs(o.cot_theta - sinh(t.eta)) < 0.01 * o.err_cot_theta");
  assert_accepted_tracks("abs(o.chi2 - t.chi2) < 1e-4");
  assert_accepted_tracks("(o.vertex IS NULL) = (t.vertex < 0)");
  sql_run(DB,
          "CREATE TABLE matches AS SELECT event, o.vertex, t.vertex their_vertex FROM vertices o"
          " JOIN their_vertices t USING (event, ndof) WHERE abs(o.z - t.z) < 1e-4"
          " AND abs(o.sum_pt2 / t.sum_pt2 - 1) < 1e-4 AND abs(o.chi2 - t.chi2) < 0.05");
  assert_same_rows("SELECT event, vertex FROM matches", "SELECT event, vertex FROM vertices");
  assert_same_rows("SELECT DISTINCT event, o.vertex, t.vertex FROM ours o JOIN theirs t"
                   " USING (event, hits) WHERE o.vertex IS NOT NULL",
                   "SELECT * FROM matches");
}

static void assert_agreement_with_11_2(void) {
  assert_agreement();
  assert_counter("selection", "fitted", "ntuplets - dup_before_fit");
  assert_accepted_tracks("o.charge = t.charge");
  static const char *const errors[] = {"phi", "tip", "q_over_pt", "cot_theta", "zip"};
  for (int i = 0; i < COUNT_OF(errors); i++)
    assert_accepted_tracks(
        rf_text(test_pool, "abs(o.err_%s / t.err_%s - 1) < 1e-4", errors[i], errors[i]));
}

static void assert_totals(int doublets, int ntuplets, int accepted, int vertices) {
  assert_int_equal(counter("doublets", "rows"), doublets);
  assert_int_equal(counter("ntuplets", "rows"), ntuplets);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM tracks WHERE quality = 6"), accepted);
  assert_int_equal(counter("vertices", "rows"), vertices);
}

TEST_CASE(version_11_2_equals_the_peer_on_the_open_data_event) {
  run_beside("cms-pixel-11_2", "opendata", "expected", true);
  assert_totals(114782, 4862, 952, 33);
  assert_agreement_with_11_2();
}

TEST_CASE(version_11_2_equals_the_peer_on_16_simulated_events) {
  run_beside("cms-pixel-11_2 --batch 5", "ttbar-pu50", "expected", true);
  assert_int_equal(counter("selection", "high_purity"), 16942);
  assert_agreement_with_11_2();
}

TEST_CASE(the_doublets_and_the_fishbones_kills_are_the_peers) {
  need_reference_data();
  recoflow("run cms-pixel-11_2 " PHASE1 "opendata --set 'store=[doublets, fishbone]' -o " DB);
  import_expected("opendata/expected", "doublets.npz", "theirs");
  assert_same_rows("SELECT pair, \"inner\", \"outer\" FROM doublets",
                   "SELECT pair, \"inner\", \"outer\" FROM theirs");
  assert_same_rows("SELECT \"inner\", \"outer\" FROM linked_doublets WHERE killed",
                   "SELECT \"inner\", \"outer\" FROM theirs WHERE killed_early");
}

TEST_CASE(version_13_finds_the_expected_quadruplets) {
  run_beside("cms-pixel", "opendata", "expected-phase1", false);
  assert_totals(56759, 703, 488, 31);
  assert_agreement();
}

TEST_CASE(version_13_finds_the_expected_tracks_of_the_trigger) {
  run_beside("cms-pixel-hlt", "opendata", "expected-phase1-hlt", false);
  assert_totals(137902, 5622, 925, 32);
  assert_agreement();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(version_11_2_equals_the_peer_on_the_open_data_event),
      TEST(version_11_2_equals_the_peer_on_16_simulated_events),
      TEST(the_doublets_and_the_fishbones_kills_are_the_peers),
      TEST(version_13_finds_the_expected_quadruplets),
      TEST(version_13_finds_the_expected_tracks_of_the_trigger),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
