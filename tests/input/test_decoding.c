// Large files are decoded on several threads. Values, lines and messages must be those of one.
#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <zip.h>

#include "engine/base/log.h"
#include "engine/source/files/archive.h"
#include "engine/source/files/csv.h"
#include "engine/source/files/formats.h"
#include "engine/source/files/inflate_span.h"
#include "engine/source/files/npy.h"
#include "tests/input/sample.h"

enum { X, ID, N_COLUMNS, MANY = 8 };

typedef struct {
  const char *path;
  int threads;
  RfPool *pool;
  const StoredTable *table;
  char note[200];
  Hash hash; // of all values and lines
} Reading;

static void keep_note(void *reading, RfLevel level, const char *message) {
  (void)level;
  snprintf(((Reading *)reading)->note, sizeof((Reading *)reading)->note, "%s", message);
}

static void open_table(void *context) {
  Reading *reading = context;
  const WantedColumn wanted[] = {
      [X] = {rf_split_text(reading->pool, "x", " "), TYPE_F32, .required = true},
      [ID] = {rf_split_text(reading->pool, "id", " "), TYPE_I64, .identifier = true}};
  reading->table = read_table_file(reading->pool, (Readers){0},
                                   cache_with_threads(reading->pool, reading->threads),
                                   reading->path, NULL, N_COLUMNS, wanted);
}

static void hash_table(void *context) {
  Reading *reading = context;
  open_table(reading);
  const StoredTable *table = reading->table;
  const StoredColumn *const columns[] = {&table->columns[X], &table->columns[ID], &table->lines};
  for (int i = 0; i < COUNT_OF(columns); i++) {
    if (!columns[i]->name) continue;
    const size_t size = (size_t)(table->n_rows * columns[i]->encoding.size);
    char *values = NEW(reading->pool, char, size);
    read_raw(table, columns[i], 0, table->n_rows, values);
    reading->hash = hash_more(reading->hash, values, size);
  }
}

static const char *outcome(const char *path, int threads) {
  Reading reading = {.path = path, .threads = threads, .pool = rf_pool_new(test_pool)};
  const Log before = use_log((Log){keep_note, &reading});
  RfFailure failure;
  const bool read = rf_attempt(hash_table, &reading, &failure);
  use_log(before);
  const char *result =
      read
          ? rf_text(test_pool, "%" PRId64 " rows, %ssigned, %" PRIx64 "; %s", reading.table->n_rows,
                    reading.table->columns[ID].encoding.kind == KIND_UNSIGNED ? "un" : "",
                    reading.hash.low, reading.note)
          : describe_failure(&failure);
  rf_pool_free(reading.pool);
  return result;
}

static const char *agreed_outcome(const char *path) {
  const char *result = outcome(path, 1);
  assert_string_equal(outcome(path, MANY), result);
  return result;
}

static void change_byte(const char *path, int64_t offset) {
  FILE *file = fopen(path, "r+b");
  assert_int_equal(fseeko(file, offset, SEEK_SET), 0);
  const int byte = fgetc(file);
  assert_int_equal(fseeko(file, offset, SEEK_SET), 0);
  fputc(byte ^ 0x10, file);
  assert_int_equal(fclose(file), 0);
}

// ---- CSV ----

typedef struct {
  FILE *file;
  int n_rows, n_lines;
} Text;

static Text start_text(void) {
  Text text = {fopen("hits.csv", "wb"), .n_lines = 1};
  fputs("x;id;note\n", text.file);
  return text;
}

// Plain rows, and a comment that ends just at this offset.
static void fill_to(Text *text, int offset, const char *x) {
  for (; ftello(text->file) < offset - 400; text->n_lines++, text->n_rows++)
    fprintf(text->file, "%s;%d;%200s\n", x, text->n_rows, "");
  fprintf(text->file, "#%*s\n", offset - (int)ftello(text->file) - 2, "");
  text->n_lines++;
}

static const char *finish_text(const Text *text) {
  assert_int_equal(fclose(text->file), 0);
  return agreed_outcome("hits.csv");
}

