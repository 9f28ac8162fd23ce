// Raw buffers and their conditions, on simulated files.
#include <stdlib.h>

#include "modules/pixels/conditions.h"
#include "recoflow/random.h"
#include "tests/pixels/raw_folder.h"

#define RUN "run cms-pixel-raw -i data -o " DB

static uint32_t word_at(RawFile file, size_t offset) {
  uint32_t word;
  memcpy(&word, file.bytes + offset, sizeof word);
  return word;
}

static size_t after_event(RawFile raw, size_t offset) {
  uint32_t n_buffers = word_at(raw, offset);
  for (offset += 4; n_buffers--;) offset += 8 + word_at(raw, offset + 4);
  return offset;
}

TEST_CASE(simulated_buffers_unpack_to_the_simulated_pixels) {
  const char *options = "--simulate 2 --set hits.simulation.pileup=10 --set 'store=[pixels]'"
                        " --set pixel_clusters.cluster_charge_cut=0 -o " DB;
  recoflow("run cms-pixel-digis %s", options);
  recoflow("run cms-pixel-raw %s", options);
#define ADDRESSES "SELECT event, pixel, module, \"row\", \"column\", hit FROM pixels WHERE run = "
  assert_same_rows(ADDRESSES "1", ADDRESSES "2");
  // One count is 3 vcal of up to 50 electrons.
  assert_no_rows("SELECT 1 FROM pixels a JOIN pixels b USING (event, pixel) WHERE a.run = 1"
                 " AND b.run = 2 AND b.adc < 255 AND abs(a.charge - b.charge) > 76");
  assert_int_equal(counter("unpacking", "errors") + counter("unpacking", "masked"), 0);
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency'") > 0.9);
}

TEST_CASE(binary_files_give_what_the_simulator_and_its_tables_give) {
  write_raw_folder(5);
  const char *expected = output_hash("cms-pixel-raw --simulate 5 " FEW_TRACKS);
  assert_true(sql_int("hashes.db", "SELECT sum(value) FROM counts WHERE name = 'high_purity'") >
              20);
  assert_int_equal(shell("mkdir alone && cp data/raw.bin alone/run7.dat").status, 0);
  static const char *const ways[] = {"-i data", "-i data/raw.bin --batch 3 --debug poison",
                                     "-g data -i alone/run7.dat --debug reverse",
                                     "-g npz/geometry -i npz --batch 5 --debug separate",
                                     "-i data --debug plain --storage columns"};
  for (int i = 0; i < COUNT_OF(ways); i++)
    assert_string_equal(output_hash("cms-pixel-raw %s", ways[i]), expected);

  // A pattern also brings the conditions, and the counts that pixeltrack-standalone publishes.
  write_file("data/tracks.bin", "1234");
  assert_string_equal(output_hash("cms-pixel-raw -i data/*"), expected);
  assert_contains(shell("$RECOFLOW run cms-pixel-raw -i data/* -o " DB).err,
                  "data/tracks.bin is not read");
  assert_refused("event 0 is in both", "run cms-pixel-raw -i data/raw.bin data/tracks.bin");
  succeed("mv data/raw.bin data/run1_raw.bin");
  assert_string_equal(output_hash("cms-pixel-raw -i data/*"), expected);
  succeed("cp data/run1_raw.bin data/raw_2.bin");
  recoflow("run cms-pixel-raw -i data/* --renumber -o two.db");
  assert_int_equal(sql_int("two.db", "SELECT count(*) FROM events"), 10);
  succeed("mv data/raw_2.bin data/run7.dat && rm data/run1_raw.bin data/tracks.bin");
  assert_string_equal(output_hash("cms-pixel-raw -i data/*"), expected);
}

TEST_CASE(shards_and_a_resumed_run_give_the_whole) {
  write_raw_folder(7);
  const char *expected = output_hash("cms-pixel-raw -i data");
  for (int shard = 0; shard < 3; shard++)
    recoflow("run cms-pixel-raw -i data --shard %d/3 -o shard%d.db", shard, shard);
  recoflow("merge shard0.db shard1.db shard2.db -o merged.db");
  assert_string_equal(sql_text("merged.db", "SELECT output_hash FROM runs"), expected);

  recoflow(RUN);
  sql_run(DB, "UPDATE runs SET status = 'interrupted'; DELETE FROM events WHERE event > 2;"
              "DELETE FROM tracks WHERE event > 2; DELETE FROM track_hits WHERE event > 2;"
              "DELETE FROM vertices WHERE event > 2; DELETE FROM counts WHERE event > 2");
  recoflow(RUN " --resume");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM runs"), 1);
  assert_string_equal(sql_text(DB, "SELECT output_hash FROM runs"), expected);
}

