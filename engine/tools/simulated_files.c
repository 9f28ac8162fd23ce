#include "engine/tools/simulated_files.h"
#include "engine/run/caller.h"

#include "engine/config/pipeline.h"
#include "engine/run/machine.h"
#include "engine/source/feeds.h"
#include "engine/source/from_simulator.h"
#include "engine/store/database.h"
#include "engine/tools/table_writer.h"

// A few events that one thread simulates while earlier ones are written.
enum { EVENTS_IN_A_LOT = 8 };

typedef struct {
  RfPool *pool;
  const Node *source;
  EventList events;
  const SimulatedTables *made[EVENTS_IN_A_LOT];
  pthread_t thread;
  bool running, failed;
  RfFailure failure;
} Lot;

static const RfColumn event_column = {"event", TYPE_I64, sizeof(int64_t), "", ""};

static TableWriter *open_table(RfPool *pool, const SimulatedTable *made, const char *folder,
                               const char *format) {
  const RfTableType *type = made->file->type;
  RfColumn columns[MAX_COLUMNS + 1] = {event_column};
  int count = made->file->kind == FILE_EVENTS;
  FOR_COLUMNS (column, type, filled_columns(&made->table, type)) {
    columns[count] = type->columns[column];
    columns[count++].name = rf_name_in_file(pool, made->file, type->columns[column].name);
  }
  const char *path = rf_text(pool, "%s/%s.%s", folder, file_name_of(made->file), format);
  make_parent_folders(pool, path);
  return table_writer_open(pool, path, count, rf_pool_copy(pool, columns, sizeof columns));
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

static void simulate_lot(void *context) {
  Lot *lot = context;
  for (int64_t i = 0; i < lot->events.count; i++)
    lot->made[i] =
        simulate_event(lot->pool, simulated_of(lot->source), lot->events.items[i].number);
}

static void *simulate_in_background(void *context) {
  Lot *lot = context;
  lot->failed = !rf_attempt(simulate_lot, lot, &lot->failure);
  return NULL;
}

static void join_lot(void *context) {
  Lot *lot = context;
  if (lot->running) pthread_join(lot->thread, NULL);
  lot->running = false;
}

static void start_lot(Lot *lot, EventList *waiting) {
  rf_pool_clear(lot->pool);
  lot->events = (EventList){waiting->count < EVENTS_IN_A_LOT ? waiting->count : EVENTS_IN_A_LOT,
                            waiting->items};
  *waiting = (EventList){waiting->count - lot->events.count, waiting->items + lot->events.count};
  lot->running = pthread_create(&lot->thread, NULL, simulate_in_background, lot) == 0;
  if (!lot->running) rf_fail(RF_FAILED, "cannot start a thread; try fewer --threads");
}

static void write_events(RfPool *pool, const Node *source, EventList waiting, int n_threads,
                         const char *folder, const char *format) {
  const SimulatedTables *sample = simulated_of(source)->sample;
  TableWriter **writers = NEW(pool, TableWriter *, sample->count);
  for (int t = 0; t < sample->count; t++)
    writers[t] = open_table(pool, &sample->tables[t], folder, format);
  // It keeps the events that have no rows.
  TableWriter *listing =
      table_writer_open(pool, rf_text(pool, "%s/events.%s", folder, format), 1, &event_column);
  Lot *lots = NEW(pool, Lot, n_threads);
  for (int i = 0; i < n_threads; i++) {
    lots[i] = (Lot){.pool = rf_pool_new(pool), .source = source};
    rf_pool_defer(pool, join_lot, &lots[i]);
    start_lot(&lots[i], &waiting);
  }
  for (int i = 0; lots[i].events.count; i = (i + 1) % n_threads) {
    Lot *lot = &lots[i];
    join_lot(lot);
    if (lot->failed) rf_fail(lot->failure.status, "%s", lot->failure.message);
    for (int64_t e = 0; e < lot->events.count; e++) {
      const int64_t number = lot->events.items[e].number;
      for (int t = 0; t < sample->count; t++)
        write_rows(lot->pool, writers[t], find_simulated(lot->made[e], sample->tables[t].file),
                   number);
      table_writer_add(listing, 1, (const void *[]){&number});
    }
    start_lot(lot, &waiting);
  }
  for (int t = 0; t < sample->count; t++) table_writer_finish(writers[t]);
  table_writer_finish(listing);
}

static void write_geometry(RfPool *pool, const SimulatedTables *geometry, const char *folder,
                           const char *format) {
  for (int t = 0; t < geometry->count; t++) {
    TableWriter *writer = open_table(pool, &geometry->tables[t], folder, format);
    write_rows(pool, writer, &geometry->tables[t], 0);
    table_writer_finish(writer);
  }
}

const char *export_simulation(RfPool *pool, const RunOptions *options, const char *folder,
                              const char *format) {
  Graph *graph = graph_build(pool, default_caller(pool)->registry,
                             load_pipeline(pool, options->pipeline), options->settings);
  const int n_threads = usable_cores();
  Feeds *feeds = feeds_open(pool, graph, &options->events, (HostInput){0}, n_threads);
  feeds_attach(feeds, graph);
  RfNames reading = {0};
  for (int i = 0; i < feeds->count; i++) {
    const Node *source = find_node(graph, feeds->items[i].source);
    const char *own = feeds->count > 1 ? rf_text(pool, "%s/%s", folder, source->name) : folder;
    const char *binding = feeds->count > 1 ? rf_text(pool, "%s=", source->name) : "";
    write_geometry(pool, &simulated_of(source)->geometry, rf_text(pool, "%s/geometry", own),
                   format);
    write_events(pool, source, feeds->events, n_threads, own, format);
    const char *input = rf_shell_word(pool, rf_text(pool, "%s%s", binding, own));
    rf_add_name(pool, &reading, rf_text(pool, "-g %s/geometry -i %s", input, input));
    if (member(source->yaml, "tables")) // the files have recoflow's own names and units
      rf_add_name(pool, &reading, rf_text(pool, "--set %s.tables=null", source->name));
  }
  return rf_join_names(pool, reading, " ");
}
