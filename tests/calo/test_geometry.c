// Calorimeters as their owners describe them: any identifiers, no neighbours, or flat.
#include "tests/calo/grid.h"

static void save(const char *path, const char *query) {
  write_file(path, recoflow("query t.db '%s' --format csv", query));
}

// Simulated events must give the same clusters with other identifiers and a shuffled geometry.
static void check_renamed(const char *pipeline, const char *hits, const char *clusters,
                          const char *members, const char *geometry_columns) {
  recoflow("export %s --simulate 2 -o plain", pipeline);
  recoflow("run %s -g plain/geometry -i plain -o t.db", pipeline);
  import_table("t.db", "g", "plain/geometry/cells.csv");
  import_table("t.db", "n", "plain/geometry/neighbours.csv");
  import_table("t.db", "h", rf_text(test_pool, "plain/%s.csv", hits));
  const char *sums =
      "SELECT (SELECT sum(%s) || ' ' || sum(energy) FROM %s WHERE run = %d) || ' ' ||"
      " (SELECT sum((%s) * (cluster + 1)) FROM %s WHERE run = %d)";
  const char *expected = sql_text("t.db", sums, "seed_cell", clusters, 1, "cell", members, 1);
  static const int64_t scales[][2] = {{1157627905, 2}, {-9000000000000000000, 10000000000000}};
  for (int i = 0; i < COUNT_OF(scales); i++) {
    const long long first = scales[i][0], step = scales[i][1];
    const char *name = rf_text(test_pool, "%lld + %lld *", first, step);
    save("g/cells.csv",
         rf_text(test_pool,
                 "SELECT %s (rowid - 1) AS cell, %s FROM g ORDER BY rowid * 7919 %% 1009", name,
                 geometry_columns));
    save("g/neighbours.csv",
         rf_text(test_pool, "SELECT %s cell AS cell, %s neighbour AS neighbour, kind FROM n", name,
                 name));
    save(rf_text(test_pool, "in/%s.csv", hits),
         rf_text(test_pool, "SELECT event, %s cell AS cell, energy, time FROM h", name));
    recoflow("run %s -g g -i in -o t.db", pipeline);
    const char *back = rf_text(test_pool, "cell - %lld) / %lld", first, step);
    assert_string_equal(sql_text("t.db", sums, rf_text(test_pool, "(seed_%s", back), clusters,
                                 2 + i, rf_text(test_pool, "(%s", back), members, 2 + i),
                        expected);
  }
}

TEST_CASE(topological_clusters_carry_the_identifiers_of_their_cells) {
  check_renamed("atlas-calo " SMALL_CALORIMETER, "cells", "calo_clusters", "calo_cells",
                "sampling, x, y, z, eta, phi, deta, dr, dz, volume, noise");
}

TEST_CASE(particle_flow_clusters_carry_them_too) {
  check_renamed("cms-pf-hcal", "rechits", "pf_clusters", "pf_fractions",
                "detector, depth, x, y, z");
}

TEST_CASE(members_and_messages_use_the_identifiers) {
  write_file("grid/cells.csv", "cell,sampling,x,y,z,eta,phi\n18446744073709551615,2,1000,0,0,0,0\n"
                               "9000000000,2,1100,0,0,0,0\n");
  const char *options = "--set 'moments.moments=[center_x]'";
  measure_cells("cell,energy", "9000000000,300 18446744073709551615,100", options);
  assert_value("center_x", 1075);
  assert_int_equal(sql_int(GRID_DB, "SELECT seed_cell FROM calo_clusters"), 9000000000);
  write_rows("cells", "cell,energy", "9000000001,300");
  assert_refused("cells.csv:2|9000000001", "run atlas-calo-moments -g grid -i in -o bad.db %s",
                 options);
}

// Two planes of 5 x 5 cells across a beam along z. Cell LRC is in layer L, row R and column C.
static void write_test_beam(void) {
  const char *text = "cell,sampling,detector,depth,column,row,x,y,z,noise\n";
  for (int i = 0; i < 50; i++) {
    const int layer = 1 + i / 25, row = i / 5 % 5, column = i % 5;
    text = rf_text(test_pool, "%s%d%d%d,%d,1,%d,%d,%d,%d,%d,%d,10\n", text, layer, row, column,
                   layer, layer + 1, column, row, 30 * (column - 2), 30 * (row - 2), 40 * layer);
  }
  write_file("grid/cells.csv", text);
}

static const char *links_of(const char *options, int cell) {
  recoflow("neighbours %s -g grid -o grid/neighbours.csv", options);
  remove("links.db");
  import_table("links.db", "n", "grid/neighbours.csv");
  return sql_text("links.db",
                  "SELECT group_concat(kind || ':' || neighbour, ' ') FROM"
                  " (SELECT * FROM n WHERE cell = %d ORDER BY kind, neighbour)",
                  cell);
}

TEST_CASE(neighbours_come_from_positions_or_indices) {
  write_test_beam();
  const char *middle = "0:121 1:123 2:112 3:132 4:111 4:113 4:131 4:133 6:222";
  assert_string_equal(links_of("atlas-calo", 122), middle);
  assert_string_equal(links_of("atlas-calo --indices column,row", 122), middle);
  assert_string_equal(links_of("atlas-calo", 200), "1:201 3:210 4:211 5:100");
  assert_refused("neighbours.csv is there already", "neighbours atlas-calo -g grid");
  assert_refused("no column 'rows'", "neighbours atlas-calo -g grid --indices column,rows");
  assert_refused("no calorimeter", "neighbours cms-pixel -g grid");
}

TEST_CASE(derived_neighbours_are_those_of_the_simulated_barrel_and_end_caps) {
  need_full_speed();
  recoflow("export cms-pf-ecal --simulate 1 -o in");
  recoflow("neighbours cms-pf-ecal -g in/geometry -o derived.csv");
  assert_int_equal(
      shell("sort derived.csv >sorted && sort in/geometry/neighbours.csv | cmp - sorted").status,
      0);
}

TEST_CASE(a_flat_calorimeter_needs_no_eta) {
  write_test_beam();
  recoflow("neighbours atlas-calo -g grid");
  split_cells("cell,energy", "122,600 123,200 222,200", "");
  assert_clusters("122: 122 123 222");
  assert_value("energy", 1000);
  assert_value("center_x", 6);
  assert_value("center_z", 48);
  assert_true(sql_int(
      GRID_DB, "SELECT coalesce(eta, phi, et, first_eta, center_lambda, first_eng_dens) IS NULL"
               " AND second_r > 0 FROM calo_clusters"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(topological_clusters_carry_the_identifiers_of_their_cells),
      TEST(particle_flow_clusters_carry_them_too),
      TEST(members_and_messages_use_the_identifiers),
      TEST(neighbours_come_from_positions_or_indices),
      TEST(derived_neighbours_are_those_of_the_simulated_barrel_and_end_caps),
      TEST(a_flat_calorimeter_needs_no_eta),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