static void assert_broken_at(size_t offset, const char *cause) {
  const Outcome outcome = shell("rm -f " DB "; $RECOFLOW " RUN " --batch 4");
  assert_int_equal(outcome.status, 3);
  assert_contains(outcome.err,
                  rf_text(test_pool, "data/raw.bin (event 2, byte %zu): %s", offset, cause));
  assert_string_equal(sql_text(DB, "SELECT group_concat(DISTINCT event) FROM tracks"), "0,1");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM events"), 3);
}

TEST_CASE(a_cut_file_or_a_bad_length_is_named_and_the_events_before_it_are_kept) {
  const RawFile raw = write_raw_folder(4).files[RAW];
  const size_t third = after_event(raw, after_event(raw, 0));
  write_raw_file((RawFile){raw.path, raw.bytes, third + 2});
  assert_broken_at(third, "the file ends inside the number of buffers");
  write_raw_file((RawFile){raw.path, raw.bytes, third + 9});
  assert_broken_at(third + 4, "the file ends after 0 of the event's 78 buffers");
  write_raw_file((RawFile){raw.path, raw.bytes, third + 20});
  assert_broken_at(third + 12, "the file ends inside the buffer");
  write_with_word(raw, third + 8, 20);
  assert_broken_at(third + 8, "a buffer's length of 20 bytes is not a multiple of 8");
  write_with_word(raw, third + 8, UINT32_MAX - 7);
  assert_broken_at(third + 12, "the file ends inside the buffer of 4294967288 bytes");

  write_raw_file((RawFile){raw.path, raw.bytes, 0});
  assert_refused("data/raw.bin|empty", RUN);
  write_file("data/raw.bin.xz", "\3757zXZ");
  assert_refused("raw.bin.xz|unpack", "run cms-pixel-raw -i data/raw.bin.xz -o " DB);
}

TEST_CASE(words_in_a_table_are_checked_event_by_event) {
  write_raw_folder(1);
  write_file("table/raw.csv", "event,word\n0,0\n1,1\n1,1200\n2,1\n2,1200\n2,4\n2,0\n"
                              "3,1\n3,1200\n3,8\n3,0\n4,0\n4,0\n");
  assert_int_equal(shell("$RECOFLOW run cms-pixel-raw -g data -i table -o " DB).status, 3);
  const char *failed = recoflow("query " DB " failed_events");
  assert_contains(failed, "(event 1, row 1): the event ends after 0 of its 1 buffers");
  assert_contains(failed, "(event 2, row 2): a buffer's length of 4 bytes is not a multiple");
  assert_contains(failed, "(event 3, row 2): a buffer's length of 8 bytes goes past");
  assert_contains(failed, "(event 4, row 1): the event goes on after its 0 buffers");
}

// Three buffers of FED 1200, of which the last counts, and one of a FED that is not listed.
TEST_CASE(errors_are_listed_in_order_and_fail_no_event) {
  enum { LINK = 1 << 26, CHIP = 1 << 21, MORE = 8 };
  const uint32_t header = 5u << 28, trailer = 10u << 28, pixel = LINK | CHIP | 200;
  // clang-format off
  uint32_t words[] = {
      4, 1200, 0, 1349, 8, 0, 0, 1200, 8, 0, 0,
      1200, 48, 1201 << 8 | MORE, header, 0, 0,
      pixel, 0, CHIP, LINK | 9 * CHIP, pixel | 100 << 8, 3 * LINK | 30 * CHIP | 1 << 8,
      0, trailer | 7};
  // clang-format on
  write_raw_folder(1);
  write_raw_file((RawFile){"data/raw.bin", (uint8_t *)words, sizeof words});
  recoflow(RUN " --set 'store=[unpacking_errors, buffers]' --debug poison");
  assert_string_equal(sql_text(DB, "SELECT group_concat(type || ':' || ifnull(module, ''), ' ')"
                                   " FROM (SELECT * FROM unpacking_errors ORDER BY error)"),
                      "32: 32: 34: 35: 36: 37:0 40:1");
  assert_int_equal(counter("unpacking", "errors"), 7);
  assert_int_equal(counter("unpacking", "words"), 6);
  assert_int_equal(counter("unpacking", "ignored_buffers"), 3);
  assert_int_equal(counter("hits", "hits"), 1);
  assert_int_equal(sql_int(DB, "SELECT sum(length) FROM buffers"), 64);
}

