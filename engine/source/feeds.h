// From a run's options to each source's provider, and to the list of events.
#pragma once

#include "engine/source/feed.h"

// The same graph, or if it has sources of any table, one that has their inputs' columns.
Graph *graph_for_inputs(Graph *graph, const EventOptions *options, HostInput host);

Feeds *feeds_open(RfPool *pool, const Graph *graph, const EventOptions *options, HostInput host,
                  int threads);
// Gives a graph that has the same sources its providers; simulators now build their geometry.
void feeds_attach(Feeds *feeds, Graph *graph);

bool parse_range(const char *range, int64_t *low, int64_t *high); // "0-7" or "12"
// The events whose numbers are in ranges such as "0-7,12"; `option` is for messages.
EventList select_events(RfPool *pool, EventList events, const char *ranges, const char *option);

// The events of a pushed data set, for as long as the pool and its tables last.
EventList events_of_tables(RfPool *pool, const Feeds *feeds, const GivenTables *given);
