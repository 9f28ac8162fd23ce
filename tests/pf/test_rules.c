// The rules of the chain, on events small enough to work out by hand.
#include <math.h>

#include "tests/pf/grid.h"

static const Grid line = {.columns = 30, .rows = 1};
static const Grid square = {.columns = 5, .rows = 5};

static const char *seeds(int event) {
  return listed("seed_cell",
                rf_text(test_pool, "pf_clusters WHERE event = %d ORDER BY cluster", event));
}

static double of_cluster(const char *column, int cluster) {
  return sql_real(DB, "SELECT %s FROM pf_clusters WHERE cluster = %d", column, cluster);
}

static double fraction(int cluster, int cell) {
  return sql_real(DB, "SELECT total(fraction) FROM pf_fractions WHERE cluster = %d AND cell = %d",
                  cluster, cell);
}

static const char *cutflow(const char *node, const char *key) {
  return listed(
      "cut || ' ' || passed || '/' || tested",
      rf_text(test_pool, "cutflow WHERE node = '%s' AND key = '%s' ORDER BY step", node, key));
}

TEST_CASE(a_rechit_may_be_on_its_threshold_but_a_seed_must_be_above) {
  write_grid(line);
  write_hits("0,0,0.19999999,0\n0,3,0.2,0\n0,6,0.275,0\n0,9,0.27500004,0\n0,12,-5,0\n");
  run_on_grid("");
  assert_int_equal(counted(0, "rechits", "hits"), 5);
  assert_int_equal(counted(0, "pf_topo", "rows"), 3);
  assert_int_equal(counted(0, "pf_clusters", "lost_rechits"), 2);
  assert_string_equal(seeds(0), "9");
  assert_string_equal(cutflow("rechits", "he2"), "rechit_threshold 3/5");
  assert_string_equal(cutflow("pf_topo", "he2"), "seed_energy 1/3 seed_et 1/1 veto_neighbours 1/1");
}

TEST_CASE(equal_adjacent_maxima_are_both_seeds_and_are_not_shared) {
  write_grid(line);
  write_hits("0,4,2,0\n0,5,2,0\n");
  run_on_grid("");
  assert_string_equal(listed("cluster || ':' || cell || ':' || fraction", "pf_fractions"),
                      "0:4:1.0 1:5:1.0");
  assert_string_equal(listed("topo || ':' || energy || ':' || x", "pf_clusters"),
                      "4:2.0:164.0 4:2.0:180.0");
}

TEST_CASE(corners_join_but_do_not_veto_unless_asked) {
  write_grid(square);
  write_hits("0,6,2,0\n0,12,3,0\n");
  run_on_grid("");
  assert_string_equal(listed("seed_cell || ':' || topo", "pf_clusters"), "6:6 12:6");
  run_on_grid("--set pf_topo.veto_neighbours=all");
  assert_string_equal(seeds(0), "12");
  run_on_grid("--set pf_topo.topo_neighbours=sides");
  assert_string_equal(listed("topo", "pf_clusters"), "6 12");
}

// Cell 0 has cell 1 as a side, and cell 1 has cell 0 as a corner, as where HCAL's cells widen.
TEST_CASE(only_a_cells_own_sides_veto_it) {
  write_grid((Grid){.columns = 2, .rows = 1});
  write_file("grid/neighbours.csv", "cell,neighbour,kind\n0,1,3\n1,0,4\n");
  write_hits("0,0,3,0\n0,1,2,0\n1,0,2,0\n1,1,3,0\n");
  run_on_grid("");
  assert_string_equal(seeds(0), "0 1");
  assert_string_equal(seeds(1), "1");
  run_on_grid("--set pf_topo.topo_neighbours=sides");
  assert_int_equal(counted(0, "pf_topo", "rows"), 1);
}

