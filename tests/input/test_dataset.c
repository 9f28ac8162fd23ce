// Which files an input stands for, which events they hold, and how YAML adapts them.
#include <sys/resource.h>

#include "engine/base/system.h"
#include "engine/tools/table_writer.h"
#include "tests/input/sample.h"

TEST_CASE(events_rise_and_their_rows_keep_their_order) {
  write_file("a/hits.csv", "event,x,module\n7,1,1\n3,2,2\n7,3,3\n9007199254740993,4,4\n3,5,5\n");
  assert_string_equal(describe("a"), "3: 2/2 5/5; 7: 1/1 3/3; 9007199254740993: 4/4");
  const DatasetRequest request = sample_request("a");
  assert_string_equal(dataset_place(test_pool, dataset_open(test_pool, &request), 0, 0, 1),
                      "a/hits.csv:6 (event 3, row 1)");
}

TEST_CASE(events_are_the_union_over_the_tables) {
  write_file("a/hits.csv", "event,x,module\n2,1,1\n");
  write_file("a/truth.csv", "event,particle\n1,5\n2,5\n");
  write_file("a/events.csv", "event,comment\n2,b\n4,\"c,d\"\n");
  write_file("a/other.csv", "not a table");
  assert_string_equal(describe("a"), "1:; 2: 1/1; 4:");
  assert_string_equal(describe("a/hits.csv"), "1:; 2: 1/1; 4:");
  assert_string_equal(describe("a/truth.csv a/hits.csv"), "1:; 2: 1/1; 4:");
}

TEST_CASE(a_file_of_any_name_is_the_first_table) {
  write_file("mine.txt", "x,module\n1,2\n");
  write_file("run3_event12.csv", "x,module\n1,2\n");
  write_file("truth.csv", "event,particle\n1,5\n");
  assert_string_equal(describe("mine.txt"), "0: 1/2");
  assert_string_equal(describe("run3_event12.csv"), "12: 1/2");
}

TEST_CASE(one_file_for_each_event) {
  write_file("a/event010-hits.csv", "x,module,particle_id\n1,1,819689222392299521\n");
  write_file("a/event009-hits.csv", "x,module,particle_id\n");
  write_file("a/event009-cells.csv", "ch0\n1\n");
  write_file("a/event009-truth.csv", "particle\n1\n");
  write_file("a/event010-truth.csv", "particle\n1\n");
  write_file("a/event011-sim_hits.csv", "x,module\n1,1\n");
  succeed("gzip a/event010-hits.csv");
  const char *expected = "9:; 10: 1/1/819689222392299521";
  assert_string_equal(describe("a"), expected);
  assert_string_equal(describe(shell("printf '%%s ' a/event009* a/event010*").out), expected);
  assert_int_equal(remove("a/event010-truth.csv"), 0);
  assert_refusal(describe("a"), "a/event010-hits.csv.gz has no table 'truth'");
}

TEST_CASE(repeated_events_need_renumbering) {
  write_file("a/hits.csv", "event,x,module\n1,1,1\n");
  write_file("b/hits.csv", "event,x,module\n0,2,2\n1,3,3\n");
  assert_refusal(describe("a b"), "event 1|a/hits.csv|b/hits.csv|--renumber");
  assert_refusal(describe("a/hits.csv a/hits.csv"), "event 1|--renumber");
  DatasetRequest request = sample_request("a b");
  request.renumber = true;
  assert_string_equal(describe_request(request), "1: 1/1; 1000000000: 2/2; 1000000001: 3/3");
}

TEST_CASE(ambiguous_inputs_are_refused) {
  write_file("a/hits.csv", "event,x,module\n1,1,1\n");
  write_file("b/hits.csv", "event,x,module,weight\n2,1,1,1\n");
  write_file("c/hits.csv", "EvtNo,x,module\n2,1,1\n3,1,1\n");
  write_file("d/README", "");
  assert_refusal(describe("a b"), "a/hits.csv|b/hits.csv|different columns|weight");
  assert_refusal(describe("c"), "c/hits.csv|no column 'event'|EvtNo");
  assert_refusal(describe("d"), "d: no table 'hits'");
  assert_refusal(describe("e"), "e: No such file");
  write_file("a/hits.npz", "");
  assert_refusal(describe("a"), "both a/hits.csv and a/hits.npz");
}

