// A trigger path or a whole menu: an expression of other nodes' decisions, and a prescale.
#include "kernels/trigger/decision.h"
#include "kernels/tables/rows.h"
#include "modules/tables/expression.h"
#include "modules/tables/parser.h"
#include "modules/trigger/decisions.h"
#include "recoflow/random.h"

typedef struct {
  RfTexts accept;
  int32_t prescale;
  double input_rate;
} DecisionParams;

typedef struct {
  Parsed parsed;
  const Instruction *placed;
  int *filters; // by name; -1 for true and false
} Condition;

typedef struct {
  Condition *conditions;
  int n_metrics;
  uint64_t seed;
} DecisionState;

static const RfParam params[] = {
    {PARAM(DecisionParams, accept, "true", "",
           "An expression of filters and decisions, as in `a and not b`; or a list, of which any "
           "will do")},
    {PARAM(
         DecisionParams, prescale, "1", "",
         "Keeps one in so many of those events, by their number and the node's name; 0 keeps none"),
     .max = INT32_MAX},
    {PARAM(DecisionParams, input_rate, "0", "Hz",
           "The rate that the run's events stand for. It makes the node a menu, with rates in Hz"),
     .max = 1e12},
    {0}};

static Instruction step_for(RfSetup *setup, const char *text, Condition *condition, int position) {
  const char *name = condition->parsed.names.items[position];
  const RfNames known = rf_setup_filters(setup);
  const bool is_filter = rf_find_name(known, name) >= 0;
  condition->filters[position] = is_filter ? rf_setup_read_filter(setup, name) : -1;
  if (is_filter) return (Instruction){OP_COLUMN, position, .form.type = TYPE_U8};
  if (rf_has_word("true True false False", name))
    return (Instruction){OP_NUMBER, .number = rf_has_word("true True", name)};
  rf_setup_reject(setup, "accept", "%s: no filter or decision '%.80s'; %s",
                  place_in_expression(setup->pool, text, condition->parsed.places[position]), name,
                  rf_suggest(setup->pool, name, known));
}

static Condition compile_condition(RfSetup *setup, const char *text) {
  if (strchr(text, '-') && rf_find_name(rf_setup_filters(setup), text) >= 0)
    rf_setup_reject(setup, "accept",
                    "'%s' reads as a subtraction; rename it with `inputs: {NAME: %s}`", text, text);
  compile_expression(setup, NULL, "accept", text); // which names the place of a mistake
  const Parsed parsed = parse_expression(setup->pool, text, false);
  Condition condition = {parsed, .filters = NEW(setup->pool, int, parsed.names.count)};
  for (int i = 0; i < parsed.names.count; i++) {
    const Instruction bound = step_for(setup, text, &condition, i);
    for (Instruction *step = parsed.code; step < parsed.code + parsed.length; step++)
      if (step->operation == OP_NAME && step->index == i) *step = bound;
  }
  return condition;
}

static void configure(RfSetup *setup) {
  const DecisionParams *given = setup->params;
  DecisionState *state = setup->state;
  if (given->accept.count == 0) rf_setup_reject(setup, "accept", "the list is empty");
  state->conditions = NEW(setup->pool, Condition, given->accept.count);
  for (int i = 0; i < given->accept.count; i++)
    state->conditions[i] = compile_condition(setup, given->accept.items[i]);
  // Not rf_hash(), which may change with a release.
  for (const char *c = rf_setup_name(setup); *c; c++)
    state->seed = random_stream(state->seed, (uint8_t)*c, 0).state;

  rf_setup_name_cuts(setup, 1, NULL, "accept prescale");
  rf_setup_metric(setup, (RfMetric){.name = "fraction", .kind = METRIC_RATIO});
  state->n_metrics = 1 + (given->input_rate > 0);
  if (given->input_rate > 0)
    rf_setup_metric(
        setup, (RfMetric){"rate", METRIC_MEAN, 1 / given->input_rate, "Hz", .of_all_events = true});
}

static void prepare(RfSetup *setup) {
  Condition *conditions = ((DecisionState *)setup->state)->conditions;
  for (int i = 0; i < ((const DecisionParams *)setup->params)->accept.count; i++)
    conditions[i].placed =
        CONSTANT_ARRAY(setup, conditions[i].parsed.code, conditions[i].parsed.length);
}

static void evaluate_condition(RfWork *work, const Condition *condition, double *values) {
  EvaluationArgs args = {
      {condition->parsed.length, condition->placed, .sides = {{.count = work->n_events}}}, values};
  for (int i = 0; i < condition->parsed.names.count; i++)
    if (condition->filters[i] >= 0)
      args.program.columns[i] = rf_work_accepted(work, condition->filters[i]);
  evaluate_rows(work->on, tiles_for(work->n_events), &args);
}

static void run(RfWork *work) {
  const DecisionParams *given = work->params;
  const DecisionState *state = work->state;
  const int64_t n_events = work->n_events;
  double *values = SCRATCH(work, double, given->accept.count *n_events);
  for (int i = 0; i < given->accept.count; i++)
    evaluate_condition(work, &state->conditions[i], values + i * n_events);
  VerdictArgs args = {.values = values,
                      .n_expressions = given->accept.count,
                      .prescale = given->prescale,
                      .n_metrics = state->n_metrics,
                      .event_numbers = given->prescale > 1 ? rf_work_event_numbers(work) : NULL,
                      .seed = state->seed,
                      .offsets = KEEP(work, int32_t, n_events + 1),
                      .cutflow = work->cutflow,
                      .tallies = work->tallies};
  args.verdicts.rows = (Rows){work->n_events, work->n_events, args.offsets};
  rf_work_output(work, 0, AS(Verdicts, &args.verdicts));
  give_verdicts(work->on, work->n_events, &args);
}

const RfModule decision_module = {
    .name = "decision",
    .summary = "Combines filters and other decisions into a path or a menu, with a prescale",
    .outputs = (const RfOutput[]){{&decisions_type, VIEW_OF(Verdicts), .decision = "accepted",
                                   .always_stored = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(DecisionParams),
    .state_size = sizeof(DecisionState),
    .combines_filters = true,
    .configure = configure,
    .prepare = prepare,
    .run = run};
