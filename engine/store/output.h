// Writes the rows of one stored output, plain or packed.
//
// Packed, an event's rows are their columns one after the other, in the layout's order and without
// padding. A batch's events share blobs of `packed_blocks`; `packed_events` says where each starts.
#pragma once

#include "engine/store/layout.h"

typedef struct OutputWriter OutputWriter;

// `output` is its position in EventRecord.outputs.
OutputWriter *output_writer_new(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout,
                                int output);
// Fields find their values by Field.source. Nothing is read from the batch after the call.
void output_writer_add(OutputWriter *writer, const BatchRecord *batch);
void output_writer_flush(OutputWriter *writer);

static inline size_t packed_size(const Field *field) {
  return field->role == ROLE_ROW_NUMBER ? 0 : field->column.size;
}