// Cell 0 is at rho 100 and z 400, so its ET is 0.2425 of its energy.
TEST_CASE(a_seed_needs_transverse_energy) {
  write_grid(line);
  write_hits("0,0,4.1,0\n1,0,4.2,0\n");
  run_on_grid("--set pf_topo.seed_et=1");
  assert_string_equal(seeds(0), "");
  assert_string_equal(seeds(1), "0");
}

TEST_CASE(a_lone_cluster_has_all_its_rechits_in_its_position_and_time) {
  write_grid(line);
  write_hits("0,0,8,1\n0,1,2,-4\n0,2,1,10\n");
  run_on_grid("");
  const double weights[] = {log(8 / 0.2), log(2 / 0.2), log(1 / 0.2)};
  const double x =
      100 + (16 * weights[1] + 32 * weights[2]) / (weights[0] + weights[1] + weights[2]);
  assert_near(of_cluster("energy", 0), 11, 0);
  assert_near(of_cluster("x", 0), x, 1e-4);
  assert_near(of_cluster("eta", 0), asinh(400 / x), 1e-6);
  assert_near(of_cluster("time", 0), (64 * 1 - 4 * 4 + 1 * 10) / 69.0, 1e-6);
  assert_string_equal(listed("fraction", "pf_fractions"), "1.0 1.0 1.0");
  assert_int_equal(of_cluster("iterations", 0), 2);
}

TEST_CASE(one_iteration_shares_by_energy_and_distance) {
  write_grid(line);
  write_hits("0,0,4,0\n0,1,1,0\n0,2,0.5,0\n0,3,2,0\n");
  run_on_grid("--set pf_clusters.max_iterations=1");
  const double near = exp(-0.5 * 1.6 * 1.6), far = exp(-0.5 * 3.2 * 3.2);
  const double first = 4 * near / (4 * near + 2 * far), second = 4 * far / (4 * far + 2 * near);
  assert_near(fraction(0, 1), first, 1e-6);
  assert_near(fraction(0, 2), second, 1e-6);
  assert_near(fraction(1, 2), 1 - second, 1e-6);
  assert_near(of_cluster("energy", 0), 4 + first + 0.5 * second, 1e-6);
  assert_near(of_cluster("x", 0), 100 + 16 * log(first / 0.2) / (log(first / 0.2) + log(4 / 0.2)),
              1e-4);
  assert_int_equal(counted(0, "pf_topo", "slots"), 6);
  assert_int_equal(counted(0, "pf_clusters", "unsettled_topo_clusters"), 1);
  run_on_grid("");
  assert_int_equal(counted(0, "pf_clusters", "unsettled_topo_clusters"), 0);
}

static double seed_with_a_tail(int column, int row) {
  (void)row;
  return column == 0 ? 10 : column < 12 ? 0.2 : 0;
}

// The tail is at its threshold and has no weight, so the cluster stays at its seed. Cell n has the
// total 50 exp(-1.28 n^2): 5e-19 for cell 6, 3e-26 for cell 7; from cell 9 on it is out of reach.
TEST_CASE(rechits_far_from_every_cluster_are_lost_and_counted) {
  write_grid(line);
  write_hit_map(line, seed_with_a_tail);
  run_on_grid("");
  assert_string_equal(listed("cell", "pf_fractions"), "0 1 2 3 4 5 6");
  assert_int_equal(counted(0, "pf_clusters", "lost_rechits"), 5);
  assert_int_equal(of_cluster("iterations", 0), 1);
  assert_string_equal(cutflow("pf_clusters", ""),
                      "reach 9/12 min_total_weight 7/9 far_distance 7/7 min_fraction 7/7");
  run_on_grid("--set pf_clusters.far_distance=20");
  assert_string_equal(listed("cell", "pf_fractions"), "0 1 2 3 4 5 6"); // each is dominant
  run_on_grid("--set pf_clusters.far_distance=20 --set pf_clusters.dominant_fraction=1");
  assert_string_equal(listed("cell", "pf_fractions"), "0 1 2");
}

