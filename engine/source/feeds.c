#include "engine/source/feeds.h"

#include <errno.h>
#include <stdlib.h>

#include "engine/base/order.h"
#include "engine/base/system.h"
#include "engine/source/from_files.h"
#include "engine/source/from_memory.h"
#include "engine/source/from_simulator.h"
#include "engine/source/geometry.h"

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
  if (feed->inputs.count == 0 && !feed->all->host.pushes && !feed->all->host.inputs.count)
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

static void list_event_tables(Feed *feed, const SourceKeys *keys) {
  RfPool *pool = feed->all->pool;
  feed->requests = NEW(pool, TableRequest, keys->n_tables);
  for (int i = 0; i < keys->n_tables; i++) {
    if (keys->tables[i].table->kind != FILE_EVENTS) continue;
    feed->requests[feed->event_tables.count] = keys->tables[i];
    rf_add_name(pool, &feed->event_tables, keys->tables[i].table->name);
  }
}

// One source's part of an event.
typedef struct {
  const DatasetEvent *event;
  int source;
} Part;

static int by_number(const void *a, const void *b) {
  const Part *first = a, *second = b;
  const int order = COMPARED(first->event->number, second->event->number);
  return order ? order : first->source - second->source;
}

static EventList match_events(RfPool *pool, const Feeds *feeds, Dataset *const *datasets) {
  RfPool *scratch = rf_pool_new(pool);
  Part *parts = NULL;
  int64_t n_parts = 0;
  for (int source = 0; source < feeds->count; source++) {
    int64_t count;
    const DatasetEvent *events = dataset_events(datasets[source], &count);
    for (int64_t i = 0; i < count; i++)
      *APPEND(scratch, parts, n_parts) = (Part){&events[i], source};
  }
  if (feeds->count > 1 && parts) qsort(parts, (size_t)n_parts, sizeof *parts, by_number);

  EventList list = {0, NEW(pool, Event, n_parts)};
  const void **by_source = NEW(pool, const void *, n_parts * feeds->count);
  for (int64_t i = 0; i < n_parts; by_source += feeds->count) {
    const DatasetEvent *event = parts[i].event;
    for (; i < n_parts && parts[i].event->number == event->number; i++) {
      check_same_event(event->marks, parts[i].event->marks, event->number);
      by_source[parts[i].source] = parts[i].event;
    }
    list.items[list.count++] =
        (Event){event->number, event->input, by_source, key_of_marks(event->marks)};
  }
  rf_pool_free(scratch);
  return list;
}

static void check_complete(const Feeds *feeds, EventList events) {
  for (int source = 0; source < feeds->count; source++) {
    const Feed *feed = &feeds->items[source];
    for (int64_t i = 0; i < events.count && !feed->keys->optional; i++) {
      const Event *event = &events.items[i];
      if (!event->parts[source])
        rf_fail(RF_USAGE,
                "event %lld of %s is missing from the source '%s'; allow that with --set "
                "%s.optional=true, or leave it out with --events or --select",
                (long long)event->number, event->input, feed->source, feed->source);
    }
  }
}

static EventList simulated_events(RfPool *pool, int64_t count) {
  const EventList list = {count, NEW(pool, Event, count)};
  for (int64_t i = 0; i < count; i++) list.items[i] = (Event){.number = i, .input = "simulated"};
  return list;
}

