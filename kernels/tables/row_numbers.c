#include "kernels/tables/row_numbers.h"

#include "recoflow/team.h"

STEP void number_event(const RowNumberArgs *args, int32_t event) {
  const int32_t first = args->rows.offsets[event];
  FOR_GROUP (row, first, args->rows.offsets[event + 1]) args->numbers[row] = row - first;
}
GROUP_KERNEL(number_rows, RowNumberArgs, number_event, 256)
