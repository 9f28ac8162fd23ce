// What has gone wrong in other programs: empty and huge events, the phi seam, order and memory.
#include <math.h>

#include "tests/calo/grid.h"

#define PLAIN "cell,energy"
#define SIMULATED "atlas-calo --simulate 6 "

static void write_everything_pipeline(void) {
  write_file("all.yaml", "extends: atlas-calo\n"
                         "store: [calo_clusters, calo_cells, calo_samplings, grow]\n");
}

static const char *hash_of_event(int event) {
  return sql_text(GRID_DB, "SELECT hash FROM events WHERE event = %d", event);
}

TEST_CASE(empty_and_quiet_events_pass_anywhere_in_a_batch) {
  write_everything_pipeline();
  write_rows("events", "event", "0 1 2 3 4 5 6 7 8 9");
  write_rows("cells", "event,cell,energy", "1,255,500 2,255,300 2,256,50 4,255,900 4,256,50");
  const char *hash = NULL;
  for (int batch = 1; batch <= 10; batch += 3) {
    run_on_grid(rf_text(test_pool, "all.yaml --batch %d --debug poison", batch));
    assert_int_equal(sql_int(GRID_DB, "SELECT count(*) FROM events WHERE status = 'done'"), 10);
    assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(value, '') FROM counts"
                                          " WHERE node = 'moments' AND name = 'rows'"),
                        "0100100000");
    if (hash) assert_string_equal(hash_of_event(4), hash);
    hash = hash_of_event(4);
  }
}

TEST_CASE(cells_in_one_layer_only_make_clusters_in_each_layer) {
  split_cells("event,cell,energy", "0,55,900 1,155,900 2,255,900 3,355,900 4,455,900 5,555,900",
              "");
  assert_clusters("55: 55 | 155: 155 | 255: 255 | 355: 355 | 455: 455 | 555: 555");
}

// Writes one event, in which a function gives each cell's energy; 0 leaves the cell out.
static void write_energies(int n_cells, double (*energy_of)(int cell), bool backwards) {
  FILE *file = start_table("in/cells.csv", "event,cell,energy\n");
  for (int i = 0; i < n_cells; i++) {
    const int cell = backwards ? n_cells - 1 - i : i;
    if (energy_of(cell) != 0) fprintf(file, "0,%d,%g\n", cell, energy_of(cell));
  }
  assert_int_equal(fclose(file), 0);
}

enum { SIDE = 100, AREA = SIDE * SIDE };

static bool is_peak(int cell) { return cell % 2 == 0 && cell / SIDE % 2 == 0; }
static double peaks_on_a_plateau(int cell) { return cell / AREA == 2 && is_peak(cell) ? 900 : 450; }

TEST_CASE(every_cell_may_be_a_seed_and_one_cluster_may_have_thousands_of_maxima) {
  write_grid((Grid){.side = SIDE, .n_layers = 3});
  write_energies(3 * AREA, peaks_on_a_plateau, false);
  run_on_grid("atlas-calo");
  assert_int_equal(counter("grow", "rows"), 1);
  assert_int_equal(counter("grow", "members"), 3 * AREA);
  assert_int_equal(counter("split", "rows"), AREA / 4);
  assert_value("sum(energy)", 450 * 3.25 * AREA);
  assert_int_equal(sql_int(GRID_DB, "SELECT count(*) FROM (SELECT 1 FROM calo_cells GROUP BY cell"
                                    " HAVING abs(sum(weight) - 1) < 1e-6)"),
                   3 * AREA);
}

static double lone_seeds(int cell) { return cell / AREA != 1 && is_peak(cell) ? 500 + cell : 0; }

TEST_CASE(thousands_of_clusters_all_come_out_in_order) {
  write_grid((Grid){.side = SIDE, .n_layers = 3});
  write_energies(3 * AREA, lone_seeds, false);
  run_on_grid("atlas-calo");
  assert_value("count(*)", AREA / 2.0);
  assert_int_equal(sql_int(GRID_DB, "SELECT count(*) FROM (SELECT et > lag(et) OVER (ORDER BY"
                                    " cluster) rises FROM calo_clusters) WHERE rises"),
                   0);
}

