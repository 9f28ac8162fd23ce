#include "engine/source/from_memory.h"

#include "engine/source/files/links.h"
#include "engine/source/files/locate.h"
#include "engine/source/files/survey.h"
#include "engine/source/geometry.h"
#include "engine/source/stored_parts.h"

typedef struct PushedShape {
  bool present;
  RfColumnSet columns;
  const char *place;
} PushedShape;

// One source's part of a pushed event.
typedef struct {
  TableFile *const *tables; // NULL where an optional one is missing
  int64_t position;         // in its batch
} Part;

// NODE.TABLE is for that source alone, and comes before TABLE.
static const MemoryTable *find_table(RfPool *pool, const Feed *feed, const MemoryBatch *batch,
                                     const TableRequest *request) {
  const char *name = table_stem(request);
  const char *own = rf_text(pool, "%s.%s", feed->source, name);
  const int found = rf_find_name(batch->names, rf_find_name(batch->names, own) >= 0 ? own : name);
  if (found >= 0) return &batch->tables[found];
  if (request->table->optional) return NULL;
  rf_fail(RF_USAGE, "the pushed batch has no list of structs '%s' for the source '%s'; %s", name,
          feed->source, rf_suggest(pool, name, batch->names));
}

static TableFile **open_tables(RfPool *pool, const Feed *feed, const MemoryBatch *batch) {
  TableFile **tables = NEW(pool, TableFile *, feed->event_tables.count);
  for (int t = 0; t < feed->event_tables.count; t++) {
    const MemoryTable *table = find_table(pool, feed, batch, &feed->requests[t]);
    if (table) tables[t] = open_memory_table(pool, &feed->requests[t], table, 1);
  }
  follow_links(pool, feed->event_tables.count, feed->requests, tables);
  return tables;
}

void survey_pushed(RfPool *pool, const Feed *feed, const MemoryBatch *first, Survey *survey) {
  survey_memory_table(pool, find_table(pool, feed, first, feed->requests), survey);
}

void open_pushed(Feed *feed, const MemoryBatch *first) {
  RfPool *pool = feed->all->pool, *scratch = rf_pool_new(pool);
  TableFile **tables = open_tables(scratch, feed, first);
  feed->pushed = NEW(pool, PushedShape, feed->event_tables.count);
  for (int t = 0; t < feed->event_tables.count; t++)
    if (tables[t])
      feed->pushed[t] =
          (PushedShape){true, tables[t]->columns, rf_text(pool, "%s", tables[t]->input.path)};
  rf_pool_free(scratch);
}

static void check_like_first(RfPool *pool, const Feed *feed, int t, const TableFile *table) {
  const PushedShape *first = &feed->pushed[t];
  if (first->present != (table != NULL))
    rf_fail(RF_USAGE, "the pushed batch %s the table '%s', unlike the first; run them separately",
            table ? "has" : "lacks", table_stem(&feed->requests[t]));
  if (!table || table->columns == first->columns) return;
  const RfNames differing =
      rf_column_names(pool, table->request->table->type, table->columns ^ first->columns);
  rf_fail(RF_USAGE,
          "%s has other columns than in the first batch: only one has %s; run them separately",
          table->input.path, rf_join_names(pool, differing, ", "));
}

EventList pushed_events(RfPool *pool, const Feeds *feeds, const MemoryBatch *batch) {
  const EventList events = {batch->n_events, NEW(pool, Event, batch->n_events)};
  const void **parts = NEW(pool, const void *, events.count * feeds->count);
  for (int64_t e = 0; e < events.count; e++)
    events.items[e] = (Event){batch->numbers[e], "memory", .parts = parts + e * feeds->count};
  for (const Feed *feed = feeds->items; feed < feeds->items + feeds->count; feed++) {
    TableFile **tables = open_tables(pool, feed, batch);
    for (int t = 0; t < feed->event_tables.count; t++) check_like_first(pool, feed, t, tables[t]);
    Part *own = NEW(pool, Part, events.count);
    for (int64_t e = 0; e < events.count; e++) {
      own[e] = (Part){tables, e};
      parts[e * feeds->count + feed->position] = &own[e];
    }
  }
  return events;
}

static const PushedShape *shape_of(const Provider *provider, const RfFileTable *table) {
  const int t = rf_find_name(provider->feed->event_tables, table->name);
  return t >= 0 && provider->feed->pushed[t].present ? &provider->feed->pushed[t] : NULL;
}

static bool find_columns(const Provider *provider, const RfFileTable *table, RfColumnSet *columns) {
  const PushedShape *shape = shape_of(provider, table);
  if (shape) *columns = shape->columns;
  return shape != NULL;
}

static FileRows find_rows(const Provider *provider, const void *part, const RfFileTable *table) {
  const Part *event = part;
  const TableFile *file = event->tables[shape_of(provider, table) - provider->feed->pushed];
  return (FileRows){file, file->index.events[event->position]};
}

static const char *place(const Provider *provider, RfPool *pool, const void *part,
                         const RfFileTable *table, int32_t row) {
  const PushedShape *shape = shape_of(provider, table);
  if (!shape || !part) return shape ? shape->place : NULL;
  const FileRows event = find_rows(provider, part, table);
  return table_file_place(pool, event.file, &event.rows, row);
}

Provider *provide_memory(RfPool *pool, const Node *source, Feed *feed) {
  static const ProviderKind memory = {find_columns,        fetch_stored,        count_stored_rows,
                                      read_stored_column,  find_rows,           place,
                                      find_geometry_table, geometry_table_place};
  return rf_pool_copy(pool, &(Provider){&memory, source, feed}, sizeof(Provider));
}
