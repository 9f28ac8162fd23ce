// Runs through recoflow.h: what is refused, what goes on afterwards, and who owns what.
#include <math.h>
#include <string.h>

#include "engine/backend/backend.h"
#include "engine/backend/gpu_memory.h"
#include "examples/host/loop.h"
#include "tests/library/lines.h"
#include "tests/support/support.h"

static RfContext *context;
static const char *logged;

static void keep_message(void *user, RfLevel level, const char *message) {
  (void)user;
  logged = rf_text(test_pool, "%s%s", level == RF_WARNING ? "warning: " : "", message);
}

#define assert_ok(call) check_status(call, RF_OK, "", __LINE__)
#define assert_status(call, status, piece) check_status(call, status, piece, __LINE__)
static void check_status(RfStatus status, RfStatus expected, const char *piece, int line) {
  if (status != expected || !strstr(rf_error(), piece))
    fail_test(__FILE__, line, "status %d, not %d: %s", status, expected, rf_error());
}

static void free_context(void *handle) { rf_context_free(handle); }
static void free_pipeline(void *handle) { rf_pipeline_free(handle); }
static void free_sample(void *events) { free_events(events); }

// `options` are words such as "batch=3".
static RfRun *new_run(const char *name, const char *options) {
  RfPipeline *pipeline;
  RfRun *run;
  assert_ok(rf_context_new(&context));
  rf_pool_defer(test_pool, free_context, context);
  rf_context_log(context, keep_message, NULL);
  assert_ok(rf_pipeline_open(context, name, NULL, &pipeline));
  rf_pool_defer(test_pool, free_pipeline, pipeline);
  assert_ok(rf_run_new(pipeline, &run));
  const RfNames words = rf_split_text(test_pool, options, " ");
  for (int i = 0; i < words.count; i++) {
    const int length = (int)strcspn(words.items[i], "=");
    assert_ok(rf_run_set(run, rf_text(test_pool, "%.*s", length, words.items[i]),
                         words.items[i][length] ? words.items[i] + length + 1 : NULL));
  }
  return run;
}

static Events *sample_of(const char *path) {
  Events *events = read_events(path);
  rf_pool_defer(test_pool, free_sample, events);
  return events;
}

// Six events in events/, without truth, and their geometry in events/geometry.
static Events *simulated(const char *pipeline, const char *table) {
  recoflow("export %s --simulate 6 -o all", pipeline);
  assert_int_equal(shell("mkdir events && mv all/%s.csv all/geometry events", table).status, 0);
  return sample_of(rf_text(test_pool, "events/%s.csv", table));
}

static Events *rechits(void) { return simulated("cms-pf-hcal", "rechits"); }
static Events *hits(void) { return simulated("cms-pixel --set hits.simulation.pileup=2", "hits"); }

static double *column_of(const Events *events, const char *name) {
  for (int c = 0; c < events->n_columns; c++)
    if (rf_same_text(events->names[c], name)) return events->columns[c];
  fail_msg("no column %s", name);
}

static RfStatus run_through(RfRun *run, const Events *events) {
  FILE *file = fopen("results.txt", "w");
  RfStatus status = RF_OK;
  if (events) status = push_and_pull(run, events, file);
  while (!events && status == RF_OK) {
    struct ArrowSchema schema;
    struct ArrowDeviceArray results;
    if ((status = rf_run_pull(run, &schema, &results)) != RF_OK) break;
    print_results(file, &schema, &results.array);
    results.array.release(&results.array);
    schema.release(&schema);
  }
  fclose(file);
  rf_run_free(run);
  return status;
}

typedef struct {
  struct ArrowSchema schema;
  struct ArrowDeviceArray events;
  // The table's list, and its rows:
  struct ArrowSchema *list_schema, *rows_schema;
  struct ArrowArray *list, *rows;
} Pushed;

static void release_pushed(void *pushed) {
  Pushed *batch = pushed;
  if (batch->events.array.release) batch->events.array.release(&batch->events.array);
  batch->schema.release(&batch->schema);
}