TEST_CASE(dead_pixels_and_chips_are_masked_and_counted) {
  const RawFolder folder = write_raw_folder(1);
  recoflow(RUN " --set 'store=[pixels]'");
  const int64_t all = counter("pixel_clusters", "pixels");
  const int64_t low_rows = sql_int(DB, "SELECT count(*) FROM pixels WHERE \"row\" < 80 AND layer");
  const int64_t innermost = sql_int(DB, "SELECT count(*) FROM pixels WHERE layer = 0");
  GainsFile *gains = (GainsFile *)folder.files[GAINS].bytes;
  for (uint32_t i = 1; i < gains->n_bytes; i += 4) gains->codes[i] = i % 8 == 1 ? 254 : 255;
  CablingFile *cabling = (CablingFile *)folder.files[CABLING].bytes;
  for (int entry = 1; entry <= 96 * MODULE_CHIPS; entry++)
    (entry % 2 ? cabling->bad : cabling->skip)[entry] = 1;
  write_raw_file(folder.files[GAINS]);
  write_raw_file(folder.files[CABLING]);
  recoflow(RUN);
  assert_true(low_rows > 0 && innermost > 0);
  assert_int_equal(counter("unpacking", "masked"), innermost);
  assert_int_equal(counter("calibration", "masked"), low_rows);
  assert_int_equal(counter("pixel_clusters", "masked"), 0);
  assert_int_equal(counter("pixel_clusters", "pixels"), all - innermost - low_rows);
}

TEST_CASE(the_beam_spot_comes_from_its_file_unless_yaml_says_otherwise) {
  write_with_word(write_raw_folder(1).files[BEAM_SPOT], 0, float_bits(0.25f));
  assert_contains(shell("$RECOFLOW " RUN " --set 'store=[hits]'").err, "[0.25, 0, 5e-05] from");
  recoflow(RUN " --set 'store=[hits]' --set raw.read_beam_spot=false");
  assert_near(sql_real(DB, "SELECT avg(b.x - a.x) FROM hits a JOIN hits b USING (event, hit)"
                           " WHERE a.run = 1 AND b.run = 2"),
              0.25, 1e-6);
}

