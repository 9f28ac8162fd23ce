// The rows of any table that pass a cut.
#include "modules/tables/select.h"

#include "kernels/tables/rows.h"

typedef struct {
  const char *where;
  RfRecords constants;
} SelectParams;

static const RfParam params[] = {
    {PARAM(SelectParams, where, NULL, "", "The expression that a row must pass")},
    {CONSTANTS_PARAM(SelectParams)},
    {0}};

Expression compile_selection(RfSetup *setup, const Scope *scope, const char *where) {
  const Expression cuts = compile_cuts(setup, scope, "where", *where ? where : "true");
  if (*where) rf_setup_cutflow(setup, 1, NULL, cuts.cuts.count, cuts.cuts.items);
  return cuts;
}

const double *select_rows(RfWork *work, const Expression *cuts) {
  const Rows rows = rf_work_rows(work, 0);
  SelectArgs args = {.rows = rows,
                     .first_failed = evaluate(work, cuts, NULL),
                     .n_cuts = cuts->cuts.count,
                     .cutflow = work->cutflow,
                     .places = SCRATCH(work, int32_t, (int64_t)rows.count + 1),
                     .offsets = KEEP(work, int32_t, work->n_events + 1)};
  args.rows.n_events = work->n_events;
  mark_passing_rows(work->on, rows.count, &args);
  const int32_t n_kept = rf_work_total(work, args.places, rows.count);
  args.kept = SCRATCH(work, int32_t, n_kept);
  list_passing_rows(work->on, max_i32(rows.count, work->n_events + 1), &args);
  rf_work_select(work, 0, (Rows){n_kept, work->n_events, args.offsets}, args.kept);
  return args.first_failed;
}

static void check(RfSetup *setup) {
  compile_cuts(setup, NULL, "where", ((const SelectParams *)setup->params)->where);
}

static void configure(RfSetup *setup) {
  const SelectParams *given = setup->params;
  const Scope scope = scope_of_rows(given->constants);
  *(Expression *)setup->state = compile_selection(setup, &scope, given->where);
}

static void prepare(RfSetup *setup) { place_expression(setup, setup->state); }

static void run(RfWork *work) { select_rows(work, work->state); }

const RfModule select_module = {.name = "select",
                                .summary =
                                    "Keeps the rows of any table that pass a cut, with their keys",
                                .inputs = (const RfInput[]){{.name = "rows"}, {0}},
                                .outputs = (const RfOutput[]){{ANY_TABLE, .selects = true}, {0}},
                                .params = params,
                                .params_size = sizeof(SelectParams),
                                .state_size = sizeof(Expression),
                                .configure = configure,
                                .prepare = prepare,
                                .run = run,
                                .check = check};
