#include "engine/source/feed.h"

#include <errno.h>
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/source/simulation.h"

void feeds_add_file(Feeds *feeds, InputFile file) {
  file.path = absolute_path(feeds->pool, file.path);
  for (int i = 0; i < feeds->n_files; i++)
    if (rf_same_text(feeds->files[i].path, file.path)) return;
  *APPEND(feeds->pool, feeds->files, feeds->n_files) = file;
}

// The paths of an option that are for this source: its own, or else the bare ones.
static RfNames paths_for(RfPool *pool, RfNames bindings, const char *option, const char *source,
                         RfNames sources) {
  RfNames own = {0}, bare = {0};
  for (int i = 0; i < bindings.count; i++) {
    const char *node, *path = bound_path(pool, bindings.items[i], &node);
    if (node && rf_find_name(sources, node) < 0)
      rf_fail(RF_USAGE, "%s %s: no such path, and no source '%s'; %s", option, bindings.items[i],
              node, rf_suggest(pool, node, sources));
    if (!node || rf_same_text(node, source)) rf_add_name(pool, node ? &own : &bare, path);
  }
  return own.count ? own : bare;
}

static void bind_paths(Feed *feed, const EventOptions *options, RfNames sources) {
  RfPool *pool = feed->all->pool;
  const char *binding = sources.count > 1 ? rf_text(pool, "%s=", feed->source) : "";
  feed->inputs = paths_for(pool, options->inputs, "-i", feed->source, sources);
  if (feed->inputs.count == 0)
    rf_fail(RF_USAGE, "the source '%s' has no events: give -i %sPATH, or --simulate N",
            feed->source, binding);
  const RfNames geometries = paths_for(pool, options->geometries, "-g", feed->source, sources);
  if (geometries.count > 1)
    rf_fail(RF_USAGE, "-g is given twice for the source '%s'; -g NODE=DIR binds one source",
            feed->source);
  feed->geometry = geometries.count ? geometries.items[0] : NULL;
  if (feed->geometry && !is_folder(feed->geometry))
    rf_fail(RF_USAGE, "-g %s: no such folder", feed->geometry);
}

static void open_dataset(Feed *feed, const Node *node, DatasetRequest request) {
  RfPool *pool = feed->all->pool;
  TableRequest *tables = NEW(pool, TableRequest, node->source->n_tables);
  for (int i = 0; i < node->source->n_tables; i++) {
    if (node->source->tables[i].table->kind != FILE_EVENTS) continue;
    tables[request.n_tables++] = node->source->tables[i];
    rf_add_name(pool, &feed->event_tables, node->source->tables[i].table->name);
  }
  request.inputs = feed->inputs;
  request.tables = tables;
  feed->dataset = dataset_open(pool, &request);
  int n_files;
  const InputFile *files = dataset_files(feed->dataset, &n_files);
  for (int i = 0; i < n_files; i++) feeds_add_file(feed->all, files[i]);
}

// One source's part of an event.
typedef struct {
  DatasetEvent event;
  int source;
  int64_t position;
} Part;

static int by_number(const void *a, const void *b) {
  const Part *first = a, *second = b;
  if (first->event.number != second->event.number)
    return first->event.number < second->event.number ? -1 : 1;
  return first->source - second->source;
}

static EventList match_events(const Feeds *feeds) {
  RfPool *scratch = rf_pool_new(feeds->pool);
  Part *parts = NULL;
  int64_t n_parts = 0;
  for (int source = 0; source < feeds->count; source++) {
    int64_t count;
    const DatasetEvent *events = dataset_events(feeds->items[source].dataset, &count);
    for (int64_t i = 0; i < count; i++)
      *APPEND(scratch, parts, n_parts) = (Part){events[i], source, i};
  }
  if (feeds->count > 1 && parts) qsort(parts, (size_t)n_parts, sizeof *parts, by_number);

  EventList list = {0, NEW(feeds->pool, Event, n_parts)};
  int64_t *positions = NEW(feeds->pool, int64_t, n_parts * feeds->count);
  for (int64_t i = 0; i < n_parts; positions += feeds->count) {
    const DatasetEvent event = parts[i].event;
    for (int source = 0; source < feeds->count; source++) positions[source] = -1;
    for (; i < n_parts && parts[i].event.number == event.number; i++)
      positions[parts[i].source] = parts[i].position;
    list.items[list.count++] = (Event){event.number, event.input, positions};
  }
  rf_pool_free(scratch);
  return list;
}

