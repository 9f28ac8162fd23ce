// What otherwise only a GPU would show, on a CPU back end that is made to act like one.
#include "tests/engine/caller.h"
#include "tests/support/support.h"

#include <stdlib.h>

#include "engine/run/caller.h"
#include "engine/sink/recording.h"
#include "engine/tools/comparison.h"

static Session *open_demo(const char *settings, bool plain) {
  const RunOptions options = {
      .pipeline = "demo",
      .settings = rf_split_text(test_pool,
                                rf_text(test_pool, "hits.simulation.pileup=5 %s", settings), " "),
      .events = {.simulate = 4, .seed = 1},
      .machine = {.backend = "cpu", .threads = 1, .plain = plain, .poison = true},
      .cutflow = true,
      .diagnostics = true,
      .hash_nodes = true};
  return session_open(test_pool, builtin_caller(test_pool), &options, NULL);
}

static int64_t n_compared;

static void compare(void *sessions) {
  static const int sizes[] = {1, 3};
  Session *const *both = sessions;
  n_compared = compare_sessions(test_pool, &(Comparison){both[0], both[1], COUNT_OF(sizes), sizes});
}

// The host's copy is spoilt, so that a pointer that was not moved along shows.
static void upload_and_spoil(Stream *stream, void *memory, const void *host, size_t bytes) {
  (void)stream;
  memcpy(memory, host, bytes);
  memset((void *)host, 0x7f, bytes);
}

TEST_CASE(every_node_gives_the_same_bits_from_uploaded_input_and_without_avx2) {
  Session *sessions[] = {open_demo("", false), open_demo("", true)};
  Machine *machine = sessions[1]->machine;
  RfFailure failure;
  // A first pass lets the arena grow, which would upload a batch twice.
  if (!rf_attempt(compare, sessions, &failure)) fail_msg("%s", failure.message);
  machine->backend.shares_host_memory = false;
  machine->backend.upload = upload_and_spoil;
  if (!rf_attempt(compare, sessions, &failure)) fail_msg("%s", failure.message);
  assert_true(n_compared > 100000);
}

TEST_CASE(a_difference_is_named_by_node_event_column_and_row) {
  Session *sessions[] = {open_demo("", false), open_demo("fit.scattering_factor=0.71", false)};
  RfFailure failure;
  assert_false(rf_attempt(compare, sessions, &failure));
  assert_contains(failure.message, "node fit, event 0, ntuplets.");
  assert_contains(failure.message, ", row ");
}

static int checks_left;
static const char *error_after_a_while(void) {
  return --checks_left < 0 ? "an illegal memory access" : NULL;
}

static void record(void *recording) { record_run(test_pool, recording); }

TEST_CASE(a_device_error_ends_the_run_with_its_cause_and_whole_events) {
  Session *session = open_demo("", false);
  checks_left = 100;
  session->machine->backend.error = error_after_a_while;
  RfPool *writing = rf_pool_new(test_pool);
  Recording recording = whole_session(session, run_writer_open(writing, "out.db", NULL));
  RfFailure failure;
  assert_false(rf_attempt(record, &recording, &failure));
  rf_pool_free(writing);
  assert_int_equal(failure.status, RF_FAILED);
  assert_contains(failure.message, "an illegal memory access");
  assert_string_equal(sql_text("out.db", "SELECT status FROM runs"), "failed");
  assert_contains(sql_text("out.db", "SELECT message FROM runs"), "an illegal memory access");
  assert_in_range(sql_int("out.db", "SELECT count(*) FROM events"), 1, 3);
  assert_int_equal(sql_int("out.db", "SELECT count(DISTINCT event) FROM tracks"),
                   sql_int("out.db", "SELECT count(*) FROM events"));
}

TEST_CASE(sums_of_counts_saturate) {
  Backend backend;
  open_cpu_backend(&backend, true);
  int32_t counts[] = {5, INT32_MAX - 10, 20, 7, 0}, total;
  backend.scan(NULL, counts, 4, &total);
  assert_memory_equal(counts, ((int32_t[]){0, 5, INT32_MAX - 5, INT32_MAX, INT32_MAX}),
                      sizeof counts);
  assert_int_equal(total, INT32_MAX);
}

TEST_CASE(asking_for_a_gpu_never_gives_a_cpu_run) {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const char *const commands[] = {"run demo --backend cuda", "run demo --device 1", "verify demo"};
  for (int i = 0; i < COUNT_OF(commands); i++) {
    const Outcome outcome = shell("\"$RECOFLOW\" %s", commands[i]);
    assert_int_equal(outcome.status, RF_FAILED);
    assert_contains(outcome.err, "cannot use GPU");
  }
  assert_contains(recoflow("run cms-pf-hcal --simulate 1"), "cpu back end");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(every_node_gives_the_same_bits_from_uploaded_input_and_without_avx2),
      TEST(a_difference_is_named_by_node_event_column_and_row),
      TEST(a_device_error_ends_the_run_with_its_cause_and_whole_events),
      TEST(sums_of_counts_saturate), TEST(asking_for_a_gpu_never_gives_a_cpu_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
