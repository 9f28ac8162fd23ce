// Against ATLAS's own programs, on its real geometry.
#include "tests/calo/grid.h"

#define DB "atlas.db"
#define GEOMETRY "-g $DATA/atlas-calo/geometry -o " DB " "
#define TTBAR GEOMETRY "-i $DATA/atlas-calo/ttbar "

// A difference counts relative to the larger of the value and this floor.
static const struct {
  const char *floor, *columns;
} floors[] = {
    {"100", "energy et"},
    {"1000", "center_x center_y center_z"},
    {"10", "center_lambda second_r second_lambda"},
    {"1", "eta phi first_eta first_phi delta_phi delta_theta delta_alpha time second_time "
          "significance cell_significance"},
    {"0", "first_eng_dens second_eng_dens"},
    {"0.1", "center_mag lateral longitudinal eng_frac_em eng_frac_max eng_frac_core isolation "
            "eng_bad_cells bad_cells_corr_e badlarq_frac eng_pos avg_lar_q avg_tile_q ptd"},
};

static const char exact_columns[] =
    "seed_cell n_cells_eme2_inner cell_sig_sampling n_bad_cells n_bad_cells_corr";

// ATLAS's GPU gets these wrong in some clusters, so they come from its CPU.
static const char cpu_columns[] = "seed_cell mass second_time delta_phi delta_theta delta_alpha "
                                  "center_lambda second_r second_lambda lateral longitudinal";

static void import_expected(const char *folder, const char *file, const char *table) {
  import_table(DB, table,
               rf_text(test_pool, "%s/atlas-calo/%s/%s", need_reference_data(), folder, file));
}

static void import_clusters(const char *folder) {
  import_expected(folder, "clusters.npz", "expected");
  import_expected(folder, "clusters_cpu.npz", "cpu");
  sql_run(DB, "CREATE INDEX by_cluster ON cpu(event, cluster)");
  const char *list = rf_join_names(test_pool, rf_split_text(test_pool, cpu_columns, " "), ", ");
  sql_run(DB,
          "UPDATE expected AS e SET (%s) = (SELECT %s FROM cpu"
          " WHERE cpu.event = e.event AND cpu.cluster = e.cluster)",
          list, list);
}

// `ours` is the node's clusters, and `pairs` says which has the cells of which expected one.
static void match_clusters(const char *node, const char *expected, int64_t count) {
  sql_run(DB,
          "DROP TABLE IF EXISTS ours; DROP TABLE IF EXISTS pairs;"
          "CREATE TABLE ours AS SELECT * FROM calo_clusters JOIN (SELECT node, event, cluster,"
          " sum(cell) cell_sum FROM calo_cells WHERE node = '%s' GROUP BY event, cluster)"
          " USING (node, event, cluster);"
          "CREATE TABLE pairs AS SELECT event, o.cluster, e.cluster its_cluster, o.rowid our_row,"
          " e.rowid its_row FROM ours o JOIN %s e USING (event, cell_sum, n_cells)",
          node, expected);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM ours"), count);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM pairs"), count);
  assert_int_equal(sql_int(DB, "SELECT count(DISTINCT its_row) FROM pairs"), count);
}

// A NaN is NULL, and fails.
static void assert_within(const char *expected, const char *column, const char *tolerance) {
  const int64_t misses =
      sql_int(DB,
              "SELECT count(*) FROM pairs JOIN ours o ON o.rowid = our_row JOIN %s e"
              " ON e.rowid = its_row WHERE (abs(o.%s - e.%s) <= %s) IS NOT 1",
              expected, column, column, tolerance);
  if (misses) fail_msg("%s differs from %s in %lld clusters", column, expected, (long long)misses);
}

static void assert_like_atlas(const char *node, const char *expected, int64_t count) {
  match_clusters(node, expected, count);
  for (int i = 0; i < COUNT_OF(floors); i++) {
    const RfNames columns = rf_split_text(test_pool, floors[i].columns, " ");
    for (int c = 0; c < columns.count; c++)
      assert_within(
          expected, columns.items[c],
          rf_text(test_pool, "1e-3 * max(abs(e.%s), %s)", columns.items[c], floors[i].floor));
  }
  const RfNames exact = rf_split_text(test_pool, exact_columns, " ");
  for (int c = 0; c < exact.count; c++) assert_within(expected, exact.items[c], "0");
  assert_within(expected, "mass", "5e-4 * e.eng_pos");
}

static void assert_same_members(const char *folder, int64_t count) {
  import_expected(folder, "members.npz", "members");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM members e JOIN pairs p ON p.event = e.event"
                               " AND its_cluster = e.cluster CROSS JOIN calo_cells o ON run = 1 AND"
                               " node = 'moments' AND o.event = e.event AND o.cluster = p.cluster"
                               " AND o.cell = e.cell WHERE abs(o.weight - e.weight) <= 1e-4"),
                   count);
}

static void assert_same_samplings(const char *folder, int64_t count) {
  import_expected(folder, "samplings.npz", "samplings");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM calo_samplings WHERE event = 0"), count);
  assert_int_equal(
      sql_int(DB, "SELECT count(*) FROM samplings e JOIN pairs p ON p.event = e.event AND"
                  " its_cluster = e.cluster CROSS JOIN calo_samplings o ON run = 1 AND"
                  " node = 'moments' AND o.event = e.event AND o.cluster = p.cluster AND"
                  " o.sampling = e.sampling WHERE o.n_cells = e.n_cells AND"
                  " abs(o.energy - e.energy) <= 1e-3 * max(abs(e.energy), 100) AND"
                  " abs(o.max_energy - e.max_energy) <= 1e-3 * max(abs(e.max_energy), 100) AND"
                  " abs(o.eta - e.eta) <= 1e-3 AND abs(o.phi - e.phi) <= 1e-3 AND"
                  " o.max_eta = e.max_eta AND o.max_phi = e.max_phi"),
      count);
}

