#include "events.h"

#include <stdlib.h>
#include <string.h>

static void *resized(void *memory, size_t bytes) {
  memory = realloc(memory, bytes);
  if (!memory) abort();
  return memory;
}

// ---- Reading ----

static void refuse(const char *path, const char *cause) {
  fprintf(stderr, "%s: %s\n", path, cause);
  exit(RF_USAGE);
}

static void read_header(Events *events, const char *path, char *line) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  snprintf(events->table, sizeof events->table, "%.*s", (int)strcspn(name, "."), name);
  if (strncmp(line, "event,", strlen("event,")) != 0) refuse(path, "the first column is not event");
  for (name = strtok(line + strlen("event,"), ",\r\n"); name; name = strtok(NULL, ",\r\n")) {
    if (events->n_columns == MAX_EVENT_COLUMNS) refuse(path, "too many columns");
    snprintf(events->names[events->n_columns++], sizeof events->names[0], "%s", name);
  }
}

Events *read_events(const char *path) {
  FILE *file = fopen(path, "r");
  char line[4096], *at;
  if (!file || !fgets(line, sizeof line, file)) refuse(path, "cannot be read");
  Events *events = (Events *)memset(resized(NULL, sizeof(Events)), 0, sizeof(Events));
  read_header(events, path, line);
  for (int32_t row = 0, room = 0; fgets(line, sizeof line, file); row++) {
    if (row == room) {
      room = 2 * room + 1024;
      for (int c = 0; c < events->n_columns; c++)
        events->columns[c] = (double *)resized(events->columns[c], room * sizeof(double));
      events->numbers = (int64_t *)resized(events->numbers, room * sizeof(int64_t));
      events->offsets = (int32_t *)resized(events->offsets, (room + 1) * sizeof(int32_t));
      events->offsets[0] = 0;
    }
    const int64_t number = strtoll(line, &at, 10);
    if (row == 0 || number != events->numbers[events->n_events - 1])
      events->numbers[events->n_events++] = number;
    events->offsets[events->n_events] = row + 1;
    for (int c = 0; c < events->n_columns; c++) {
      if (*at != ',') refuse(path, "a row has too few numbers");
      events->columns[c][row] = strtod(at + 1, &at);
    }
  }
  fclose(file);
  return events;
}

void free_events(Events *events) {
  for (int c = 0; c < events->n_columns; c++) free(events->columns[c]);
  free(events->numbers);
  free(events->offsets);
  free(events);
}

// ---- To Arrow: struct<event: int64, TABLE: list<struct<COLUMN: float64, ...>>> ----

enum { BATCH, NUMBERS, LIST, ROWS, FIRST_COLUMN, N_PARTS = FIRST_COLUMN + MAX_EVENT_COLUMNS };

// The parts' children follow each other in the order above.
typedef struct {
  struct ArrowSchema parts[N_PARTS], *children[N_PARTS];
} Schemas;

typedef struct {
  struct ArrowArray parts[N_PARTS], *children[N_PARTS];
  const void *buffers[N_PARTS][2];
} Arrays;

// Only the outermost has private_data: recoflow never moves a child out.
static void release_schema(struct ArrowSchema *schema) {
  schema->release = NULL;
  free(schema->private_data);
}

static void release_array(struct ArrowArray *array) {
  array->release = NULL;
  free(array->private_data);
}

static void describe(Schemas *schemas, Arrays *arrays, int part, const char *name,
                     const char *format, int64_t length, const void *values) {
  struct ArrowSchema *schema = schemas->children[part] = &schemas->parts[part];
  struct ArrowArray *array = arrays->children[part] = &arrays->parts[part];
  schema->name = name;
  schema->format = format;
  schema->children = &schemas->children[part + 1];
  schema->release = release_schema;
  array->length = length;
  array->n_buffers = values ? 2 : 1; // the first would mark nulls
  array->buffers = arrays->buffers[part];
  array->buffers[1] = values;
  array->children = &arrays->children[part + 1];
  array->release = release_array;
}

