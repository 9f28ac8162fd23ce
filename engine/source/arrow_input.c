#include "engine/source/arrow_input.h"

#include "engine/backend/gpu_memory.h"
#include "engine/source/files/arrow_field.h"

const MemoryTable *import_arrow_table(RfPool *pool, const char *name,
                                      const struct ArrowSchema *schema,
                                      const struct ArrowArray *array) {
  MemoryTable *table = NEW(pool, MemoryTable, 1);
  table->name = rf_text(pool, "%s", name);
  table->place = rf_text(pool, "the table '%s' in memory", name);
  import_columns(pool, field_rows(pool, schema, array, 0, array->length, table->place), table);
  return table;
}

static MemoryTable import_list(RfPool *pool, ArrowField list, const int64_t *numbers) {
  EventIndex *index = NEW(pool, EventIndex, 1);
  *index = (EventIndex){.count = list.count, .events = NEW(pool, EventRows, list.count)};
  MemoryTable table = {.name = rf_text(pool, "%s", name_of(list)),
                       .place = rf_text(pool, "the pushed table '%s'", name_of(list)),
                       .index = index};
  list.place = table.place;
  const int64_t null = first_null(list), start = offset_at(list, 0);
  if (null >= 0)
    rf_fail(RF_USAGE, "%s: event %lld has a null in place of a list; give an empty list",
            table.place, (long long)numbers[null]);
  for (int64_t e = 0; e < list.count; e++) {
    const int64_t first = offset_at(list, e), end = offset_at(list, e + 1);
    index->events[e] = (EventRows){numbers[e], first - start, end - first};
  }
  import_columns(pool, items_of(list), &table);
  return table;
}

static bool is_list_of_structs(ArrowField field) {
  return is_list(field.schema) && rf_same_text(field.schema->children[0]->format, "+s");
}

static int64_t *event_numbers(RfPool *pool, ArrowField events) {
  MemoryTable table = {.place = events.place};
  import_columns(pool, events, &table);
  const WantedColumn wanted = {rf_split_text(pool, "event", " "), .type = TYPE_I64};
  const StoredTable *stored = read_memory_table(pool, &table, 1, &wanted);
  if (!stored->columns->name || stored->entries)
    rf_fail(RF_USAGE, "%s: no column 'event', which gives each row its event's number",
            table.place);
  int64_t *numbers = NEW(pool, int64_t, events.count);
  const int64_t good = read_converted(stored, stored->columns, 0, events.count, TYPE_I64, numbers);
  if (good < events.count)
    reject_value(stored, stored->columns, good, TYPE_I64,
                 rf_text(pool, "%s, row %lld", table.place, (long long)good));
  return numbers;
}

const MemoryBatch *import_arrow_batch(RfPool *pool, const struct ArrowSchema *schema,
                                      const struct ArrowDeviceArray *events) {
  const char *place = "the pushed batch";
  const ArrowDeviceType type = events->device_type;
  if (type != ARROW_DEVICE_CPU && type != ARROW_DEVICE_CUDA_HOST && type != ARROW_DEVICE_CUDA)
    rf_fail(RF_USAGE,
            "%s: its device_type is %d; it must be in host memory (ARROW_DEVICE_CPU) or on a GPU "
            "(ARROW_DEVICE_CUDA)",
            place, type);
  if (type == ARROW_DEVICE_CUDA)
    check_gpu_memory(place, gpu_await((int)events->device_id, events->sync_event));
  else if (events->sync_event)
    rf_fail(RF_USAGE, "%s: wait for its sync_event before the push", place);
  const ArrowField rows = field_rows(pool, schema, &events->array, 0, events->array.length, place);
  MemoryBatch *batch = NEW(pool, MemoryBatch, 1);
  *batch = (MemoryBatch){.n_events = rows.count,
                         .numbers = event_numbers(pool, rows),
                         .tables = NEW(pool, MemoryTable, rows.array->n_children)};
  for (int64_t i = 0; i < rows.array->n_children; i++) {
    const ArrowField field = child_of(rows, i);
    if (!is_list_of_structs(field)) continue;
    if (rf_find_name(batch->names, name_of(field)) >= 0)
      rf_fail(RF_USAGE, "%s: the table '%s' is there twice", place, name_of(field));
    MemoryTable *table = &batch->tables[batch->names.count];
    *table = import_list(pool, field, batch->numbers);
    rf_add_name(pool, &batch->names, table->name);
  }
  return batch;
}