static void assert_same_counts(const char *folder, int64_t n_events) {
  static const char *const counts[][3] = {
      {"seed_cells", "grow", "seed_cells"},
      {"grow_cells", "grow", "grow_cells"},
      {"terminal_cells", "grow", "terminal_cells"},
      {"grown_clusters", "grow", "rows"},
      {"clustered_cells", "grow", "members"},
      {"split_clusters", "split", "rows"},
      {"shared_cells", "split", "shared_cells"},
      {"split_clusters_signed", "signed_split", "rows"},
      {"shared_cells_signed", "signed_split", "shared_cells"},
  };
  import_expected(folder, "counts.csv", "expected_counts");
  for (int i = 0; i < COUNT_OF(counts); i++)
    assert_int_equal(sql_int(DB,
                             "SELECT count(*) FROM expected_counts JOIN counts USING (event)"
                             " WHERE %s = value AND node = '%s' AND name = '%s'",
                             counts[i][0], counts[i][1], counts[i][2]),
                     n_events);
}

// atlas-calo, and beside it the same with abs_energy off.
static void write_both_signs(void) {
  write_file(
      "both.yaml",
      "extends: atlas-calo\n"
      "nodes:\n"
      "  signed_split: {module: split, inputs: {clusters: grow}, params: {abs_energy: no}}\n"
      "  signed: {module: moments, inputs: {clusters: signed_split}, params: {abs_energy: no}}\n"
      "store: [calo_clusters, calo_cells, moments.calo_samplings]\n");
}

TEST_CASE(top_pairs_give_atlas_clusters_and_moments) {
  need_reference_data();
  write_both_signs();
  recoflow("run both.yaml " TTBAR);
  assert_same_counts("ttbar/expected", 8);
  import_clusters("ttbar/expected");
  assert_like_atlas("moments", "expected", 6811);
  assert_same_members("ttbar/expected", 38595);
  assert_same_samplings("ttbar/expected", 2134);
  import_expected("ttbar/expected", "clusters_signed.npz", "expected_signed");
  assert_like_atlas("signed", "expected_signed", 6709);
}

TEST_CASE(the_real_collision_gives_atlas_clusters_and_moments) {
  const char *folder = "real/expected/calorecgpu";
  need_reference_data();
  write_both_signs();
  recoflow("run both.yaml " GEOMETRY "-i $DATA/atlas-calo/real");
  assert_same_counts(folder, 1);
  import_clusters(folder);
  assert_like_atlas("moments", "expected", 529);
  assert_same_members(folder, 5020);
  assert_same_samplings(folder, 990);
  import_expected(folder, "clusters_signed.npz", "expected_signed");
  assert_like_atlas("signed", "expected_signed", 529);
}

TEST_CASE(atlas_members_give_atlas_moments) {
  need_reference_data();
  recoflow("run atlas-calo-moments " TTBAR
           "-i members=$DATA/atlas-calo/ttbar/expected/members.npz");
  import_clusters("ttbar/expected");
  // The table has no seed cells.
  sql_run(DB, "UPDATE expected AS e SET seed_cell = (SELECT seed_cell FROM calo_clusters o WHERE"
              " run = 1 AND node = 'moments' AND o.event = e.event AND o.cluster = e.cluster)");
  assert_like_atlas("moments", "expected", 622 + 709);
}

TEST_CASE(with_electronic_noise_alone_most_of_the_detector_is_one_cluster) {
  need_reference_data();
  write_file("stress.yaml",
             "extends: atlas-calo\n"
             "nodes: {cells: {params: {noise_column: electronic_noise, noise_fallback: 20}}}\n"
             "store: [grow, moments]\n");
  recoflow("run stress.yaml " TTBAR "--events 1");
  assert_string_equal(sql_text(DB, "SELECT count(*) || ' ' || max(n_cells) FROM calo_clusters"
                                   " WHERE node = 'grow'"),
                      "337 168455");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM calo_clusters WHERE node = 'moments'"), 1667);
}

TEST_CASE(the_gpu_gives_the_same_bits) {
  need_reference_data();
  need_gpu();
  const char *geometry = "-g $DATA/atlas-calo/geometry", *ttbar = "-i $DATA/atlas-calo/ttbar";
  recoflow("verify atlas-calo %s %s", geometry, ttbar);
  recoflow("verify atlas-calo-offline %s -i $DATA/atlas-calo/real", geometry);
  recoflow("verify atlas-calo-moments %s %s -i members=$DATA/atlas-calo/ttbar/expected/members.npz",
           geometry, ttbar);
  recoflow("verify atlas-calo-trigger %s %s --events 1 --set cells.noise_column=electronic_noise "
           "--set cells.noise_fallback=20",
           geometry, ttbar);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(top_pairs_give_atlas_clusters_and_moments),
      TEST(the_real_collision_gives_atlas_clusters_and_moments),
      TEST(atlas_members_give_atlas_moments),
      TEST(with_electronic_noise_alone_most_of_the_detector_is_one_cluster),
      TEST(the_gpu_gives_the_same_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
