// Noise, gains and bad cells, and what is said about bad input.
#include <math.h>

#include "kernels/calo/noise.h"
#include "tests/calo/grid.h"

#define PLAIN "cell,energy"
#define RUN "run atlas-calo -g grid -i in -o bad.db "

TEST_CASE(a_masked_cell_sits_at_the_rim_and_does_not_spread) {
  // 2048 is bad, and 2560 bad but predicted. A tile cell is bad only with 2056.
  const char *cells = "251,500,0 252,9000,2048 253,50,0 211,500,2560 411,500,2048 415,500,2568";
  grow_cells("cell,energy,provenance", cells, "");
  assert_clusters("211: 211 | 251: 251 252 | 411: 411");
  assert_int_equal(counter("grow", "masked_cells"), 2);
  grow_cells("cell,energy,provenance", cells, "--set cells.predicted_is_good=false");
  assert_clusters("251: 251 252 | 411: 411");
}

TEST_CASE(a_masked_cell_is_no_maximum_and_hides_none) {
  split_cells("cell,energy,provenance", "251,500,0 252,9000,2048", "--set split.min_neighbours=1");
  assert_clusters("251: 251 252");
  assert_int_equal(counter("split", "maxima"), 1);
}

TEST_CASE(with_a_provenance_word_only_timed_cells_are_late) {
  grow_cells("cell,energy,time,provenance",
             "211,500,30,0 215,500,30,8192 411,500,30,8192 415,500,30,128 418,500,30,32768",
             "--set grow.time_cut=true");
  assert_clusters("211: 211 | 411: 411");
}

TEST_CASE(the_provenance_bits_are_parameters) {
  grow_cells(
      "cell,energy,time,provenance",
      "211,500,0,2048 214,500,0,1 217,500,0,3 251,500,30,4 254,500,30,8192 "
      "411,500,0,2056 414,500,0,24 417,500,0,8 451,500,30,32 454,500,30,128",
      "--set grow.time_cut=true --set cells.lar_bad_bits=1 --set cells.lar_predicted_bits=2 "
      "--set cells.lar_timed_bits=4 --set cells.tile_bad_bits=24 --set cells.tile_timed_bits=32");
  assert_clusters("211: 211 | 217: 217 | 254: 254 | 411: 411 | 417: 417 | 454: 454");
}

TEST_CASE(noise_follows_the_gain_and_gain_4_is_absent) {
  write_file("in/noise.csv", "cell,gain,noise\n211,0,100\n211,1,200\n215,0,200\n215,3,50\n");
  grow_cells("cell,energy,gain", "211,500,1 215,500,3 216,50,4 218,500,2 255,900,4", "");
  assert_clusters("215: 215 | 218: 218");
  assert_value("max(cell_significance)", 10);
}

static const char *warnings(const char *options) {
  const Outcome outcome = shell("\"$RECOFLOW\" " RUN "%s", options);
  assert_int_equal(outcome.status, 0);
  return outcome.err;
}

TEST_CASE(settings_that_lack_their_column_in_the_events_are_warned_of) {
  write_file("in/noise.csv", "cell,gain,noise\n211,0,50\n211,1,200\n");
  grow_cells(PLAIN, "211,500", "");
  assert_value("cell_significance", 10);
  assert_contains(warnings(""), "no column 'gain'");
  assert_null(strstr(warnings(""), "no column 'time'"));
  assert_contains(warnings("--set grow.time_cut=true"), "no column 'time'");
  write_rows("cells", "cell,energy,time,gain", "211,500,1,0");
  assert_null(strstr(warnings("--set grow.time_cut=true"), "no column"));
}

TEST_CASE(noise_can_come_from_another_table_or_column) {
  write_file("in/noise.csv", "cell,noise,quiet\n211,200,10\n");
  write_file("in/loud.csv", "cell,noise\n215,200\n");
  grow_cells(PLAIN, "211,500 215,500", "");
  assert_clusters("215: 215");
  grow_cells(PLAIN, "211,500 215,500", "--set cells.noise_table=loud");
  assert_clusters("211: 211");
  grow_cells(PLAIN, "211,500 215,500", "--set cells.noise_column=quiet");
  assert_clusters("211: 211");
  assert_value("cell_significance", 50);
  grow_cells(PLAIN, "211,5000 215,4000", "--set cells.noise_column=volume");
  assert_clusters("211: 211");
  assert_refused("noise_column|silent", RUN "--set cells.noise_column=silent");
  assert_refused("missing", RUN "--set cells.noise_table=missing");
}

TEST_CASE(cells_without_positive_noise_are_masked_named_and_counted) {
  write_file("in/noise.csv", "cell,noise\n252,0\n211,-5\n");
  grow_cells(PLAIN, "251,500 252,9000 253,50 211,9000", "");
  assert_clusters("251: 251 252");
  assert_int_equal(counter("grow", "bad_noise_cells"), 2);
  assert_value("cell_significance", 5);
  assert_contains(warnings(""), "cell 211 has no positive noise (2 in all)");
  grow_cells(PLAIN, "251,500 252,9000 253,50 211,9000", "--set cells.noise_fallback=20");
  assert_clusters("211: 211 | 252: 251 252 253");
}

TEST_CASE(erfc_and_its_inverse_agree_with_libm) {
  for (int step = 1; step < 2000; step++) {
    const double y = step / 100.0;
    assert_true(fabs(erfc_f64(y) / erfc(y) - 1) < 1e-11);
    assert_true(fabs(inverse_erfc_f64(erfc(y)) - y) < 1e-11);
  }
}

