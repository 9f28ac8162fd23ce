#include "engine/sink/arrow_output.h"

#include <stdlib.h>

#include "engine/sink/flat_tables.h"

// ---- Arrays and schemas that share one batch ----

// A host may move any child out and release it apart, so every one retains the batch.
typedef struct ExportedBatch {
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

static void set_null(const Flattener *flattener, struct ArrowArray *array, int64_t row) {
  const size_t bytes = (size_t)array->length / 8 + 1;
  if (array->null_count++ == 0)
    array->buffers[0] = memset(shared_memory(flattener, bytes), 0xff, bytes);
  ((uint8_t *)array->buffers[0])[row / 8] &= (uint8_t) ~(1U << row % 8);
}

static Pair *text_column(const Flattener *flattener, const char *name, int count,
                         const char **texts) {
  Pair *column = new_pair(flattener->batch->pool, name, "u", count, 3);
  int32_t *offsets = shared_memory(flattener, ((size_t)count + 1) * sizeof *offsets);
  for (int i = 0; i < count; i++) offsets[i + 1] = offsets[i] + (texts[i] ? strlen(texts[i]) : 0);
  char *characters = shared_memory(flattener, (size_t)offsets[count] + 1);
  for (int i = 0; i < count; i++)
    if (texts[i])
      stpcpy(characters + offsets[i], texts[i]);
    else
      set_null(flattener, &column->array, i);
  column->array.buffers[1] = offsets;
  column->array.buffers[2] = characters;
  return column;
}

static void add_event_columns(const Flattener *flattener, Pair *events) {
  RfPool *pool = flattener->batch->pool;
  const BatchRecord *record = &flattener->batch->record;
  const int n = record->n_events;
  int64_t *numbers = shared_memory(flattener, (size_t)n * sizeof *numbers);
  const char **statuses = NEW(pool, const char *, n), **messages = NEW(pool, const char *, n);
  const char **hashes = NEW(pool, const char *, n);
  char *digits = NEW(pool, char, n *HASH_TEXT_SIZE);
  for (int e = 0; e < n; e++, digits += HASH_TEXT_SIZE) {
    const EventRecord *event = &record->events[e];
    numbers[e] = event->number;
    statuses[e] = event->failure ? "failed" : "done";
    messages[e] = event->failure;
    hash_to_text(event->hash, digits);
    hashes[e] = event->failure || !flattener->batch->options.hashed ? NULL : digits;
  }
  add_child(pool, events, number_column(pool, "event", TYPE_I64, n, numbers));
  add_child(pool, events, text_column(flattener, "status", n, statuses));
  add_child(pool, events, text_column(flattener, "message", n, messages));
  add_child(pool, events, text_column(flattener, "hash", n, hashes));

  const RfNames key = record->events[0].key.names;
  for (int i = 0; i < key.count; i++) {
    int64_t *values = shared_memory(flattener, (size_t)n * sizeof *values);
    for (int e = 0; e < n; e++)
      values[e] = i < record->events[e].key.names.count ? record->events[e].key.values[i] : -1;
    add_child(pool, events,
              number_column(pool, rf_text(pool, "key_%s", key.items[i]), TYPE_I64, n, values));
  }
}

// ---- Tables ----

// The columns are the database's, and then `event`. A table that several nodes store is called
// NODE.TABLE.
static Pair *table_column(const Flattener *flattener, const FlatTable *flat, int output) {
  const Batch *batch = flattener->batch;
  const Graph *graph = batch->graph;
  RfPool *pool = batch->pool;
  const Layout layout = flat->layout;
  const int32_t n_rows = flat->rows.count;
  Pair *table = new_pair(pool, "item", "+s", n_rows, 1);
  for (int i = 0; i < layout.n_fields; i++) {
    const RfColumn *about = &layout.fields[i].column;
    Pair *column = number_column(pool, about->name, about->type, n_rows, flat->columns[i]);
    const bool has_nulls = layout.fields[i].role == ROLE_NULLABLE && !batch->options.stays_on_gpu;
    for (int32_t row = 0; has_nulls && row < n_rows; row++)
      if (rf_integer_at(about->type, flat->columns[i], row) == -1)
        set_null(flattener, &column->array, row);
    add_child(pool, table, column);
  }
  add_child(pool, table, number_column(pool, "event", TYPE_I64, n_rows, flat->events));
  for (int i = 0; i < layout.n_keys; i++) table->schema.children[i]->flags = 0;
  const char *name = layout.table;
  for (int s = 0; s < graph->n_stored; s++)
    if (s != output && rf_same_text(graph->stored[s].product->type->name, layout.table))
      name = rf_text(pool, "%s.%s", layout.node, layout.table);
  Pair *list = new_pair(pool, name, "+l", flat->rows.n_events, 2);
  list->array.buffers[1] = flat->rows.offsets;
  add_child(pool, list, table);
  return list;
}

static void export_batch(void *machine, Batch *batch, int thread) {
  const Flattener flattener = {machine, batch, thread};
  const FlatTable *tables = flatten_tables(&flattener);
  Pair *events = new_pair(batch->pool, "", "+s", batch->record.n_events, 1);
  add_event_columns(&flattener, events);
  for (int s = 0; s < batch->graph->n_stored; s++)
    add_child(batch->pool, events, table_column(&flattener, &tables[s], s));
  batch->exported = events;
}

BatchHook arrow_hook(Machine *machine) { return (BatchHook){export_batch, machine}; }

static void take(Sink *sink, Batch *batch) {
  const ArrowSink *to = (ArrowSink *)sink;
  if (!batch->exported) export_batch(to->machine, batch, 0);
  Pair *events = batch->exported;
  if (to->schema && !copy_schema(&events->schema, to->schema))
    rf_fail(RF_FAILED, "out of host memory");
  hand_over(&events->array, batch);
  const bool on_gpu = batch->options.stays_on_gpu;
  *to->events = (struct ArrowDeviceArray){
      events->array, .device_id = on_gpu ? to->machine->backend.ordinal : -1,
      .device_type = on_gpu ? ARROW_DEVICE_CUDA : ARROW_DEVICE_CPU};
}

ArrowSink arrow_sink(Machine *machine, struct ArrowSchema *schema,
                     struct ArrowDeviceArray *events) {
  return (ArrowSink){{take, NULL}, machine, schema, events};
}
