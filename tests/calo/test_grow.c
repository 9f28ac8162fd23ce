// Growing, on the grid of grid.h: seeds need more than 400 MeV, and grow cells more than 200.
#include <math.h>

#include "tests/calo/grid.h"

#define PLAIN "cell,energy"
#define TIMED "cell,energy,time"
#define TIME_CUT "--set grow.time_cut=true "

TEST_CASE(seeds_spread_through_grow_cells_and_stop_at_terminal_ones) {
  grow_cells(PLAIN, "251,500 252,-300 253,50 254,300 261,0 241,-1 299,300", "");
  assert_clusters("251: 241 251 252 253");
  assert_value("energy", 249);
  assert_int_equal(counter("cells", "rows"), 7);
  assert_int_equal(counter("grow", "seed_cells"), 1);
  assert_int_equal(counter("grow", "grow_cells"), 3);
  assert_int_equal(counter("grow", "terminal_cells"), 2);
  assert_int_equal(counter("grow", "members"), 4);
}

TEST_CASE(a_value_exactly_on_a_threshold_fails_it) {
  grow_cells(PLAIN, "211,400 251,400.0001 252,200 253,10 250,0", "");
  assert_clusters("251: 251 252");
  grow_cells(PLAIN, "251,601 252,301 253,300 254,301 211,600",
             "--set grow.seed_threshold=6 --set grow.grow_threshold=3 --set grow.cell_threshold=3");
  assert_clusters("251: 251 252");
}

TEST_CASE(each_test_has_its_own_absolute_switch) {
  const char *cells = "211,-500 251,500 252,-300 253,50 250,-50";
  grow_cells(PLAIN, cells, "--set grow.abs_seed=false");
  assert_clusters("251: 250 251 252 253");
  grow_cells(PLAIN, cells, "--set grow.abs_grow=false");
  assert_clusters("211: 211 | 251: 250 251 252");
  grow_cells(PLAIN, cells, "--set grow.abs_cell=false");
  assert_clusters("211: 211 | 251: 251 252 253");
}

TEST_CASE(a_seed_that_fails_the_grow_test_merges_only_with_what_it_points_to) {
  grow_cells(PLAIN, "211,-500 212,-600 251,-900 252,500", "--set grow.abs_grow=false");
  assert_clusters("211: 211 | 212: 212 | 251: 251 252");
}

TEST_CASE(grow_cells_merge_clusters_under_the_best_seed) {
  grow_cells(PLAIN, "251,500 252,300 253,300 254,-700 255,300 256,600", "");
  assert_clusters("254: 251 252 253 254 255 256");
  grow_cells(PLAIN, "251,500 252,300 253,500", "");
  assert_clusters("253: 251 252 253");
}

TEST_CASE(a_terminal_cell_follows_the_nearest_seed_and_then_the_best) {
  grow_cells(PLAIN, "251,9000 252,300 253,50 254,500", "");
  assert_clusters("251: 251 252 | 254: 253 254");
  grow_cells(PLAIN, "251,600 252,50 253,500", "");
  assert_clusters("251: 251 252 | 253: 253");
  grow_cells(PLAIN, "251,500 252,50 253,500", "");
  assert_clusters("251: 251 | 253: 252 253");
  // It is the seed that it came from that counts: not the cluster's best, nor the grow cell.
  grow_cells(PLAIN, "250,9000 251,500 252,390 253,50 254,210 255,600", "");
  assert_clusters("250: 250 251 252 | 255: 253 254 255");
}

TEST_CASE(neighbour_options_choose_the_links) {
  const char *cells = "355,500 354,1 345,1 344,1 255,1 455,1";
  grow_cells(PLAIN, cells, "");
  assert_clusters("355: 255 344 345 354 355 455");
  grow_cells(PLAIN, cells, "--set grow.neighbours=all3D");
  assert_clusters("355: 255 344 345 354 355");
  grow_cells(PLAIN, cells, "--set grow.neighbours=faces2D");
  assert_clusters("355: 345 354 355");
  grow_cells(PLAIN, cells, "--set 'grow.neighbours=[corners2D, nextSuperCalo]'");
  assert_clusters("355: 344 355 455");
}

TEST_CASE(a_restricted_cell_recruits_only_behind_it_but_anyone_recruits_it) {
  const char *cells = "11,500 12,50 111,50 177,500 77,50 555,500 556,50 455,50";
  grow_cells(PLAIN, cells, "");
  assert_clusters("11: 11 111 | 177: 77 177 | 555: 455 555 556");
  grow_cells(PLAIN, cells, "--set grow.restrict_ps=false --set grow.restrict_forward=true");
  assert_clusters("11: 11 12 111 | 177: 77 177 | 555: 555");
  grow_cells(PLAIN, "11,500 12,50 111,50", "--set grow.neighbours=all2D");
  assert_clusters("11: 11");
}

TEST_CASE(a_one_way_link_recruits_one_way_but_merges_both) {
  write_grid(
      (Grid){.more_links = "200,210,3 220,200,3 230,240,3 250,240,3", .only_more_links = true});
  grow_cells(PLAIN, "200,500 210,300 220,300 230,500 240,300 250,600", "");
  assert_clusters("200: 200 210 | 250: 230 240 250");
}

TEST_CASE(calorimeters_and_seed_samplings_limit_the_cells) {
  const char *cells = "355,500 455,500 211,500 111,500 110,50";
  grow_cells(PLAIN, cells, "--set grow.calorimeters=LAREM --set grow.seed_samplings=EMB2");
  assert_clusters("211: 110 111 211");
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(cut || ' ' || tested || '>' || passed)"
                                        " FROM cutflow WHERE node = 'grow'"),
                      "calorimeters 5>4,seed_threshold 4>3,time_cut 3>3,seed_samplings 3>1");
}

