// Writes the rows of one stored output, plain or packed.
//
// Packed, an event's rows are their columns one after the other, in the layout's order and without
// padding. Many events share a blob of `packed_blocks`; `packed_events` says where each starts.
#pragma once

#include "engine/store/layout.h"

typedef struct OutputWriter OutputWriter;

OutputWriter *output_writer_new(Pool *pool, sqlite3 *db, int64_t run, const Layout *layout);
// Fields find their values by Field.source. Nothing is read from the slice after the call.
void output_writer_add(OutputWriter *writer, int64_t event, Slice slice);
void output_writer_flush(OutputWriter *writer);

static inline size_t packed_size(const Field *field) {
  return field->role == ROLE_ROW_NUMBER ? 0 : field->column.size;
}