TEST_CASE(yaml_renames_scales_and_filters) {
  write_file("a/theirs.csv", "evt,tx,module,volume,r\n"
                             "1,10,1,7,5\n2,20,2,12,5\n1,30,3,13,5\n1,40,4,8,200\n1,50,5,8,201\n");
  const ColumnMapping columns[] = {{"x", "tx", .scale = 0.1}, {"event", "evt", .scale = 1}};
  const RowFilter filters[] = {{"volume", 2, (const long double[]){7, 8}, 0, 0},
                               {"r", 0, NULL, 0, 200}};
  const TableRequest table = {&sample_hits, "theirs", 2, 2, columns, filters, NULL};
  DatasetRequest request = sample_request("a");
  request.tables = &table;
  request.n_tables = 1;
  assert_string_equal(describe_request(request), "1: 1/1/0 4/4/2; 2:");
  assert_string_equal(dataset_place(test_pool, dataset_open(test_pool, &request), 0, 0, 1),
                      "a/theirs.csv:5 (event 1, row 2)");
}

static const char *shard_of(const char *inputs, int shard, int n_shards, int64_t max_events) {
  DatasetRequest request = sample_request(inputs);
  request.shard = shard;
  request.n_shards = n_shards;
  request.max_events = max_events;
  return describe_request(request);
}

TEST_CASE(shards_take_whole_files_where_there_are_enough) {
  write_file("a/hits.csv", "event,x,module\n1,1,1\n2,2,2\n3,3,3\n");
  write_file("b/hits.csv", "event,x,module\n4,4,4\n");
  write_file("broken/hits.csv", "event,x,module\n5\n");
  assert_string_equal(shard_of("a broken", 0, 2, 0), "1: 1/1; 2: 2/2; 3: 3/3");
  assert_string_equal(shard_of("broken b", 1, 2, 0), "4: 4/4");
  assert_string_equal(shard_of("a b", 0, 3, 0), "1: 1/1; 2: 2/2");
  assert_string_equal(shard_of("a b", 1, 3, 0), "3: 3/3");
  assert_string_equal(shard_of("a b", 2, 3, 0), "4: 4/4");
  assert_string_equal(shard_of("a b", 4, 5, 0), "");
  assert_string_equal(shard_of("a broken", 0, 0, 2), "1: 1/1; 2: 2/2");
  assert_string_equal(shard_of("a broken", 1, 2, 2), "2: 2/2");
  assert_refusal(shard_of("a broken", 0, 0, 4), "broken/hits.csv:2");
}

static void write_hits(const char *path, int64_t n_rows, const int64_t *events, const float *x,
                       const uint16_t *modules) {
  const RfColumn columns[] = {{.name = "event", .type = TYPE_I64},
                              {.name = "x", .type = TYPE_F32},
                              {.name = "module", .type = TYPE_U16}};
  RfPool *pool = rf_pool_new(test_pool);
  const Destination to = {.ending = strrchr(path, '.'), .file = output_file_open(pool, path)};
  TableWriter *writer = table_writer_open(pool, to, "hits", COUNT_OF(columns), columns);
  const int64_t half = n_rows / 2;
  table_writer_add(writer, half, (const void *[]){events, x, modules});
  table_writer_add(writer, n_rows - half,
                   (const void *[]){events + half, x + half, modules + half});
  assert_false(is_file(path));
  table_writer_finish(writer);
  output_file_finish(to.file);
  rf_pool_free(pool);
}

TEST_CASE(many_shuffled_rows_come_back_by_event_from_both_formats) {
  enum { N_ROWS = 150000, N_EVENTS = 97 };
  int64_t *events = NEW(test_pool, int64_t, N_ROWS);
  float *x = NEW(test_pool, float, N_ROWS);
  uint16_t *modules = NEW(test_pool, uint16_t, N_ROWS);
  for (int row = 0; row < N_ROWS; row++) {
    events[row] = (int64_t)(sample_random(row) % N_EVENTS);
    x[row] = (float)row / 7;
  }
  const char *const paths[] = {"hits.csv", "hits.npz"};
  for (int format = 0; format < COUNT_OF(paths); format++) {
    write_hits(paths[format], N_ROWS, events, x, modules);
    const DatasetRequest request = sample_request(paths[format]);
    const Dataset *dataset = dataset_open(test_pool, &request);
    for (int event = 0; event < N_EVENTS; event++) {
      float *read = NEW(test_pool, float, dataset_rows(dataset, 0, event));
      dataset_read(dataset, 0, event, SAMPLE_X, TYPE_F32, read);
      int count = 0;
      for (int row = 0; row < N_ROWS; row++)
        if (events[row] == event) assert_true(read[count++] == x[row]);
      assert_int_equal(count, dataset_rows(dataset, 0, event));
    }
  }
}

TEST_CASE(more_files_than_descriptors) {
  enum { N_FILES = 200 };
  RfNames expected = {0};
  for (int64_t i = 0; i < N_FILES; i++) {
    write_hits(rf_text(test_pool, "hits_%d.npz", (int)i), 1, &i, &(float){(float)i},
               &(uint16_t){1});
    rf_add_name(test_pool, &expected, rf_text(test_pool, "%d: %d/1", (int)i, (int)i));
  }
  struct rlimit before;
  getrlimit(RLIMIT_NOFILE, &before);
  assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, before.rlim_max}), 0);
  const char *description = describe(".");
  setrlimit(RLIMIT_NOFILE, &before);
  assert_string_equal(description, rf_join_names(test_pool, expected, "; "));
}

