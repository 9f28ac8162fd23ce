#include "engine/sink/arrow_output.h"

#include <stdlib.h>

#include "engine/sink/description.h"
#include "engine/store/layout.h"

// ---- Arrays and schemas that share one batch ----

// A host may move any child out and release it apart, so every one retains the batch.
typedef struct {
  struct ArrowArray array;
  struct ArrowSchema schema;
} Pair;

static void release_array(struct ArrowArray *array) {
  for (int64_t i = 0; i < array->n_children; i++)
    if (array->children[i]->release) array->children[i]->release(array->children[i]);
  array->release = NULL;
  batch_release(array->private_data);
}

static void release_schema(struct ArrowSchema *schema) {
  for (int64_t i = 0; i < schema->n_children; i++)
    if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
  schema->release = NULL;
  free(schema->private_data);
}

static Pair *new_pair(RfPool *pool, const char *name, const char *format, int64_t length,
                      int n_buffers) {
  Pair *pair = NEW(pool, Pair, 1);
  pair->schema = (struct ArrowSchema){.format = format, .name = name, .flags = ARROW_FLAG_NULLABLE};
  pair->array = (struct ArrowArray){
      .length = length, .n_buffers = n_buffers, .buffers = NEW(pool, const void *, n_buffers)};
  return pair;
}

static void add_child(RfPool *pool, Pair *parent, Pair *child) {
  *APPEND(pool, parent->array.children, parent->array.n_children) = &child->array;
  *APPEND(pool, parent->schema.children, parent->schema.n_children) = &child->schema;
}

static void hand_over(struct ArrowArray *array, Batch *batch) {
  for (int64_t i = 0; i < array->n_children; i++) hand_over(array->children[i], batch);
  array->private_data = batch_retain(batch);
  array->release = release_array;
}

// A schema is often kept for long, and so has memory of its own. False if there is none.
static bool copy_schema(const struct ArrowSchema *from, struct ArrowSchema *to) {
  const size_t n = (size_t)from->n_children;
  struct ArrowSchema *children =
      malloc(n * (sizeof *children + sizeof(void *)) + strlen(from->name) + 1);
  if (!children) return false;
  struct ArrowSchema **pointers = (struct ArrowSchema **)(children + n);
  *to = (struct ArrowSchema){.format = from->format,
                             .name = memcpy(pointers + n, from->name, strlen(from->name) + 1),
                             .flags = from->flags,
                             .children = pointers,
                             .release = release_schema,
                             .private_data = children};
  for (size_t i = 0; i < n; i++, to->n_children++) {
    pointers[i] = &children[i];
    if (copy_schema(from->children[i], &children[i])) continue;
    release_schema(to);
    return false;
  }
  return true;
}

// ---- Columns ----

const char *arrow_format(RfValueType type) {
  static const char *const formats[] = {
      [TYPE_I8] = "c",  [TYPE_U8] = "C",  [TYPE_I16] = "s", [TYPE_U16] = "S", [TYPE_I32] = "i",
      [TYPE_U32] = "I", [TYPE_I64] = "l", [TYPE_U64] = "L", [TYPE_F32] = "f", [TYPE_F64] = "g"};
  return formats[type];
}

static Pair *number_column(RfPool *pool, const char *name, RfValueType type, int64_t length,
                           const void *values) {
  Pair *column = new_pair(pool, name, arrow_format(type), length, 2);
  column->array.buffers[1] = values;
  return column;
}

static void set_null(RfPool *pool, struct ArrowArray *array, int64_t row) {
  const size_t bytes = (size_t)array->length / 8 + 1;
  if (array->null_count++ == 0) array->buffers[0] = memset(NEW(pool, uint8_t, bytes), 0xff, bytes);
  ((uint8_t *)array->buffers[0])[row / 8] &= (uint8_t) ~(1U << row % 8);
}

static Pair *text_column(RfPool *pool, const char *name, int count, const char **texts) {
  Pair *column = new_pair(pool, name, "u", count, 3);
  int32_t *offsets = NEW(pool, int32_t, count + 1);
  for (int i = 0; i < count; i++) offsets[i + 1] = offsets[i] + (texts[i] ? strlen(texts[i]) : 0);
  char *characters = NEW(pool, char, offsets[count] + 1);
  for (int i = 0; i < count; i++)
    if (texts[i])
      stpcpy(characters + offsets[i], texts[i]);
    else
      set_null(pool, &column->array, i);
  column->array.buffers[1] = offsets;
  column->array.buffers[2] = characters;
  return column;
}