TEST_CASE(bad_conditions_are_refused_by_name) {
  const RawFolder folder = write_raw_folder(1);
  const size_t tail = folder.files[SENSORS].size - sizeof(SensorsTail);
  const struct {
    int file;
    uint32_t word;
    size_t offset;
    const char *message;
  } cases[] = {
      {FEDS, 1350, 4, "FED 1350 is not among"},
      {FEDS, 1201, 4, "FED 1201 is listed twice"},
      {FEDS, UINT32_MAX, 0, "its layout needs 17,179,869,184"},
      {CABLING, 1856, offsetof(CablingFile, module[5]), "entry 5 leads to chip 4 of module 1856"},
      {CABLING, 16, offsetof(CablingFile, chip[5]), "entry 5 leads to chip 16"},
      {CABLING, 7, offsetof(CablingFile, n_skips), "is 7, and not 57600"},
      {GAINS, 1665, offsetof(GainsFile, ranges[3].end), "module 3 has the codes from 0 to 1665"},
      {GAINS, 1663, offsetof(GainsFile, ranges[3].end), "module 3 has 1663 codes"},
      {GAINS, 0, offsetof(GainsFile, ranges[3].n_columns), "in 0 columns"},
      {GAINS, 0, offsetof(GainsFile, coding.block_rows), "blocks of 0 rows"},
      {GAINS, 79, offsetof(GainsFile, coding.block_rows), "too few"},
      {GAINS, float_bits(NAN), offsetof(GainsFile, coding.gain_step), "byte 24028 is not finite"},
      {SENSORS, 0, offsetof(SensorsFile, pitch_x), "module 0: along x"},
      {SENSORS, 0, offsetof(SensorsFile, records[2].sigma_y), "module 2: along y, each sigma"},
      {SENSORS, 0, offsetof(SensorsFile, records[0].frame.axis_y.z), "not perpendicular"},
      {SENSORS, 1857, tail + offsetof(SensorsTail, layer_starts[4]), "do not rise"},
      {BEAM_SPOT, float_bits(INFINITY), 8, "byte 8 is not finite"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    const RawFile file = folder.files[cases[i].file];
    write_with_word(file, cases[i].offset, cases[i].word);
    assert_refused(rf_text(test_pool, "%s|%s", file.path, cases[i].message), RUN);
    write_raw_file(file);
  }
  for (const RawFile *file = &folder.files[FEDS]; file < folder.files + N_RAW_FILES; file++) {
    write_raw_file((RawFile){file->path, file->bytes, file->size - 1});
    assert_refused(rf_text(test_pool, "%s|its layout needs", file->path), RUN);
    assert_int_equal(remove(file->path), 0);
    assert_refused(file->path + strlen("data/"), RUN " -g data");
    write_raw_file(*file);
  }
}

TEST_CASE(random_damage_is_laid_on_the_input) {
  const RawFolder folder = write_raw_folder(2);
  const char *asked = getenv("RECOFLOW_FUZZ_ROUNDS");
  const long n_rounds = asked ? strtol(asked, NULL, 10) : 300;
  int n_with[RF_END] = {0};
  for (long round = 0; round < n_rounds; round++) {
    Random random = random_stream(1, (uint64_t)round, 0);
    uint8_t damage[1 + 8 * 6];
    for (size_t i = 0; i < sizeof damage; i++) damage[i] = (uint8_t)random_bits(&random);
    n_with[run_damaged(&folder, damage, 1 + 8 * (1 + (size_t)round % 6))]++;
  }
  assert_true(n_with[RF_OK] > 0 && n_with[RF_USAGE] > 0 && n_with[RF_FAILED_EVENTS] > 0);
}

TEST_CASE(buffers_of_noise_are_unpacked_alike_in_any_batch) {
  const RawFile raw = write_raw_folder(6).files[RAW];
  Random random = random_stream(2, 0, 0);
  uint32_t *words = (uint32_t *)raw.bytes;
  for (size_t at = 0; at < raw.size / 4;)
    for (uint32_t n_buffers = words[at++]; n_buffers--;) {
      const size_t end = at + 2 + words[at + 1] / 4;
      for (at += 2; at < end; at++)
        if (random_index(&random, 4) == 0) words[at] ^= (uint32_t)random_bits(&random) | 1;
    }
  write_raw_file(raw);
  const char *run = "cms-pixel-raw -i data --set 'store=[pixels, hits, unpacking_errors]'";
  assert_string_equal(output_hash("%s --debug separate", run),
                      output_hash("%s --batch 4 --debug reverse --debug poison", run));
  recoflow("run %s -o " DB, run);
  assert_true(sql_int(DB, "SELECT count(DISTINCT type) FROM unpacking_errors") >= 14);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM unpacking_errors"),
                   counter("unpacking", "errors"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(simulated_buffers_unpack_to_the_simulated_pixels),
      TEST(binary_files_give_what_the_simulator_and_its_tables_give),
      TEST(shards_and_a_resumed_run_give_the_whole),
      TEST(a_cut_file_or_a_bad_length_is_named_and_the_events_before_it_are_kept),
      TEST(words_in_a_table_are_checked_event_by_event),
      TEST(errors_are_listed_in_order_and_fail_no_event),
      TEST(dead_pixels_and_chips_are_masked_and_counted),
      TEST(the_beam_spot_comes_from_its_file_unless_yaml_says_otherwise),
      TEST(bad_conditions_are_refused_by_name),
      TEST(random_damage_is_laid_on_the_input),
      TEST(buffers_of_noise_are_unpacked_alike_in_any_batch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