static void read_first_event(void *dataset) {
  float x = 0;
  dataset_read(dataset, 0, 0, SAMPLE_X, TYPE_F32, &x);
}

TEST_CASE(a_file_that_changes_during_a_run_is_noticed) {
  write_hits("hits.npz", 1, &(int64_t){0}, &(float){1}, &(uint16_t){1});
  const DatasetRequest request = sample_request(".");
  Dataset *dataset = dataset_open(test_pool, &request);
  succeed("echo more >> hits.npz");
  RfFailure failure;
  assert_false(rf_attempt(read_first_event, dataset, &failure));
  assert_contains(failure.message, "hits.npz: the file changed");
}

static const StaticTable *conditions;

static void read_conditions(void *inputs) {
  static const RfFileTable noise = {.name = "noise", .kind = FILE_CONDITIONS, .type = &sample_type};
  conditions = read_static_table(test_pool, (Readers){0}, &(TableRequest){.table = &noise},
                                 rf_split_text(test_pool, inputs, " "), "geometry", 2);
}

TEST_CASE(conditions_come_from_the_inputs_or_else_the_geometry) {
  write_file("geometry/noise.csv", "x\n1\n");
  write_file("a/noise.csv", "x\n\n2\n");
  write_file("b/noise.csv", "x\n\n2\n");
  write_file("c/noise.csv", "x\n3\n");
  write_file("none/hits.csv", "");
  read_conditions("none");
  assert_true(rf_real_at(TYPE_F32, conditions->table.columns[SAMPLE_X], 0) == 1);
  read_conditions("a b/noise.csv");
  assert_true(rf_real_at(TYPE_F32, conditions->table.columns[SAMPLE_X], 0) == 2);
  assert_string_equal(static_table_place(test_pool, conditions, 0), "a/noise.csv:3");
  RfFailure failure;
  assert_false(rf_attempt(read_conditions, "a c", &failure));
  assert_contains(failure.message, "a and c do not have the same table 'noise'");
  assert_false(rf_attempt(read_conditions, "none a", &failure));
}

TEST_CASE(a_format_without_a_reader_is_named) {
  write_file("parquet/hits.parquet", "PAR1\x15");
  write_file("root/hits_7.root", "root");
  write_file("unnamed.dat", "ARROW1");
  assert_refusal(describe("parquet"), "parquet/hits.parquet: Parquet files|Python package|wheel");
  assert_refusal(describe("root/hits_7.root"), "hits_7.root: ROOT files|Python package");
  assert_refusal(describe("unnamed.dat"), "unnamed.dat: Arrow files|Python package");
  write_file("parquet/hits.csv", "x,module\n1,2\n");
  assert_string_equal(describe("parquet"), "0: 1/2");
}

TEST_CASE(reference_tables_are_read_whole) {
  const char *data = need_reference_data();
  import_table("a.db", "hits", rf_text(test_pool, "%s/cms-phase1/opendata/hits.csv.gz", data));
  import_table("a.db", "vertices",
               rf_text(test_pool, "%s/cms-phase1/ttbar-pu50/vertices.npz", data));
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM hits"), 14642);
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM vertices WHERE abs(z) < 30"), 816);

  const DatasetRequest request =
      sample_request(rf_text(test_pool, "%s/cms-phase1/ttbar-pu50", data));
  const Dataset *dataset = dataset_open(test_pool, &request);
  int64_t n_events = 0, n_hits = 0;
  dataset_events(dataset, &n_events);
  for (int64_t event = 0; event < n_events; event++) n_hits += dataset_rows(dataset, 0, event);
  assert_int_equal(n_events, 16);
  assert_int_equal(n_hits, 243921);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(events_rise_and_their_rows_keep_their_order),
                                     TEST(events_are_the_union_over_the_tables),
                                     TEST(a_file_of_any_name_is_the_first_table),
                                     TEST(one_file_for_each_event),
                                     TEST(repeated_events_need_renumbering),
                                     TEST(ambiguous_inputs_are_refused),
                                     TEST(yaml_renames_scales_and_filters),
                                     TEST(shards_take_whole_files_where_there_are_enough),
                                     TEST(many_shuffled_rows_come_back_by_event_from_both_formats),
                                     TEST(more_files_than_descriptors),
                                     TEST(a_file_that_changes_during_a_run_is_noticed),
                                     TEST(conditions_come_from_the_inputs_or_else_the_geometry),
                                     TEST(a_format_without_a_reader_is_named),
                                     TEST(reference_tables_are_read_whole)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