TEST_CASE(the_cluster_cut_is_on_et_and_frees_the_cells) {
  // 295 is at eta 0.4, where et is 0.925 of the energy.
  const char *cells = "251,1000 255,-1100 295,1050 257,500 258,-500";
  grow_cells(PLAIN, cells, "");
  assert_clusters("251: 251 | 255: 255 | 258: 257 258 | 295: 295");
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(seed_cell) FROM calo_clusters"),
                      "251,295,258,255");
  grow_cells(PLAIN, cells, "--set grow.et_cut=0");
  assert_clusters("251: 251 | 255: 255 | 295: 295");
  grow_cells(PLAIN, cells, "--set grow.et_cut=999");
  assert_clusters("251: 251 | 255: 255");
  grow_cells(PLAIN, cells, "--set grow.et_cut=999 --set grow.abs_et_cut=false");
  assert_clusters("251: 251");
  assert_int_equal(counter("grow", "dropped_clusters"), 3);
  grow_cells(PLAIN, "251,0", "--set grow.seed_threshold=-1");
  assert_clusters("");
}

TEST_CASE(clusters_of_equal_et_are_listed_by_falling_seed_cell) {
  grow_cells(PLAIN, "251,500 257,500 254,500", "");
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(seed_cell) FROM calo_clusters"),
                      "257,254,251");
}

TEST_CASE(the_time_cut_stops_late_seeds) {
  const char *cells = "211,500,12.5 215,500,-12.4 218,500,-30 11,500,30 251,500,1 252,900,30 "
                      "253,50,0 250,300,30";
  grow_cells(TIMED, cells, "");
  assert_clusters("11: 11 | 211: 211 | 215: 215 | 218: 218 | 252: 250 251 252 253");
  grow_cells(TIMED, cells, TIME_CUT);
  assert_clusters("11: 11 | 215: 215 | 251: 250 251 252 253");
  assert_int_equal(counter("grow", "late_cells"), 3);
  grow_cells(TIMED, cells, TIME_CUT "--set grow.time_cut_excludes_cell=true");
  assert_clusters("11: 11 | 215: 215 | 251: 250 251");
}

TEST_CASE(offline_spares_a_late_cell_that_is_very_significant_and_positive) {
  write_rows("cells", TIMED, "211,2001,30 215,2000,30 218,-9000,30 11,500,0 12,50,0");
  run_on_grid("atlas-calo-offline");
  assert_clusters("11: 11 | 211: 211");
  run_on_grid("atlas-calo-trigger");
  assert_clusters("11: 11 12 | 211: 211 | 215: 215 | 218: 218");
}

// 252 is late, and stays only if 251 excuses it.
static bool is_excused(const char *cells) {
  grow_cells(TIMED, cells,
             TIME_CUT "--set grow.time_cut_excludes_cell=true --set grow.crosstalk=true");
  return sql_int(GRID_DB, "SELECT count(*) FROM calo_cells WHERE cell %% 100 = 52");
}

TEST_CASE(crosstalk_excuses_a_slightly_late_cell_beside_a_hot_one) {
  assert_true(is_excused("252,500,27 251,2001,12"));
  assert_true(is_excused("252,500,27 253,2001,0"));
  assert_false(is_excused("252,500,27.5 251,2001,12"));
  assert_false(is_excused("252,500,-13 251,2001,12"));
  assert_false(is_excused("252,500,27 251,2000,12"));
  assert_false(is_excused("252,500,27 251,2001,13"));
  assert_false(is_excused("252,-500,27 251,2001,12"));
  assert_false(is_excused("252,500,27 242,2001,12"));
  assert_false(is_excused("352,500,27 351,2001,12"));
}

TEST_CASE(kinematics_weigh_by_absolute_energy) {
  grow_cells(TIMED, "255,600,2 266,-300,-1 155,100,0 55,0.5,90", "--set grow.grow_threshold=0.5");
  const double eta = 0.1 * 300 / 1000.5;
  assert_value("energy", 400.5);
  assert_value("eta", eta);
  assert_value("phi", eta);
  assert_value("et", 400.5 / cosh(eta));
  assert_value("n_cells", 4);
  assert_value("time", (4 * 2 - 1) / 5.0);
  assert_value("second_time", (4 * 0.6 * 0.6 + 2.4 * 2.4) / 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(seeds_spread_through_grow_cells_and_stop_at_terminal_ones),
      TEST(a_value_exactly_on_a_threshold_fails_it),
      TEST(each_test_has_its_own_absolute_switch),
      TEST(a_seed_that_fails_the_grow_test_merges_only_with_what_it_points_to),
      TEST(grow_cells_merge_clusters_under_the_best_seed),
      TEST(a_terminal_cell_follows_the_nearest_seed_and_then_the_best),
      TEST(neighbour_options_choose_the_links),
      TEST(a_restricted_cell_recruits_only_behind_it_but_anyone_recruits_it),
      TEST(a_one_way_link_recruits_one_way_but_merges_both),
      TEST(calorimeters_and_seed_samplings_limit_the_cells),
      TEST(the_cluster_cut_is_on_et_and_frees_the_cells),
      TEST(clusters_of_equal_et_are_listed_by_falling_seed_cell),
      TEST(the_time_cut_stops_late_seeds),
      TEST(offline_spares_a_late_cell_that_is_very_significant_and_positive),
      TEST(crosstalk_excuses_a_slightly_late_cell_beside_a_hot_one),
      TEST(kinematics_weigh_by_absolute_energy),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
