// npz in every width and byte order, compressed or not, and what is wrong with it otherwise.
#include <zip.h>

#include "engine/source/files/archive.h"
#include "engine/source/files/npy.h"
#include "tests/input/sample.h"

typedef struct {
  const char *name, *type, *shape;
  const void *bytes;
  size_t size;
} Array;

#define ARRAY(name, type, Type, ...) \
  (Array) { name, type, "(2,)", (const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}) }

static void write_arrays(zipFile zip, int method, int count, const Array *arrays) {
  for (const Array *array = arrays; array < arrays + count; array++) {
    const char *dictionary =
        rf_text(test_pool, "{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", array->type,
                array->shape);
    const uint16_t length = (uint16_t)strlen(dictionary);
    // NumPy too writes zip64 headers, however small the array.
    zipOpenNewFileInZip64(zip, rf_text(test_pool, "%s.npy", array->name), NULL, NULL, 0, NULL, 0,
                          NULL, method, method ? Z_BEST_SPEED : 0, true);
    zipWriteInFileInZip(zip, "\x93NUMPY\1\0", 8);
    zipWriteInFileInZip(zip, &length, sizeof length);
    zipWriteInFileInZip(zip, dictionary, length);
    zipWriteInFileInZip(zip, array->bytes, (unsigned)array->size);
    zipCloseFileInZip(zip);
  }
  assert_int_equal(zipClose(zip, NULL), ZIP_OK);
}

static void save(int method, int count, const Array *arrays) {
  write_arrays(zipOpen64("hits.npz", APPEND_STATUS_CREATE), method, count, arrays);
}

// Saves two rows with this array among the others, both ways, which must agree.
static const char *describe_with(Array array) {
  Array arrays[] = {ARRAY("x", "'<f4'", float, 1, -2), ARRAY("module", "'<u2'", uint16_t, 0, 1),
                    array};
  int count = COUNT_OF(arrays);
  for (int i = 0; i < 2; i++)
    if (strcasecmp(arrays[i].name, array.name) == 0) arrays[i] = arrays[--count];
  save(Z_DEFLATED, count, arrays);
  const char *result = describe("hits.npz");
  save(0, count, arrays);
  assert_string_equal(describe("hits.npz"), result);
  return result;
}

TEST_CASE(every_width_and_byte_order_gives_the_same_result) {
  const Array forms[] = {
      ARRAY("X", "'<f8'", double, 1, -2),
      ARRAY("x", "'<f2'", uint16_t, 0x3c00, 0xc000),
      ARRAY("x", "'>f4'", uint8_t, 0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0),
      ARRAY("x", "'>i2'", uint8_t, 0, 1, 0xff, 0xfe),
      ARRAY("x", "'|i1'", int8_t, 1, -2),
      ARRAY("x", "'<i4'", int32_t, 1, -2),
      ARRAY("module", "'|b1'", uint8_t, 0, 1),
      ARRAY("module", "'<u4'", uint32_t, 0, 1),
      ARRAY("module", "'<i8'", int64_t, 0, 1),
      ARRAY("module", "'<u8'", uint64_t, 0, 1),
      ARRAY("module", "'<f8'", double, 0, 1),
      ARRAY("event", "'<f4'", float, 0, -0.0F),
      {"x", "'<f4'", "(2, 1)", (const float[]){1, -2}, 8},
      {"unread", "'|O'", "()", "pickle", 6},
  };
  for (int i = 0; i < COUNT_OF(forms); i++)
    assert_string_equal(describe_with(forms[i]), "0: 1/0 -2/1");
  assert_string_equal(describe_with(ARRAY("event", "'<u8'", uint64_t, INT64_MAX, INT64_MAX - 1)),
                      "9223372036854775806: -2/1; 9223372036854775807: 1/0");
}

TEST_CASE(values_that_do_not_fit_are_named) {
  assert_refusal(describe_with(ARRAY("x", "'<f4'", float, 1, NAN)),
                 "hits.npz (event 0, row 1): column 'x' is nan");
  assert_refusal(describe_with(ARRAY("x", "'<f4'", float, -INFINITY, 1)), "row 0|-inf");
  assert_refusal(describe_with(ARRAY("x", "'<f2'", uint16_t, 0, 0x7c00)), "row 1|inf");
  assert_refusal(describe_with(ARRAY("x", "'<f8'", double, 1, 1e39)), "row 1|1e+39");
  assert_refusal(describe_with(ARRAY("weight", "'<f8'", double, 1, (double)NAN)), "row 1|nan");
  assert_refusal(describe_with(ARRAY("module", "'<i4'", int32_t, 1, 65536)), "row 1|65536");
  assert_refusal(describe_with(ARRAY("module", "'<i2'", int16_t, -1, 1)), "row 0|is -1");
  assert_refusal(describe_with(ARRAY("module", "'<f4'", float, 1, 1.5F)), "row 1|1.5|whole");
  assert_refusal(describe_with(ARRAY("particle", "'<f8'", double, 1, 0x1p60)), "row 1|exact");
  assert_refusal(describe_with(ARRAY("event", "'<u8'", uint64_t, 1, UINT64_MAX)), "row 1|'event'");
}

