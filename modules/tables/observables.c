// Metrics and histograms of expressions.
#include "kernels/tables/observables.h"
#include "modules/tables/parser.h"
#include "modules/tables/select.h"

enum { MAX_BINS = 1000, MAX_OBSERVABLES = 100 };

typedef struct {
  const char *value, *fraction, *unit;
  int32_t bins;
  double low, high;
  RfDoubles edges;
} Histogram;

typedef struct {
  const char *where;
  RfRecords means, widths, sums, fractions, histograms, constants;
} ObservablesParams;

typedef struct {
  Expression value, passes;
  bool is_summed;
  int metric;
  RfDoubles edges;
  const double *placed_edges;
} Observable;

typedef struct {
  Expression where;
  RfNames names;
  int count;
  Observable *items;
} ObservablesState;

static const RfParam histogram_fields[] = {
    {PARAM(Histogram, value, NULL, "", "The expression along its axis")},
    {PARAM(Histogram, bins, "50", "", "Number of equal bins"), .min = 1, .max = MAX_BINS},
    {PARAM(Histogram, low, "0", "", "Their lowest edge")},
    {PARAM(Histogram, high, "0", "", "Their highest edge")},
    {PARAM(Histogram, edges, "[]", "", "Rising edges, in place of those three")},
    {PARAM(Histogram, fraction, "''", "",
           "A cut: each bin then has the share of its rows that pass")},
    {PARAM(Histogram, unit, "''", "", "The value's unit, for the report")},
    {0}};

static const RfParam params[] = {
    {PARAM(ObservablesParams, where, "''", "", "The expression that a row must pass to count")},
    {EXPRESSIONS_PARAM(ObservablesParams, means, "{}", "Metrics by name: an expression's mean")},
    {EXPRESSIONS_PARAM(ObservablesParams, widths, "{}", "Its standard deviation")},
    {EXPRESSIONS_PARAM(ObservablesParams, sums, "{}", "Its sum over all events")},
    {EXPRESSIONS_PARAM(ObservablesParams, fractions, "{}", "The share of rows that pass it")},
    {RECORDS_PARAM(ObservablesParams, histograms, histogram_fields, "{}", "Histograms by name")},
    {CONSTANTS_PARAM(ObservablesParams)},
    {0}};

static Observable *new_observable(RfSetup *setup, const char *param, const char *name) {
  ObservablesState *state = setup->state;
  if (!*name || name[strspn(name, LETTERS DIGITS)])
    rf_setup_reject(setup, param, "name it with letters, digits and _");
  if (rf_find_name(state->names, name) >= 0)
    rf_setup_reject(setup, param, "the node has another observable of that name");
  if (state->count == MAX_OBSERVABLES)
    rf_setup_reject(setup, param, "a node has at most %d observables; add another", state->count);
  rf_add_name(setup->pool, &state->names, name);
  return APPEND(setup->pool, state->items, state->count);
}

static void add_metrics(RfSetup *setup, const Scope *scope, const char *list, RfRecords map,
                        RfMetricKind kind) {
  for (int i = 0; i < map.count; i++) {
    const char *param = rf_text(setup->pool, "%s.%s", list, map.names[i]);
    Observable *observable = new_observable(setup, param, map.names[i]);
    observable->is_summed = kind != METRIC_RATIO;
    *(observable->is_summed ? &observable->value : &observable->passes) =
        compile_expression(setup, scope, param, expression_text(map, i));
    observable->metric =
        rf_setup_metric(setup, (RfMetric){map.names[i], kind, .exact = observable->is_summed});
  }
}

static RfDoubles edges_of(RfSetup *setup, const char *param, const Histogram *histogram) {
  RfDoubles edges = histogram->edges;
  if (edges.count == 0) {
    if (!(histogram->low < histogram->high))
      rf_setup_reject(setup, param, "give `low` and a greater `high`, or `edges`");
    double *even = NEW(setup->pool, double, histogram->bins + 1);
    for (int i = 0; i < histogram->bins; i++)
      even[i] = histogram->low + (histogram->high - histogram->low) * i / histogram->bins;
    even[histogram->bins] = histogram->high;
    edges = (RfDoubles){histogram->bins + 1, even};
  } else if (histogram->low != 0 || histogram->high != 0) {
    rf_setup_reject(setup, param, "give `low` and `high`, or `edges`, but not both");
  }
  if (edges.count < 2 || edges.count > MAX_BINS + 1)
    rf_setup_reject(setup, param, "a histogram has from 1 to %d bins", MAX_BINS);
  for (int i = 1; i < edges.count; i++)
    if (!(edges.items[i - 1] < edges.items[i]))
      rf_setup_reject(setup, param, "its edges must rise, but %.17g follows %.17g", edges.items[i],
                      edges.items[i - 1]);
  return edges;
}

