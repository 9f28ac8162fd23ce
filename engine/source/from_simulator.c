#include "engine/source/from_simulator.h"

void rf_simulation_put(RfSimulation *simulation, const RfFileTable *table, RfViewAt view) {
  SimulatedTables *tables = (SimulatedTables *)simulation;
  SimulatedTable *added = APPEND(simulation->pool, tables->tables, tables->count);
  added->file = rf_pool_copy(simulation->pool, table, sizeof *table);
  rf_table_from_view(&added->table, table->type, view);
}

const SimulatedTables *simulate_event(RfPool *pool, const Simulated *simulated, int64_t number) {
  const Provider *provider = &simulated->provider;
  SimulatedTables *event = NEW(pool, SimulatedTables, 1);
  *event = (SimulatedTables){simulated->geometry.simulation, .number = number};
  event->simulation.pool = pool;
  provider->source->module->source->simulator->event(&event->simulation,
                                                     (uint64_t)provider->feed->all->seed, number);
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

static bool find_columns(const Provider *provider, const RfFileTable *table, RfColumnSet *columns) {
  const SimulatedTable *made = find_simulated(((const Simulated *)provider)->sample, table);
  if (made) *columns = filled_columns(&made->table, table->type);
  return made != NULL;
}

static const void *fetch(const Provider *provider, RfPool *pool, const Event *event) {
  return simulate_event(pool, (const Simulated *)provider, event->number);
}

static int32_t count_rows(const Provider *provider, const void *part, const RfFileTable *table) {
  (void)provider;
  const SimulatedTable *made = find_simulated(part, table);
  return made ? made->table.rows.count : 0;
}

static void read_values(const Provider *provider, ColumnOfParts wanted, void *values) {
  const RfColumn *own = &wanted.table->type->columns[wanted.column];
  for (int i = 0; i < wanted.n_parts; i++) {
    const int32_t count = count_rows(provider, wanted.parts[i], wanted.table);
    if (!count) continue;
    const void *made = find_simulated(wanted.parts[i], wanted.table)->table.columns[wanted.column];
    if (wanted.type == own->type)
      memcpy(values, made, (size_t)count * own->size);
    else
      for (int32_t row = 0; row < count; row++)
        ((int64_t *)values)[row] = rf_integer_at(own->type, made, row);
    values = (char *)values + (size_t)count * rf_value_size(wanted.type);
  }
}

static const char *static_place(const Provider *provider, const RfFileTable *table, int64_t row) {
  (void)row;
  const Node *source = provider->source;
  return rf_text(source->graph->pool, "%s: %s: the simulated table '%s'", source->place,
                 source->name, table->name);
}

static const char *place(const Provider *provider, RfPool *pool, const void *part,
                         const RfFileTable *table, int32_t row) {
  if (!part) return static_place(provider, table, row);
  return rf_text(pool, "simulated %s (event %lld, row %d)", table->name,
                 (long long)((const SimulatedTables *)part)->number, row);
}

// Finds the table and its columns by name, as if the simulator had written files.
static bool static_table(const Provider *provider, const RfFileTable *table, RfTable *found) {
  const Node *source = provider->source;
  const char *name = file_name_of(table);
  const SimulatedTable *made = find_simulated(&((const Simulated *)provider)->geometry, table);
  if (!made && table->optional) return false;
  if (!made) rf_fail(RF_USAGE, "%s: the simulator makes no table '%s'", source->name, name);
  const RfTableType *type = table->type, *made_type = made->file->type;
  found->rows = made->table.rows;
  for (int column = 0; column < type->n_columns; column++) {
    const char *wanted = rf_name_in_file(source->graph->pool, table, type->columns[column].name);
    const int at = rf_find_column(made_type, wanted);
    if (at >= 0 && made_type->columns[at].type == type->columns[column].type)
      found->columns[column] = made->table.columns[at];
    if (!found->columns[column] && rf_has_word(table->required, type->columns[column].name))
      rf_fail(RF_USAGE, "%s: the simulator's table '%s' has no column '%s'", source->name, name,
              wanted);
  }
  return true;
}

Provider *provide_simulation(RfPool *pool, const Node *source, Feed *feed) {
  static const ProviderKind simulation = {find_columns, fetch, count_rows,   read_values,
                                          NULL,         place, static_table, static_place};
  const RfSimulator *simulator = source->module->source->simulator;
  if (!source->source->simulation.values)
    rf_fail(RF_USAGE, "%s: %s: cannot be simulated: %s", source->place, source->name,
            simulator ? "describe the detector under `simulation`, or give -i PATH"
                      : "this source has no simulator; give -i PATH");
  Simulated *simulated = NEW(pool, Simulated, 1);
  simulated->provider = (Provider){&simulation, source, feed};
  simulated->geometry.simulation =
      (RfSimulation){pool, source->source->simulation.values, source->params.values,
                     rf_pool_alloc(pool, 1, simulator->state_size)};
  simulator->geometry(&simulated->geometry.simulation);
  simulated->sample = simulate_event(pool, simulated, 0);
  source->source->simulated = true;
  return &simulated->provider;
}
