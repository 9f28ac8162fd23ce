// Against the output of pixeltrack-standalone from raw bytes on, and TrackML's own hits.
#include <sqlite3.h>
#include <zlib.h>

#include "recoflow/portable.h"
#include "tests/tracking/toy.h"

#define RAW_DATA "$DATA/cms-pixel-raw/"
#define DIGIS "cms-pixel-digis -g " RAW_DATA "conditions -i " RAW_DATA

static void unpack_folder(const char *sample) {
  need_reference_data();
  assert_int_equal(shell("mkdir -p data && cp " RAW_DATA "conditions/*.bin* " RAW_DATA
                         "%s/*.bin* data && xz -df data/*.xz",
                         sample)
                       .status,
                   0);
}

static void import_expected(const char *table, const char *sample, const char *file) {
  import_table(DB, table,
               rf_text(test_pool, "%s/cms-pixel-raw/%s/%s", need_reference_data(), sample, file));
}

// `columns` has a name and then a size in bytes for each, or f for a float.
static void assert_checksums(const char *checksum, const char *rows, const char *columns) {
  const RfNames words = rf_split_text(test_pool, columns, " ");
  sqlite3 *database;
  assert_int_equal(sqlite3_open(DB, &database), SQLITE_OK);
  for (int event = 0; event < sql_int(DB, "SELECT count(*) FROM theirs"); event++) {
    uLong crc = 0;
    for (int i = 0; i < words.count; i += 2) {
      const char *query =
          rf_text(test_pool, "SELECT ifnull(\"%s\", -1) FROM (%s) WHERE event = %d ORDER BY place",
                  words.items[i], rows, event);
      sqlite3_stmt *statement;
      assert_int_equal(sqlite3_prepare_v2(database, query, -1, &statement, NULL), SQLITE_OK);
      for (const char kind = *words.items[i + 1]; sqlite3_step(statement) == SQLITE_ROW;) {
        const uint32_t value = kind == 'f' ? float_bits((float)sqlite3_column_double(statement, 0))
                                           : (uint32_t)sqlite3_column_int(statement, 0);
        crc = crc32(crc, (const Bytef *)&value, kind == '2' ? 2 : 4);
      }
      sqlite3_finalize(statement);
    }
    if ((int64_t)crc != sql_int(DB, "SELECT %s FROM theirs WHERE event = %d", checksum, event))
      fail_msg("%s differs in event %d", checksum, event);
  }
  sqlite3_close(database);
}

#define HITS "SELECT *, hit place FROM hits"

static void assert_hits(const char *checksum) {
  assert_checksums(checksum, HITS,
                   "module 2 charge 4 size_x 2 size_y 2 x_local f y_local f var_x f var_y f x f y f"
                   " z f iphi 2");
}

static void assert_count(const char *ours, const char *theirs) {
  assert_same_rows(
      rf_text(test_pool, "SELECT event, sum(value) FROM counts WHERE %s GROUP BY 1", ours),
      rf_text(test_pool, "SELECT event, %s FROM theirs", theirs));
}

static void compare_front_end(const char *sample) {
  unpack_folder(sample);
  recoflow("run cms-pixel-raw -i data --batch 3 -o " DB " --set 'store=[hits, unpacking_errors,"
           " {table: pixels, columns: [module, row, column, adc, charge, hit]}]'");
  import_expected("theirs", sample, "expected/counts.csv");
  const RfNames names =
      rf_split_text(test_pool, "words pixels masked errors modules clusters hits", " ");
  for (int i = 0; i < names.count; i++)
    assert_count(rf_text(test_pool, "name = '%s'", names.items[i]), names.items[i]);
  assert_checksums("pixels_crc", "SELECT *, pixel place FROM pixels WHERE charge IS NOT NULL",
                   "module 2 row 2 column 2 charge 4 hit 4");
  assert_hits("hits_crc");
}

static void assert_tracks_and_vertices(void) {
  assert_count("node = 'ntuplets' AND name = 'rows'", "tracks");
  assert_count("node = 'selection' AND name = 'high_purity'", "accepted_tracks");
  assert_count("node = 'vertices' AND name = 'rows'", "vertices");
}

TEST_CASE(cms_events_give_the_hits_tracks_and_vertices_of_the_peer) {
  compare_front_end("cms");
  assert_tracks_and_vertices();
  assert_same_rows("SELECT node, value FROM counts WHERE event = 0 AND name = 'rows'"
                   " AND node IN ('hits', 'ntuplets', 'vertices')",
                   "VALUES ('hits', 12285), ('ntuplets', 3448), ('vertices', 23)");
  import_expected("their_pixels", "cms", "expected/pixels.npz");
  assert_same_rows("SELECT row_number() OVER (ORDER BY event, pixel), adc FROM pixels",
                   "SELECT rowid, adc FROM their_pixels");
  assert_string_equal(output_hash("cms-pixel-raw -i data --set 'store=[hits, tracks, vertices]'"),
                      output_hash(DIGIS "cms --set 'store=[hits, tracks, vertices]'"));
}

