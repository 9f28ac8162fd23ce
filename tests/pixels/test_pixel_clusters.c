// Clusters and hits against a search that follows their definition.
#include <stdlib.h>

#include "recoflow/random.h"
#include "tests/pixels/small_detector.h"

typedef struct {
  int module; // its place in small_modules
  int row, column, charge, particle, cluster;
} Pixel;

enum { THRESHOLD = 3, CHARGE_CUT = 12, N_EVENTS = 24, MOST_PIXELS = 900 };

static bool touch(const Pixel *a, const Pixel *b, bool corners) {
  const int rows = abs(a->row - b->row), columns = abs(a->column - b->column);
  return a->module == b->module && (corners ? rows <= 1 && columns <= 1 : rows + columns <= 1);
}

static void search_clusters(Pixel *pixels, int count, bool corners) {
  int *queue = NEW(test_pool, int, count), n_clusters = 0;
  for (int module = 0; module < N_MODULES; module++)
    for (int seed = 0; seed < count; seed++) {
      if (pixels[seed].module != module || pixels[seed].cluster >= 0 ||
          pixels[seed].charge < THRESHOLD)
        continue;
      pixels[queue[0] = seed].cluster = n_clusters;
      for (int next = 0, length = 1; next < length; next++)
        for (int i = 0; i < count; i++)
          if (pixels[i].cluster < 0 && pixels[i].charge >= THRESHOLD &&
              touch(&pixels[i], &pixels[queue[next]], corners))
            pixels[queue[length++] = i].cluster = n_clusters;
      n_clusters++;
    }
}

// From empty to so dense that most pixels are listed twice, against any corner of the modules.
static int draw_pixels(Random *random, int event, Pixel *pixels) {
  const int count = event == 5 ? 0 : 1 + random_index(random, MOST_PIXELS);
  const int n_rows = 1 + random_index(random, N_ROWS),
            n_columns = 1 + random_index(random, N_COLUMNS);
  for (Pixel *pixel = pixels; pixel < pixels + count; pixel++) {
    pixel->module = random_index(random, N_MODULES);
    pixel->row = random_index(random, n_rows) + event % 2 * (N_ROWS - n_rows);
    pixel->column = random_index(random, n_columns) + event / 2 % 2 * (N_COLUMNS - n_columns);
    pixel->charge = random_index(random, 12);
    pixel->particle = random_index(random, 2 + event * event) - 1;
    pixel->cluster = -1;
  }
  return count;
}

// The column `expected` has each pixel's cluster.
static void write_random_pixels(bool corners) {
  write_small_detector();
  write_file("in/events.csv", "event\n5\n");
  FILE *file =
      start_table("in/pixels.csv", "event,pixel,module,row,column,charge,particle,expected\n");
  Pixel *pixels = NEW(test_pool, Pixel, MOST_PIXELS);
  for (int event = 0; event < N_EVENTS; event++) {
    Random random = random_stream(corners, (uint64_t)event, 0);
    const int count = draw_pixels(&random, event, pixels);
    search_clusters(pixels, count, corners);
    for (const Pixel *at = pixels; at < pixels + count; at++)
      fprintf(file, "%d,%d,%d,%d,%d,%d,%d,%d\n", event, (int)(at - pixels),
              small_modules[at->module], at->row, at->column, at->charge, at->particle,
              at->cluster);
  }
  assert_int_equal(fclose(file), 0);
}

static void compare_with_search(bool corners) {
  write_random_pixels(corners);
  const char *run =
      rf_text(test_pool,
              SMALL " --set 'pixel_clusters.params={pixel_threshold: %d, cluster_charge_cut: %d,"
                    " corners: %s}'",
              THRESHOLD, CHARGE_CUT, corners ? "true" : "false");
  recoflow("run %s -o " DB, run);
  import_table(DB, "given", "in/pixels.csv");
  assert_same_rows("SELECT event, pixel, ifnull(cluster, -1) FROM pixels",
                   "SELECT event, pixel, expected FROM given");
  sql_run(
      DB,
      "CREATE TABLE searched AS SELECT event, expected cluster, module, count(*) n_pixels,"
      " sum(charge) charge, min(\"row\") first_row, max(\"row\") last_row,"
      " min(\"column\") first_column, max(\"column\") last_column,"
      " sum(charge * (\"row\" + 0.5)) / sum(charge) * 0.01 - 0.2 x,"
      " sum(charge * (\"column\" + 0.5)) / sum(charge) * 0.02 - 0.7 y"
      " FROM given WHERE expected >= 0 GROUP BY 1, 2;"
      "CREATE TABLE kept AS SELECT *, row_number() OVER (PARTITION BY event ORDER BY cluster) - 1"
      " hit FROM searched WHERE charge > %d;"
      "CREATE TABLE owners AS SELECT event, expected cluster, particle, row_number() OVER"
      " (PARTITION BY event, expected ORDER BY sum(charge) DESC, particle) place FROM given"
      " GROUP BY 1, 2, 3",
      CHARGE_CUT);
#define SHAPE \
  "event, cluster, module, n_pixels, charge, first_row, last_row, first_column, last_column"
  assert_same_rows("SELECT " SHAPE " FROM pixel_clusters", "SELECT " SHAPE " FROM searched");
  assert_same_rows("SELECT DISTINCT event, cluster, hit FROM pixels WHERE hit IS NOT NULL",
                   "SELECT event, cluster, hit FROM kept");
  assert_same_rows("SELECT event, hit, module, charge, particle FROM hits",
                   "SELECT event, hit, module, charge, particle FROM kept JOIN owners"
                   " USING (event, cluster) WHERE place = 1");
  assert_no_rows("SELECT 1 FROM hits h JOIN kept k USING (event, hit)"
                 " WHERE abs(x_local - k.x) > 1e-7 OR abs(y_local - k.y) > 1e-7");
  assert_int_equal(counter("pixel_clusters", "masked"),
                   sql_int(DB, "SELECT count(*) FROM given WHERE expected < 0"));
  assert_int_equal(
      counter("pixel_clusters", "modules"),
      sql_int(DB, "SELECT count(*) FROM (SELECT DISTINCT event, module FROM searched)"));
  assert_int_equal(rejected_by("pixel_clusters", "cluster_charge_cut"),
                   sql_int(DB, "SELECT count(*) FROM searched WHERE charge <= %d", CHARGE_CUT));
  const char *expected = sql_text(DB, "SELECT output_hash FROM runs");
  assert_string_equal(output_hash("%s --batch 7 --debug reverse --debug poison", run), expected);
  assert_string_equal(output_hash("%s --batch 24 --debug separate --debug plain", run), expected);
}

