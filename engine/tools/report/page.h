// The report: one HTML file that needs nothing else. What it shows is decided by the SQL and
// JavaScript in results/report; this code only runs the queries and puts the page together.
#pragma once

#include "engine/tools/report/display.h"

typedef struct {
  int n_runs;
  const StoredRun *runs; // ratios are to the first
  const Display *displays;
  int n_events; // for distributions
} Report;

const char *report_file(RfPool *pool, const char *name);
void require_plotting_library(void); // a build may lack it
void write_report(RfPool *pool, FILE *to, const Report *report);