TEST_CASE(so_do_the_simulated_ones) {
  need_full_speed();
  compare_front_end("ttbar-pu50");
  assert_tracks_and_vertices();
}

TEST_CASE(their_pixels_as_a_table_give_the_same_hits_and_their_particles) {
  need_reference_data();
  need_full_speed();
  recoflow("run " DIGIS "ttbar-pu50 --set 'store=[hits]' -o " DB);
  import_expected("theirs", "ttbar-pu50", "expected/counts.csv");
  assert_hits("hits_crc");
  assert_checksums("particles_crc", HITS, "particle 4");
  assert_tracks_and_vertices();
  assert_near(sql_real(DB, "SELECT value FROM metrics WHERE name = 'efficiency'"), 0.9543, 1e-4);
}

TEST_CASE(and_their_centroids) {
  need_reference_data();
  need_full_speed();
  recoflow("run " DIGIS "ttbar-pu50 --set 'store=[hits]' --set hits.position=centroid -o " DB);
  import_expected("theirs", "ttbar-pu50", "expected/counts.csv");
  assert_hits("centroid_crc");
}

TEST_CASE(all_damaged_events_give_the_specified_result) {
  compare_front_end("damaged");
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM theirs"), 27);
  import_expected("their_errors", "damaged", "expected/errors.csv");
  assert_same_rows("SELECT row_number() OVER (ORDER BY event, error), event, fed, type, word,"
                   " ifnull(module, -1) FROM unpacking_errors",
                   "SELECT rowid, event, fed, type, word, module FROM their_errors");
  static const char *const broken[][2] = {
      {"cut-file.bin", "cut-file.bin (event 1, byte 5624)"},
      {"odd-length.bin", "odd-length.bin (event 1, byte 3844)"}};
  for (int i = 0; i < COUNT_OF(broken); i++) {
    const Outcome outcome = shell("$RECOFLOW run cms-pixel-raw -i data/%s -o " DB, broken[i][0]);
    assert_int_equal(outcome.status, 3);
    assert_contains(outcome.err, broken[i][1]);
    assert_int_equal(counter("hits", "hits"), 265);
  }
}

TEST_CASE(trackml_cells_give_the_hits_of_its_hits_file) {
  need_reference_data();
  const char *input = "-g $DATA/trackml -i $DATA/trackml/small --set 'store=[hits]' -o " DB;
  recoflow("run trackml-pixel %s", input);
  recoflow("run trackml-cells %s", input);
  assert_int_equal(counter("hits", "hits"), 2783);
  assert_int_equal(counter("pixel_clusters", "pixels"), 11893);
  assert_same_rows("SELECT count(*), count(DISTINCT a.hit), count(DISTINCT b.hit) FROM hits a"
                   " JOIN hits b USING (layer, module, particle) WHERE a.run = 1 AND b.run = 2 AND"
                   " (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) +"
                   " (a.z - b.z) * (a.z - b.z) < 2e-4 * 2e-4",
                   "VALUES (2783, 2783, 2783)");
}

TEST_CASE(trackml_cells_need_no_truth_and_give_whole_tracks) {
  need_reference_data();
  const char *expected = output_hash("trackml-cells -g $DATA/trackml -i $DATA/trackml/small");
  assert_int_equal(shell("mkdir in && cp $DATA/trackml/small/*-cells.csv.gz in").status, 0);
  assert_refused("no table 'hits' goes with it", "run trackml-cells -g $DATA/trackml -i in");
  assert_int_equal(shell("cp $DATA/trackml/small/*-hits.csv.gz in").status, 0);
  assert_string_equal(output_hash("trackml-cells -g $DATA/trackml -i in"), expected);

  write_file("whole.yaml", "extends: [trackml, detectors/trackml-cells]\n");
  recoflow("run whole.yaml -g $DATA/trackml -i $DATA/trackml/small -o " DB);
  assert_int_equal(counter("digis", "skipped"), 0);
  assert_true(sql_real(DB, "SELECT value FROM metrics WHERE name = 'hit_efficiency'") > 0.98);
}

TEST_CASE(the_gpu_gives_the_bits_of_the_cpu) {
  need_gpu();
  static const char *const samples[] = {"damaged", "ttbar-pu50"};
  for (int i = 0; i < COUNT_OF(samples); i++) {
    unpack_folder(samples[i]);
    assert_contains(recoflow("verify cms-pixel-raw -i data --debug poison"), "the same bits");
  }
  assert_contains(recoflow("verify " DIGIS "ttbar-pu50"), "the same bits");
  assert_contains(recoflow("verify trackml-cells -g $DATA/trackml -i $DATA/trackml/small"),
                  "the same bits");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(cms_events_give_the_hits_tracks_and_vertices_of_the_peer),
      TEST(so_do_the_simulated_ones),
      TEST(their_pixels_as_a_table_give_the_same_hits_and_their_particles),
      TEST(and_their_centroids),
      TEST(all_damaged_events_give_the_specified_result),
      TEST(trackml_cells_give_the_hits_of_its_hits_file),
      TEST(trackml_cells_need_no_truth_and_give_whole_tracks),
      TEST(the_gpu_gives_the_bits_of_the_cpu),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
