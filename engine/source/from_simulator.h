// The provider that runs a source's simulator, and keeps the tables that it hands over.
#pragma once

#include "engine/source/feed.h"

typedef struct {
  const RfFileTable *file;
  RfTable table;
} SimulatedTable;

// The geometry, or one event.
typedef struct {
  RfSimulation simulation; // first, so that rf_simulation_put() finds the rest
  int64_t number;
  int count;
  SimulatedTable *tables;
} SimulatedTables;

typedef struct {
  Provider provider;
  SimulatedTables geometry;
  const SimulatedTables *sample; // an event that shows which columns they all have
} Simulated;

Provider *provide_simulation(RfPool *pool, const Node *source, Feed *feed);

static inline const Simulated *simulated_of(const Node *source) {
  return (const Simulated *)source->source->provider;
}

const SimulatedTables *simulate_event(RfPool *pool, const Simulated *simulated, int64_t number);

// NULL if the simulator makes no table of this file's name.
const SimulatedTable *find_simulated(const SimulatedTables *tables, const RfFileTable *table);
RfColumnSet filled_columns(const RfTable *table, const RfTableType *type);