TEST_CASE(small_fractions_are_dropped_and_the_rest_not_scaled_up) {
  write_grid(line);
  write_hits("0,0,9,0\n0,1,0.2,0\n0,2,1,0\n");
  run_on_grid("--set pf_clusters.min_fraction=0.2");
  assert_near(fraction(0, 1), 0.9, 1e-6);
  assert_near(fraction(1, 1), 0, 0);
}

// A crystal in the barrel, one behind the preshower (eta 2) and one elsewhere in an endcap
// (eta 2.8).
TEST_CASE(ecal_clusters_are_placed_at_the_showers_depth) {
  write_file("grid/cells.csv", "cell,detector,depth,x,y,z,axis_x,axis_y,axis_z\n"
                               "0,2,1,130,0,0,1,0,0\n1,3,1,87,0,315,0,0,1\n2,3,1,38,0,315,0,0,1\n");
  write_file("grid/neighbours.csv", "cell,neighbour,kind\n");
  write_hits("0,0,20,0\n0,1,20,0\n0,2,20,0\n");
  recoflow("run cms-pf-ecal -g grid -i hits -o " DB);
  assert_near(of_cluster("x", 0), 130 + 0.89 * (7.4 + log(20)), 1e-4);
  assert_near(of_cluster("z", 1), 315 + 0.89 * (1.2 + log(20)), 1e-4);
  assert_near(of_cluster("z", 2), 315 + 0.89 * (3.1 + log(20)), 1e-4);
}

TEST_CASE(ecal_falls_back_on_linear_weights) {
  write_file("grid/cells.csv", "cell,detector,depth,x,y,z,axis_x,axis_y,axis_z\n"
                               "0,2,1,130,0,0,1,0,0\n1,2,1,130,2,0,1,0,0\n");
  write_file("grid/neighbours.csv", "cell,neighbour,kind\n0,1,0\n1,0,1\n");
  write_hits("0,0,3,0\n0,1,1,0\n");
  recoflow("run cms-pf-ecal -g grid -i hits --set pf_clusters.log_weight_offset=0 -o " DB);
  assert_near(of_cluster("y", 0), 0.5, 1e-6);
}

static const Grid barrel = {.columns = 72, .rows = 3, .depths = 3, .cylinder = true};
enum { DEPTH = 72 * 3 }; // from a cell to the one behind it

TEST_CASE(clusters_that_line_up_are_merged_and_a_lone_one_is_unchanged) {
  write_grid(barrel);
  write_hits(rf_text(test_pool, "0,10,2,1\n0,%d,4,3\n0,%d,1,0\n0,%d,0.7,0\n", 10 + DEPTH,
                     40 + DEPTH, 41 + DEPTH));
  run_on_grid("");
  assert_string_equal(listed("multi_depth", "pf_clusters"), "0 0 2");
  assert_int_equal(counted(0, "multi_depth", "links"), 1);
  assert_string_equal(listed("n_clusters || ':' || seed_cell", "pf_multi_depth"), "2:226 1:256");
  const char *merged = "SELECT %s FROM pf_multi_depth WHERE multi_depth = 0";
  assert_near(sql_real(DB, merged, "energy"), 6, 0);
  assert_near(sql_real(DB, merged, "depth"), 2 + log(20) / (log(10) + log(20)), 1e-6);
  assert_near(sql_real(DB, merged, "time"), (4 * 1 + 16 * 3) / 20.0, 1e-6);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM pf_multi_depth JOIN pf_clusters "
                               "USING(multi_depth, depth, energy, x, y, z, time)"),
                   1);
}

// Columns are 0.087 apart in phi, and clusters link below 0.283.
TEST_CASE(the_parent_is_the_deepest_then_the_nearest_then_the_most_energetic) {
  write_grid(barrel);
  const int child = 10 + 2 * DEPTH;
  write_hits(rf_text(test_pool,
                     "0,7,9,0\n0,%d,1,0\n0,%d,1,0\n"
                     "1,7,9,0\n1,12,1,0\n1,%d,1,0\n"
                     "2,8,1,0\n2,12,2,0\n2,%d,1,0\n"
                     "3,8,1,0\n3,12,1,0\n3,%d,1,0\n"
                     "4,6,1,0\n4,%d,1,0\n",
                     13 + DEPTH, child, child, child, child, child));
  run_on_grid("");
  assert_string_equal(listed("group_concat(multi_depth, '')", "pf_clusters GROUP BY event"),
                      "011 011 011 010 01");
}