bool parse_range(const char *range, int64_t *low, int64_t *high) {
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

static EventList chosen_events(RfPool *pool, EventList events, const EventOptions *options) {
  if (options->max_events && events.count > options->max_events) events.count = options->max_events;
  if (options->select) events = select_events(pool, events, options->select, "--select");
  return options->n_shards ? shard_of(events, options->shard, options->n_shards) : events;
}

static void open_files(Feeds *feeds, const EventOptions *options) {
  // A lone data set cuts itself down, and need not open every file. Several must be matched first.
  const bool alone = feeds->count == 1 && !options->select;
  DatasetRequest request = {.renumber = options->renumber, .threads = feeds->threads};
  if (alone) {
    request.max_events = options->max_events;
    request.shard = options->shard;
    request.n_shards = options->n_shards;
  }
  Dataset **datasets = NEW(feeds->pool, Dataset *, feeds->count);
  for (int i = 0; i < feeds->count; i++) {
    Feed *feed = &feeds->items[i];
    request.given = feed->inputs.count ? NULL : &feeds->host.inputs;
    datasets[i] = feed->dataset = open_dataset(feeds->pool, feed, request);
    list_dataset(feed);
  }
  feeds->provide = provide_files;
  feeds->events = match_events(feeds->pool, feeds, datasets);
  if (!alone) feeds->events = chosen_events(feeds->pool, feeds->events, options);
  check_complete(feeds, feeds->events);
}

static void open_memory(Feeds *feeds, const EventOptions *options) {
  if (options->inputs.count || options->simulate || options->max_events || options->select ||
      options->n_shards || options->renumber)
    rf_fail(RF_USAGE, "pushed events are run as they come: leave out the options input, simulate, "
                      "events, select, shard and renumber");
  for (Feed *feed = feeds->items; feed < feeds->items + feeds->count; feed++)
    if (feeds->host.first_batch)
      open_pushed(feed, feeds->host.first_batch);
    else
      feed->dataset =
          open_dataset(feeds->pool, feed,
                       (DatasetRequest){.given = &feeds->host.inputs, .threads = feeds->threads});
  feeds->provide = feeds->host.first_batch ? provide_memory : provide_files;
}

EventList events_of_tables(RfPool *pool, const Feeds *feeds, const GivenTables *given) {
  Dataset **datasets = NEW(pool, Dataset *, feeds->count);
  for (int i = 0; i < feeds->count; i++) {
    const Feed *feed = &feeds->items[i];
    datasets[i] =
        open_dataset(pool, feed, (DatasetRequest){.given = given, .threads = feeds->threads});
    for (int t = 0; t < feed->event_tables.count; t++)
      if (dataset_columns(datasets[i], t) != dataset_columns(feed->dataset, t))
        rf_fail(RF_USAGE,
                "the table '%s' does not have the columns that it had in the first batch; run them "
                "separately",
                feed->event_tables.items[t]);
  }
  for (int i = 0; i < feeds->count; i++) refuse_pushed_geometry(&feeds->items[i], *given);
  const EventList events = match_events(pool, feeds, datasets);
  check_complete(feeds, events);
  return events;
}

static Feeds *bound_feeds(RfPool *pool, const Graph *graph, const EventOptions *options,
                          HostInput host, int threads) {
  if (options->simulate &&
      options->inputs.count + options->geometries.count + host.geometry.count + host.inputs.count >
          0)
    rf_fail(RF_USAGE, "--simulate makes its own events and geometry: leave out -i and -g");
  RfNames sources = {0};
  for (int i = 0; i < graph->n_nodes; i++)
    if (graph->nodes[i]->source) rf_add_name(pool, &sources, graph->nodes[i]->name);
  Feeds *feeds = NEW(pool, Feeds, 1);
  *feeds = (Feeds){.pool = pool,
                   .seed = options->seed,
                   .threads = threads,
                   .host = host,
                   .count = sources.count,
                   .items = NEW(pool, Feed, sources.count)};
  for (int i = 0; i < sources.count; i++) {
    Feed *feed = &feeds->items[i];
    *feed = (Feed){.all = feeds, .source = sources.items[i], .position = i};
    feed->keys = find_node(graph, feed->source)->source;
    list_event_tables(feed, feed->keys);
    if (!options->simulate) bind_paths(feed, options, sources);
  }
  return feeds;
}

Graph *graph_for_inputs(Graph *graph, const EventOptions *options, HostInput host) {
  RfPool *pool = graph->pool;
  const Feeds *feeds = bound_feeds(pool, graph, options, host, 1);
  const Survey *surveys = NULL;
  for (const Feed *feed = feeds->items; feed < feeds->items + feeds->count; feed++) {
    if (!find_node(graph, feed->source)->blind || options->simulate) continue;
    Survey *survey = rf_pool_copy(pool, &(Survey){feed->source, .next = surveys}, sizeof *survey);
    if (host.first_batch)
      survey_pushed(pool, feed, host.first_batch, survey);
    else
      survey_dataset(pool, feed, survey);
    surveys = survey;
  }
  return surveys ? graph_surveyed(graph, surveys) : graph;
}

Feeds *feeds_open(RfPool *pool, const Graph *graph, const EventOptions *options, HostInput host,
                  int threads) {
  Feeds *feeds = bound_feeds(pool, graph, options, host, threads);
  if (host.pushes) {
    open_memory(feeds, options);
  } else if (options->simulate) {
    feeds->provide = provide_simulation;
    feeds->events = chosen_events(pool, simulated_events(pool, options->simulate), options);
  } else {
    open_files(feeds, options);
  }
  return feeds;
}

// The input was opened for the first graph's table, and a variant cannot have another.
static void check_same_table(const Node *node, const Feed *feed) {
  const RfTableType *own = node->source->tables->table->type, *opened = feed->requests->table->type;
  bool same = rf_same_text(own->name, opened->name) && own->n_columns == opened->n_columns;
  for (int i = 0; same && i < own->n_columns; i++)
    same = rf_bind_column(opened, &own->columns[i]) == i;
  if (!same)
    rf_fail(RF_USAGE, "%s: its table and columns cannot be varied; make a run for each",
            node->name);
}

void feeds_attach(Feeds *feeds, Graph *graph) {
  for (int i = 0; i < feeds->count; i++) {
    const Node *node = find_node(graph, feeds->items[i].source);
    if (reads_any_table(node->module)) check_same_table(node, &feeds->items[i]);
    node->source->provider = feeds->provide(graph->pool, node, &feeds->items[i]);
  }
}
