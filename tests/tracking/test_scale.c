// Events beyond the capacities of other programs, and output that no schedule changes.
#include <math.h>

#include "tests/tracking/toy.h"

#define SIMULATED "--simulate 6 --set hits.simulation.pileup=10 "
#define NO_TRUTH "--set validation=null --set losses=null "

static const char *const pipelines[] = {"cms-pixel", "cms-pixel-hlt", "cms-pixel-11_2"};

static void assert_only_event_1_fails(const char *arguments, const char *reason) {
  assert_int_equal(shell("\"$RECOFLOW\" run %s -i in -o failed.db", arguments).status, 3);
  assert_string_equal(sql_text("failed.db", "SELECT group_concat(status) FROM events"),
                      "done,failed,done");
  assert_contains(sql_text("failed.db", "SELECT message FROM events WHERE event = 1"), reason);
  assert_string_equal(sql_text("failed.db", "SELECT group_concat(event) FROM tracks"), "0,2");
}

static ToyHits small_events_0_and_2(void) {
  ToyHits hits = {0};
  add_track(&hits, (ToyTrack){.event = 0, .pt = 50}, "0123");
  add_track(&hits, (ToyTrack){.event = 2, .pt = 50}, "0123");
  return hits;
}

TEST_CASE(all_of_40000_tracks_come_out_or_the_event_is_flagged) {
  need_full_speed();
  ToyHits hits = small_events_0_and_2();
  for (int around = 0; around < 1000; around++)
    for (int along = -20; along < 20; along++)
      add_track(&hits, (ToyTrack){1, 50, around * M_PI / 500, 0.05 * along, 0}, "0123");
  write_hits(&hits, 3);
  const char *narrow = "cms-pixel --set doublets.phi_cut=15 --set doublets.z0_cut=0.02"
                       " --set shared.phi_bins=1024 --set vertices.vertex_pt_min=100";
  run_toy(narrow);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM tracks WHERE event = 1 AND quality = 6"),
                   40000);
  assert_int_equal(sql_int(DB, "SELECT count(DISTINCT hit) FROM track_hits WHERE event = 1"),
                   160000);
  assert_only_event_1_fails(rf_text(test_pool, "%s --memory 10M --batch 3", narrow), "--memory");
}

TEST_CASE(a_module_may_have_2000_hits_and_every_hit_of_a_track_exists) {
  ToyHits hits = {0};
  for (int i = 0; i < 2000; i++) {
    add_track(&hits, (ToyTrack){0, 2, i * M_PI / 1000, 0.04 * (i % 50 - 25), 0}, "0123");
    hits.items[hits.count - 4].module = 0;
  }
  write_hits(&hits, 1);
  run_toy("cms-pixel --set 'store=[track_hits, hits, vertices]' --set doublets.z0_cut=0.02");
  assert_int_equal(counter("selection", "high_purity"), 2000);
  assert_same_rows("SELECT hit FROM track_hits", "SELECT hit FROM hits");
  assert_int_equal(sql_int(DB, "SELECT sum(ndof + 1) FROM vertices"), 2000);
}

TEST_CASE(a_jet_of_500_tracks_meets_the_work_limit_and_other_events_go_on) {
  ToyHits hits = small_events_0_and_2();
  for (int around = 0; around < 25; around++)
    for (int along = 0; along < 20; along++)
      add_track(&hits, (ToyTrack){1, 20, 0.0008 * around, 0.001 * along, 0}, "0123");
  write_hits(&hits, 3);
  write_file("limited.yaml", "extends: cms-pixel\nwork_limit: 10000000\n");
  assert_only_event_1_fails("limited.yaml --batch 3", "work_limit");
}

TEST_CASE(an_event_of_pile_up_200_runs_whole) {
  need_full_speed();
  recoflow("run cms-pixel-11_2 --simulate 1 --set hits.simulation.pileup=200 -o " DB);
  assert_true(counter("hits", "rows") > 50000);
  assert_true(counter("doublets", "rows") > 1000000);
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency'") > 0.85);
}

