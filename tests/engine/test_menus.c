// Decisions, their prescales, and the rates and costs of a menu.
#include "tests/support/support.h"

// Events 0 to 599 have one row, whose x is their number.
static void write_menu(const char *more) {
  assert_int_equal(
      shell("mkdir -p in && (echo event,x; seq 0 599 | sed 's/.*/&,&/') >in/things.csv").status, 0);
  write_file(
      "menu.yaml",
      rf_text(test_pool,
              "nodes:\n"
              "  rows: {module: table, params: {name: things}}\n"
              "  even: {module: filter, inputs: {rows: rows}, params: {where: x %% 2 == 0}}\n"
              "  low:\n"
              "    module: filter\n"
              "    inputs: {rows: rows}\n"
              "    params: {where: x < most, constants: {most: 100}}\n"
              "  third: {module: filter, inputs: {rows: rows}, when: even,\n"
              "          params: {where: x %% 3 == 0}}\n"
              "%s",
              more));
}

static const char *accepted_by(const char *database, const char *node) {
  return sql_text(
      database,
      "SELECT group_concat(event) FROM decisions WHERE run = 1 AND node = '%s' AND accepted", node);
}

static void assert_accepts(const char *node, const char *condition) {
  assert_int_equal(sql_int("a.db",
                           "SELECT count(*) FROM decisions WHERE node = '%s' AND accepted = (%s)",
                           node, condition),
                   600);
}

TEST_CASE(decisions_combine_filters_and_what_a_node_never_saw_is_not_accepted) {
  write_menu(
      "  all: {module: decision, params: {accept: [either, not_third]}}\n"
      "  either: {module: decision, params: {accept: (low or third) and true}}\n"
      "  not_third: {module: decision, when: low, params: {accept: not third}}\n"
      "  two: {module: decision, inputs: {b: low}, params: {accept: even + b + third >= 2}}\n"
      "  kept: {module: select, inputs: {rows: rows}, when: two, params: {where: x > 90}}\n"
      "store: [kept]\n");
  recoflow("run menu.yaml -i in --batch 37 --debug poison,separate -o a.db");
  assert_accepts("third", "event % 6 = 0");
  assert_accepts("either", "event < 100 OR event % 6 = 0");
  assert_accepts("not_third", "event < 100 AND event % 6 > 0");
  assert_accepts("all", "event < 100 OR event % 6 = 0");
  assert_accepts("two", "event % iif(event < 100, 2, 6) = 0");
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM things"), 4 + 83);
  assert_contains(recoflow("rerun a.db"), "is the same");

  write_file("copies.yaml", "include: {a: ./menu.yaml, b: ./menu.yaml}\n");
  recoflow("run copies.yaml -i in --set b_low.constants.most=0 -o b.db");
  assert_string_equal(accepted_by("b.db", "a_either"), accepted_by("a.db", "either"));
  assert_string_equal(accepted_by("b.db", "b_either"), accepted_by("a.db", "third"));
  assert_contains(recoflow("rerun b.db"), "is the same");

  // Every node of a copy gets its shared constants, and one that uses them is enough.
  recoflow(
      "run copies.yaml -i in --set a_low.constants=null --set a.shared.constants.most=100 -o c.db");
  assert_string_equal(shell("$RECOFLOW rerun c.db").err, "");
  assert_contains(shell("$RECOFLOW rerun c.db --set a_even.constants.most=5").err, "nothing uses");
}

TEST_CASE(a_prescale_depends_only_on_the_event_and_the_node) {
  write_menu("  one: {module: decision, params: {prescale: 4}}\n"
             "  other: {module: decision, params: {accept: even, prescale: 4}}\n"
             "  never: {module: decision, params: {prescale: 0}}\n"
             "  both: {module: decision, params: {accept: one and other}}\n");
  recoflow("run menu.yaml -i in -o a.db");
  // Three standard deviations round 150, 75 and 18.75.
  static const char count[] = "SELECT sum(accepted) FROM decisions WHERE node = '%s'";
  assert_in_range(sql_int("a.db", count, "one"), 119, 181);
  assert_in_range(sql_int("a.db", count, "other"), 53, 97);
  assert_in_range(sql_int("a.db", count, "both"), 7, 31);
  assert_int_equal(sql_int("a.db", count, "never"), 0);
  assert_int_equal(
      sql_int("a.db", "SELECT tested FROM cutflow WHERE node = 'other' AND cut = 'prescale'"), 300);

  for (int shard = 0; shard < 2; shard++)
    recoflow("run menu.yaml -i in --shard %d/2 --batch 7 --debug reverse -o %d.db", shard, shard);
  recoflow("merge -o b.db 1.db 0.db");
  assert_contains(recoflow("diff a.db b.db"), "The outputs are equal");
  recoflow("run menu.yaml -i in --select 300-599 --set one.when=even --seed 5 -o c.db");
  assert_string_equal(accepted_by("c.db", "one"),
                      sql_text("a.db",
                               "SELECT group_concat(event) FROM decisions WHERE node = 'one'"
                               " AND accepted AND event >= 300 AND event %% 2 = 0"));
}