static double significance_of(double energy, const char *options) {
  measure_cells(PLAIN, rf_text(test_pool, "455,%g", energy), options);
  return sql_real(GRID_DB, "SELECT cell_significance FROM calo_clusters");
}

TEST_CASE(two_gaussian_noise_of_tile_cells) {
  write_file("in/noise.csv", "cell,sigma1,sigma2,ratio,pileup\n455,20,60,0.1,15\n255,1,1,1,1\n");
  const double z = significance_of(-100, "") * M_SQRT1_2;
  const double tail = (20 * erfc(5 * M_SQRT1_2) + 6 * erfc(100 * M_SQRT1_2 / 60)) / 26;
  assert_near(erfc(z) / tail, 1, 1e-5);
  assert_near(significance_of(10, ""), 0.5, 1e-6);
  assert_near(significance_of(600, ""), 10, 1e-6);
  assert_near(significance_of(10, "--set cells.pileup_noise=quadratic --set cells.luminosity=1"),
              0.4, 1e-6);
  assert_near(significance_of(10, "--set cells.pileup_noise=linear --set cells.luminosity=2"), 0.2,
              1e-6);
  assert_near(significance_of(600, "--set cells.two_gaussian_noise=false"), 6, 1e-6);
  grow_cells(PLAIN, "455,300 255,300", "");
  assert_clusters("455: 455");
}

static void assert_cells_refused(const char *columns, const char *rows, const char *pieces) {
  write_rows("cells", columns, rows);
  assert_refused(pieces, RUN);
}

TEST_CASE(bad_cells_tables_are_named_with_their_place) {
  write_grid((Grid){0});
  assert_cells_refused(PLAIN, "5,1 600,1", "cells.csv:3|cell 600|0 to 599");
  assert_cells_refused(PLAIN, "-1,1", "cells.csv:2|cell -1");
  assert_cells_refused(PLAIN, "5,1 6,1 5,2", "cells.csv:4|cell 5|twice");
  assert_cells_refused("cell,energy,gain", "5,1,4 5,2,0", "cells.csv:3|cell 5|twice");
  assert_cells_refused(PLAIN, "5,1 6,nan", "cells.csv:3|energy");
  assert_cells_refused(PLAIN, "5,inf", "cells.csv:2|energy");
  assert_cells_refused("cell,energy,gain", "5,1,5", "cells.csv:2|gain is 5");
  assert_cells_refused("cell,time", "5,1", "cells.csv|energy");
}

TEST_CASE(bad_noise_tables_are_named_with_their_place) {
  static const char *const cases[][2] = {
      {"cell,noise\n5,1\n600,1\n", "noise.csv:3|cell 600"},
      {"cell,noise\n5,1\n5,2\n", "noise.csv:3|cell 5|twice"},
      {"cell,gain,noise\n5,4,1\n", "noise.csv:2|gain is 4"},
      {"cell,sigma\n5,1\n", "noise.csv|column 'noise'"},
      {"cell,sigma1,sigma2\n5,1,1\n", "noise.csv|ratio"},
      {"cell,sigma1,sigma2,ratio\n455,1,-1,1\n", "noise.csv:2|negative"},
  };
  write_grid((Grid){0});
  write_rows("cells", PLAIN, "5,1");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_file("in/noise.csv", cases[i][0]);
    assert_refused(cases[i][1], RUN);
  }
}

TEST_CASE(bad_geometries_are_named_with_their_place) {
  static const char *const cases[][2] = {
      {"sampling,x,y,z,eta,phi,noise\n2,1,1,1,0,0,1\n27,1,1,1,0,0,1\n", "cells.csv:3|sampling 27"},
      {"sampling,x,y,z,eta,phi,noise\n2,1,1,1,0,90,1\n", "cells.csv:2|radians"},
      {"sampling,x,y,z,eta,phi,noise\n", "cells.csv|no cells"},
      {"sampling,x,y,z,eta,phi\n2,1,1,1,0,0\n", "cells.csv|growing|noise"},
      {"sampling,x,y,z,eta,phi,noise\n2,1,1,1,0,0,1\n", "first_eng_dens|volume"},
      {"sampling,x,y,z,eta,phi,noise,volume\n1,1,1,1,0,0,1,1\n", "center_lambda|deta"},
  };
  write_file("grid/neighbours.csv", "cell,neighbour,kind\n");
  write_rows("cells", PLAIN, "0,1");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_file("grid/cells.csv", cases[i][0]);
    assert_refused(cases[i][1], RUN);
  }
  assert_refused("EMB1 and EMB2|number 1", "check atlas-calo --set shared.samplings.EMB2.number=1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_masked_cell_sits_at_the_rim_and_does_not_spread),
      TEST(a_masked_cell_is_no_maximum_and_hides_none),
      TEST(with_a_provenance_word_only_timed_cells_are_late),
      TEST(the_provenance_bits_are_parameters),
      TEST(noise_follows_the_gain_and_gain_4_is_absent),
      TEST(settings_that_lack_their_column_in_the_events_are_warned_of),
      TEST(noise_can_come_from_another_table_or_column),
      TEST(cells_without_positive_noise_are_masked_named_and_counted),
      TEST(erfc_and_its_inverse_agree_with_libm),
      TEST(two_gaussian_noise_of_tile_cells),
      TEST(bad_cells_tables_are_named_with_their_place),
      TEST(bad_noise_tables_are_named_with_their_place),
      TEST(bad_geometries_are_named_with_their_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