TEST_CASE(clusters_equal_a_search_in_random_modules) { compare_with_search(true); }
TEST_CASE(so_do_they_without_corners) { compare_with_search(false); }

// Event 0 has every pixel, event 1 every other, and event 2 one pixel again and again. Each is of
// another particle, and has the greatest charge.
TEST_CASE(a_full_module_a_chequered_one_and_a_repeated_pixel_pass) {
  enum { ROWS = 160, COLUMNS = 416, COUNT = ROWS * COLUMNS };
  write_small_detector();
  FILE *file = start_table("in/pixels.csv", "event,module,row,column,charge,particle\n");
  for (int event = 0; event < 3; event++)
    for (int i = 0; i < COUNT; i++) {
      const int place = event == 2 ? 0 : (int)(i * 7919L % COUNT);
      const int row = place % ROWS, column = place / ROWS;
      if (event != 1 || (row + column) % 2)
        fprintf(file, "%d,7,%d,%d,%d,%d\n", event, row, column, INT32_MAX, COUNT - i);
    }
  assert_int_equal(fclose(file), 0);
  recoflow("run " SMALL " --set 'digis.params={half_x: 0.8, half_y: 4.16}'"
           " --set pixel_clusters.corners=false --set 'store=[pixel_clusters, hits]' -o " DB);
  assert_same_rows("SELECT event, count(*), sum(n_pixels) FROM pixel_clusters GROUP BY 1",
                   "VALUES (0, 1, 66560), (1, 33280, 33280), (2, 1, 66560)");
  assert_int_equal(sql_int(DB, "SELECT max(charge) FROM pixel_clusters"),
                   (int64_t)COUNT * INT32_MAX);
  assert_same_rows("SELECT event, charge, particle, size_x, size_y, round(x_local, 5),"
                   " round(y_local, 5) FROM hits WHERE event != 1",
                   "VALUES (0, 2147483647, 1, -1023, -1023, 0, 0),"
                   " (2, 2147483647, 1, -8, -8, -0.795, -4.15)");
}

// With chips of 19 rows and 33 columns, rows 18 and 19 are big, and so are columns 0, 32, 33
// and 65.
TEST_CASE(edges_sizes_and_errors_follow_the_end_pixels) {
  write_small_detector();
  write_file("in/pixels.csv", "module,row,column,charge\n"
                              "900,4,10,100\n900,5,10,500\n900,6,10,300\n"
                              "900,18,32,100\n"
                              "900,37,40,100\n900,37,41,300\n");
  recoflow("run " SMALL " --set hits.position=edges --set 'digis.params={big_pixels: true,"
           " chip_rows: 19, chip_columns: 33, shift_x: 0.001, beam_spot: [0, 0, 1]}' -o " DB);
  // The last is 0.18 cm along the beam at a radius of 4 cm, so a track covers 0.00135 cm.
  assert_same_rows("SELECT hit, round(x_local, 5), round(y_local, 5), size_x, size_y FROM hits",
                   "VALUES (0, -0.1415, -0.47, 20, 8), (1, -0.009, -0.02, 16, 16),"
                   " (2, 0.196, 0.18034, -8, 12)");
  assert_no_rows("SELECT 1 FROM hits WHERE abs(x - 4) + abs(y - x_local) + abs(z + 1 - y_local)"
                 " > 1e-6 OR abs(12 * var_x / 1e-4 - 1) + abs(12 * var_y / 4e-4 - 1) > 1e-5");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(clusters_equal_a_search_in_random_modules),
      TEST(so_do_they_without_corners),
      TEST(a_full_module_a_chequered_one_and_a_repeated_pixel_pass),
      TEST(edges_sizes_and_errors_follow_the_end_pixels),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
