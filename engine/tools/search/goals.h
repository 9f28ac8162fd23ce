// What `tune` varies and what it aims at, read from its options and checked against the graph.
#pragma once

#include "engine/tools/search/evolution.h"
#include "engine/tools/search/points.h"

// NAME=LOW:HIGH, or NAME for the parameter's own range. NAME.* is an axis for each of its keys.
// The axes join the search.
void add_axes(Evolution *search, const Graph *graph, const char *option);

typedef struct {
  const char *node, *name;
  double sign; // the cost is sign * value
} Objective;

// A cost that must not exceed a limit.
typedef struct {
  int objective;
  double limit;
} Requirement;

typedef struct {
  int n_objectives, n_requirements;
  Objective *objectives;
  Requirement *requirements;
} Goals;

// Metrics are NAME or NODE.NAME.
Objective find_metric(RfPool *pool, const Graph *graph, const char *given, const char *option);
// A requirement is METRIC>=VALUE or METRIC<=VALUE.
Goals read_goals(RfPool *pool, const Graph *graph, RfNames maximized, RfNames minimized,
                 RfNames required);
// The first objective without a requirement, if there are requirements; otherwise -1.
int deciding_objective(const Goals *goals);
