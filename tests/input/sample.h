// Small data sets of two made-up tables, `hits` and an optional `truth`, opened in this process.
#pragma once

#include "engine/source/files/table_file.h"
#include "tests/support/support.h"

#define SAMPLE_COLUMNS(COLUMN) \
  COLUMN(float, x, "", "required") \
  COLUMN(uint16_t, module, "", "required") \
  COLUMN(int64_t, particle, "", "or particle_id") \
  COLUMN(double, weight, "", "") \
  COLUMN(int32_t, row, "", "in the file")

enum { SAMPLE_X, SAMPLE_MODULE, SAMPLE_PARTICLE, SAMPLE_WEIGHT, SAMPLE_ROW };

extern const RfTableType sample_type;
extern const RfFileTable sample_hits, sample_truth;

// A request for these paths, separated by spaces, and both tables.
DatasetRequest sample_request(const char *inputs);

// All of a data set's hits, as "EVENT: X/MODULE X/MODULE; EVENT: ...", with any further columns;
// or the message, after "refused: " or "failed: ", if it cannot be read.
const char *describe_request(DatasetRequest request);
const char *describe(const char *inputs);
const char *describe_failure(const RfFailure *failure);

// Expects a refusal that holds each of the pieces, which '|' separates.
void assert_refusal(const char *description, const char *pieces);

// Cuts a small file at every length and changes each of its bytes: it must be refused, or read as
// before.
void assert_damage_is_noticed(const char *path);

// The same bits for the same seed.
uint64_t sample_random(int seed);

// `event` is a position in dataset_events().
static inline FileRows rows_at(const Dataset *dataset, int table, int64_t event) {
  return rows_of_event(dataset_events(dataset, &(int64_t){0}) + event, table);
}

static inline int32_t dataset_rows(const Dataset *dataset, int table, int64_t event) {
  return (int32_t)rows_at(dataset, table, event).rows.count;
}

static inline void dataset_read(const Dataset *dataset, int table, int64_t event, int column,
                                RfValueType type, void *values) {
  const FileRows found = rows_at(dataset, table, event);
  if (found.rows.count) table_file_read(found.file, &found.rows, column, type, values);
}

static inline const char *dataset_place(RfPool *pool, const Dataset *dataset, int table,
                                        int64_t event, int32_t row) {
  const FileRows found = rows_at(dataset, table, event);
  return table_file_place(pool, found.file, &found.rows, row);
}
