// A trigger decision on any table.
#include "kernels/trigger/filter.h"
#include "modules/tables/expression.h"
#include "modules/trigger/decisions.h"

typedef struct {
  RfRecords ranges, constants;
  const char *where;
  int32_t min_rows;
} FilterParams;

typedef struct {
  Range *ranges;
  Expression where;
} FilterState;

static const RfParam range_fields[] = {
    {PARAM(Range, min, "-.inf", "", "Least value, included"), .min = -HUGE_VAL, .max = HUGE_VAL},
    {PARAM(Range, max, ".inf", "", "Greatest value, included"), .min = -HUGE_VAL, .max = HUGE_VAL},
    {PARAM(Range, absolute, "false", "", "Whether the range is on the absolute value")},
    {0}};

static const RfParam params[] = {
    {RECORDS_PARAM(FilterParams, ranges, range_fields, "{}",
                   "By column: the range in which a row must lie")},
    {PARAM(FilterParams, where, "''", "", "An expression that it must pass too")},
    {CONSTANTS_PARAM(FilterParams)},
    {PARAM(FilterParams, min_rows, "1", "", "Least number of such rows"), .max = INT32_MAX},
    {0}};

static void check(RfSetup *setup) {
  compile_cuts(setup, NULL, "where", ((const FilterParams *)setup->params)->where);
}

// In the cutflow, its cuts follow the ranges.
static void configure_where(RfSetup *setup) {
  const FilterParams *given = setup->params;
  const Scope scope = scope_of_rows(given->constants);
  Expression *where = &((FilterState *)setup->state)->where;
  *where = compile_cuts(setup, &scope, "where", given->where);
  RfNames cuts = {0};
  for (int i = 0; i < given->ranges.count; i++)
    rf_add_name(setup->pool, &cuts, given->ranges.names[i]);
  for (int i = 0; i < where->cuts.count; i++) rf_add_name(setup->pool, &cuts, where->cuts.items[i]);
  rf_setup_cutflow(setup, 1, NULL, cuts.count, cuts.items);
}

static void configure(RfSetup *setup) {
  const RfRecords *given = &((const FilterParams *)setup->params)->ranges;
  const RfTableType *type = rf_setup_input_type(setup, 0);
  const RfNames known = rf_column_names(setup->pool, type, rf_public_columns(type));
  require_columns(setup, 0);
  FilterState *state = setup->state;
  state->ranges = rf_pool_copy(setup->pool, given->items, (size_t)given->count * sizeof(Range));
  for (int i = 0; i < given->count; i++) {
    const char *name = given->names[i], *param = rf_text(setup->pool, "ranges.%s", name);
    Range *range = &state->ranges[i];
    if (rf_find_name(known, name) < 0)
      rf_setup_reject(setup, param, "%s has no such column; %s", type->name,
                      rf_suggest(setup->pool, name, known));
    if (range->min > range->max) rf_setup_reject(setup, param, "min is above max");
    range->type = type->columns[rf_find_column(type, name)].type;
    range->nullable = rf_has_word(type->nullable, name);
    rf_setup_need(setup, 0, name);
  }
  configure_where(setup);
}

// Kernels see the engine's numbers in such columns, and the user's ranges would not mean those.
static void prepare(RfSetup *setup) {
  const RfRecords *given = &((const FilterParams *)setup->params)->ranges;
  const RfIdentifiers *identifiers = FIND_CONSTANT(setup, RfIdentifiers);
  for (int i = 0; i < given->count && identifiers && identifiers->values; i++)
    if (rf_has_word(rf_setup_input_type(setup, 0)->identified, given->names[i]))
      rf_setup_reject(setup, rf_text(setup->pool, "ranges.%s", given->names[i]),
                      "cells can be cut on only if their identifiers are 0, 1, 2, ...; pick them "
                      "with the source's `where`");
  place_expression(setup, &((FilterState *)setup->state)->where);
}

static void run(RfWork *work) {
  const FilterParams *given = work->params;
  const FilterState *state = work->state;
  const Rows rows = rf_work_rows(work, 0);
  int32_t *first_failed = SCRATCH(work, int32_t, rows.count);
  if (state->where.length)
    note_failed_cuts(
        work->on, rows.count,
        &(FailedCutArgs){evaluate(work, &state->where, NULL), given->ranges.count, first_failed});
  else
    rf_work_fill(work, first_failed, 0xff, (size_t)rows.count * sizeof *first_failed);
  for (int i = given->ranges.count - 1; i >= 0; i--)
    apply_range(work->on, rows.count,
                &(RangeArgs){state->ranges[i], rf_work_column(work, 0, given->ranges.names[i]), i,
                             first_failed});

  int32_t *offsets = KEEP(work, int32_t, work->n_events + 1);
  Decisions decisions = {.rows = {work->n_events, work->n_events, offsets}};
  rf_work_output(work, 0, AS(Decisions, &decisions));
  decide_events(work->on, work->n_events,
                &(DecideArgs){rows, first_failed, given->ranges.count + state->where.cuts.count,
                              given->min_rows, decisions, offsets, work->cutflow});
}

const RfModule filter_module = {
    .name = "filter",
    .summary = "Accepts events that have enough rows that pass an expression, or lie inside ranges",
    .inputs = (const RfInput[]){{.name = "rows"}, {0}},
    .outputs = (const RfOutput[]){{&decisions_type, VIEW_OF(Decisions), .decision = "accepted",
                                   .always_stored = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(FilterParams),
    .state_size = sizeof(FilterState),
    .configure = configure,
    .prepare = prepare,
    .run = run,
    .check = check};