static Pushed *batch_of(const Events *events, int first, int count) {
  Pushed *batch = NEW(test_pool, Pushed, 1);
  make_batch(events, first, count, &batch->schema, &batch->events);
  rf_pool_defer(test_pool, release_pushed, batch);
  batch->list_schema = batch->schema.children[1];
  batch->rows_schema = batch->list_schema->children[0];
  batch->list = batch->events.array.children[1];
  batch->rows = batch->list->children[0];
  return batch;
}

static RfStatus push(RfRun *run, Pushed *batch) {
  return rf_run_push(run, &batch->schema, &batch->events);
}

TEST_CASE(pushed_events_are_recorded_as_those_from_files) {
  const Events *events = hits();
  recoflow("run cms-pixel -g events/geometry -i events -o files.db");
  assert_ok(run_through(
      new_run("cms-pixel", "geometry=events/geometry output=pushed.db storage=packed batch=2"),
      events));
  assert_same_results("results.txt", "files.db");
  assert_contains(recoflow("diff files.db pushed.db"), "The outputs are equal");
  assert_string_equal(sql_text("pushed.db", "SELECT DISTINCT input FROM events"), "memory");
  const char *cutflow = "SELECT sum(tested), count(*) FROM cutflow";
  assert_int_equal(sql_int("pushed.db", "%s", cutflow), sql_int("files.db", "%s", cutflow));
}

TEST_CASE(any_table_can_be_pushed) {
  write_file("muons.csv", "event,pt,charge\n0,12.5,1\n0,3,-1\n1,40,1\n2,7.5,-1\n");
  write_file("mine.yaml",
             "nodes:\n"
             "  muons: {module: table, params: {name: muons}}\n"
             "  hard: {module: select, inputs: {rows: muons}, params: {where: pt > 5}}\n"
             "store: [hard]\n");
  recoflow("run mine.yaml -i muons.csv -o files.db");
  assert_ok(run_through(new_run("mine.yaml", "output=pushed.db"), sample_of("muons.csv")));
  assert_int_equal(sql_int("pushed.db", "SELECT count(*) FROM muons"), 3);
  assert_contains(recoflow("diff files.db pushed.db"), "The outputs are equal");
}

TEST_CASE(files_and_simulated_events_can_be_pulled_and_nothing_is_written_unasked) {
  const char *options = "--simulate 3 --set hits.simulation.pileup=2 " SMALL_CALORIMETER;
  recoflow("run demo %s -o demo.db", options);
  recoflow("check demo %s >small.yaml", options + strlen("--simulate 3"));
  assert_status(run_through(new_run("small.yaml", "simulate=3 batch=2"), NULL), RF_END, "");
  assert_same_results("results.txt", "demo.db");
  assert_string_equal(shell("ls").out, "demo.db\nexpected.txt\nresults.txt\nsmall.yaml\n");

  rechits();
  assert_status(
      run_through(new_run("cms-pf-hcal", "input=events geometry=events/geometry output=both.db"),
                  NULL),
      RF_END, "");
  assert_same_results("results.txt", "both.db");
  assert_string_equal(sql_text("both.db", "SELECT status || events FROM runs"), "done6");
}

TEST_CASE(names_scales_filters_and_gaps_are_as_for_files) {
  const Events *events = hits();
  write_file("mine.yaml",
             "extends: cms-pixel\n"
             "nodes:\n"
             "  hits: {tables: {hits: {where: {module: {max: 1500}},"
             " columns: {var_x: {from: var_y, scale: 0.5}}}}}\n"
             "  busy: {module: filter, inputs: {rows: selection}, params: {min_rows: 90}}\n"
             "store: [{table: tracks, when: busy}, selection.tracks, hits]\n");
  recoflow("run mine.yaml -g events/geometry -i events -o files.db");
  assert_in_range(sql_int("files.db", "SELECT sum(accepted) FROM decisions"), 2, 5);
  assert_ok(run_through(new_run("mine.yaml", "geometry=events/geometry batch=4"), events));
  assert_same_results("results.txt", "files.db");
  assert_contains(shell("cat results.txt").out, "\nvertices.tracks ");
}