TEST_CASE(arrays_that_are_no_columns_are_named) {
  const float values[4] = {0};
  assert_refusal(describe_with((Array){"x", "'<f4'", "(2, 2)", values, 16}), "'x'|dimensions");
  assert_refusal(describe_with((Array){"x", "'<f4'", "(3,)", values, 12}), "has 2 values|has 3");
  assert_refusal(describe_with((Array){"x", "'<f4'", "(2,)", values, 7}), "'x'|cut short");
  assert_refusal(describe_with((Array){"x", "'<U1'", "(2,)", values, 8}), "does not hold numbers");
  assert_refusal(describe_with((Array){"x", "'|O'", "(2,)", values, 8}), "does not hold numbers");
  assert_refusal(describe_with((Array){"x", "'<f16'", "(1,)", values, 16}), "over 64 bits");
  assert_refusal(describe_with((Array){"x", "[('a', '<f4')]", "(2,)", values, 8}), "named fields");
  save(0, 1, &ARRAY("arr_0", "'<f4'", float, 1, 2));
  assert_refusal(describe("hits.npz"), "hits.npz: no column 'x'|arr_0");
}

TEST_CASE(padding_may_follow_an_archive_but_no_other_archive) {
  const Array arrays[] = {ARRAY("x", "'<f4'", float, 1, 2),
                          ARRAY("module", "'<u2'", uint16_t, 3, 4),
                          ARRAY("event", "'<i4'", int32_t, 5, 6)};
  save(0, COUNT_OF(arrays), arrays);
  succeed("head -c 512 /dev/zero | cat hits.npz - >padded.npz; cat hits.npz hits.npz >two.npz;"
          " head -c 100 hits.npz | cat hits.npz - >cut.npz");
  assert_string_equal(describe("padded.npz"), describe("hits.npz"));
  assert_refusal(describe("two.npz"), "two.npz|appended");
  assert_refusal(describe("cut.npz"), "cut.npz|appended");
}

TEST_CASE(a_damaged_archive_is_refused_or_unharmed) {
  const Array arrays[] = {ARRAY("x", "'<f4'", float, 1, 2),
                          ARRAY("module", "'<u2'", uint16_t, 3, 4),
                          ARRAY("event", "'<i4'", int32_t, 5, 6)};
  save(0, COUNT_OF(arrays), arrays);
  assert_damage_is_noticed("hits.npz");
  save(Z_DEFLATED, COUNT_OF(arrays), arrays);
  assert_damage_is_noticed("hits.npz");
}

TEST_CASE(arrays_may_lie_beyond_4_gib) {
  const Array arrays[] = {ARRAY("x", "'<f4'", float, 1, 2),
                          ARRAY("module", "'<u2'", uint16_t, 3, 4)};
  succeed("truncate -s 5G hits.npz"); // a hole, which takes no room
  write_arrays(zipOpen64("hits.npz", APPEND_STATUS_CREATEAFTER), 0, COUNT_OF(arrays), arrays);
  assert_string_equal(describe("hits.npz"), "0: 1/3 2/4");
}

// Writes two arrays of two rows, from this offset on.
static void save_with_our_writer(int64_t offset) {
  ArchiveWriter writer = {.pool = test_pool, .file = fopen("hits.npz", "wb")};
  assert_int_equal(fseeko(writer.file, offset, SEEK_SET), 0);
  static const char *const names[] = {"x.npy", "module.npy"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    char header[NPY_WRITTEN_HEADER];
    npy_format(header, TYPE_I32, 2);
    archive_add_entry(&writer, names[i]);
    archive_write(&writer, header, sizeof header);
    archive_write(&writer, (int32_t[]){1 + i, 3 + i}, 2 * sizeof(int32_t));
  }
  archive_finish(&writer);
  assert_int_equal(fclose(writer.file), 0);
}

TEST_CASE(written_archives_are_read_back_also_beyond_4_gib) {
  save_with_our_writer(0);
  assert_string_equal(describe("hits.npz"), "0: 1/2 3/4");
  save_with_our_writer((int64_t)5 << 30);
  assert_string_equal(describe("hits.npz"), "0: 1/2 3/4");
}

TEST_CASE(expansion_has_a_limit) {
  enum { ROWS = 17000000 };
  const void *zeros = NEW(test_pool, float, ROWS);
  save(Z_DEFLATED, 2,
       (Array[]){{"x", "'<f4'", "(17000000,)", zeros, sizeof(float) * ROWS},
                 {"module", "'<u2'", "(2,)", zeros, 4}});
  assert_refusal(describe("hits.npz"), "hits.npz|64 MB|200 times");
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(every_width_and_byte_order_gives_the_same_result),
                                     TEST(values_that_do_not_fit_are_named),
                                     TEST(arrays_that_are_no_columns_are_named),
                                     TEST(padding_may_follow_an_archive_but_no_other_archive),
                                     TEST(a_damaged_archive_is_refused_or_unharmed),
                                     TEST(arrays_may_lie_beyond_4_gib),
                                     TEST(written_archives_are_read_back_also_beyond_4_gib),
                                     TEST(expansion_has_a_limit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
