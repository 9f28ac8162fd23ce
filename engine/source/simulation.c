#include "engine/source/simulation.h"

#include "engine/source/feed.h"

void rf_simulation_put(RfSimulation *simulation, const RfFileTable *table, RfViewAt view) {
  SimulatedTables *tables = (SimulatedTables *)simulation;
  SimulatedTable *added = APPEND(simulation->pool, tables->tables, tables->count);
  added->file = rf_pool_copy(simulation->pool, table, sizeof *table);
  rf_table_from_view(&added->table, table->type, view);
}

void start_simulator(Node *source) {
  RfPool *pool = source->graph->pool;
  const RfSimulator *simulator = source->module->source->simulator;
  if (!source->source->simulation.values)
    rf_fail(RF_USAGE, "%s: %s: cannot be simulated: %s", source->place, source->name,
            simulator ? "describe the detector under `simulation`, or give -i PATH"
                      : "this source has no simulator; give -i PATH");
  source->source->simulated = NEW(pool, Simulated, 1);
  RfSimulation *simulation = &source->source->simulated->geometry.simulation;
  *simulation = (RfSimulation){pool, source->source->simulation.values, source->params.values,
                               rf_pool_alloc(pool, 1, simulator->state_size)};
  simulator->geometry(simulation);
  source->source->simulated->sample = simulate_event(pool, source, 0);
}

const SimulatedTables *simulate_event(RfPool *pool, const Node *source, int64_t number) {
  SimulatedTables *event = NEW(pool, SimulatedTables, 1);
  event->simulation = source->source->simulated->geometry.simulation;
  event->simulation.pool = pool;
  source->module->source->simulator->event(&event->simulation,
                                           (uint64_t)source->source->feed->all->seed, number);
  return event;
}

const SimulatedTable *find_simulated(const SimulatedTables *tables, const RfFileTable *table) {
  for (int i = 0; i < tables->count; i++)
    if (rf_same_text(file_name_of(tables->tables[i].file), file_name_of(table)))
      return &tables->tables[i];
  return NULL;
}

RfColumnSet filled_columns(const RfTable *table, const RfTableType *type) {
  RfColumnSet filled = 0;
  for (int column = 0; column < type->n_columns; column++)
    if (table->columns[column]) filled |= column_bit(column);
  return filled;
}
