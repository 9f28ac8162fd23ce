// Where each source's events and geometry come from: files, opened once, or its simulator.
#pragma once

#include "engine/config/options.h"
#include "engine/graph/graph.h"
#include "engine/source/files/dataset.h"

typedef struct {
  int64_t number;
  const char *input;
  const int64_t *positions; // in each source's data set, or -1 if it lacks the event
} Event;

typedef struct {
  int64_t count;
  Event *items;
} EventList;

typedef struct {
  RfFileTable table;
  const StaticTable *content; // NULL if it is missing
} OpenedTable;

typedef struct Feeds Feeds;

typedef struct Feed {
  Feeds *all;
  const char *source; // the node's name
  int position;       // among the sources
  RfNames inputs;
  const char *geometry;
  Dataset *dataset; // NULL when simulating
  RfNames event_tables;
  int n_opened;
  OpenedTable *opened;
} Feed;

struct Feeds {
  RfPool *pool;
  int64_t seed;
  int count;
  Feed *items;
  EventList events; // matched by number between the sources
  int n_files;
  InputFile *files; // with absolute paths
};

Feeds *feeds_open(RfPool *pool, const Graph *graph, const EventOptions *options, int threads);
// Connects a graph that has the same sources, and builds its simulators' geometry.
void feeds_attach(Feeds *feeds, Graph *graph);
void feeds_add_file(Feeds *feeds, InputFile file);

// The events whose numbers are in ranges such as "0-7,12"; `option` is for messages.
EventList select_events(RfPool *pool, EventList events, const char *ranges, const char *option);
