#include "modules/jets/particles.h"

enum { PT, ETA, PHI, MASS, WHERE, N_QUANTITIES };

typedef struct ParticleTable {
  Expression quantities[N_QUANTITIES];
  double to_gev;
  const char *key; // NULL if its rows go by their numbers
  ColumnForm key_form;
} ParticleTable;

static const char *text_for(RfTexts list, int input, const char *fallback) {
  return list.count ? list.items[list.count > 1 ? input : 0] : fallback;
}

static void check_length(RfSetup *setup, const char *param, int count) {
  const int n_tables = rf_setup_n_inputs(setup);
  if (count > 1 && count != n_tables)
    rf_setup_reject(setup, param, "%d values for %d table%s; give one for all, or one for each",
                    count, n_tables, n_tables == 1 ? "" : "s");
}

static void check_texts(RfSetup *setup, const char *param, RfTexts list) {
  check_length(setup, param, list.count);
  for (int i = 0; i < list.count; i++) compile_expression(setup, NULL, param, list.items[i]);
}

void check_particles(RfSetup *setup) {
  const ParticleParams *given = setup->params;
  check_texts(setup, "pt", given->pt);
  check_texts(setup, "mass", given->mass);
  check_texts(setup, "where", given->where);
  check_length(setup, "to_gev", given->to_gev.count);
}

static double factor_to_gev(RfSetup *setup, int input, const RfColumn *size) {
  const ParticleParams *given = setup->params;
  if (given->to_gev.count) return given->to_gev.items[given->to_gev.count > 1 ? input : 0];
  const RfTableType *type = rf_setup_input_type(setup, input);
  const int energy = rf_find_column(type, "energy");
  // A column that was added has no unit, so the table's own must tell.
  const RfColumn *known =
      size && rf_same_text(size->unit, "") && energy >= 0 ? &type->columns[energy] : size;
  if (!known || !rf_same_text(known->unit, "MeV")) return 1;
  if (given->pt.count || known != size)
    rf_setup_reject(setup, "pt",
                    "%s.%s is in MeV; say with `to_gev` whether this is too (0.001) or not (1)",
                    type->name, known->name);
  return 1e-3;
}

static ParticleTable configure_table(RfSetup *setup, int input) {
  const ParticleParams *given = setup->params;
  const RfTableType *type = rf_setup_input_type(setup, input);
  const RfColumn *size = size_column(setup, input);
  if (!rf_setup_has(setup, input, "eta phi") || !(size || given->pt.count))
    rf_setup_reject(setup, NULL,
                    "%s needs the columns eta and phi, and one of pt, et and energy; a `define` "
                    "node can add them",
                    type->name);
  const char *const params[N_QUANTITIES] = {[PT] = "pt", [MASS] = "mass", [WHERE] = "where"};
  const char *const texts[N_QUANTITIES] = {text_for(given->pt, input, pt_expression(size)), "eta",
                                           "phi", text_for(given->mass, input, "0"),
                                           text_for(given->where, input, NULL)};
  const Scope scope = {given->constants, .sides = {{input, ""}}};
  ParticleTable table = {.to_gev = factor_to_gev(setup, input, size)};
  for (int i = 0; i < N_QUANTITIES; i++)
    if (texts[i]) table.quantities[i] = compile_expression(setup, &scope, params[i], texts[i]);
  if (type->key && !type->row_name && !strchr(type->key, ' ')) table.key = type->key;
  if (table.key) rf_setup_need(setup, input, table.key);
  return table;
}

void configure_particles(RfSetup *setup) {
  check_particles(setup);
  ParticleState *state = setup->state;
  state->n_tables = rf_setup_n_inputs(setup);
  state->tables = NEW(setup->pool, ParticleTable, state->n_tables);
  for (int i = 0; i < state->n_tables; i++) state->tables[i] = configure_table(setup, i);
}

void prepare_particles(RfSetup *setup) {
  const ParticleState *state = setup->state;
  for (int input = 0; input < state->n_tables; input++) {
    ParticleTable *table = &state->tables[input];
    for (int i = 0; i < N_QUANTITIES; i++) place_expression(setup, &table->quantities[i]);
    if (table->key) table->key_form = form_of_column(setup, input, table->key);
  }
}

static void gather_table(RfWork *work, int input, Particles particles, int32_t *n_filled) {
  const ParticleTable *table = &((const ParticleState *)work->state)->tables[input];
  const double *values[N_QUANTITIES] = {0};
  for (int i = 0; i < N_QUANTITIES; i++)
    if (table->quantities[i].length) values[i] = evaluate(work, &table->quantities[i], NULL);
  gather_particles(work->on, work->n_events,
                   &(GatherArgs){.table = rf_work_rows(work, input),
                                 .pt = values[PT],
                                 .eta = values[ETA],
                                 .phi = values[PHI],
                                 .mass = values[MASS],
                                 .where = values[WHERE],
                                 .to_gev = table->to_gev,
                                 .input = input,
                                 .key = table->key ? rf_work_column(work, input, table->key) : NULL,
                                 .key_form = table->key_form,
                                 .particles = particles,
                                 .n_filled = n_filled,
                                 .counters = work->counters});
}

Particles read_particles(RfWork *work, bool with_origins) {
  const int n_tables = ((const ParticleState *)work->state)->n_tables;
  int32_t *offsets = ZEROED(work, int32_t, 2 * work->n_events + 1), count = 0;
  for (int input = 0; input < n_tables; input++) {
    const Rows rows = rf_work_rows(work, input);
    count = rf_work_count(work, (int64_t)count + rows.count);
    if (rows.count) add_rows(work->on, work->n_events + 1, &(AddRowsArgs){rows, offsets});
  }
  const Particles particles = {{count, work->n_events, offsets},
                               SCRATCH(work, Particle, count),
                               with_origins ? SCRATCH(work, Origin, count) : NULL};
  int32_t *n_filled = offsets + work->n_events + 1;
  for (int input = 0; input < n_tables; input++)
    if (rf_work_rows(work, input).count) gather_table(work, input, particles, n_filled);
  return particles;
}

Rows row_for_each_event(RfWork *work) {
  int32_t *offsets = KEEP(work, int32_t, work->n_events + 1);
  one_row_each(work->on, work->n_events + 1, &(AddRowsArgs){.offsets = offsets});
  return (Rows){work->n_events, work->n_events, offsets};
}
