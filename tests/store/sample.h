// A made-up run with every kind of column, stored without the engine.
#pragma once

#include "engine/store/run_writer.h"

typedef struct {
  StorageMode storage;
  const char *label;
  int n_events;      // numbered 100, 101, ...; event 102 is empty
  int failing_event; // 0 for none
  int shard, n_shards;
  bool backwards;     // the order in which events are stored
  bool narrow;        // without the column `mass`
  double min_energy;  // the run's one cut: blobs below it are left out
  int rows_per_event; // 0 is 5
} Sample;

// Stores the tables `blobs` (numbered rows) and `blob_parts` (keyed, and not in the key's order).
// Returns the output hash.
const char *store_sample(const char *path, Sample sample);

const char *answer(const char *database, const char *sql); // of `recoflow query`, as CSV
