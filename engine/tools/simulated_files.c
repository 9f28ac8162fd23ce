#include "engine/tools/simulated_files.h"

#include "engine/base/threads.h"
#include "engine/config/pipeline.h"
#include "engine/source/feeds.h"
#include "engine/source/from_simulator.h"

enum { EVENTS_FOR_A_THREAD = 4 };

// Events that are simulated side by side, while the lot before them is written.
typedef struct {
  EventList events;
  RfPool **pools;
  const SimulatedTables **made;
} Lot;

typedef struct {
  const Simulated *simulated;
  TableWriter **writers, *listing;
  Lot ready, next;
} Saving;

static TableWriter *open_table(RfPool *pool, const SimulatedTable *made, Destination to) {
  const RfTableType *type = made->file->type;
  RfColumn columns[MAX_COLUMNS + 1] = {event_column};
  int count = made->file->kind == FILE_EVENTS;
  FOR_COLUMNS (column, type, filled_columns(&made->table, type)) {
    columns[count] = type->columns[column];
    columns[count++].name = rf_name_in_file(pool, made->file, type->columns[column].name);
  }
  return table_writer_open(pool, to, file_name_of(made->file), count,
                           rf_pool_copy(pool, columns, sizeof columns));
}

static void write_rows(RfPool *pool, TableWriter *writer, const SimulatedTable *made,
                       int64_t event) {
  const RfTableType *type = made->file->type;
  int64_t *numbers = NEW(pool, int64_t, made->table.rows.count);
  for (int32_t row = 0; row < made->table.rows.count; row++) numbers[row] = event;
  const void *values[MAX_COLUMNS + 1] = {numbers};
  int count = made->file->kind == FILE_EVENTS;
  FOR_COLUMNS (column, type, filled_columns(&made->table, type))
    values[count++] = made->table.columns[column];
  if (made->table.rows.count) table_writer_add(writer, made->table.rows.count, values);
}

static void write_lot(const Saving *saving, const Lot *lot) {
  const SimulatedTables *sample = saving->simulated->sample;
  for (int64_t e = 0; e < lot->events.count; e++) {
    const int64_t number = lot->events.items[e].number;
    for (int t = 0; t < sample->count; t++) {
      const SimulatedTable *made = find_simulated(lot->made[e], sample->tables[t].file);
      if (made) write_rows(lot->pools[e], saving->writers[t], made, number);
    }
    table_writer_add(saving->listing, 1, (const void *[]){&number});
    rf_pool_clear(lot->pools[e]);
  }
}

static void write_or_simulate(void *context, int64_t step) {
  const Saving *saving = context;
  const Lot *lot = &saving->next;
  if (step == 0)
    write_lot(saving, &saving->ready);
  else
    lot->made[step - 1] =
        simulate_event(lot->pools[step - 1], saving->simulated, lot->events.items[step - 1].number);
}

static Lot empty_lot(RfPool *pool, int size) {
  const Lot lot = {.pools = NEW(pool, RfPool *, size),
                   .made = NEW(pool, const SimulatedTables *, size)};
  for (int i = 0; i < size; i++) lot.pools[i] = rf_pool_new(pool);
  return lot;
}

static void write_events(RfPool *pool, const Simulated *simulated, EventList waiting, int n_threads,
                         Destination to) {
  const SimulatedTables *sample = simulated->sample;
  const int size = EVENTS_FOR_A_THREAD * n_threads;
  Saving saving = {simulated, NEW(pool, TableWriter *, sample->count), NULL, empty_lot(pool, size),
                   empty_lot(pool, size)};
  for (int t = 0; t < sample->count; t++)
    saving.writers[t] = open_table(pool, &sample->tables[t], to);
  // It keeps the events that have no rows.
  saving.listing = table_writer_open(pool, to, "events", 1, &event_column);
  while (waiting.count || saving.ready.events.count) {
    const int64_t count = waiting.count < size ? waiting.count : size;
    saving.next.events = (EventList){count, waiting.items};
    waiting = (EventList){waiting.count - count, waiting.items + count};
    parallel_for(n_threads, 1 + count, write_or_simulate, &saving);
    const Lot written = saving.ready;
    saving.ready = saving.next;
    saving.next = written;
  }
  for (int t = 0; t < sample->count; t++) table_writer_finish(saving.writers[t]);
  table_writer_finish(saving.listing);
}

static void write_geometry(RfPool *pool, const SimulatedTables *geometry, Destination to) {
  for (int t = 0; t < geometry->count; t++) {
    TableWriter *writer = open_table(pool, &geometry->tables[t], to);
    write_rows(pool, writer, &geometry->tables[t], 0);
    table_writer_finish(writer);
  }
}

const char *export_simulation(RfPool *pool, const Caller *caller, const RunOptions *options,
                              Destination to) {
  Graph *graph = graph_build(pool, caller->registry, load_pipeline(pool, options->pipeline),
                             options->settings);
  const int n_threads = usable_cores();
  Feeds *feeds = feeds_open(pool, graph, &options->events, (HostInput){0}, n_threads);
  feeds_attach(feeds, graph);
  RfNames reading = {0};
  for (int i = 0; i < feeds->count; i++) {
    const Node *source = find_node(graph, feeds->items[i].source);
    const char *own =
        feeds->count > 1 ? rf_text(pool, "%s/%s", to.folder, source->name) : to.folder;
    const char *binding = feeds->count > 1 ? rf_text(pool, "%s=", source->name) : "";
    write_geometry(pool, &simulated_of(source)->geometry,
                   (Destination){rf_text(pool, "%s/geometry", own), to.ending, to.writer, NULL});
    write_events(pool, simulated_of(source), feeds->events, n_threads,
                 (Destination){own, to.ending, to.writer, NULL});
    const char *input = rf_shell_word(pool, rf_text(pool, "%s%s", binding, own));
    rf_add_name(pool, &reading, rf_text(pool, "-g %s/geometry -i %s", input, input));
    if (member(source->yaml, "tables")) // the files have recoflow's own names and units
      rf_add_name(pool, &reading, rf_text(pool, "--set %s.tables=null", source->name));
  }
  return rf_join_names(pool, reading, " ");
}
