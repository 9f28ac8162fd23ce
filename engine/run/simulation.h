// Runs a source's simulator and keeps the tables that it hands over.
#pragma once

#include "engine/graph/graph.h"

typedef struct {
  const FileTable *file;
  Table table;
} SimulatedTable;

typedef struct SimulatedTables {
  Simulation simulation; // first, so that simulation_put() finds the rest
  int count;
  SimulatedTable *tables;
} SimulatedTables;

typedef struct Simulated {
  SimulatedTables geometry;
  const SimulatedTables *sample; // an event that shows which columns they all have
} Simulated;

void start_simulator(Node *source);
const SimulatedTables *simulate_event(Pool *pool, const Node *source, int64_t number);

// NULL if the simulator makes no table of this file's name.
const SimulatedTable *find_simulated(const SimulatedTables *tables, const FileTable *table);
ColumnSet filled_columns(const Table *table, const TableType *type);