TEST_CASE(gates_and_decisions_work_on_pushed_events) {
  const Events *events = hits();
  write_file("mine.yaml",
             "extends: cms-pixel\n"
             "nodes:\n"
             "  busy: {module: filter, inputs: {rows: hits}, params: {min_rows: 1800}}\n"
             "  doublets: {when: busy}\n"
             "  some: {module: filter, inputs: {rows: selection}}\n"
             "  path: {module: decision, params: {accept: not some, prescale: 2}}\n");
  recoflow("run mine.yaml -g events/geometry -i events -o files.db");
  assert_in_range(sql_int("files.db", "SELECT count(DISTINCT event) FROM tracks"), 2, 4);
  assert_ok(run_through(new_run("mine.yaml", "geometry=events/geometry batch=4"), events));
  assert_same_results("results.txt", "files.db");
}

// A table without events is the rows of a batch of one.
static RfStatus give_table(RfRun *run, const char *source, const char *table, const char *file) {
  const char *path = rf_text(test_pool, "%s.csv", table);
  shell("sed '1s/^/event,/; 2,$s/^/0,/' events/geometry/%s.csv >%s", file, path);
  const Pushed *batch = batch_of(sample_of(path), 0, 1);
  return rf_run_geometry(run, source, table, batch->rows_schema, batch->rows);
}

TEST_CASE(geometry_can_come_from_memory) {
  const Events *events = rechits();
  recoflow("run cms-pf-hcal -g events/geometry -i events -o files.db");
  RfRun *run = new_run("cms-pf-hcal", "output=memory.db");
  assert_ok(give_table(run, NULL, "cells", "cells"));
  assert_status(give_table(run, NULL, "cells", "cells"), RF_USAGE, "twice");
  assert_status(push(run, batch_of(events, 0, 1)), RF_USAGE, "needs its geometry");
  assert_ok(give_table(run, "rechits", "neighbours", "neighbours"));
  assert_ok(give_table(run, NULL, "celss", "cells"));
  assert_ok(run_through(run, events));
  assert_same_results("results.txt", "files.db");
  assert_string_equal(logged, "warning: nothing reads the table 'celss' in memory");
  assert_string_equal(
      sql_text("memory.db", "SELECT group_concat(path) FROM inputs WHERE hash NOTNULL"),
      "memory:rechits.cells,memory:rechits.neighbours");
}