static void add_histogram(RfSetup *setup, const Scope *scope, const char *name,
                          const Histogram *histogram) {
  const char *param = rf_text(setup->pool, "histograms.%s", name);
  Observable *observable = new_observable(setup, param, name);
  observable->value =
      compile_expression(setup, scope, rf_text(setup->pool, "%s.value", param), histogram->value);
  if (*histogram->fraction)
    observable->passes = compile_expression(
        setup, scope, rf_text(setup->pool, "%s.fraction", param), histogram->fraction);
  const RfDoubles edges = observable->edges = edges_of(setup, param, histogram);
  for (int bin = 0; bin <= edges.count; bin++) {
    const int metric = rf_setup_metric(
        setup, (RfMetric){name, *histogram->fraction ? METRIC_RATIO : METRIC_COUNT,
                          .axis = histogram->value, .low = bin ? edges.items[bin - 1] : -HUGE_VAL,
                          .high = bin < edges.count ? edges.items[bin] : HUGE_VAL});
    if (bin == 0) observable->metric = metric;
  }
}

static void compile(RfSetup *setup, const Scope *scope) {
  const ObservablesParams *given = setup->params;
  ObservablesState *state = setup->state;
  state->where = compile_selection(setup, scope, given->where);
  add_metrics(setup, scope, "fractions", given->fractions, METRIC_RATIO);
  add_metrics(setup, scope, "means", given->means, METRIC_MEAN);
  add_metrics(setup, scope, "widths", given->widths, METRIC_WIDTH);
  add_metrics(setup, scope, "sums", given->sums, METRIC_SUM);
  for (int i = 0; i < given->histograms.count; i++)
    add_histogram(setup, scope, given->histograms.names[i],
                  (const Histogram *)given->histograms.items + i);
}

static void check(RfSetup *setup) { compile(setup, NULL); }

static void configure(RfSetup *setup) {
  const Scope scope = scope_of_rows(((const ObservablesParams *)setup->params)->constants);
  compile(setup, &scope);
}

static void prepare(RfSetup *setup) {
  ObservablesState *state = setup->state;
  place_expression(setup, &state->where);
  for (int i = 0; i < state->count; i++) {
    Observable *observable = &state->items[i];
    place_expression(setup, &observable->value);
    place_expression(setup, &observable->passes);
    if (observable->edges.count)
      observable->placed_edges =
          CONSTANT_ARRAY(setup, observable->edges.items, observable->edges.count);
  }
}

static void run(RfWork *work) {
  const ObservablesState *state = work->state;
  const Rows rows = rf_work_rows(work, 0);
  const double *first_failed = select_rows(work, &state->where);
  if (rows.count == 0) return;
  double *values = SCRATCH(work, double, rows.count), *passes = SCRATCH(work, double, rows.count);
  for (int i = 0; i < state->count; i++) {
    const Observable *observable = &state->items[i];
    const ObservedArgs args = {
        rows,
        first_failed,
        observable->value.length ? evaluate(work, &observable->value, values) : NULL,
        observable->passes.length ? evaluate(work, &observable->passes, passes) : NULL,
        observable->edges.count,
        observable->placed_edges,
        work->tallies + (int64_t)observable->metric * TALLY_SIZE,
        work->counters};
    if (observable->is_summed)
      sum_exactly(work->on, (rows.count - 1) / SUMMED_AT_ONCE + 1, &args);
    else
      count_in_bins(work->on, rows.count, &args);
  }
}

const RfModule observables_module = {
    .name = "observables",
    .summary = "Metrics and histograms of expressions, over the rows of any table",
    .inputs = (const RfInput[]){{.name = "rows"}, {0}},
    .outputs = (const RfOutput[]){{ANY_TABLE, .selects = true}, {0}},
    .params = params,
    .params_size = sizeof(ObservablesParams),
    .state_size = sizeof(ObservablesState),
    .counters = "left_out",
    .configure = configure,
    .prepare = prepare,
    .run = run,
    .check = check};