// Alone it is cleaned by many teams; in a batch of mostly empty events, by one.
TEST_CASE(a_large_event_is_cleaned_alike_in_any_batch) {
  ToyHits hits = {0};
  add_random_tracks(&hits, 0, 3000);
  write_hits(&hits, 16);
  for (int p = 1; p < COUNT_OF(pipelines); p++) {
    run_toy(rf_text(test_pool, "%s --batch 1 --debug reverse", pipelines[p]));
    assert_in_range(counter("ntuplets", "rows"), 20000, 16 * 20000 - 1);
    assert_string_equal(output_hash("%s -i in --batch 16", pipelines[p]),
                        sql_text(DB, "SELECT output_hash FROM runs"));
  }
}

TEST_CASE(no_schedule_memory_limit_or_instruction_set_changes_the_output) {
  need_full_speed();
  static const char *const schedules[] = {
      "--batch 6 --memory 3M --threads 1", "--batch 4 --threads 3 --no-cutflow",
      "--debug plain,poison --batch 2", "--debug reverse,separate,poison --batch 3"};
  for (int p = 0; p < COUNT_OF(pipelines); p++) {
    const char *hash = output_hash("%s " SIMULATED "--threads 1", pipelines[p]);
    for (int i = 0; i < COUNT_OF(schedules); i++)
      assert_string_equal(output_hash("%s " SIMULATED NO_TRUTH "%s", pipelines[p], schedules[i]),
                          hash);
  }
}

TEST_CASE(twenty_runs_and_any_shards_give_one_hash) {
  need_full_speed();
  ToyHits hits = {0};
  for (int event = 0; event < 6; event++) add_random_tracks(&hits, event, 60);
  write_hits(&hits, 6);
  const char *hash = output_hash("cms-pixel-hlt -i in");
  for (int run = 0; run < 20; run++)
    assert_string_equal(
        output_hash("cms-pixel-hlt -i in --threads %d --batch %d", 1 + run % 4, 1 + run / 4), hash);
  for (int shard = 0; shard < 3; shard++)
    recoflow("run cms-pixel-hlt -i in --shard %d/3 -o shard%d.db", shard, shard);
  recoflow("merge -o " DB " shard0.db shard1.db shard2.db");
  assert_string_equal(sql_text(DB, "SELECT output_hash FROM runs"), hash);
}

TEST_CASE(a_small_event_after_a_large_one_equals_the_small_one_alone) {
  ToyHits hits = {0};
  add_random_tracks(&hits, 0, 1000);
  add_random_tracks(&hits, 1, 15);
  write_hits(&hits, 2);
  run_toy("cms-pixel-hlt --threads 1 --batch 1");
  recoflow("run cms-pixel-hlt -i in --select 1 --debug poison -o " DB);
  assert_same_rows("SELECT hash FROM events WHERE run = 1 AND event = 1",
                   "SELECT hash FROM events WHERE run = 2");
}

TEST_CASE(the_gpu_gives_the_cpus_bits) {
  need_gpu();
  for (int p = 0; p < COUNT_OF(pipelines); p++) recoflow("verify %s " SIMULATED, pipelines[p]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(all_of_40000_tracks_come_out_or_the_event_is_flagged),
      TEST(a_module_may_have_2000_hits_and_every_hit_of_a_track_exists),
      TEST(a_jet_of_500_tracks_meets_the_work_limit_and_other_events_go_on),
      TEST(an_event_of_pile_up_200_runs_whole),
      TEST(a_large_event_is_cleaned_alike_in_any_batch),
      TEST(no_schedule_memory_limit_or_instruction_set_changes_the_output),
      TEST(twenty_runs_and_any_shards_give_one_hash),
      TEST(a_small_event_after_a_large_one_equals_the_small_one_alone),
      TEST(the_gpu_gives_the_cpus_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