TEST_CASE(a_refused_batch_is_named_and_the_run_goes_on) {
  Events *events = rechits();
  recoflow("run cms-pf-hcal -g events/geometry -i events -o files.db");
  RfRun *run = new_run("cms-pf-hcal", "geometry=events/geometry output=pushed.db");
  for (int started = 0; started < 2; started++) {
    Pushed *batch = batch_of(events, 1, 2);
    batch->list_schema->name = "rechit";
    assert_status(push(run, batch), RF_USAGE, "no list of structs 'rechits'");
    batch = batch_of(events, 1, 2);
    batch->schema.children[0]->name = "evt";
    assert_status(push(run, batch), RF_USAGE, "no column 'event'");
    batch = batch_of(events, 1, 2);
    batch->rows_schema->children[0]->name = "other";
    assert_status(push(run, batch), RF_USAGE, "the pushed table 'rechits': no column 'cell'");
    batch = batch_of(events, 1, 2);
    batch->rows_schema->children[1]->format = "u";
    assert_status(push(run, batch), RF_USAGE, "column 'energy' does not hold plain numbers");
    batch = batch_of(events, 1, 2);
    uint8_t *valid = memset(NEW(test_pool, char, batch->rows->length), 0xff, batch->rows->length);
    valid[(events->offsets[2] + 3) / 8] ^= 1 << (events->offsets[2] + 3) % 8;
    batch->rows->children[1]->buffers[0] = valid;
    batch->rows->children[1]->null_count = -1;
    assert_status(push(run, batch), RF_USAGE, "column 'energy' has a null (event 2, row 3)");
    batch = batch_of(events, 1, 2);
    batch->rows->children[1]->length = 10;
    assert_status(push(run, batch), RF_USAGE, "shorter");
    batch = batch_of(events, 1, 2);
    batch->list->buffers[1] = (int32_t[]){0, 5, 3, 8};
    assert_status(push(run, batch), RF_USAGE, "offsets");
    batch = batch_of(events, 1, 2);
    batch->events.device_type = ARROW_DEVICE_ROCM;
    assert_status(push(run, batch), RF_USAGE, "host memory");
    assert_non_null(batch->events.array.release);
    assert_ok(push(run, batch_of(events, started, 1)));
  }
  Pushed *unlike = batch_of(events, 2, 4);
  unlike->rows_schema->children[2]->name = "other";
  assert_status(push(run, unlike), RF_USAGE, "other columns than in the first batch");
  events->numbers[5] = 1;
  assert_status(push(run, batch_of(events, 2, 4)), RF_USAGE, "event 1 has come before");
  events->numbers[5] = 5;
  assert_status(rf_run_set(run, "batch", "2"), RF_USAGE, "too late");
  assert_ok(push(run, batch_of(events, 2, 0)));
  assert_ok(push(run, batch_of(events, 2, 4)));
  assert_ok(rf_run_all(run));
  assert_status(push(run, batch_of(events, 0, 1)), RF_USAGE, "its input has ended");
  RfCursor *facts = rf_result_find(rf_run_result(run), "run");
  assert_ok(rf_cursor_next(facts));
  assert_string_equal(rf_cursor_text(facts, rf_cursor_find(facts, "output_hash"), NULL),
                      sql_text("files.db", "SELECT output_hash FROM runs"));
  rf_run_free(run);
}

TEST_CASE(a_bad_value_fails_its_own_event_whatever_the_batch) {
  const Events *events = rechits();
  column_of(events, "energy")[events->offsets[4] + 7] = (double)NAN;
  const char *cause =
      "event 4: the pushed table 'rechits' (event 4, row 7): column 'energy' is nan";
  assert_status(run_through(new_run("cms-pf-hcal", "geometry=events/geometry batch=1"), events),
                RF_FAILED_EVENTS, cause);
  assert_string_equal(shell("grep -c '^event . done' results.txt; mv results.txt alone.txt").out,
                      "5\n");
  assert_status(
      run_through(new_run("cms-pf-hcal", "geometry=events/geometry batch=3 output=a.db"), events),
      RF_FAILED_EVENTS, cause);
  assert_same_results("results.txt", "a.db");
  assert_same_results("alone.txt", "a.db");
}

static void move_to_gpu(const Backend *gpu, struct ArrowArray *array, size_t size, int64_t count) {
  void *moved = backend_allocate(test_pool, gpu, (size_t)count * size);
  gpu->set_constant(gpu, moved, array->buffers[1], (size_t)count * size);
  array->buffers[1] = moved;
}

