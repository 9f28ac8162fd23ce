#include "tests/input/sample.h"

#include <inttypes.h>
#include <stdlib.h>

const RfTableType sample_type = {.name = "sample", COLUMNS(SAMPLE_COLUMNS)};
const RfFileTable sample_hits = {.name = "hits",
                                 .type = &sample_type,
                                 .required = "x module",
                                 .aliases = "particle=particle_id",
                                 .row_column = "row"};
const RfFileTable sample_truth = {
    .name = "truth", .type = &sample_type, .required = "particle", .optional = true};

DatasetRequest sample_request(const char *inputs) {
  static const TableRequest tables[] = {{.table = &sample_hits}, {.table = &sample_truth}};
  return (DatasetRequest){.inputs = rf_split_text(test_pool, inputs, " "),
                          .n_tables = COUNT_OF(tables),
                          .tables = tables,
                          .threads = 3};
}

typedef struct {
  DatasetRequest request;
  RfPool *pool;
  FILE *text;
} Description;

static void describe_event(const Description *description, const Dataset *dataset, int64_t event) {
  const int32_t n_rows = dataset_rows(dataset, 0, event);
  RfTable table = {0};
  FOR_COLUMNS (column, &sample_type, dataset_columns(dataset, 0)) {
    table.columns[column] = NEW(description->pool, int64_t, n_rows);
    dataset_read(dataset, 0, event, column, sample_type.columns[column].type,
                 table.columns[column]);
  }
  for (int32_t row = 0; row < n_rows; row++)
    FOR_COLUMNS (column, &sample_type, dataset_columns(dataset, 0)) {
      const RfValueType type = sample_type.columns[column].type;
      fputc(column ? '/' : ' ', description->text);
      if (rf_is_real(type))
        fprintf(description->text, "%.9g", rf_real_at(type, table.columns[column], row));
      else
        fprintf(description->text, "%" PRId64, rf_integer_at(type, table.columns[column], row));
    }
}

static void describe_events(void *context) {
  const Description *description = context;
  const Dataset *dataset = dataset_open(description->pool, &description->request);
  int64_t count = 0;
  const DatasetEvent *events = dataset_events(dataset, &count);
  for (int64_t event = 0; event < count; event++) {
    fprintf(description->text, "%s%" PRId64 ":", event ? "; " : "", events[event].number);
    describe_event(description, dataset, event);
  }
}

const char *describe_failure(const RfFailure *failure) {
  const bool refused = failure->status == RF_USAGE || failure->status == STATUS_DAMAGED_FILE;
  return rf_text(test_pool, "%s: %s", refused ? "refused" : "failed", failure->message);
}

const char *describe_request(DatasetRequest request) {
  char *result = NULL;
  size_t size = 0;
  Description description = {request, rf_pool_new(test_pool), open_memstream(&result, &size)};
  RfFailure failure;
  const bool read = rf_attempt(describe_events, &description, &failure);
  rf_pool_free(description.pool);
  fclose(description.text);
  rf_pool_defer(test_pool, free, result);
  return read ? result : describe_failure(&failure);
}

const char *describe(const char *inputs) { return describe_request(sample_request(inputs)); }

void assert_refusal(const char *description, const char *pieces) {
  assert_contains(description, "refused: ");
  assert_contains_all(description, pieces);
}

static const char *describe_bytes(const char *path, const char *bytes, size_t size) {
  remove(path);
  FILE *file = fopen(path, "wb");
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
  return describe(path);
}

void assert_damage_is_noticed(const char *path) {
  const char *whole = describe(path);
  char bytes[4096];
  FILE *file = fopen(path, "rb");
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  for (size_t at = 0; at < size; at++) {
    const char *result = describe_bytes(path, bytes, at);
    if (!strstr(result, "refused: ") && !rf_same_text(result, whole))
      fail_msg("cut at %zu: %s", at, result);
    bytes[at] ^= 0x10;
    result = describe_bytes(path, bytes, size);
    if (!strstr(result, "refused: ") && !rf_same_text(result, whole))
      fail_msg("changed at %zu: %s", at, result);
    bytes[at] ^= 0x10;
  }
}

uint64_t sample_random(int seed) { return hash_more((Hash){0}, &seed, sizeof seed).low; }
