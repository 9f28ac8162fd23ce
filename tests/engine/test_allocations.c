// Fails the program's allocations one at a time. A run must then end with a message, or give the
// same output, and leave a sound database. Under AddressSanitizer nothing may leak either.
#include "tests/support/support.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>

// A run repeats most of its allocations thousands of times, so they are told apart by their
// innermost callers, and each run fails the first that no earlier run has failed.
enum { CALLERS = 6, MAX_SITES = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool armed;
static uintptr_t sites[MAX_SITES];

static bool is_to_fail(void) {
  if (!armed) return false;
  void *callers[CALLERS];
  uintptr_t site = 1;
  for (int i = backtrace(callers, CALLERS) - 1; i >= 0; i--)
    site = site * 1000003 + (uintptr_t)callers[i];
  pthread_mutex_lock(&lock);
  size_t slot = site % MAX_SITES;
  while (sites[slot] && sites[slot] != site) slot = (slot + 1) % MAX_SITES;
  const bool fails = armed && !sites[slot];
  if (fails) sites[slot] = site;
  if (fails) armed = false;
  pthread_mutex_unlock(&lock);
  return fails;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void *__wrap_malloc(size_t size) { return is_to_fail() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) {
  return is_to_fail() ? NULL : __real_calloc(count, size);
}
void *__wrap_realloc(void *memory, size_t size) {
  return is_to_fail() ? NULL : __real_realloc(memory, size);
}
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
  return is_to_fail() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static RfStatus run_on_files(const char *name, const char *storage) {
  const char *const options[][2] = {{"input", "events"},  {"geometry", "events/geometry"},
                                    {"output", "out.db"}, {"storage", storage},
                                    {"backend", "cpu"},   {"threads", "1"}};
  RfContext *context = NULL;
  RfPipeline *pipeline = NULL;
  RfRun *run = NULL;
  RfStatus status = rf_context_new(&context);
  if (!status) status = rf_pipeline_open(context, name, NULL, &pipeline);
  if (!status) status = rf_run_new(pipeline, &run);
  for (int i = 0; !status && i < COUNT_OF(options); i++)
    status = rf_run_set(run, options[i][0], options[i][1]);
  if (!status) status = rf_run_all(run);
  rf_run_free(run);
  rf_pipeline_free(pipeline);
  rf_context_free(context);
  return status;
}

static void fail_each_allocation(const char *pipeline, const char *settings, const char *storage) {
  recoflow("export %s --simulate 2 -o events --format npz %s", pipeline, settings);
  recoflow("run %s -g events/geometry -i events -o out.db", pipeline);
  const char *expected = sql_text("out.db", "SELECT output_hash FROM runs");
  int n_failures = 0;
  for (bool injected = true; injected;) {
    armed = true;
    const RfStatus status = run_on_files(pipeline, storage);
    injected = !armed;
    armed = false;
    if (status != RF_OK) assert_contains(rf_error(), "memory");
    n_failures += status != RF_OK;
  }
  assert_true(n_failures > 50);
  assert_string_equal(sql_text("out.db", "PRAGMA integrity_check"), "ok");
  assert_int_equal(
      sql_int("out.db", "SELECT count(*) FROM runs WHERE status = 'done' AND output_hash <> '%s'",
              expected),
      0);
  assert_int_equal(
      sql_int("out.db", "SELECT count(*) FROM events WHERE NOT EXISTS"
                        " (SELECT 1 FROM counts WHERE run = events.run AND event = events.event)"),
      0);
}

TEST_CASE(particle_flow) {
  fail_each_allocation("cms-pf-hcal", "--set rechits.simulation.soft_showers=5", "packed");
}
TEST_CASE(tracking) { fail_each_allocation("cms-pixel", "--set hits.simulation.pileup=0", "rows"); }
TEST_CASE(calorimeter) { fail_each_allocation("atlas-calo", SMALL_CALORIMETER, "none"); }

int main(void) {
  const struct CMUnitTest tests[] = {TEST(particle_flow), TEST(tracking), TEST(calorimeter)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