TEST_CASE(a_batch_on_the_gpu_gives_results_there) {
  need_gpu();
  const Events *events = hits();
  recoflow("run cms-pixel -g events/geometry -i events -o files.db");
  Backend *gpu = NEW(test_pool, Backend, 1);
  assert_null(open_cuda_backend(gpu, 0));
  Pushed *batch = batch_of(events, 0, 6);
  move_to_gpu(gpu, batch->events.array.children[0], sizeof(int64_t), 6);
  move_to_gpu(gpu, batch->list, sizeof(int32_t), 7);
  for (int c = 0; c < batch->rows->n_children; c++)
    move_to_gpu(gpu, batch->rows->children[c], sizeof(double), batch->rows->length);
  batch->events.device_type = ARROW_DEVICE_CUDA;
  batch->events.device_id = 0;
  RfRun *run = new_run("cms-pixel", "geometry=events/geometry on-gpu");
  assert_ok(push(run, batch));
  struct ArrowSchema schema;
  struct ArrowDeviceArray results;
  assert_ok(rf_run_pull(run, &schema, &results));
  rf_run_free(run);

  assert_int_equal(results.device_type, ARROW_DEVICE_CUDA);
  int table = 0;
  while (!rf_same_text(schema.children[table]->name, "track_hits")) table++;
  const struct ArrowArray *column = results.array.children[table]->children[0]->children[2];
  assert_string_equal(schema.children[table]->children[0]->children[2]->name, "hit");
  assert_int_equal(gpu_holding(column->buffers[1]), 0);
  int32_t *found = NEW(test_pool, int32_t, column->length);
  assert_null(gpu_read(0, found, column->buffers[1], (size_t)column->length * sizeof *found));
  int64_t sum = 0;
  for (int64_t row = 0; row < column->length; row++) sum += found[row];
  assert_int_equal(sum, sql_int("files.db", "SELECT sum(hit) FROM track_hits"));
  results.array.release(&results.array);
  schema.release(&schema);
}

TEST_CASE(the_queue_is_bounded_and_a_pull_makes_room) {
  const Events *events = rechits();
  RfRun *run = new_run("cms-pf-hcal", "geometry=events/geometry backend=cpu threads=1");
  struct ArrowDeviceArray results;
  assert_status(rf_run_pull(run, NULL, &results), RF_AGAIN, "");
  int n_pushed = 0;
  while (n_pushed < 100 && push(run, batch_of(events, 0, 1)) == RF_OK) n_pushed++;
  assert_in_range(n_pushed, 2, 16);
  for (int i = 0; i <= n_pushed; i++) {
    assert_ok(rf_run_pull(run, NULL, &results));
    results.array.release(&results.array);
    if (i == 0) assert_ok(push(run, batch_of(events, 0, 1)));
  }
  assert_status(rf_run_pull(run, NULL, &results), RF_AGAIN, "");
  assert_ok(rf_run_push(run, NULL, NULL));
  assert_status(rf_run_pull(run, NULL, &results), RF_END, "");
  assert_null(results.array.release);
  rf_run_free(run);
}

TEST_CASE(results_outlive_their_run_and_their_parent) {
  RfPipeline *pipeline;
  RfRun *run;
  assert_ok(rf_context_new(&context));
  assert_ok(rf_pipeline_open(context, "cms-pf-hcal", (const char *[]){"store=[pf_clusters]", NULL},
                             &pipeline));
  assert_ok(rf_run_new(pipeline, &run));
  assert_ok(rf_run_set(run, "simulate", "1"));
  struct ArrowSchema schema;
  struct ArrowDeviceArray results;
  assert_ok(rf_run_pull(run, &schema, &results));
  rf_run_free(run);
  rf_pipeline_free(pipeline);
  rf_context_free(context);

  const struct ArrowSchema *columns = schema.children[4]->children[0];
  int energy = 0;
  while (!rf_same_text(columns->children[energy]->name, "energy")) energy++;
  assert_string_equal(columns->children[energy]->format, "f");
  struct ArrowArray *child = results.array.children[4]->children[0]->children[energy],
                    moved = *child;
  child->release = NULL;
  results.array.release(&results.array);
  schema.release(&schema);
  double sum = 0;
  for (int64_t row = 0; row < moved.length; row++)
    sum += (double)((const float *)moved.buffers[1])[row];
  moved.release(&moved);
  recoflow("run cms-pf-hcal --simulate 1 --set 'store=[pf_clusters]' -o a.db");
  assert_near(sum, sql_real("a.db", "SELECT sum(energy) FROM pf_clusters"), 1e-9);
}