TEST_CASE(a_menu_has_rates_unique_rates_and_costs) {
  write_menu("  menu: {module: decision, params: {accept: low or third, input_rate: 6000}}\n"
             "  gated: {module: decision, when: low, params: {accept: even, input_rate: 6000}}\n");
  assert_contains(recoflow("run menu.yaml -i in --storage columns -o a.db"), " Hz of 600");
  sql_run("a.db",
          "DELETE FROM timings; INSERT INTO timings(run, batch, stream, node, duration_ms) VALUES"
          " (1, 0, 0, 'rows', 600), (1, 0, 0, 'even', 1200), (1, 0, 0, 'low', 2400),"
          " (1, 0, 0, 'third', 2400), (1, 1, 0, 'third', 2400), (1, 0, 0, 'menu', 9600)");
  write_file(
      "rates.sql",
      rf_text(
          test_pool,
          "SELECT path, accepted, alone, round(rate_hz) AS hz, round(error_hz) AS error, unique_hz,"
          " ms_per_event, own_ms_per_event FROM (%s) WHERE menu = 'menu'",
          shell("sed '$s/;//' \"$RECOFLOW_SOURCE/results/queries/trigger_menu.sql\"").out));
  assert_string_equal(recoflow("query a.db rates.sql --format csv"),
                      "path,accepted,alone,hz,error,unique_hz,ms_per_event,own_ms_per_event\n"
                      "low,100,83,1000,91,830,5,4\n"
                      "third,100,83,1000,91,830,11,10\n"
                      "menu,183,,1830,113,,31,\n");
  // Of the 100 low events the odd ones pass no other filter, whatever the decisions say.
  assert_contains(shell("$RECOFLOW query a.db trigger_rates --format csv | cut -d, -f1,6").out,
                  "\ngated,\nlow,50\nmenu,\n");
  // A rate is of all events, and a fraction of those that the node saw.
  static const char metric[] = "SELECT value FROM metrics WHERE node = 'gated' AND name = '%s'";
  assert_near(sql_real("a.db", metric, "rate"), 500, 1e-9);
  assert_near(sql_real("a.db", metric, "fraction"), 0.5, 0);

  recoflow("run menu.yaml -i in --set menu.input_rate=0 --set gated=null -o a.db");
  assert_contains(recoflow("query a.db trigger_menu --format csv"), "\nmenu,menu,1,183,,0.305,,,,");
}

TEST_CASE(a_unique_rate_has_only_events_that_the_menu_keeps) {
  write_menu("  menu: {module: decision, params: {accept: low and not even, input_rate: 600}}\n");
  recoflow("run menu.yaml -i in -o a.db");
  assert_string_equal(shell("$RECOFLOW query a.db trigger_menu --format csv | cut -d, -f2,4,5").out,
                      "path,accepted,alone\neven,300,0\nlow,100,50\nmenu,50,\n");
}

TEST_CASE(columns_added_behind_a_gate_take_no_events_from_the_stored_table) {
  write_menu(
      "  twice: {module: define, inputs: {rows: rows}, params: {columns: {y: 2 * x}}}\n"
      "  few: {module: define, when: low, inputs: {rows: twice}, params: {columns: {z: y}}}\n"
      "  near: {module: define, inputs: {rows: few}, params: {columns: {w: z}}}\n"
      "store: [things]\n");
  static const char stored[] = "SELECT group_concat(node || ' ' || n) FROM"
                               " (SELECT node, count(y) AS n FROM things GROUP BY node)";
  recoflow("run menu.yaml -i in -o a.db");
  assert_string_equal(sql_text("a.db", stored), "twice 600");
  recoflow("run menu.yaml -i in --set 'store=[things, near]' -o b.db");
  assert_string_equal(sql_text("b.db", stored), "near 100,twice 600");
}

TEST_CASE(a_shared_constant_that_reaches_no_node_is_refused) {
  write_menu("");
  assert_refused("has no effect|set low.constants.most",
                 "scan menu.yaml -i in --vary shared.constants.most=5,6");
  assert_refused("has no effect|set low.constants.most",
                 "run menu.yaml -i in --set shared.constants.most=5");
  recoflow("run menu.yaml -i in --set shared.constants.most=5 --set 'even.where=x < most' -o a.db");
  assert_accepts("even", "event < 5");
  assert_accepts("low", "event < 100");
}

TEST_CASE(scan_opens_and_closes_a_gate) {
  write_menu("");
  recoflow("scan menu.yaml -i in --vary third.when=null,low,even -o a.db");
  assert_string_equal(sql_text("a.db", "SELECT group_concat(n) FROM (SELECT sum(accepted) AS n"
                                       " FROM decisions WHERE node = 'third' GROUP BY run)"),
                      "200,34,100");
}

