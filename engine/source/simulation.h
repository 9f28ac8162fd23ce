// Runs a source's simulator and keeps the tables that it hands over.
#pragma once

#include "engine/graph/graph.h"

typedef struct {
  const RfFileTable *file;
  RfTable table;
} SimulatedTable;

typedef struct SimulatedTables {
  RfSimulation simulation; // first, so that rf_simulation_put() finds the rest
  int count;
  SimulatedTable *tables;
} SimulatedTables;

typedef struct Simulated {
  SimulatedTables geometry;
  const SimulatedTables *sample; // an event that shows which columns they all have
} Simulated;

void start_simulator(Node *source);
const SimulatedTables *simulate_event(RfPool *pool, const Node *source, int64_t number);

// NULL if the simulator makes no table of this file's name.
const SimulatedTable *find_simulated(const SimulatedTables *tables, const RfFileTable *table);
RfColumnSet filled_columns(const RfTable *table, const RfTableType *type);