TEST_CASE(an_idle_host_locks_nobody_out_and_an_abandoned_run_is_marked) {
  const Events *events = rechits();
  RfRun *run = new_run("cms-pf-hcal", "geometry=events/geometry output=a.db batch=1");
  assert_ok(push(run, batch_of(events, 0, 6)));
  for (int i = 0; i < 2; i++) {
    struct ArrowDeviceArray results;
    assert_ok(rf_run_pull(run, NULL, &results));
    results.array.release(&results.array);
  }
  assert_int_equal(shell("timeout 60 \"$RECOFLOW\" run cms-pf-hcal --simulate 1 -o a.db").status,
                   0);
  assert_status(rf_run_set(run, "label", "late"), RF_USAGE, "too late");
  rf_run_free(run);
  assert_contains(rf_error(), "too late");
  assert_string_equal(sql_text("a.db", "SELECT status || events FROM runs WHERE run = 1"),
                      "interrupted2");
}

static void cancel_after_two(void *run, const char *what, int64_t done, int64_t total) {
  if (what) assert_int_equal(total, 200);
  if (done >= 2) rf_run_cancel(run);
}

TEST_CASE(a_cancelled_run_can_be_resumed) {
  const char *options = "simulate=200 backend=cpu threads=1 output=a.db storage=none resume";
  RfRun *run = new_run("cms-pf-hcal", options);
  rf_context_progress(context, cancel_after_two, run);
  assert_status(rf_run_all(run), RF_FAILED, "interrupted");
  rf_run_free(run);
  assert_in_range(sql_int("a.db", "SELECT events FROM runs WHERE status = 'interrupted'"), 2, 20);
  run = new_run("cms-pf-hcal", options);
  assert_ok(rf_run_all(run));
  rf_run_free(run);
  assert_string_equal(sql_text("a.db", "SELECT group_concat(output_hash) FROM runs"),
                      output_hash("cms-pf-hcal --simulate 200"));
}

TEST_CASE(mistakes_get_the_command_lines_messages) {
  RfRun *run = new_run("cms-pf-hcal", "");
  RfPipeline *pipeline;
  assert_status(rf_pipeline_open(context, "cms-pf-hcl", NULL, &pipeline), RF_USAGE,
                "did you mean 'cms-pf-hcal'");
  assert_null(pipeline);
  assert_status(rf_pipeline_open(context, "demo", (const char *[]){"fit.none=1", NULL}, &pipeline),
                RF_USAGE, "unknown key 'none'");
  assert_status(rf_pipeline_open(NULL, "demo", NULL, &pipeline), RF_USAGE, "NULL");
  assert_status(rf_run_set(run, "thread", "2"), RF_USAGE, "threads");
  assert_status(rf_run_set(run, "threads", "0"), RF_USAGE, "must be from 1");
  assert_status(rf_run_all(run), RF_USAGE, "has no events");
  assert_ok(rf_run_set(run, "simulate", "1"));
  assert_ok(rf_run_all(run));
  assert_null(rf_run_result(run));
  rf_run_free(run);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(pushed_events_are_recorded_as_those_from_files),
      TEST(any_table_can_be_pushed),
      TEST(files_and_simulated_events_can_be_pulled_and_nothing_is_written_unasked),
      TEST(names_scales_filters_and_gaps_are_as_for_files),
      TEST(gates_and_decisions_work_on_pushed_events),
      TEST(geometry_can_come_from_memory),
      TEST(a_refused_batch_is_named_and_the_run_goes_on),
      TEST(a_bad_value_fails_its_own_event_whatever_the_batch),
      TEST(a_batch_on_the_gpu_gives_results_there),
      TEST(the_queue_is_bounded_and_a_pull_makes_room),
      TEST(results_outlive_their_run_and_their_parent),
      TEST(an_idle_host_locks_nobody_out_and_an_abandoned_run_is_marked),
      TEST(a_cancelled_run_can_be_resumed),
      TEST(mistakes_get_the_command_lines_messages)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
