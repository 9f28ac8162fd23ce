#include "engine/run/simulation.h"

#include "engine/run/feed.h"

void simulation_put(Simulation *simulation, const FileTable *table, const void *view) {
  SimulatedTables *tables = (SimulatedTables *)simulation;
  SimulatedTable *added = APPEND(simulation->pool, tables->tables, tables->count);
  added->file = pool_copy(simulation->pool, table, sizeof *table);
  table_from_view(&added->table, table->type, view);
}

void start_simulator(Node *source) {
  Pool *pool = source->graph->pool;
  const Simulator *simulator = source->module->source->simulator;
  if (!source->simulation.values)
    fail(STATUS_USAGE, "%s: %s: cannot be simulated: %s", source->place, source->name,
         simulator ? "describe the detector under `simulation`, or give -i PATH"
                   : "this source has no simulator; give -i PATH");
  source->simulated = NEW(pool, Simulated, 1);
  Simulation *simulation = &source->simulated->geometry.simulation;
  *simulation = (Simulation){pool, source->simulation.values, source->params.values,
                             pool_alloc(pool, 1, simulator->state_size)};
  simulator->geometry(simulation);
  source->simulated->sample = simulate_event(pool, source, 0);
}

const SimulatedTables *simulate_event(Pool *pool, const Node *source, int64_t number) {
  SimulatedTables *event = NEW(pool, SimulatedTables, 1);
  event->simulation = source->simulated->geometry.simulation;
  event->simulation.pool = pool;
  source->module->source->simulator->event(&event->simulation, (uint64_t)source->feed->all->seed,
                                           number);
  return event;
}

const SimulatedTable *find_simulated(const SimulatedTables *tables, const FileTable *table) {
  for (int i = 0; i < tables->count; i++)
    if (same_text(file_name_of(tables->tables[i].file), file_name_of(table)))
      return &tables->tables[i];
  return NULL;
}

ColumnSet filled_columns(const Table *table, const TableType *type) {
  ColumnSet filled = 0;
  for (int column = 0; column < type->n_columns; column++)
    if (table->columns[column]) filled |= column_bit(column);
  return filled;
}