TEST_CASE(a_border_may_fall_anywhere_in_awkward_lines) {
  // Three rows on nine lines; what the quotes hold looks like rows too.
  static const char awkward[] = "1;2;\"a\r\n7;7;\"\"\n8;8;\r\"\r\n\r\n#\"\r3;4;5\"\n;\n\"5\";6;\r";
  Text text = start_text();
  for (int before = 0; before <= (int)strlen(awkward); before++) {
    fill_to(&text, (before + 1) * CSV_PIECE_SIZE - before, "0.5");
    fputs(awkward, text.file);
    text.n_rows += 3;
    text.n_lines += 9;
  }
  fputs("1;2;", text.file);
  const char *result = finish_text(&text);
  assert_contains(result, rf_text(test_pool, "%d rows", text.n_rows + 1));
  assert_contains(result, rf_text(test_pool, "hits.csv:%d: the last line", text.n_lines + 1));
}

TEST_CASE(seeded_mixtures_of_lines_are_read_alike) {
  static const char *const lines[] = {"1;2",  "-0,25;3;\"", "\"1e3\";4;b",   "# 1;2;\"",
                                      " ; ;", "7;8;\"\"",   "2,5 ; 5;\"c\"", "9;9;\"\n1.5;x\n\""};
  static const char *const ends[] = {"\n", "\r\n", "\r"};
  for (int seed = 0; seed < 4; seed++) {
    Text text = start_text();
    for (int i = 0; ftello(text.file) < 4 * CSV_PIECE_SIZE; i++) {
      const uint64_t random = sample_random(4 * i + seed);
      // The first file has more rows in a piece than a block holds.
      const int line = seed ? (int)(random % COUNT_OF(lines)) : 0;
      fprintf(text.file, "%s%s%s", lines[line],
              line == 1 ? "\r3;3;\""
              : line    ? ""
                        : ";",
              ends[(random >> 32) % COUNT_OF(ends)]);
    }
    assert_contains(finish_text(&text), " rows, signed");
  }
}

// The line is in the fourth of six pieces, whose other rows have this x, and `last` ends the file.
static const char *with_late_line(const char *x, const char *line, const char *last, int *number) {
  Text text = start_text();
  fill_to(&text, 7 * CSV_PIECE_SIZE / 2, x);
  fprintf(text.file, "%s\n", line);
  *number = text.n_lines + 1;
  fill_to(&text, 11 * CSV_PIECE_SIZE / 2, x);
  fputs(last, text.file);
  return finish_text(&text);
}

