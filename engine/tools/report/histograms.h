// Histograms of stored columns, in bins that all the runs share.
#pragma once

#include "engine/store/database.h"

// `sql` lists what to plot for :run, as rows of (table, column, selection or NULL, logarithmic,
// shown). Prints a JSON array with a series for each run and node, over its first `n_events`.
void print_histograms(RfPool *pool, FILE *to, const char *sql, const StoredRun *runs, int n_runs,
                      int n_events);
