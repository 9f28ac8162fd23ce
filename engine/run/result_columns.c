#include "engine/run/result_columns.h"

#include "recoflow/gather.h"

// A number that stands for no row, such as -1, stays as it is.
STEP void look_up_identifier(const IdentifierArgs *args, int32_t row) {
  const int32_t number = args->numbers[row];
  args->values[row] = number < 0 ? number : args->identifiers[number];
}

ITEM_KERNEL(look_up_identifiers, IdentifierArgs, look_up_identifier)

STEP void fill_segment(const SegmentArgs *args, int32_t number) {
  const Segment segment = args->segments[number];
  if (segment.kind == SEGMENT_EVENT)
    FOR_GROUP (row, 0, segment.count) ((int64_t *)segment.to)[row] = segment.event;
  else if (segment.kind == SEGMENT_ROW_NUMBERS)
    FOR_GROUP (row, 0, segment.count) ((int32_t *)segment.to)[row] = row;
  else
    copy_rows(segment.to, segment.from, NULL, segment.size, segment.count);
}

GROUP_KERNEL(fill_segments, SegmentArgs, fill_segment, 256)

STEP void copy_selected_part(const SelectionArgs *args, int32_t item) {
  const int32_t column = item % args->n_columns, first = item / args->n_columns * SELECTED_AT_ONCE;
  const int32_t count = min_i32(SELECTED_AT_ONCE, args->to.count - first);
  const int32_t size = args->columns[column].size, *rows = args->rows + first;
  void *to = (char *)args->columns[column].to + (size_t)first * size;
  if (args->columns[column].from)
    copy_rows(to, args->columns[column].from, rows, size, count);
  else
    FOR_GROUP (i, 0, count)
      ((int32_t *)to)[i] = rows[i] - args->from.offsets[event_of(args->from, rows[i])];
}

GROUP_KERNEL(copy_selected, SelectionArgs, copy_selected_part, 256)
