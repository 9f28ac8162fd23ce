// Empty, huge and awkward events, and the same answer however they are run.
#include "modules/pf/geometry.h"
#include "tests/pf/grid.h"

static const Grid large = {.columns = 100, .rows = 100};

static double scatter(int column, int row) {
  return (column * 7919 + row * 104729) % 1000 / 1000.0;
}

// Every fifth cell is a seed. The others have one at their side, or are too low at the border.
static double carpet(int column, int row) {
  const bool border = column % 99 == 0 || row % 99 == 0;
  if ((column + 2 * row) % 5 == 0) return 2 + 2 * scatter(column, row);
  return border ? 0.25 : 0.5 + scatter(column, row);
}

static void assert_no_rechit_is_overdrawn(void) {
  assert_true(sql_real(DB, "SELECT max(total) FROM (SELECT sum(fraction) AS total "
                           "FROM pf_fractions GROUP BY event, cell)") <= 1 + 1e-6);
}

TEST_CASE(a_topo_cluster_of_10000_rechits_and_2000_seeds_needs_little_memory) {
  write_grid(large);
  write_hit_map(large, carpet);
  run_on_grid("");
  assert_int_equal(counted(0, "pf_topo", "largest_topo_cluster"), 10000);
  assert_int_equal(counted(0, "pf_clusters", "rows"), 2000);
  assert_int_equal(counted(0, "pf_topo", "slots"), 2000 * 8001);
  assert_in_range(sql_int(DB, "SELECT value FROM figures WHERE name = 'peak_memory'"), 1, 32000000);
  assert_no_rechit_is_overdrawn();
  import_table(DB, "given", "hits/rechits.csv");
  assert_near(sql_real(DB, "SELECT sum(energy) / (SELECT sum(energy) FROM given) FROM pf_clusters"),
              1, 1e-6);
}

TEST_CASE(every_cell_may_be_a_seed) {
  write_grid(large);
  assert_int_equal(shell("mkdir hits; (echo event,cell,energy; seq -f 0,%%g,1 0 9999) "
                         ">hits/rechits.csv")
                       .status,
                   0);
  run_on_grid("");
  assert_int_equal(counted(0, "pf_topo", "rows"), 1);
  assert_int_equal(counted(0, "pf_clusters", "fractions"), 10000);
  assert_int_equal(counted(0, "multi_depth", "rows"), 10000);
}

// Every second row, joined at alternate ends, with one seed at the far end.
static double snake(int column, int row) {
  if (row == 99) return column == 0 ? 5 : 0;
  return row % 2 == 0 || column == (row % 4 == 1 ? 99 : 0) ? 0.21 : 0;
}

TEST_CASE(a_snake_is_one_topo_cluster) {
  write_grid(large);
  write_hit_map(large, snake);
  run_on_grid("--debug reverse");
  assert_int_equal(counted(0, "pf_topo", "largest_topo_cluster"), 50 * 101);
  assert_string_equal(listed("seed_cell || ':' || topo", "pf_clusters"), "9900:0");
  assert_int_equal(
      counted(0, "pf_clusters", "lost_rechits") + counted(0, "pf_clusters", "fractions"), 50 * 101);
}

static void write_large_between_small_events(void) {
  const Grid grid = {.columns = 40, .rows = 40};
  write_grid(grid);
  write_hit_map(grid, carpet);
  const char *small = "printf '%d,3,2\\n%d,4,1\\n%d,5,3\\n' >>hits/rechits.csv";
  assert_int_equal(shell("sed -i 's/^0,/1,/' hits/rechits.csv").status, 0);
  for (int event = 0; event <= 2; event += 2)
    assert_int_equal(shell(small, event, event, event).status, 0);
}

TEST_CASE(an_event_over_a_limit_fails_alone) {
  write_large_between_small_events();
  write_file("limited.yaml", "extends: cms-pf-hcal\nwork_limit: 10000\n");
  const char *const limited[] = {"limited.yaml", "cms-pf-hcal --memory 200KB"};
  for (int i = 0; i < COUNT_OF(limited); i++) {
    remove(DB);
    const Outcome outcome = shell("\"$RECOFLOW\" run %s -g grid -i hits --backend cpu --threads 1 "
                                  "--batch 3 -o " DB,
                                  limited[i]);
    assert_int_equal(outcome.status, RF_FAILED_EVENTS);
    assert_string_equal(listed("status", "events ORDER BY event"), "done failed done");
    assert_string_equal(listed("event", "pf_clusters"), "0 0 2 2");
  }
}

TEST_CASE(a_small_event_after_a_large_one_equals_itself_before) {
  write_large_between_small_events();
  run_on_grid("--threads 1 --batch 1 --debug poison");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM (SELECT DISTINCT cluster, energy, x, time "
                               "FROM pf_clusters WHERE event != 1)"),
                   2);
}