TEST_CASE(the_first_fault_is_named_however_late_it_is) {
  static const char *const cases[][2] = {{"a;1;", "column 'x' is 'a'"},
                                         {"1;1;;1", "4 fields"},
                                         {"x;id;note", "the header again"},
                                         {"1,5;1;", "'1,5' and '0.5' on line 2"},
                                         {"1;1;\"", "a quote is never closed"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    int line = 0;
    const char *result = with_late_line("0.5", cases[i][0], "b;1;\n", &line);
    assert_refusal(result, rf_text(test_pool, "hits.csv:%d: %s", line, cases[i][1]));
  }
}

TEST_CASE(a_late_line_may_decide_for_the_whole_file) {
  int line = 0;
  assert_contains(with_late_line("1", "1;18446744073709551615;", "", &line), "rows, unsigned");
  assert_contains(with_late_line("1,234", "1,5;1;", "", &line), "rows, signed");
  assert_refusal(with_late_line("1,234", "1;1;", "", &line), "hits.csv:2: the ','");
  const char *result = with_late_line("1", "1,5;1;", "2.5;1;\n", &line);
  assert_refusal(result, rf_text(test_pool, "'2.5' and '1,5' on line %d", line));
}

TEST_CASE(a_large_gzip_file_is_its_text_or_is_refused) {
  Text text = start_text();
  for (int i = 0; ftello(text.file) < 12 * SPAN_PACKED; i++)
    fprintf(text.file, "%d.5;%" PRIu64 ";%" PRIx64 "\n", i, sample_random(i) >> 1,
            sample_random(-i));
  const char *plain = finish_text(&text);
  succeed("gzip -1 <hits.csv >one.gz; head -c 1000000 one.gz >cut.gz;"
          " (head -c 1500000 hits.csv | gzip -1; tail -c +1500001 hits.csv | gzip -1) >two.gz;"
          " sed '20000s/^/a/' hits.csv | gzip -1 | head -c 1000000 >both.gz");
  assert_string_equal(agreed_outcome("one.gz"), plain);
  assert_string_equal(agreed_outcome("two.gz"), plain);
  assert_refusal(agreed_outcome("cut.gz"), "cut.gz: the compressed file is cut short");
  assert_refusal(agreed_outcome("both.gz"), "both.gz:20000: column 'x'");
  change_byte("one.gz", 1000000);
  assert_refusal(agreed_outcome("one.gz"), "one.gz");
}

// ---- npz ----

// The same bytes under each of these names; returns the first entry.
static ArchiveEntry save_as(const char *path, const char *names, const uint8_t *bytes, int count,
                            int strategy) {
  zipFile zip = zipOpen64(path, APPEND_STATUS_CREATE);
  char header[NPY_WRITTEN_HEADER];
  npy_format(header, TYPE_U8, count);
  const RfNames arrays = rf_split_text(test_pool, names, " ");
  for (int i = 0; i < arrays.count; i++) {
    zipOpenNewFileInZip3(zip, arrays.items[i], NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                         Z_BEST_SPEED, 0, -MAX_WBITS, 8, strategy, NULL, 0);
    zipWriteInFileInZip(zip, header, sizeof header);
    zipWriteInFileInZip(zip, bytes, (unsigned)count);
    zipCloseFileInZip(zip);
  }
  assert_int_equal(zipClose(zip, NULL), ZIP_OK);
  int n_entries = 0;
  return *archive_entries(test_pool, cache_new(test_pool, NULL), stamp_file(test_pool, path),
                          &n_entries);
}

static ArchiveEntry save_bytes(const uint8_t *bytes, int count, int strategy) {
  return save_as("hits.npz", "x.npy", bytes, count, strategy);
}

// Noise in these bits, with copies from all over the window.
static void fill_with_noise(uint8_t *bytes, int count, uint8_t bits) {
  for (int at = 0; at + 8 <= count; at += 8) {
    const uint64_t random = sample_random(at), noise = random & UINT64_MAX / 255 * bits;
    const bool copied = at >= WINDOW_SIZE && bits != UINT8_MAX && random >> 62 == 0;
    memcpy(bytes + at, copied ? bytes + at - 8 - random % (WINDOW_SIZE - 8) : (const void *)&noise,
           8);
  }
}

TEST_CASE(every_kind_of_block_is_inflated_alike) {
  enum { PART = 4 * SPAN_PACKED, COUNT = 6 * PART };
  // Zeros overfill a span, and pure noise is stored as it is.
  uint8_t *bytes = NEW(test_pool, uint8_t, COUNT);
  fill_with_noise(bytes, PART, 0x3f);
  fill_with_noise(bytes + 4 * PART, PART / 2, UINT8_MAX);
  fill_with_noise(bytes + 9 * PART / 2, 3 * PART / 2, 0x1f);
  const char *expected = rf_text(test_pool, "%" PRIx64, hash_more((Hash){0}, bytes, COUNT).low);
  save_bytes(bytes, COUNT, Z_FIXED);
  assert_contains(agreed_outcome("hits.npz"), expected);
  const ArchiveEntry entry = save_bytes(bytes, COUNT, Z_DEFAULT_STRATEGY);
  assert_contains(agreed_outcome("hits.npz"), expected);
  for (int quarter = 1; quarter < 4; quarter++) {
    change_byte("hits.npz", entry.start + entry.packed * quarter / 4);
    assert_refusal(agreed_outcome("hits.npz"), "hits.npz: the data of x.npy are damaged");
    change_byte("hits.npz", entry.start + entry.packed * quarter / 4);
  }
}

// Without this the other tests would pass even if no guess ever held.
TEST_CASE(a_span_ends_where_the_next_finds_its_first_block) {
  enum { COUNT = 8 * SPAN_PACKED };
  uint8_t *bytes = NEW(test_pool, uint8_t, COUNT);
  fill_with_noise(bytes, COUNT, 0x3f);
  const ArchiveEntry entry = save_bytes(bytes, COUNT, Z_DEFAULT_STRATEGY);
  PackedSpan span;
  span_init(test_pool, &span,
            (Deflated){cache_new(test_pool, NULL), stamp_file(test_pool, "hits.npz"), entry.start,
                       entry.start + entry.packed, entry.size});
  for (int i = 1; i < 4; i++) {
    const int64_t previous_end = span.to;
    span.offset = entry.start + i * SPAN_PACKED;
    inflate_span(test_pool, &span);
    assert_true(span.size > SPAN_PACKED);
    if (i > 1) assert_int_equal(span.from, previous_end);
  }
}

static void read_first_value(void *context) {
  const StoredTable *table = ((Reading *)context)->table;
  read_raw(table, &table->columns[X], 0, 1, &(uint8_t){0});
}

TEST_CASE(a_large_array_gives_nothing_until_all_of_it_is_checked) {
  enum { COUNT = 33 << 20 };
  uint8_t *bytes = NEW(test_pool, uint8_t, COUNT);
  fill_with_noise(bytes + COUNT - SPAN_PACKED, SPAN_PACKED, UINT8_MAX);
  const ArchiveEntry entry = save_bytes(bytes, COUNT, Z_DEFAULT_STRATEGY);
  change_byte("hits.npz", entry.start + entry.packed - SPAN_PACKED / 2);
  for (int threads = 1; threads <= MANY; threads *= MANY) {
    Reading reading = {.path = "hits.npz", .threads = threads, .pool = rf_pool_new(test_pool)};
    open_table(&reading);
    rf_pool_clear(reading.pool); // while it is being inflated
    open_table(&reading);
    for (int reader = 0; reader < 2; reader++) {
      RfFailure failure;
      assert_false(rf_attempt(read_first_value, &reading, &failure));
      assert_int_equal(failure.status, STATUS_DAMAGED_FILE);
      assert_string_equal(failure.message, "hits.npz: the data of x.npy are damaged");
    }
    rf_pool_free(reading.pool);
  }
}

TEST_CASE(damage_that_is_found_late_ends_the_run) {
  const char *data = need_reference_data();
  enum { COUNT = 9 << 20 };
  uint8_t *bytes = NEW(test_pool, uint8_t, COUNT);
  for (int row = 0; row < COUNT; row++) bytes[row] = (uint8_t)(row >> 16);
  const ArchiveEntry entry = save_as("late.npz", "cell.npy energy.npy event.npy time.npy", bytes,
                                     COUNT, Z_DEFAULT_STRATEGY);
  // Among so many equal values, one changed bit may change none.
  for (int i = 0; i < 100; i++) change_byte("late.npz", entry.start + entry.packed / 2 + i);
  // Enough sound events come first for the run to begin.
  assert_refused("late.npz: the data of cell.npy are damaged",
                 "run cms-pf-hcal -g %s/cms-hcal -i %s/cms-hcal/ttbar/rechits.npz late.npz "
                 "--renumber --batch 8 --storage none -o a.db",
                 data, data);
  assert_int_equal(sql_int("a.db", "SELECT count(*) FROM runs WHERE status = 'failed'"), 1);
}

TEST_CASE(a_lack_of_temporary_room_is_named) {
  enum { COUNT = 1 << 20 };
  save_bytes(NEW(test_pool, uint8_t, COUNT), COUNT, Z_DEFAULT_STRATEGY);
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){COUNT / 2, before.rlim_max}), 0);
  const char *result = outcome("hits.npz", MANY);
  setrlimit(RLIMIT_FSIZE, &before);
  assert_contains(result, "failed: ");
  assert_contains(result, "set TMPDIR");
}

