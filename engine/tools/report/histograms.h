// Histograms of stored columns, in bins that all the runs share.
#pragma once

#include "engine/store/database.h"
#include "engine/tools/json.h"

// `sql` lists what to plot for :run, as rows of (table, column, selection or NULL, logarithmic,
// shown). Adds the array `histograms`, with a series for each run and node, over its first
// `n_events`.
void add_histograms(RfPool *pool, Json *json, const char *sql, const StoredRun *runs, int n_runs,
                    int n_events);