// Events 0, 3 and 7 have no hits, 1 only low ones, 4 no seed, 5 one hit; 2 and 6 are ordinary.
TEST_CASE(empty_events_pass_anywhere_in_a_batch) {
  write_grid((Grid){.columns = 5, .rows = 5, .depths = 2});
  write_file("hits/events.csv", "event\n0\n1\n2\n3\n4\n5\n6\n7\n");
  write_hits("1,3,0.1,0\n1,4,-2,0\n2,0,3,0\n2,1,1,0\n2,2,2,0\n2,26,1,0\n4,7,0.25,0\n4,8,0.21,0\n"
             "5,24,1,0\n6,0,3,0\n6,1,1,0\n");
  const char *hash = output_hash(ON_GRID);
  for (int batch = 1; batch <= 8; batch *= 2)
    assert_string_equal(output_hash(ON_GRID " --batch %d --debug poison,separate", batch), hash);
  run_on_grid("--batch 8");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM events WHERE status = 'done'"), 8);
  const char *rows = "counts WHERE node = '%s' AND name = 'rows' ORDER BY event";
  assert_string_equal(listed("value", rf_text(test_pool, rows, "rechits")), "0 0 4 0 2 1 2 0");
  assert_string_equal(listed("value", rf_text(test_pool, rows, "pf_topo")), "0 0 2 0 1 1 1 0");
  assert_string_equal(listed("value", rf_text(test_pool, rows, "pf_clusters")), "0 0 3 0 0 1 1 0");
  assert_string_equal(listed("value", rf_text(test_pool, rows, "multi_depth")), "0 0 2 0 0 1 1 0");
}

// Few distinct energies, so that ties are everywhere.
static double terraces(int column, int row) { return (int)(6 * scatter(column * row, row)) / 4.0; }

TEST_CASE(the_order_of_the_hits_changes_nothing) {
  const Grid grid = {.columns = 40, .rows = 30, .cylinder = true};
  write_grid(grid);
  write_hit_map(grid, terraces);
  const char *hash = output_hash(ON_GRID " --hash-nodes");
  assert_int_equal(shell("mkdir shuffled; (head -n 1 hits/rechits.csv; tail -n +2 hits/rechits.csv "
                         "| shuf --random-source=grid/cells.csv) >shuffled/rechits.csv; "
                         "cmp -s hits/rechits.csv shuffled/rechits.csv")
                       .status,
                   1);
  assert_string_equal(output_hash("cms-pf-hcal -g grid -i shuffled --hash-nodes"), hash);
  run_on_grid("");
  assert_no_rechit_is_overdrawn();
}

TEST_CASE(scheduling_and_instruction_set_change_nothing) {
  static const char *const pipelines[] = {
      "cms-pf-hcal --simulate 6 --set rechits.simulation.soft_showers=2000",
      "cms-pf-ecal --simulate 3"};
  static const char *const options[] = {"--batch 4 --threads 1", "--batch 2 --debug plain",
                                        "--batch 6 --debug poison,separate,reverse"};
  for (int i = 0; i < COUNT_OF(pipelines); i++) {
    const char *hash = output_hash("%s", pipelines[i]);
    for (int j = 0; j < COUNT_OF(options); j++)
      assert_string_equal(output_hash("%s --backend cpu %s", pipelines[i], options[j]), hash);
  }
}

TEST_CASE(extreme_values_give_finite_clusters) {
  write_file("grid/cells.csv", "cell,detector,depth,x,y,z\n0,1,2,0,0,400\n1,1,2,16,0,400\n"
                               "2,1,2,32,0,400\n3,1,3,0,0,0\n4,1,3,0,0,440\n");
  write_file("grid/neighbours.csv", "cell,neighbour,kind\n0,1,0\n1,0,1\n1,2,0\n2,1,1\n");
  write_hits(rf_text(test_pool,
                     "0,0,%g,3e38\n0,1,0.2,-3e38\n0,2,0.3,0\n0,3,1,0\n0,4,1,0\n"
                     "1,0,%g,0\n1,1,%g,0\n1,2,%g,0\n",
                     PF_MAX_ENERGY, PF_MAX_ENERGY, 0.9 * PF_MAX_ENERGY, PF_MAX_ENERGY));
  run_on_grid(rf_text(test_pool, "--set pf_clusters.position_scale=%g", PF_MIN_ENERGY));
  const char *finite =
      "SELECT min(coalesce(abs(energy + x + y + z + eta + phi + time) < 1e39, 0)) FROM %s";
  assert_int_equal(sql_int(DB, finite, "pf_clusters"), 1);
  assert_int_equal(sql_int(DB, finite, "pf_multi_depth"), 1);
}

TEST_CASE(the_gpu_gives_the_same_bits) {
  need_gpu();
  write_grid(large);
  write_hit_map(large, carpet);
  recoflow("verify " ON_GRID);
  recoflow("verify cms-pf-hcal --simulate 20 --set rechits.simulation.soft_showers=2000");
  recoflow("verify cms-pf-ecal --simulate 5");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_topo_cluster_of_10000_rechits_and_2000_seeds_needs_little_memory),
      TEST(every_cell_may_be_a_seed),
      TEST(a_snake_is_one_topo_cluster),
      TEST(an_event_over_a_limit_fails_alone),
      TEST(a_small_event_after_a_large_one_equals_itself_before),
      TEST(empty_events_pass_anywhere_in_a_batch),
      TEST(the_order_of_the_hits_changes_nothing),
      TEST(scheduling_and_instruction_set_change_nothing),
      TEST(extreme_values_give_finite_clusters),
      TEST(the_gpu_gives_the_same_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
