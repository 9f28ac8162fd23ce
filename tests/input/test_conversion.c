// The kernel that converts columns on a GPU must do as the host's reader does; here it runs on the
// CPU. And threads that share the search for a table's events must find those of one.
#include "engine/run/conversion.h"
#include "tests/input/sample.h"

static const double awkward_reals[] = {0,      -0.0,   1,       -1,          0.5,
                                       127,    128,    -129,    255,         256,
                                       32768,  65536,  0x1p24,  0x1p31,      -0x1p31,
                                       0x1p32, 0x1p53, -0x1p53, 0x1p63,      3e38,
                                       4e38,   1e-50,  1e308,   (double)NAN, (double)INFINITY};

// Around every power of two, and of either sign; the type's width cuts them off.
static uint64_t awkward_bits(RfValueType type, int nth) {
  const double real = awkward_reals[nth % COUNT_OF(awkward_reals)];
  uint64_t bits = ((uint64_t)1 << nth / 6 % 64) + (uint64_t)(nth % 3) - 1;
  if (nth % 6 >= 3) bits = -bits;
  if (type == TYPE_F32) bits = float_bits((float)real);
  if (type == TYPE_F64) memcpy(&bits, &real, sizeof bits);
  return bits;
}

static void assert_converts_alike(RfValueType from, RfValueType to, uint64_t bits, double scale) {
  const Encoding encoding = encoding_of(from);
  uint64_t expected = 0, found = 0, raw = bits;
  int64_t good = convert_values(encoding, &raw, 1, to, &expected);
  if (scale != 1) scale_values(to, &expected, good, scale);
  good = count_finite(to, &expected, good);

  const IntegerRange range = range_to_fit(encoding.kind, encoding_of(to));
  int32_t first_bad = INT32_MAX;
  convert_column(&(Launcher){TARGET_PLAIN}, 1,
                 &(ConversionArgs){&bits, &found, from, to, range.low, range.high,
                                   exact_below(encoding), scale, true, &first_bad});
  assert_int_equal(first_bad, good ? INT32_MAX : 0);
  if (good) assert_int_equal(found, expected);
}

TEST_CASE(the_kernel_converts_as_the_reader_does) {
  for (int from = TYPE_I8; from < TYPE_OPAQUE; from++)
    for (int to = TYPE_I8; to < TYPE_OPAQUE; to++)
      for (int nth = 0; nth < 6 * 64; nth++)
        for (int scaled = 0; scaled < 2; scaled++)
          assert_converts_alike((RfValueType)from, (RfValueType)to,
                                awkward_bits((RfValueType)from, nth), scaled ? 0.1 : 1);
}

enum { N_ROWS = 50 * ROWS_IN_BLOCK + 7, ROWS_IN_EVENT = 100003 };

static EventIndex index_of(const int8_t *numbers, int threads, bool *was_regrouped) {
  StoredColumn event = {"event", encoding_of(TYPE_I8), .memory = (const char *)numbers};
  StoredTable table = {cache_in_memory(test_pool), &(FileStamp){.path = "table"}, .n_rows = N_ROWS,
                       .n_columns = 1, .columns = &event};
  const EventIndex index = index_events(test_pool, &table, &(Grouping){&event, .threads = threads});
  *was_regrouped = !table.columns->memory;
  return index;
}

TEST_CASE(threads_find_the_events_that_one_finds) {
  int8_t *numbers = NEW(test_pool, int8_t, N_ROWS);
  for (int row = 0; row < N_ROWS; row++) numbers[row] = (int8_t)(row / ROWS_IN_EVENT * 7 % 37);
  for (int scattered = 0; scattered < 2; scattered++) {
    if (scattered) numbers[N_ROWS - 1] = numbers[0];
    bool regrouped;
    const EventIndex expected = index_of(numbers, 1, &regrouped);
    const EventIndex found = index_of(numbers, 3, &regrouped);
    assert_int_equal(regrouped, scattered);
    assert_int_equal(found.count, N_ROWS / ROWS_IN_EVENT + 1);
    assert_memory_equal(found.events, expected.events, (size_t)found.count * sizeof(EventRows));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(the_kernel_converts_as_the_reader_does),
                                     TEST(threads_find_the_events_that_one_finds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
