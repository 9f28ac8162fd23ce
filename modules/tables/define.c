// New columns for any table, from expressions.
#include "modules/tables/expression.h"

typedef struct {
  RfRecords columns, constants;
} DefineParams;

typedef struct {
  Expression *columns;
} DefineState;

static const RfParam params[] = {
    {EXPRESSIONS_PARAM(DefineParams, columns, NULL,
                       "The new float64 columns by name; each may use those before it")},
    {CONSTANTS_PARAM(DefineParams)},
    {0}};

static Expression compile_column(RfSetup *setup, const Scope *scope, int column) {
  const RfRecords *columns = &((const DefineParams *)setup->params)->columns;
  return compile_expression(setup, scope,
                            rf_text(setup->pool, "columns.%s", columns->names[column]),
                            expression_text(*columns, column));
}

static void check(RfSetup *setup) {
  for (int i = 0; i < ((const DefineParams *)setup->params)->columns.count; i++)
    compile_column(setup, NULL, i);
}

static void configure(RfSetup *setup) {
  const DefineParams *given = setup->params;
  DefineState *state = setup->state;
  state->columns = NEW(setup->pool, Expression, given->columns.count);
  Scope scope = scope_of_rows(given->constants);
  for (int i = 0; i < given->columns.count; i++) {
    const char *name = given->columns.names[i];
    state->columns[i] = compile_column(setup, &scope, i);
    rf_setup_add_column(setup, 0, expression_column(given->columns, i));
    *APPEND(setup->pool, scope.aliases, scope.n_aliases) = (Alias){name, OWN_OUTPUT, name};
  }
}

static void prepare(RfSetup *setup) {
  for (int i = 0; i < ((const DefineParams *)setup->params)->columns.count; i++)
    place_expression(setup, &((DefineState *)setup->state)->columns[i]);
}

static void run(RfWork *work) {
  const RfRecords *columns = &((const DefineParams *)work->params)->columns;
  for (int i = 0; i < columns->count; i++)
    evaluate(work, &((const DefineState *)work->state)->columns[i],
             rf_work_added_column(work, 0, columns->names[i]));
}

const RfModule define_module = {.name = "define",
                                .summary = "Adds columns to any table, from expressions",
                                .inputs = (const RfInput[]){{.name = "rows"}, {0}},
                                .outputs = (const RfOutput[]){{ANY_TABLE, .annotates = true}, {0}},
                                .params = params,
                                .params_size = sizeof(DefineParams),
                                .state_size = sizeof(DefineState),
                                .configure = configure,
                                .prepare = prepare,
                                .run = run,
                                .check = check};