TEST_CASE(room_in_several_temporary_files_does_not_overlap) {
  FileCache *cache = cache_with_threads(test_pool, 3);
  int64_t offsets[8];
  for (int i = 0; i < COUNT_OF(offsets); i++) {
    offsets[i] = cache_reserve(cache, 10 << 20) + (5 << 20);
    cache_write(cache, offsets[i], &i, sizeof i);
  }
  for (int i = 0, found = 0; i < COUNT_OF(offsets); i++) {
    cache_read(cache, NULL, offsets[i], &found, sizeof found);
    assert_int_equal(found, i);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(a_border_may_fall_anywhere_in_awkward_lines),
                                     TEST(seeded_mixtures_of_lines_are_read_alike),
                                     TEST(the_first_fault_is_named_however_late_it_is),
                                     TEST(a_late_line_may_decide_for_the_whole_file),
                                     TEST(a_large_gzip_file_is_its_text_or_is_refused),
                                     TEST(every_kind_of_block_is_inflated_alike),
                                     TEST(a_span_ends_where_the_next_finds_its_first_block),
                                     TEST(a_large_array_gives_nothing_until_all_of_it_is_checked),
                                     TEST(damage_that_is_found_late_ends_the_run),
                                     TEST(a_lack_of_temporary_room_is_named),
                                     TEST(room_in_several_temporary_files_does_not_overlap)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