// Every second row of EMB1, joined at alternate ends, with a seed at the head.
static double snake(int cell) {
  const int row = cell % AREA / SIDE, column = cell % SIDE;
  if (cell < AREA) return 0;
  if (cell == AREA) return 900;
  return row % 2 == 0 || column == (row % 4 == 1 ? SIDE - 1 : 0) ? 300 : 0;
}

TEST_CASE(a_snake_is_followed_to_its_tail) {
  write_grid((Grid){.side = SIDE, .n_layers = 2});
  write_energies(2 * AREA, snake, false);
  run_on_grid("atlas-calo --set split.min_neighbours=1");
  assert_int_equal(counter("split", "maxima"), 1);
  assert_value("count(*)", 1);
  assert_value("n_cells", AREA / 2.0 + SIDE / 2.0);
}

TEST_CASE(a_cell_may_have_hundreds_of_links) {
  const char *links = "", *cells = "255,900";
  for (int cell = 300; cell < 600; cell++) {
    links = rf_text(test_pool, "%s 255,%d,8 %d,255,7", links, cell, cell);
    cells = rf_text(test_pool, "%s %d,10", cells, cell);
  }
  write_grid((Grid){.more_links = links});
  split_cells(PLAIN, cells, "");
  assert_value("n_cells", 301);
}

TEST_CASE(a_cluster_on_the_phi_seam_is_like_any_other) {
  static const double shifts[] = {M_PI, -M_PI, M_PI - 0.05, 0.02 - M_PI};
  for (int i = 0; i < COUNT_OF(shifts); i++) {
    write_grid((Grid){.phi_shift = shifts[i]});
    split_cells(PLAIN, "254,300 255,500 256,200", "");
    const double phi = remainder(shifts[i] - 0.01, 2 * M_PI);
    assert_value("phi", phi);
    assert_value("first_phi", phi);
  }
}

TEST_CASE(the_entrance_cell_may_lie_across_the_phi_seam) {
  write_file("grid/cells.csv", "sampling,x,y,z,eta,phi,deta,dr\n2,-1600,1,0,0,3.14,0.1,0\n"
                               "1,-1500,0,0,0,-3.13,0.1,10\n1,-1500,0,0,0,3.11,0.1,50\n"
                               "1,1500,0,0,0,0,0.1,90\n");
  measure_cells(PLAIN, "0,500", "--set moments.moments=center_lambda");
  assert_value("center_lambda", 110);
}

TEST_CASE(extreme_values_give_no_nan_or_infinity) {
  static const char *const columns[] = {
      "energy",
      "et",
      "eta",
      "phi",
#define MOMENT(Type, name, unit, meaning, formula) #name,
#define KINEMATIC MOMENT
#include "kernels/calo/moments.def"
  };
  write_file("in/noise.csv", "cell,noise\n211,1e-44\n212,1e-44\n311,1e-44\n");
  split_cells("cell,energy,time",
              "251,3e38,3e38 252,-2e38,-3e38 253,3e38,1 353,1e-40,1 263,1e20,1 211,1e-43,1e-40 "
              "212,-1e-43,1 311,3e-44,1 277,500,0 278,-500,0",
              "--set split.min_neighbours=0");
  assert_value("count(*)", 4);
  for (int i = 0; i < COUNT_OF(columns); i++)
    assert_value(rf_text(test_pool, "sum(abs(%s) < 3.5e38)", columns[i]), 4);
}

// Many exact ties.
static double coarse_noise(int cell) {
  static const double levels[] = {50, -50, 50, 300, 50, -300, 50, 600, -50, 50, 50, 900, 50};
  return levels[((unsigned)cell * 2654435761u >> 7) % COUNT_OF(levels)];
}

TEST_CASE(the_order_of_rows_and_of_work_does_not_matter) {
  write_everything_pipeline();
  write_energies(600, coarse_noise, false);
  run_on_grid("all.yaml");
  assert_true(counter("split", "shared_cells") > 50);
  const char *hash = hash_of_event(0);
  write_energies(600, coarse_noise, true);
  run_on_grid("all.yaml --debug reverse,poison,separate,plain");
  assert_string_equal(hash_of_event(0), hash);
}

