// Runs that are interrupted, killed, out of disk or in each other's way lose and corrupt nothing.
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "tests/store/sample.h"
#include "tests/support/support.h"

#define RUN "run cms-pf-hcal --simulate 45 --backend cpu --threads 1 --batch 3"

enum { N_KILLS = 50 };

static pid_t start(const char *arguments) {
  const char *line = rf_text(test_pool, "exec \"$RECOFLOW\" %s >/dev/null 2>>messages", arguments);
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL); // so that a failed test leaves no endless run
  signal(SIGINT, SIG_DFL);          // a shell's background jobs inherit it as ignored
  execl("/bin/sh", "sh", "-c", line, NULL);
  _exit(127);
}

// The exit status, or minus the signal.
static int finish(pid_t child) {
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static bool has_ended(pid_t child) {
  siginfo_t info = {0};
  waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

// Waits until this happens to the file, or the child ends.
static void await_change(int watcher, pid_t child, uint32_t change, const char *name) {
  _Alignas(struct inotify_event) char buffer[4096];
  while (!has_ended(child)) {
    if (poll(&(struct pollfd){watcher, POLLIN, 0}, 1, 20) <= 0) continue;
    const ssize_t size = read(watcher, buffer, sizeof buffer);
    for (ssize_t at = 0; at < size;) {
      const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
      if ((event->mask & change) && event->len && rf_same_text(event->name, name)) return;
      at += (ssize_t)(sizeof *event + event->len);
    }
  }
}

// Moments are counted in transactions, so that they mean the same on a slow machine: within one, or
// as its commit is overwriting the database.
static bool kill_at_seeded_moment(const char *arguments, unsigned *seed) {
  const int watcher = inotify_init1(IN_CLOEXEC);
  assert_true(inotify_add_watch(watcher, ".", IN_CREATE | IN_MODIFY) >= 0);
  const pid_t child = start(arguments);
  for (int n = rand_r(seed) % 5; n > 0; n--)
    await_change(watcher, child, IN_CREATE, "a.db-journal");
  const bool in_commit = rand_r(seed) % 2;
  if (in_commit) await_change(watcher, child, IN_MODIFY, "a.db");
  usleep((useconds_t)(rand_r(seed) % (in_commit ? 500 : 20000)));
  kill(child, SIGKILL);
  const int status = finish(child);
  close(watcher);
  assert_true(status == 0 || status == -SIGKILL);
  return status != 0;
}

// Every stored event has all its rows and counts, no other event has any, and the sums are theirs.
static void assert_sound(const char *database) {
  assert_string_equal(
      answer(
          database,
          "SELECT (SELECT * FROM pragma_integrity_check) AS file,"
          " (SELECT count(*) FROM (SELECT run, event FROM (SELECT run, event, 1 AS n FROM "
          "pf_clusters UNION ALL"
          "   SELECT run, event, -value FROM counts WHERE node = 'pf_clusters' AND name = 'rows')"
          "   GROUP BY run, event HAVING sum(n) <> 0)) +"
          " (SELECT count(DISTINCT run || ' ' || event) FROM counts) - (SELECT count(*) FROM "
          "events) +"
          " (SELECT count(*) FROM runs WHERE events <> (SELECT count(*) FROM events e WHERE e.run "
          "= runs.run)"
          "   OR events % 3) AS faults"),
      "file,faults\nok,0\n");
}

static const char *results(const char *database, int64_t run) {
  return recoflow("query %s --run %lld --format csv \""
                  "SELECT status, events, output_hash FROM runs WHERE run = :run;"
                  "SELECT node, key, cut, tested, passed FROM cutflow WHERE run = :run;"
                  "SELECT node, name, value, error FROM metrics WHERE run = :run;"
                  "SELECT count(*), sum(cell), sum(fraction) FROM pf_fractions WHERE run = :run\"",
                  database, (long long)run);
}

static const char *uninterrupted_results(void) {
  static char *kept;
  if (!kept) {
    recoflow(RUN " -o whole.db");
    assert_true(sql_int("whole.db", "SELECT count(*) FROM metrics WHERE denominator") > 0);
    assert_true(sql_int("whole.db", "SELECT sum(tested) FROM cutflow") > 0);
    kept = strdup(results("whole.db", 1));
  }
  return kept;
}

// A finished run's files are just those that it lists, and each ends as an Arrow file does.
static void assert_files_whole(void) {
  const char *listed = sql_text(
      "a.db", "SELECT coalesce(group_concat(path || ' ' || bytes || ' ARROW1' || char(10), ''), '')"
              " FROM (SELECT * FROM column_files ORDER BY path)");
  assert_string_equal(shell("cd a.db.columns && for f in $(find * -type f | LC_ALL=C sort); do"
                            " echo $f $(wc -c <$f) $(tail -c 6 $f); done")
                          .out,
                      listed);
  assert_true(sql_int("a.db", "SELECT max(file) FROM column_files") < 3);
}

static void remove_database(void) { succeed("rm -rf a.db a.db.columns"); }

static void survive_kills(const char *options, int n_wanted, unsigned seed) {
  const char *resume = rf_text(test_pool, RUN " %s --resume -o a.db", options);
  int n_in_transaction = 0, n_with_events = 0;
  for (int n_kills = 0; n_kills < n_wanted;) {
    recoflow("run cms-pf-hcal --simulate 3 --seed 9 -o a.db");
    const char *earlier = results("a.db", 1);
    while (n_kills < n_wanted && kill_at_seeded_moment(resume, &seed)) {
      n_kills++;
      n_in_transaction += is_file("a.db-journal");
      assert_sound("a.db");
      n_with_events +=
          (int)sql_int("a.db", "SELECT sum(events > 0) FROM runs WHERE status = 'running'");
    }
    recoflow("%s", resume);
    assert_int_equal(sql_int("a.db", "SELECT count(*) FROM runs"), 2);
    assert_string_equal(results("a.db", 1), earlier);
    assert_string_equal(results("a.db", 2), uninterrupted_results());
    assert_files_whole();
    remove_database();
  }
  assert_true(n_in_transaction > 0 && n_with_events > 0);
}

TEST_CASE(killed_runs_resume_with_rows) {
  need_full_speed();
  survive_kills("--storage rows", N_KILLS / 2, 1);
}
TEST_CASE(killed_runs_resume_when_packed) {
  need_full_speed();
  survive_kills("--storage packed", N_KILLS / 2, 2);
}
TEST_CASE(killed_runs_resume_with_columns) {
  need_full_speed();
  survive_kills("--storage columns --threads 3", N_KILLS, 3);
}

static void await_events(const char *database, int run, int64_t more_than) {
  for (int tries = 0;
       sql_int(database, "SELECT max(events) FROM runs WHERE run = %d", run) <= more_than;
       tries++) {
    assert_true(tries < 10000);
    usleep(10000);
  }
}

#define ENDLESS "run cms-pf-hcal --simulate 900000 --backend cpu --threads 1 --batch 3 -o a.db"

TEST_CASE(signals_interrupt_between_batches) {
  static const int signals[] = {SIGINT, SIGTERM};
  store_sample("a.db", (Sample){0});
  for (int i = 0; i < COUNT_OF(signals); i++) {
    const int64_t before = sql_int("a.db", "SELECT count(*) FROM events");
    const pid_t child = start(ENDLESS " --resume");
    await_events("a.db", 2, before);
    kill(child, signals[i]);
    assert_int_not_equal(finish(child), 0);
    assert_string_equal(sql_text("a.db", "SELECT group_concat(status) FROM runs"),
                        "done,interrupted");
    assert_sound("a.db");
  }
}

TEST_CASE(an_interrupted_run_has_whole_arrow_files) {
  store_sample("a.db", (Sample){0});
  const pid_t child = start(ENDLESS " --storage columns --threads 3");
  await_events("a.db", 2, 0);
  kill(child, SIGTERM);
  assert_int_equal(finish(child), RF_FAILED);
  assert_sound("a.db");
  assert_files_whole();
}

// Each has to commit again and again while the other never rests.
TEST_CASE(two_writers_and_a_reader_take_turns) {
  store_sample("a.db", (Sample){0});
  const pid_t endless = start(ENDLESS " --storage packed");
  await_events("a.db", 2, 0);
  const pid_t other = start(RUN " -o a.db");
  await_events("a.db", 3, 0);
  assert_sound("a.db");
  assert_int_equal(finish(other), 0);
  assert_string_equal(results("a.db", 3), uninterrupted_results());

  const pid_t twin = start(ENDLESS " --storage packed --resume"); // must leave the live run alone
  await_events("a.db", 4, 0);
  kill(twin, SIGTERM);
  kill(endless, SIGTERM);
  finish(twin);
  finish(endless);
  assert_string_equal(sql_text("a.db", "SELECT group_concat(status) FROM runs"),
                      "done,interrupted,done,interrupted");
  assert_sound("a.db");
}

TEST_CASE(runs_that_create_one_database_at_once_all_succeed) {
  pid_t children[4];
  for (int i = 0; i < COUNT_OF(children); i++)
    children[i] = start("run cms-pf-hcal --simulate 3 -o new/a.db");
  for (int i = 0; i < COUNT_OF(children); i++) assert_int_equal(finish(children[i]), 0);
  assert_string_equal(sql_text("new/a.db", "SELECT count(*) || ' ' || count(DISTINCT output_hash)"
                                           " FROM runs WHERE status = 'done'"),
                      "4 1");
}

// `confined` is a command that runs $JOB with room for only `room` kB of disk/a.db.
static void survive_full_disk(const char *confined, const char *storage, const char *cause) {
  recoflow("run cms-pf-hcal --simulate 3 --seed 9 -o a.db");
  const char *earlier = results("a.db", 1);
  const char *job = rf_text(test_pool, RUN " --storage %s", storage);
  const Outcome outcome = shell(
      "mkdir -p disk; export ROOM=$(($(wc -c <a.db) / 1024 + 700));"
      " export JOB='cp a.db disk; \"$RECOFLOW\" %s -o disk/a.db; s=$?; cp -r disk/* .; exit $s';"
      " %s",
      job, confined);
  assert_contains(outcome.err, cause);
  assert_int_equal(outcome.status, RF_FAILED);
  assert_sound("a.db");
  assert_string_equal(results("a.db", 1), earlier);
  recoflow("%s -o a.db --resume", job);
  assert_string_equal(results("a.db", 2), uninterrupted_results());
  assert_files_whole();
  remove_database();
}

TEST_CASE(a_file_size_limit_loses_nothing) {
  survive_full_disk("ulimit -f $((2 * ROOM)); trap '' XFSZ; eval \"$JOB\"", "packed", "disk/a.db");
}

TEST_CASE(a_full_disk_loses_nothing) {
  if (shell("unshare -rm mount -t tmpfs none .").status != 0) skip();
  const char *confined =
      "unshare -rm sh -c 'mount -t tmpfs -o size=${ROOM}k none disk; eval \"$JOB\"'";
  survive_full_disk(confined, "rows", "disk is full");
  survive_full_disk(confined, "packed", "disk is full");
  // Either the database or an Arrow file may be the first to find no room.
  survive_full_disk(confined, "columns", "disk is full");
  survive_full_disk("unshare -rm sh -c 'mount -t tmpfs none disk; mkdir disk/a.db.columns;"
                    " mount -t tmpfs -o size=700k none disk/a.db.columns; eval \"$JOB\"'",
                    "columns", ".arrow: cannot write: the disk is full");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(killed_runs_resume_with_rows),
                                     TEST(killed_runs_resume_when_packed),
                                     TEST(killed_runs_resume_with_columns),
                                     TEST(signals_interrupt_between_batches),
                                     TEST(an_interrupted_run_has_whole_arrow_files),
                                     TEST(two_writers_and_a_reader_take_turns),
                                     TEST(runs_that_create_one_database_at_once_all_succeed),
                                     TEST(a_file_size_limit_loses_nothing),
                                     TEST(a_full_disk_loses_nothing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
