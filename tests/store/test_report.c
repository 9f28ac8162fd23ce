// `recoflow report`, as a browser shows it.
#include <string.h>

#include "tests/store/browser.h"
#include "tests/support/support.h"

#define SMALL "--simulate 2 --backend cpu --set hits.simulation.pileup=5 -o a.db"

static const char *read_report(void) { return browse("report_probe.js", ""); }

TEST_CASE(a_comparison_shows_every_chain_and_keeps_labels_as_text) {
  need_chromium();
  recoflow("run all-chains " SMALL " --label '</script><img src=x onerror=alert(1)><!--{{data}}'");
  recoflow("run all-chains " SMALL " --storage packed --set doublets.phi_cut.b1_b2=300");
  recoflow("report a.db:1 a.db:2");
  const char *found = read_report();
  assert_lines(found,
               "row &lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&lt;!--{{data}} | a.db:1\n"
               "row doublets | phi_cut | b1_b2 |\n"
               "row z_window | \n"
               "Lost particles\n"
               "plot Time per node | time per event [ms]\n"
               "plot efficiency against pT | pT [GeV] | ratio | efficiency\n"
               "plot efficiency against η | η | ratio | efficiency\n"
               "plot fake rate against η | η | fake rate\n" // no ratio to zero
               "plot response against energy | energy [GeV] | ratio\n"
               "plot pt | pT [GeV] | ratio | entries / event / bin\n"
               "plot second_lambda | second lambda [mm²]\n"
               "plot fraction | \n"
               "view x–y | x [cm] | y [cm]\n"
               "view r–z | z [cm]\n"
               "view Topological clusters (\n"
               "view Particle-flow clusters (\n"
               "It was computed again");
  assert_contains(
      found,
      sql_text("a.db",
               "SELECT 'pt entries ' || count(*) || char(10) FROM tracks WHERE quality = 6"));
  assert_contains(found, sql_text("a.db", "SELECT 'row efficiency | ' || substr(value, 1, 3) FROM "
                                          "metrics WHERE name = 'efficiency'"));
}

TEST_CASE(observables_are_drawn_and_their_texts_stay_text) {
  need_chromium();
  write_file("numbers.csv", "event,x\n0,1\n0,2\n1,2\n1,9\n");
  write_file("mine.yaml", "nodes:\n"
                          "  rows: {module: table, params: {name: numbers}}\n"
                          "  watch:\n"
                          "    module: observables\n"
                          "    inputs: {rows: rows}\n"
                          "    params:\n"
                          "      where: 0<x and x>0\n"
                          "      sums: {total: x}\n"
                          "      histograms:\n"
                          "        size: {value: x, high: 4, bins: 4, unit: <img src=x>}\n"
                          "        share: {value: 2 * x, edges: [0, 3, 5], fraction: x > 1}\n");
  recoflow("run mine.yaml -i numbers.csv -o a.db");
  recoflow("report a.db");
  assert_lines(read_report(), "row total | 14\n"
                              "row 0&lt;x | \n"
                              "25% outside\n"
                              "plot size | x [&lt;img src=x&gt;] | entries / bin\n"
                              "plot share | 2 * x | fraction with x &gt; 1\n");
}

TEST_CASE(a_run_in_arrow_files_is_plotted) {
  need_chromium();
  recoflow("run cms-pixel " SMALL " --storage columns");
  recoflow("run cms-pixel " SMALL);
  recoflow("report a.db:1");
  assert_contains(
      read_report(),
      sql_text("a.db",
               "SELECT 'pt entries ' || count(*) || char(10) FROM tracks WHERE quality = 6"));
}

TEST_CASE(a_menu_shows_its_rates_and_jets) {
  need_chromium();
  recoflow("run trigger-menu --simulate 4 --set hits.simulation.pileup=1 -o a.db");
  recoflow("report a.db --no-rerun");
  const char *found = read_report();
  assert_lines(found, "section menu\n"
                      "4 events; 100,000 Hz come in\n"
                      "row zero_bias | 20 | \n"
                      "row hits | when |  |  | two_jets\n"
                      "plot met | met [GeV]");
  assert_contains(found,
                  sql_text("a.db", "SELECT printf('row menu | 1 | %%d |  | %%d ± ',"
                                   " numerator, round(value)) FROM metrics WHERE name = 'rate'"));
}

TEST_CASE(scans_and_tunes_get_their_plots) {
  need_full_speed();
  need_chromium();
  recoflow("scan cms-pixel " SMALL " --vary doublets.z0_cut=4,8");
  recoflow("tune cms-pixel " SMALL
           " --vary doublets.z0_cut=2:14 --maximize efficiency --minimize fake_rate --points 4");
  recoflow("report a.db:2 a.db --no-rerun");
  assert_lines(read_report(),
               "plot efficiency against doublets.z0_cut | doublets.z0_cut [cm] | efficiency\n"
               "plot Pareto front | fake rate | efficiency\n"
               "There is nothing to draw");
}

TEST_CASE(a_tune_of_a_trigger_shows_its_efficiency_against_its_rate) {
  need_chromium();
  write_file("a.yaml", "extends: cms-pf-hcal\n"
                       "nodes:\n"
                       "  wanted: {module: filter, inputs: {rows: multi_depth}}\n"
                       "  hard:\n"
                       "    module: filter\n"
                       "    inputs: {rows: multi_depth}\n"
                       "    params: {where: energy > least, constants: {least: 1}}\n"
                       "  menu: {module: decision, params: {accept: hard, input_rate: 100}}\n"
                       "  efficiency: {module: decision, when: wanted, params: {accept: menu}}\n");
  recoflow("tune a.yaml --simulate 4 --points 4 --vary hard.constants.least=1:1e5 -o a.db"
           " --maximize efficiency.fraction --minimize rate");
  recoflow("report a.db --no-rerun");
  assert_lines(read_report(), "plot Pareto front | rate [Hz] | efficiency: fraction");
}

TEST_CASE(a_run_without_events_has_no_empty_sections) {
  need_chromium();
  recoflow("run cms-pf-hcal --simulate 1 --shard 0/2 -o a.db");
  assert_string_equal(sql_text("a.db", "SELECT events FROM runs"), "0");
  recoflow("report a.db");
  const char *found = read_report();
  assert_contains(found, "section runs");
  assert_null(strstr(found, "section event"));
  assert_null(strstr(found, "section distributions"));
}

TEST_CASE(wrong_options_are_refused) {
  recoflow("run cms-pf-hcal --simulate 1 -o a.db");
  assert_refused("--event|no finished event '5'", "report a.db --event 5");
  assert_refused("a.db: a database", "report a.db -o a.db");
  assert_refused("no/report.html: cannot write", "report a.db -o no/report.html");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_comparison_shows_every_chain_and_keeps_labels_as_text),
      TEST(observables_are_drawn_and_their_texts_stay_text),
      TEST(a_run_in_arrow_files_is_plotted),
      TEST(a_menu_shows_its_rates_and_jets),
      TEST(scans_and_tunes_get_their_plots),
      TEST(a_tune_of_a_trigger_shows_its_efficiency_against_its_rate),
      TEST(a_run_without_events_has_no_empty_sections),
      TEST(wrong_options_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
