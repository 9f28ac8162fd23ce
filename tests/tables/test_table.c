// The source for any table.
#include "tests/support/support.h"

static void write_pipeline(const char *name, const char *more) {
  write_file("mine.yaml", rf_text(test_pool,
                                  "nodes:\n  rows:\n    module: table\n    params: {name: %s}\n%s"
                                  "store: [rows]\n",
                                  name, more));
}

TEST_CASE(a_table_has_the_columns_of_its_file) {
  write_pipeline("muons", "");
  write_file("in/muons.csv", "event,pt,id,tight,kind,p T,order\n"
                             "7,0.1,9007199254740993,True,prompt,1,3\n"
                             "3,nan,-5,False,late,2,4\n"
                             "7,2.5,2,True,late,3,5\n");
  const Outcome run = shell("$RECOFLOW run mine.yaml -i in -o out.db");
  assert_int_equal(run.status, 0);
  assert_contains(run.err, "'kind' is left out: it does not hold plain numbers");
  assert_contains(run.err, "'p T' is left out");
  assert_string_equal(sql_text("out.db",
                               "SELECT group_concat(printf('%%d %%d %%s %%d %%d %%d', event, row,"
                               " quote(pt), id, tight, \"order\"), '|') FROM muons"),
                      "3 0 NULL -5 0 4|7 0 0.1 9007199254740993 1 3|7 1 2.5 2 1 5");
  assert_contains(recoflow("rerun out.db"), "the same");
}

TEST_CASE(rows_are_numbered_under_the_key_of_that_name) {
  write_pipeline("tracks", "    tables: {tracks: {where: {quality: [6]}, columns: {pt: {from: et,"
                           " scale: 0.5}}}}\n");
  write_file("a/tracks.csv", "event et quality\n0 2 6\n0 4 1\n0 6 6\n");
  recoflow("run mine.yaml -i a -o out.db");
  assert_string_equal(sql_text("out.db", "SELECT group_concat(track || ' ' || pt) FROM tracks"),
                      "0 1.0,2 3.0");
  write_file("b/tracks.csv", "event,track,et,quality\n0,9,2,6\n0,4,4,6\n1,1,1,6\n1,1,2,6\n");
  assert_int_equal(shell("$RECOFLOW run mine.yaml -i b -o out.db").status, 3);
  assert_string_equal(sql_text("out.db", "SELECT group_concat(track) FROM tracks WHERE run = 2"),
                      "4,9");
  assert_contains(sql_text("out.db", "SELECT message FROM events WHERE status = 'failed'"),
                  "tracks.csv:5 (event 1, row 1): an earlier row has the same 'track'");
}

TEST_CASE(the_format_of_the_file_changes_nothing) {
  recoflow("run cms-pixel --simulate 3 --set hits.simulation.pileup=2 -o made.db");
  recoflow("export made.db --format npz -o npz");
  write_pipeline("tracks", "");
  recoflow("run mine.yaml -i npz -o wide.db");
  assert_near(sql_real("wide.db", "SELECT sum(pt) FROM tracks"),
              sql_real("made.db", "SELECT sum(pt) FROM tracks"), 0);
  recoflow("export wide.db --format csv -o csv");
  assert_string_equal(output_hash("mine.yaml -i csv --batch 1 --debug poison"),
                      output_hash("mine.yaml -i npz"));
}

TEST_CASE(columns_can_be_chosen_and_typed) {
  write_pipeline("muons", "");
  write_file("in/muons.csv", "event,pt,charge,eta\n0,1.5,-1,2\n");
  recoflow("run mine.yaml -i in -o out.db --set 'rows.columns=[pt, charge]'"
           " --set rows.types.charge=int8");
  assert_string_equal(
      sql_text("out.db", "SELECT group_concat(name || ' ' || type) FROM output_columns"),
      "row int32,pt float64,charge int8");
  assert_refused("rows.columns|no column 'chrage'|did you mean 'charge'",
                 "run mine.yaml -i in --set rows.columns=chrage");
  assert_refused("rows.types|no column 'chrage'",
                 "run mine.yaml -i in --set rows.types.chrage=int8");
  assert_refused("cannot be varied", "scan mine.yaml -i in --vary rows.name=muons,other");
}

TEST_CASE(what_cannot_be_read_exactly_is_refused) {
  write_pipeline("muons", "");
  write_file("a/muons.csv", "event,id\n0,1\n");
  write_file("b/muons.csv", "event,id\n1,9007199254740993\n");
  assert_refused("b/muons.csv:2|would round|`types`", "run mine.yaml -i a b");
  recoflow("run mine.yaml -i a b --set rows.types.id=int64 -o out.db");
  write_file("c/muons.csv", "event,kind\n1,late\n");
  assert_refused("c/muons.csv has no column of numbers", "run mine.yaml -i c");
  write_file("d/muons.csv", "event,ID\n0,1\n");
  assert_refused("has 'id', which SQL does not tell from 'ID'", "run mine.yaml -i d -o out.db");
  assert_refused("no simulator", "run mine.yaml --simulate 1");
  assert_refused("rows.name|its own use", "check mine.yaml --set rows.name=Metrics");
  assert_refused("rows.name|its own use", "check mine.yaml --set rows.name=decisions");
  assert_refused("cannot name a table", "check mine.yaml --set 'rows.name=a;b'");
}

TEST_CASE(later_nodes_are_checked_against_the_columns_before_the_first_event) {
  write_pipeline("muons", "  hard: {module: filter, inputs: {rows: rows},"
                          " params: {ranges: {pt: {min: 2}}}}\n");
  recoflow("check mine.yaml");
  write_file("a/muons.csv", "event,pt\n0,1\n1,3\n");
  recoflow("run mine.yaml -i a -o out.db");
  assert_int_equal(sql_int("out.db", "SELECT event FROM decisions WHERE accepted"), 1);
  write_file("b/muons.csv", "event,ptt\n0,1\n");
  assert_refused("hard.ranges.pt|did you mean 'ptt'", "run mine.yaml -i b");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_table_has_the_columns_of_its_file),
      TEST(rows_are_numbered_under_the_key_of_that_name),
      TEST(the_format_of_the_file_changes_nothing),
      TEST(columns_can_be_chosen_and_typed),
      TEST(what_cannot_be_read_exactly_is_refused),
      TEST(later_nodes_are_checked_against_the_columns_before_the_first_event)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
