// Identifiers that are several columns, a part of one, or in another table.
#include "tests/support/support.h"

#define RUN "run p.yaml -i in -o t.db"

// A tracker of one layer, whose hits are stored as they were read.
static void write_pipeline(const char *tables) {
  write_file("p.yaml", rf_text(test_pool,
                               "shared: {b_field: 0.01, layers: {only: {sigma_x: 1, sigma_y: 1}}}\n"
                               "nodes: {hits: {tables: %s}}\nstore: [hits]\n",
                               tables));
}

// Each of the rows, which spaces separate, becomes a hit further along z.
static void write_hits(const char *path, const char *columns, const char *rows) {
  const RfNames each = rf_split_text(test_pool, rows, " ");
  const char *text = rf_text(test_pool, "%s,layer,x,y,z\n", columns);
  for (int i = 0; i < each.count; i++)
    text = rf_text(test_pool, "%s%s,0,3,0,%d\n", text, each.items[i], i);
  write_file(path, text);
}

static const char *of_hits(const char *expression) {
  recoflow(RUN);
  return sql_text("t.db",
                  "SELECT group_concat(value, ' ') FROM (SELECT %s AS value FROM hits"
                  " WHERE run = (SELECT max(run) FROM runs) ORDER BY z)",
                  expression);
}

TEST_CASE(events_that_differ_are_not_joined) {
  write_pipeline("{}");
  write_hits("in/hits.csv", "run,lumi,event", "7,1,5 7,1,5 8,1,6");
  assert_string_equal(of_hits("event"), "5 5 6");
  write_hits("in/hits.csv", "run,lumi,event", "7,1,5 7,1,5 8,1,5");
  assert_refused("hits.csv:4|event 5|another run|[run, lumi, event]", RUN);
  write_hits("in/hits.csv", "run,luminosityBlock,event", "7,1,5 7,2,5");
  assert_refused("hits.csv:3|another luminosityBlock", RUN);
  write_hits("in/hits.csv", "EvtNo", "1 2");
  assert_refused("no column 'event'|{event: EvtNo}", RUN);
  write_hits("in/hits.csv", "run,event", "7,5");
  write_file("in/events.csv", "run,event\n8,5\n");
  assert_refused("event 5 has run|hits.csv|events.csv", RUN);
  write_pipeline("{hits: {columns: {event: [event]}}}");
  assert_string_equal(of_hits("event"), "5");
}

TEST_CASE(several_columns_identify_an_event_and_are_kept) {
  write_hits("in/hits.csv", "run,lumi,event", "7,1,5 8,1,5 7,1,5 8,2,5");
  write_pipeline("{hits: {columns: {event: [run, lumi, event]}}}");
  assert_string_equal(of_hits("event"),
                      "70001000000005 80001000000005 70001000000005 80002000000005");
  write_hits("in/hits.csv", "run,lumi,event", "7,1,5000000000 -8,123456,5");
  assert_string_equal(of_hits("(SELECT group_concat(name || value) FROM event_keys AS k"
                              " WHERE (k.run, k.event) = (hits.run, hits.event))"),
                      "run7,lumi1,event5000000000 run-8,lumi123456,event5");
  for (int shard = 0; shard < 2; shard++)
    recoflow("run p.yaml -i in -o %d.db --shard %d/2", shard, shard);
  recoflow("merge 0.db 1.db -o all.db");
  recoflow("diff t.db all.db");
  assert_int_equal(sql_int("all.db", "SELECT count(*) FROM event_keys"), 6);
}

TEST_CASE(bit_fields_are_taken_and_joined) {
  write_hits("in/hits.csv", "id,a,b", "18446744073709551615,1,2 72057594037928448,3,255");
  write_pipeline("{hits: {columns: {module: {from: id, bits: [56, 63]},"
                 " event: {from: [a, b], widths: [4, 8]}}}}");
  assert_string_equal(of_hits("event || '/' || module"), "258/255 1023/1");
  write_pipeline("{hits: {columns: {module: {from: [a, b], widths: [4, 7]}}}}");
  assert_refused("hits.csv:3|255|7 bits", RUN);
  write_pipeline("{hits: {columns: {module: {from: id, bits: [8, 64]}}}}");
  assert_refused("p.yaml:2|from 8 to 63", RUN);
  write_pipeline("{hits: {where: {id: 72057594037928448}, columns: {module: a}}}");
  assert_string_equal(of_hits("module"), "3");
  write_pipeline("{hits: {where: {id: 72057594037928449}}}");
  assert_null(of_hits("module"));
}

TEST_CASE(a_link_leads_to_a_row_or_a_key_of_another_table) {
  write_hits("in/hits.csv", "event,crossing", "1,1 2,0 1,0");
  write_file("in/crossings.csv", "event,id,sensor\n2,0,30\n1,1,10\n1,0,20\n");
  write_pipeline(
      "{hits: {columns: {module: {from: sensor, link: {table: crossings, by: crossing}}}}}");
  assert_string_equal(of_hits("module"), "20 30 10");
  write_hits("in/hits.csv", "event,crossing", "1,1 2,0 1,2");
  assert_contains(shell("\"$RECOFLOW\" " RUN).err,
                  "hits.csv:4 (event 1, row 1): crossing 2 leads to no row");
  write_hits("in/hits.csv", "event,crossing", "1,1 2,0 1,0");
  write_pipeline("{hits: {columns: {module: {from: sensor,"
                 " link: {table: crossings, by: crossing, to: id}}}}}");
  assert_string_equal(of_hits("module"), "10 30 20");
  assert_contains(shell("rm in/crossings.csv && \"$RECOFLOW\" " RUN).err,
                  "no table 'crossings'; going on without `hits.module`");
  const char *without = of_hits("module");
  write_pipeline("{}");
  assert_string_equal(without, of_hits("module"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(events_that_differ_are_not_joined),
      TEST(several_columns_identify_an_event_and_are_kept),
      TEST(bit_fields_are_taken_and_joined),
      TEST(a_link_leads_to_a_row_or_a_key_of_another_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