TEST_CASE(the_schedule_does_not_matter) {
  static const char *const schedules[] = {"--batch 6", "--batch 4 --threads 2 --debug poison",
                                          "--batch 3 --debug reverse,separate,plain",
                                          "--batch 6 --memory 3M"};
  const char *hash = output_hash(SIMULATED "--batch 1 --threads 1");
  for (int i = 0; i < COUNT_OF(schedules); i++)
    assert_string_equal(output_hash(SIMULATED "%s", schedules[i]), hash);
  recoflow("run " SIMULATED "--shard 0/2 -o first.db");
  recoflow("run " SIMULATED "--shard 1/2 -o second.db");
  recoflow("merge -o merged.db first.db second.db");
  assert_string_equal(sql_text("merged.db", "SELECT output_hash FROM runs"), hash);
}

TEST_CASE(an_event_that_does_not_fit_fails_alone) {
  write_grid((Grid){.side = SIDE, .n_layers = 3});
  write_energies(3 * AREA, peaks_on_a_plateau, false);
  assert_int_equal(shell("echo 1,5,900 >> in/cells.csv").status, 0);
  const Outcome outcome = shell("\"$RECOFLOW\" run atlas-calo -g grid -i in -o " GRID_DB
                                " --threads 1 --streams 1 --batch 2 --memory 2M");
  assert_int_equal(outcome.status, 3);
  assert_string_equal(sql_text(GRID_DB, "SELECT group_concat(status) FROM events"), "failed,done");
  assert_clusters("5: 5");
}

TEST_CASE(a_calorimeter_of_other_layers_runs_from_files_alone) {
  write_file("mine.yaml", "shared:\n"
                          "  subcalorimeters: {crystals: {}}\n"
                          "  samplings:\n"
                          "    front: {number: 200, subcalorimeter: crystals, em: true}\n"
                          "    back: {number: 7, subcalorimeter: crystals}\n"
                          "  calorimeters: crystals\n"
                          "  seed_samplings: [front, back]\n"
                          "nodes:\n"
                          "  cells: {}\n"
                          "  grow: {inputs: {cells: cells}}\n"
                          "  moments:\n"
                          "    inputs: {clusters: grow}\n"
                          "    params: {moments: [eng_frac_em, eng_frac_core, cell_sig_sampling]}\n"
                          "store: [calo_clusters, calo_cells]\n");
  write_file("grid/cells.csv",
             "sampling,x,y,z,eta,phi,noise\n200,90,0,0,0,0,1\n7,95,0,0,0,0,1\n7,95,9,0,0,0.1,1\n");
  write_file("grid/neighbours.csv", "cell,offset,kind\n0,1,6\n");
  write_rows("cells", PLAIN, "0,9 1,3 2,3");
  run_on_grid("mine.yaml");
  assert_clusters("0: 0 1");
  assert_value("eng_frac_em", 0.75);
  assert_value("eng_frac_core", 1);
  assert_value("cell_sig_sampling", 200);
}

TEST_CASE(the_gpu_gives_the_same_bits_up_to_the_edges_of_the_detector) {
  need_gpu();
  recoflow("verify atlas-calo-offline --simulate 20 --set cells.simulation.shower_max_eta=3.1");
  write_grid((Grid){0});
  write_energies(600, coarse_noise, false);
  recoflow("verify atlas-calo -g grid -i in");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(empty_and_quiet_events_pass_anywhere_in_a_batch),
      TEST(cells_in_one_layer_only_make_clusters_in_each_layer),
      TEST(every_cell_may_be_a_seed_and_one_cluster_may_have_thousands_of_maxima),
      TEST(thousands_of_clusters_all_come_out_in_order),
      TEST(a_snake_is_followed_to_its_tail),
      TEST(a_cell_may_have_hundreds_of_links),
      TEST(a_cluster_on_the_phi_seam_is_like_any_other),
      TEST(the_entrance_cell_may_lie_across_the_phi_seam),
      TEST(extreme_values_give_no_nan_or_infinity),
      TEST(the_order_of_rows_and_of_work_does_not_matter),
      TEST(the_schedule_does_not_matter),
      TEST(an_event_that_does_not_fit_fails_alone),
      TEST(a_calorimeter_of_other_layers_runs_from_files_alone),
      TEST(the_gpu_gives_the_same_bits_up_to_the_edges_of_the_detector),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
