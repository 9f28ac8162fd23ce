// Programs that are built with pkg-config against an installed tree get the command line's bits.
#include <stdlib.h>

#include "tests/library/lines.h"
#include "tests/support/support.h"

typedef struct {
  const char *pipeline, *table, *geometry, *events;
} Chain;

static const Chain tracking = {"cms-pixel-hlt", "hits", "cms-phase1", "cms-phase1/ttbar-pu50"};
static const Chain calorimeter = {"atlas-calo", "cells", "atlas-calo/geometry", "atlas-calo/ttbar"};
static const Chain particle_flow = {"cms-pf-hcal", "rechits", "cms-hcal", "cms-hcal/ttbar"};

static void expect_quiet_success(Outcome outcome) {
  if (outcome.status != 0 || *outcome.out || *outcome.err)
    fail_msg("status %d\n%s%s", outcome.status, outcome.out, outcome.err);
}

static void build_host(const char *compiler, const char *main_file, const char *program) {
  expect_quiet_success(
      shell("cd \"$RECOFLOW_SOURCE\" && %s -O1 -Wall -Wextra -Wpedantic -Werror %s -I."
            " %s examples/host/loop.c examples/host/events.c -x none"
            " $(pkg-config --cflags --libs recoflow) -pthread -lm -o \"$OLDPWD/%s\"",
            compiler, build_flags(), main_file, program));
}

// Writes the chain's reference events as TABLE.csv, and the command line's results as TABLE.db.
static void prepare(Chain chain) {
  const char *data = need_reference_data(), *table = chain.table;
  const char *events = rf_text(test_pool, "%s/%s/%s.npz", data, chain.events, table);
  import_table("events.db", table, events);
  const char *columns = sql_text(
      "events.db",
      "SELECT 'event,' || group_concat(name) FROM pragma_table_info('%s') WHERE name <> 'event'",
      table);
  const char *csv = rf_text(test_pool, "%s.csv", table);
  write_file(csv, rf_text(test_pool, "%s\n", columns));
  write_rows(csv, "events.db", ",", rf_text(test_pool, "SELECT %s FROM %s", columns, table));
  // Alone in a folder, so that it has no truth beside it either.
  expect_quiet_success(shell("mkdir %s && cp '%s' %s", table, events, table));
  recoflow("run %s -g \"$DATA\"/%s -i %s -o %s.db", chain.pipeline, chain.geometry, table, table);
}

static void check_example(const char *program, Chain chain) {
  expect_quiet_success(shell("./%s %s %s.csv geometry \"$DATA\"/%s >results.txt", program,
                             chain.pipeline, chain.table, chain.geometry));
  assert_same_results("results.txt", rf_text(test_pool, "%s.db", chain.table));
  expect_quiet_success(shell("mv results.txt %s.txt", chain.table));
}

static const char *thread_arguments(Chain chain) {
  return rf_text(test_pool, "%s %s.csv \"$DATA\"/%s %s.threaded", chain.pipeline, chain.table,
                 chain.geometry, chain.table);
}

static void check_two_threads(Chain first, Chain second) {
  expect_quiet_success(shell("rm -f shared.db; LOCPATH=. LC_ALL=comma ./demanding_host %s %s",
                             thread_arguments(first), thread_arguments(second)));
  const Chain chains[] = {first, second};
  for (int i = 0; i < 2; i++) {
    const char *table = chains[i].table;
    // The last digits of its numbers follow its own rounding, but the events' hashes have every
    // bit.
    expect_quiet_success(
        shell("t=%s; grep -q '[0-9],[0-9]' $t.threaded && grep ^event $t.txt >hashes &&"
              " grep ^event $t.threaded | cmp - hashes",
              table));
    assert_string_equal(
        sql_text("shared.db",
                 "SELECT output_hash FROM runs WHERE status = 'done' AND pipeline = '%s'",
                 chains[i].pipeline),
        sql_text(rf_text(test_pool, "%s.db", table), "SELECT output_hash FROM runs"));
  }
  assert_int_equal(sql_int("shared.db", "SELECT count(*) FROM runs WHERE status = 'interrupted'"),
                   2);
}

TEST_CASE(hosts_in_c_and_cpp_and_in_two_threads_pull_the_command_lines_bits) {
  prepare(tracking);
  prepare(calorimeter);
  prepare(particle_flow);
  install_build();
  build_host("cc -std=c11", "examples/host/host.c", "host");
  build_host("c++ -x c++ -std=c++11", "examples/host/host.c", "host++");
  check_example("host", tracking);
  check_example("host", calorimeter);
  check_example("host", particle_flow);
  expect_quiet_success(
      shell("./host++ cms-pf-hcal rechits.csv geometry \"$DATA\"/cms-hcal batch 3 |"
            " cmp - rechits.txt"));

  build_host("cc -std=gnu11", "tests/library/demanding_host.c", "demanding_host");
  expect_quiet_success(shell("localedef -i de_DE -f UTF-8 ./comma"));
  check_two_threads(tracking, calorimeter);
  check_two_threads(particle_flow, tracking);
}

TEST_CASE(the_manuals_host_is_built_and_run) {
  install_build();
  assert_int_equal(setenv("CFLAGS", build_flags(), 1), 0);
  assert_contains(run_page("library.md").out, "event 0 done null ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(hosts_in_c_and_cpp_and_in_two_threads_pull_the_command_lines_bits),
      TEST(the_manuals_host_is_built_and_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