static void add_event_columns(RfPool *pool, Pair *events, const BatchRecord *record) {
  const int n = record->n_events;
  int64_t *numbers = NEW(pool, int64_t, n);
  const char **statuses = NEW(pool, const char *, n), **messages = NEW(pool, const char *, n);
  const char **hashes = NEW(pool, const char *, n);
  char *digits = NEW(pool, char, n *HASH_TEXT_SIZE);
  for (int e = 0; e < n; e++, digits += HASH_TEXT_SIZE) {
    const EventRecord *event = &record->events[e];
    numbers[e] = event->number;
    statuses[e] = event->failure ? "failed" : "done";
    messages[e] = event->failure;
    hash_to_text(event->hash, digits);
    hashes[e] = event->failure ? NULL : digits;
  }
  add_child(pool, events, number_column(pool, "event", TYPE_I64, n, numbers));
  add_child(pool, events, text_column(pool, "status", n, statuses));
  add_child(pool, events, text_column(pool, "message", n, messages));
  add_child(pool, events, text_column(pool, "hash", n, hashes));

  const RfNames key = record->events[0].key.names;
  for (int i = 0; i < key.count; i++) {
    int64_t *values = NEW(pool, int64_t, n);
    for (int e = 0; e < n; e++)
      values[e] = i < record->events[e].key.names.count ? record->events[e].key.values[i] : -1;
    add_child(pool, events,
              number_column(pool, rf_text(pool, "key_%s", key.items[i]), TYPE_I64, n, values));
  }
}

// ---- Tables ----

// One stored table, for all events of a batch.
typedef struct {
  int n_events;
  Slice *slices;
  int32_t *offsets;
  const Slice *whole; // the first slice, if the others follow it in the same table
} Listed;

static Listed list_rows(RfPool *pool, const BatchRecord *record, int output) {
  const int n = record->n_events;
  Listed rows = {n, NEW(pool, Slice, n), NEW(pool, int32_t, n + 1), NULL};
  bool adjacent = true;
  for (int e = 0; e < n; e++) {
    Slice *slice = &rows.slices[e];
    if (!record->events[e].failure) *slice = record->events[e].outputs[output];
    if (__builtin_add_overflow(rows.offsets[e], slice->count, &rows.offsets[e + 1]))
      rf_fail(RF_FAILED, "a batch has more than 2^31 rows of one table; use a smaller --batch");
    if (slice->count == 0) continue;
    if (!rows.whole) rows.whole = slice;
    adjacent &=
        slice->table == rows.whole->table && slice->first == rows.whole->first + rows.offsets[e];
  }
  if (!adjacent) rows.whole = NULL;
  return rows;
}

static const char *values_of(const Slice *slice, const Field *field) {
  return (const char *)slice->table->columns[field->source] +
         (size_t)slice->first * field->column.size;
}

static const void *field_values(RfPool *pool, const Listed *rows, const Field *field) {
  const bool numbered = field->role == ROLE_ROW_NUMBER;
  if (rows->whole && !numbered) return values_of(rows->whole, field);
  const size_t size = field->column.size;
  void *values = rf_pool_alloc(pool, (size_t)rows->offsets[rows->n_events], size);
  for (int e = 0; e < rows->n_events; e++) {
    const Slice *slice = &rows->slices[e];
    void *to = (char *)values + (size_t)rows->offsets[e] * size;
    for (int32_t row = 0; numbered && row < slice->count; row++) ((int32_t *)to)[row] = row;
    if (!numbered && slice->count) memcpy(to, values_of(slice, field), (size_t)slice->count * size);
  }
  return values;
}

// The columns are the database's. A table that several nodes store is called NODE.TABLE.
static Pair *table_column(RfPool *pool, const Batch *batch, int output) {
  const Graph *graph = batch->graph;
  const OutputRecord record = describe_output(&graph->stored[output]);
  const Layout layout = layout_of_output(pool, &record, false);
  const Listed rows = list_rows(pool, &batch->record, output);
  const int32_t n_rows = rows.offsets[rows.n_events];
  Pair *table = new_pair(pool, "item", "+s", n_rows, 1);
  for (const Field *field = layout.fields; field < layout.fields + layout.n_fields; field++) {
    const void *values = field_values(pool, &rows, field);
    Pair *column = number_column(pool, field->column.name, field->column.type, n_rows, values);
    for (int32_t row = 0; field->role == ROLE_NULLABLE && row < n_rows; row++)
      if (rf_integer_at(field->column.type, values, row) == -1) set_null(pool, &column->array, row);
    if (field->role <= ROLE_KEY) column->schema.flags = 0;
    add_child(pool, table, column);
  }
  const char *name = layout.table;
  for (int s = 0; s < graph->n_stored; s++)
    if (s != output && rf_same_text(describe_output(&graph->stored[s]).type->name, layout.table))
      name = rf_text(pool, "%s.%s", layout.node, layout.table);
  Pair *list = new_pair(pool, name, "+l", rows.n_events, 2);
  list->array.buffers[1] = rows.offsets;
  add_child(pool, list, table);
  return list;
}

static void take(Sink *sink, Batch *batch) {
  const ArrowSink *to = (ArrowSink *)sink;
  RfPool *pool = batch->pool;
  Pair *events = new_pair(pool, "", "+s", batch->record.n_events, 1);
  add_event_columns(pool, events, &batch->record);
  for (int s = 0; s < batch->graph->n_stored; s++)
    add_child(pool, events, table_column(pool, batch, s));
  if (to->schema && !copy_schema(&events->schema, to->schema))
    rf_fail(RF_FAILED, "out of host memory");
  hand_over(&events->array, batch);
  *to->events =
      (struct ArrowDeviceArray){events->array, .device_id = -1, .device_type = ARROW_DEVICE_CPU};
}

ArrowSink arrow_sink(struct ArrowSchema *schema, struct ArrowDeviceArray *events) {
  return (ArrowSink){{take, NULL}, schema, events};
}