void make_batch(const Events *events, int32_t first, int32_t count, struct ArrowSchema *schema,
                struct ArrowDeviceArray *batch) {
  Schemas *schemas = (Schemas *)memset(resized(NULL, sizeof(Schemas)), 0, sizeof(Schemas));
  Arrays *arrays = (Arrays *)memset(resized(NULL, sizeof(Arrays)), 0, sizeof(Arrays));
  const int32_t n_rows = events->offsets[events->n_events];
  describe(schemas, arrays, BATCH, "", "+s", count, NULL);
  describe(schemas, arrays, NUMBERS, "event", "l", events->n_events, events->numbers);
  describe(schemas, arrays, LIST, events->table, "+l", events->n_events, events->offsets);
  describe(schemas, arrays, ROWS, "item", "+s", n_rows, NULL);
  for (int c = 0; c < events->n_columns; c++)
    describe(schemas, arrays, FIRST_COLUMN + c, events->names[c], "g", n_rows, events->columns[c]);
  schemas->parts[BATCH].n_children = arrays->parts[BATCH].n_children = 2;
  schemas->parts[LIST].n_children = arrays->parts[LIST].n_children = 1;
  schemas->parts[ROWS].n_children = arrays->parts[ROWS].n_children = events->n_columns;

  *schema = schemas->parts[BATCH];
  schema->private_data = schemas;
  memset(batch, 0, sizeof *batch);
  batch->array = arrays->parts[BATCH];
  batch->array.offset = first;
  batch->array.private_data = arrays;
  batch->device_type = ARROW_DEVICE_CPU;
  batch->device_id = -1;
}

// ---- From Arrow ----

static double number_at(char format, const void *values, int64_t row) {
  switch (format) {
  case 'c':
    return ((const int8_t *)values)[row];
  case 'C':
    return ((const uint8_t *)values)[row];
  case 's':
    return ((const int16_t *)values)[row];
  case 'S':
    return ((const uint16_t *)values)[row];
  case 'i':
    return ((const int32_t *)values)[row];
  case 'I':
    return ((const uint32_t *)values)[row];
  case 'f':
    return (double)((const float *)values)[row];
  default:
    return ((const double *)values)[row];
  }
}

static void print_value(FILE *to, const struct ArrowSchema *schema, const struct ArrowArray *column,
                        int64_t row) {
  const uint8_t *valid = (const uint8_t *)column->buffers[0];
  const char format = schema->format[0];
  if (valid && !(valid[row / 8] >> row % 8 & 1)) {
    fputs(" null", to);
  } else if (format == 'u') {
    const int32_t *at = (const int32_t *)column->buffers[1] + row;
    fprintf(to, " %.*s", at[1] - at[0], (const char *)column->buffers[2] + at[0]);
  } else if (format == 'l' || format == 'L') {
    fprintf(to, " %lld", (long long)((const int64_t *)column->buffers[1])[row]);
  } else {
    fprintf(to, " %.17g", number_at(format, column->buffers[1], row));
  }
}

// Columns that are not lists.
static void print_row(FILE *to, const char *name, const struct ArrowSchema *schema,
                      const struct ArrowArray *rows, int64_t row) {
  fputs(name, to);
  for (int64_t c = 0; c < rows->n_children; c++)
    if (schema->children[c]->format[0] != '+')
      print_value(to, schema->children[c], rows->children[c], row);
  fputc('\n', to);
}

void print_results(FILE *to, const struct ArrowSchema *schema, const struct ArrowArray *results) {
  for (int64_t event = 0; event < results->length; event++) {
    print_row(to, "event", schema, results, event);
    for (int64_t c = 0; c < results->n_children; c++) {
      const struct ArrowSchema *table = schema->children[c];
      if (strcmp(table->format, "+l") != 0) continue;
      const int32_t *offsets = (const int32_t *)results->children[c]->buffers[1];
      for (int32_t row = offsets[event]; row < offsets[event + 1]; row++)
        print_row(to, table->name, table->children[0], results->children[c]->children[0], row);
    }
  }
}
