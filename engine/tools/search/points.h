// What `scan` and `tune` share: parameters named as for --set, and one run for each point.
#pragma once

#include "engine/sink/recording.h"

// The values in force that a name such as NODE.PARAM, NODE.PARAM.KEY or shared.PARAM covers.
typedef struct {
  int count;
  const Setting **items;
} Settings;

Settings find_settings(RfPool *pool, const Graph *graph, const char *name, const char *option);

typedef struct {
  RfNames names, values; // values are YAML
} Point;

RfNames point_settings(RfPool *pool, Point point); // NAME=VALUE

// The events of the latest point, which the next one is likely to want too.
typedef struct {
  RfPool *pool;
  const char *select;
  EventList events;
  const Loaded *const *loaded; // NULL if they are too many to keep
} Sample;

typedef struct {
  Session *session;
  RunWriter *writer;
  Sample sample;
  int64_t first_run; // names the scan or the search
  bool had_failed_events;
  const char *resumable; // with --resume, the scans that this may be, as an SQL list
} Series;

Series open_series(RfPool *pool, Session *session);
// For --resume: finds the earlier scans that had these points, or the first of them.
void resume_series(RfPool *pool, Series *series, int count, const Point *points);
void close_series(const Series *series); // commits the last points

// Records a run, with the point's values in scan_points, and returns its number; 0 if interrupted.
// `select` names the events as --select does; NULL is all.
int64_t run_point(Series *series, int number, Point point, const char *select);