// The same showers in every event, turned by more and more, over the seam at phi = pi.
TEST_CASE(the_seam_in_phi_changes_nothing) {
  static const struct {
    int column, beyond;
    double energy;
  } hits[] = {{0, 0, 5}, {1, 0, 1}, {2, 0, 3}, {1, 72, 0.6}, {3, DEPTH, 2}, {4, DEPTH, 1.5}};
  const char *lines = "";
  for (int event = 0; event < 8; event++)
    for (int i = 0; i < COUNT_OF(hits); i++)
      lines = rf_text(test_pool, "%s%d,%d,%g,0\n", lines, event,
                      (66 + event + hits[i].column) % 72 + hits[i].beyond, hits[i].energy);
  write_grid(barrel);
  write_hits(lines);
  run_on_grid("");
  assert_string_equal(listed("count(*) || ':' || max(n_clusters)", "pf_multi_depth GROUP BY event"),
                      "2:2 2:2 2:2 2:2 2:2 2:2 2:2 2:2");
  assert_near(
      sql_real(DB, "SELECT max(energy) - min(energy) FROM pf_multi_depth WHERE n_clusters = 2"), 0,
      1e-5);
  const char *spread = "SELECT max(high - low) FROM (SELECT max(%s) AS high, min(%s) AS low "
                       "FROM pf_clusters GROUP BY (seed_cell - event + 6) %% 72)";
  assert_near(sql_real(DB, spread, "energy", "energy"), 0, 1e-5);
  assert_near(sql_real(DB, spread, "eta", "eta"), 0, 1e-6);
}

TEST_CASE(a_table_overrides_the_thresholds_of_its_cells) {
  write_grid(line);
  write_hits("0,0,1,0\n0,1,0.5,0\n0,5,1,0\n0,10,1,0\n");
  write_file("hits/thresholds.csv", "cell,rechit_threshold,seed_energy,position_scale\n"
                                    "5,2,3,0\n10,0.1,1.5,0\n1,0.4,0.4,0.05\n");
  run_on_grid("");
  assert_string_equal(seeds(0), "0 5 10");
  run_on_grid("--set rechits.per_cell_thresholds=true");
  assert_int_equal(counted(0, "rechits", "rows"), 3);
  assert_string_equal(seeds(0), "0");
  assert_near(of_cluster("x", 0), 100 + 16 * log(10) / (log(5) + log(10)), 1e-4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_rechit_may_be_on_its_threshold_but_a_seed_must_be_above),
      TEST(equal_adjacent_maxima_are_both_seeds_and_are_not_shared),
      TEST(corners_join_but_do_not_veto_unless_asked),
      TEST(only_a_cells_own_sides_veto_it),
      TEST(a_seed_needs_transverse_energy),
      TEST(a_lone_cluster_has_all_its_rechits_in_its_position_and_time),
      TEST(one_iteration_shares_by_energy_and_distance),
      TEST(rechits_far_from_every_cluster_are_lost_and_counted),
      TEST(small_fractions_are_dropped_and_the_rest_not_scaled_up),
      TEST(ecal_clusters_are_placed_at_the_showers_depth),
      TEST(ecal_falls_back_on_linear_weights),
      TEST(clusters_that_line_up_are_merged_and_a_lone_one_is_unchanged),
      TEST(the_parent_is_the_deepest_then_the_nearest_then_the_most_energetic),
      TEST(the_seam_in_phi_changes_nothing),
      TEST(a_table_overrides_the_thresholds_of_its_cells),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