TEST_CASE(tune_chooses_the_best_efficiency_that_a_rate_allows) {
  write_menu("  menu: {module: decision, params: {accept: low, input_rate: 3000}}\n"
             "  efficiency: {module: decision, when: third, params: {accept: menu}}\n");
  recoflow("tune menu.yaml -i in --train 0-299 --test 300-319 --points 30 -o a.db --vary "
           "low.constants.most=0:300"
           " --maximize efficiency.fraction --require 'menu.rate<=2005'");
  sql_run("a.db",
          "CREATE TABLE tried AS SELECT point, chosen, a.value AS rate, b.value AS efficiency"
          " FROM tune_points JOIN metrics AS a USING (run) JOIN metrics AS b USING (run)"
          " WHERE sample = 'train' AND a.name = 'rate' AND b.node = 'efficiency'");
  static const char best[] = "SELECT max(efficiency) FROM tried WHERE %s";
  const double chosen = sql_real("a.db", best, "chosen");
  assert_near(chosen, sql_real("a.db", best, "rate <= 2005"), 0);
  assert_true(sql_real("a.db", best, "point = 0") < chosen && chosen < sql_real("a.db", best, "1"));
  recoflow("run tuned.yaml -i in --select 0-299 -o b.db");
  assert_true(sql_real("b.db", "SELECT value FROM metrics WHERE name = 'rate'") <= 2005);
}

TEST_CASE(a_gated_source_does_not_read_rejected_events) {
  recoflow("export cms-pf-hcal --simulate 3 -o in");
  write_file("in/flags.csv", "event,good\n0,1\n1,0\n2,1\n");
  assert_int_equal(shell("awk -F, -v OFS=, '$1 == 1 {$2 = 99999999} 1' in/rechits.csv >bad && mv "
                         "bad in/rechits.csv")
                       .status,
                   0);
  write_file("mine.yaml",
             "extends: cms-pf-hcal\n"
             "nodes:\n"
             "  flags: {module: table, params: {name: flags}}\n"
             "  good: {module: filter, inputs: {rows: flags}, params: {where: good}}\n");
  static const char run[] = "run mine.yaml -g in/geometry -i in --batch 3";
  assert_int_equal(shell("$RECOFLOW %s -o a.db", run).status, RF_FAILED_EVENTS);
  recoflow("%s --set rechits.when=good -o b.db", run);
  assert_string_equal(sql_text("b.db", "SELECT group_concat(DISTINCT event) FROM pf_clusters"),
                      "0,2");
  const Outcome none = shell("$RECOFLOW %s --set rechits.when=good --select 1 -o c.db", run);
  assert_int_equal(none.status, 0);
  assert_string_equal(none.err, "");
}

TEST_CASE(wrong_decisions_are_refused) {
  write_menu("  menu: {module: decision, params: {accept: low or third}}\n");
  assert_refused("menu.accept|character 8|no filter or decision 'thrid'|did you mean 'third'",
                 "check menu.yaml --set 'menu.accept=low or thrid'");
  assert_refused("menu.accept|no filter or decision 'rows'",
                 "check menu.yaml --set menu.accept=rows");
  assert_refused("menu.yaml:|no filter or decision 'low'", "check menu.yaml --set low=null");
  assert_refused("menu.accept|at the end", "check menu.yaml --set 'menu.accept=low or'");
  assert_refused("menu.accept|empty", "check menu.yaml --set 'menu.accept=[]'");
  assert_refused("menu.inputs|rows is no filter", "check menu.yaml --set menu.inputs.a=rows");
  assert_refused("cycle|menu reads low", "check menu.yaml --set low.when=menu");
  assert_refused("no such metric|menu.fraction",
                 "scan menu.yaml -i in --vary low.constants.most=1,2 --show low.fraction");
  write_menu("  low-x: {module: filter, inputs: {rows: rows}}\n"
             "  menu: {module: decision, params: {accept: low-x}}\n");
  assert_refused("menu.accept|inputs: {NAME: low-x}", "check menu.yaml");
  write_file("alone.yaml", "nodes: {decision: {}}\n");
  assert_refused("none of them is a source", "check alone.yaml");
}

TEST_CASE(the_worked_menu_and_the_manual_run) {
  need_full_speed();
  assert_contains(run_page("menus.md").out, "unique_hz");
  static const char least[] = "SELECT min(total) FROM (SELECT sum(accepted) AS total FROM decisions"
                              " WHERE run = 1 GROUP BY node)";
  assert_true(sql_int("runs.db", least) > 0);
  assert_true(sql_real("runs.db",
                       "SELECT value FROM metrics JOIN tune_points USING (run) WHERE chosen"
                       " AND sample = 'train' AND node = 'efficiency'") > 0.4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(decisions_combine_filters_and_what_a_node_never_saw_is_not_accepted),
      TEST(a_prescale_depends_only_on_the_event_and_the_node),
      TEST(a_menu_has_rates_unique_rates_and_costs),
      TEST(a_unique_rate_has_only_events_that_the_menu_keeps),
      TEST(columns_added_behind_a_gate_take_no_events_from_the_stored_table),
      TEST(a_shared_constant_that_reaches_no_node_is_refused),
      TEST(scan_opens_and_closes_a_gate),
      TEST(tune_chooses_the_best_efficiency_that_a_rate_allows),
      TEST(a_gated_source_does_not_read_rejected_events),
      TEST(wrong_decisions_are_refused),
      TEST(the_worked_menu_and_the_manual_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