static void check_complete(const Feeds *feeds, const Graph *graph) {
  for (int source = 0; source < feeds->count; source++) {
    const Node *node = find_node(graph, feeds->items[source].source);
    for (int64_t i = 0; i < feeds->events.count && !node->source->optional; i++) {
      const Event *event = &feeds->events.items[i];
      if (event->positions[source] < 0)
        rf_fail(RF_USAGE,
                "event %lld of %s is missing from the source '%s'; allow that with --set "
                "%s.optional=true, or leave it out with --events or --select",
                (long long)event->number, event->input, node->name, node->name);
    }
  }
}

static EventList simulated_events(RfPool *pool, int64_t count) {
  const EventList list = {count, NEW(pool, Event, count)};
  for (int64_t i = 0; i < count; i++) list.items[i] = (Event){i, "simulated", NULL};
  return list;
}

static bool parse_range(const char *range, int64_t *low, int64_t *high) {
  char *end;
  errno = 0;
  *low = *high = strtoll(range, &end, 10);
  if (end != range && *end == '-') {
    range = end + 1;
    *high = strtoll(range, &end, 10);
  }
  return end != range && !*end && !errno && *low <= *high;
}

EventList select_events(RfPool *pool, EventList events, const char *ranges, const char *option) {
  const RfNames pieces = rf_split_text(pool, ranges, ", ");
  int64_t *low = NEW(pool, int64_t, pieces.count), *high = NEW(pool, int64_t, pieces.count);
  for (int i = 0; i < pieces.count; i++)
    if (!parse_range(pieces.items[i], &low[i], &high[i]))
      rf_fail(RF_USAGE, "%s %s: expected event numbers and ranges, as in 0-7,12", option, ranges);
  EventList chosen = {0};
  for (int64_t e = 0; e < events.count; e++) {
    bool inside = false;
    for (int i = 0; i < pieces.count; i++)
      inside |= events.items[e].number >= low[i] && events.items[e].number <= high[i];
    if (inside) *APPEND(pool, chosen.items, chosen.count) = events.items[e];
  }
  if (chosen.count == 0) rf_fail(RF_USAGE, "%s %s: the input has no such event", option, ranges);
  return chosen;
}

static EventList shard_of(EventList events, int shard, int n_shards) {
  const int64_t first = events.count * shard / n_shards;
  return (EventList){events.count * (shard + 1) / n_shards - first, events.items + first};
}

Feeds *feeds_open(RfPool *pool, const Graph *graph, const EventOptions *options, int threads) {
  if (options->simulate && options->inputs.count + options->geometries.count > 0)
    rf_fail(RF_USAGE, "--simulate makes its own events and geometry: leave out -i and -g");
  RfNames sources = {0};
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->module->source) rf_add_name(pool, &sources, graph->nodes[i]->name);
  Feeds *feeds = NEW(pool, Feeds, 1);
  *feeds =
      (Feeds){pool, options->seed, sources.count, NEW(pool, Feed, sources.count), {0}, 0, NULL};

  // A lone data set cuts itself down, and need not open every file. Several must be matched first.
  const bool alone = sources.count == 1 && !options->simulate && !options->select;
  DatasetRequest request = {.renumber = options->renumber, .threads = threads};
  if (alone) {
    request.max_events = options->max_events;
    request.shard = options->shard;
    request.n_shards = options->n_shards;
  }
  for (int i = 0; i < sources.count; i++) {
    Feed *feed = &feeds->items[i];
    *feed = (Feed){.all = feeds, .source = sources.items[i], .position = i};
    if (options->simulate) continue;
    bind_paths(feed, options, sources);
    open_dataset(feed, find_node(graph, feed->source), request);
  }

  EventList events =
      options->simulate ? simulated_events(pool, options->simulate) : match_events(feeds);
  if (options->max_events && events.count > options->max_events) events.count = options->max_events;
  if (options->select) events = select_events(pool, events, options->select, "--select");
  if (options->n_shards && !alone) events = shard_of(events, options->shard, options->n_shards);
  feeds->events = events;
  if (!options->simulate) check_complete(feeds, graph);
  return feeds;
}

void feeds_attach(Feeds *feeds, Graph *graph) {
  for (int i = 0; i < feeds->count; i++) {
    Node *node = find_node(graph, feeds->items[i].source);
    node->source->feed = &feeds->items[i];
    if (!node->source->feed->dataset) start_simulator(node);
  }
}
