// The host's side of the data: its own events, which it hands over as Arrow arrays, and the
// results.
#pragma once

#include <recoflow.h>
#include <stdio.h>

enum { MAX_EVENT_COLUMNS = 32 };

// One table of many events, a column at a time. Event e has rows offsets[e] to offsets[e + 1] - 1.
typedef struct {
  char table[64];
  int n_columns;
  char names[MAX_EVENT_COLUMNS][64];
  double *columns[MAX_EVENT_COLUMNS];
  int32_t n_events;
  int64_t *numbers;
  int32_t *offsets;
} Events;

// Reads TABLE.csv: a header, then rows of numbers that begin with the event's. Exits if it cannot.
Events *read_events(const char *path);
void free_events(Events *events);

// Describes some of the events, without a copy. The caller releases the schema, and the batch
// unless a run takes it over.
void make_batch(const Events *events, int32_t first, int32_t count, struct ArrowSchema *schema,
                struct ArrowDeviceArray *batch);

// Prints a line for each event, and one for each row of its tables.
void print_results(FILE *to, const struct ArrowSchema *schema, const struct ArrowArray *results);
