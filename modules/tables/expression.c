#include "modules/tables/expression.h"

#include "kernels/tables/rows.h"
#include "modules/tables/parser.h"
#include "recoflow/maths.h"

typedef struct {
  double number;
} ConstantItem;

typedef struct {
  const char *text;
} ExpressionItem;

const RfParam constant_field[] = {
    {PARAM(ConstantItem, number, NULL, "", "Its value"), .min = -HUGE_VAL, .max = HUGE_VAL}, {0}};
const RfParam expression_field[] = {{PARAM(ExpressionItem, text, NULL, "", "An expression")}, {0}};

// One thing that a name may mean.
typedef struct {
  Alias source;
  Instruction step;
  const char *what;
  bool is_constant, is_absent;
} Meaning;

typedef struct {
  RfSetup *setup;
  int count;
  Meaning *items;
} Meanings;

static void add_meaning(Meanings *all, Meaning meaning) {
  *APPEND(all->setup->pool, all->items, all->count) = meaning;
}

void require_columns(RfSetup *setup, int input) {
  const RfTableType *type = rf_setup_input_type(setup, input);
  if (type && !rf_public_columns(type))
    rf_setup_reject(setup, NULL, "%s is a search aid, with no columns to cut on", type->name);
}

const RfColumn *size_column(RfSetup *setup, int input) {
  static const char *const names[] = {"pt", "et", "energy"};
  const RfTableType *type = rf_setup_input_type(setup, input);
  for (int i = 0; i < COUNT_OF(names); i++)
    if (rf_setup_has(setup, input, names[i])) return &type->columns[rf_find_column(type, names[i])];
  return NULL;
}

const char *pt_expression(const RfColumn *size) {
  return !size ? "pt" : rf_same_text(size->name, "energy") ? "energy / cosh(eta)" : size->name;
}

ColumnForm form_of_column(RfSetup *setup, int input, const char *name) {
  if (input == OWN_OUTPUT) return (ColumnForm){.type = TYPE_F64};
  const RfTableType *type = rf_setup_input_type(setup, input);
  const RfIdentifiers known = rf_setup_identifiers(setup, input, name);
  return (ColumnForm){type->columns[rf_find_column(type, name)].type, 0,
                      rf_has_word(type->nullable, name), known.is_unsigned, known.values};
}

static void add_columns(Meanings *all, int input, const char *prefix, uint8_t side) {
  RfSetup *setup = all->setup;
  require_columns(setup, input);
  const RfTableType *type = rf_setup_input_type(setup, input);
  const char *what = rf_text(setup->pool, "a column of %s", type->name);
  FOR_COLUMNS (column, type, rf_public_columns(type)) {
    const char *name = type->columns[column].name;
    add_meaning(all, (Meaning){{rf_text(setup->pool, "%s%s", prefix, name), input, name},
                               {OP_COLUMN, .form.side = side},
                               what,
                               .is_absent = !rf_setup_has(setup, input, name)});
  }
  if (type->row_name || !type->key)
    add_meaning(all, (Meaning){{.name = rf_text(setup->pool, "%s%s", prefix,
                                                type->row_name ? type->row_name : "row")},
                               {OP_ROW, .form.side = side},
                               .what = what});
}

static Meanings meanings_in(RfSetup *setup, const Scope *scope) {
  Meanings all = {.setup = setup};
  for (int i = 0; i < scope->given.count; i++)
    add_meaning(&all, (Meaning){{.name = scope->given.items[i]},
                                {OP_GIVEN, .index = i},
                                .what = "a quantity of the pair"});
  for (int i = 0; i < scope->n_aliases; i++)
    add_meaning(&all, (Meaning){scope->aliases[i], {.operation = OP_COLUMN}, .what = "a column"});
  for (int side = 0; side < N_SIDES; side++)
    if (scope->sides[side].prefix)
      add_columns(&all, scope->sides[side].input, scope->sides[side].prefix, (uint8_t)side);
  for (int i = 0; i < scope->constants.count; i++)
    add_meaning(&all, (Meaning){{.name = scope->constants.names[i]},
                                {OP_NUMBER, .number = ((const double *)scope->constants.items)[i]},
                                .is_constant = true});
  return all;
}

// The first meaning wins, but a constant must be the only one: it is there to have an effect.
static Meaning meaning_of(const Meanings *all, const char *name, const char *param,
                          const char *place) {
  const char *builtin[] = {"pi", "inf", "nan", "true", "false", "True", "False"};
  const double values[] = {PI_F64, INFINITY_F64, NAN_F64, 1, 0, 1, 0};
  RfSetup *setup = all->setup;
  const Meaning *found = NULL;
  RfNames known = {0};
  for (const Meaning *meaning = all->items; meaning < all->items + all->count; meaning++) {
    if (!meaning->is_absent) rf_add_name(setup->pool, &known, meaning->source.name);
    if (!rf_same_text(meaning->source.name, name)) continue;
    if (found && !found->is_absent && meaning->is_constant)
      rf_setup_reject(setup, param, "%s: '%s' is both a constant and %s; rename the constant",
                      place, name, found->what);
    if (!found || meaning->is_constant) found = meaning;
  }
  if (found) return *found;
  const int position = rf_find_name((RfNames){COUNT_OF(builtin), builtin}, name);
  if (position >= 0) return (Meaning){.step = {OP_NUMBER, .number = values[position]}};
  rf_setup_reject(setup, param, "%s: no column or constant '%.80s'; %s", place, name,
                  rf_suggest(setup->pool, name, known));
}

typedef struct {
  RfPool *pool;
  const char *text;
  bool as_cuts;
  Parsed parsed;
} Parsing;

static void parse(void *context) {
  Parsing *parsing = context;
  parsing->parsed = parse_expression(parsing->pool, parsing->text, parsing->as_cuts);
}

static Expression compile(RfSetup *setup, const Scope *scope, const char *param, Parsing parsing) {
  RfFailure failure;
  if (!rf_attempt(parse, &parsing, &failure)) {
    if (failure.status == RF_USAGE) rf_setup_reject(setup, param, "%s", failure.message);
    rf_fail_again(&failure);
  }
  if (!scope) return (Expression){0};
  const Parsed parsed = parsing.parsed;
  for (int i = 1; i < parsed.length; i++)
    if (parsed.code[i - 1].operation == OP_TRUTH && parsed.code[i].operation == OP_ABS)
      rf_setup_warn(setup, "%s takes abs() of a condition, which is 0 or 1; is a ')' misplaced?",
                    param);
  Expression expression = {parsed.length,
                           parsed.code,
                           .operands = NEW(setup->pool, Alias, parsed.names.count),
                           .n_operands = parsed.names.count,
                           .inputs = {scope->sides[0].input, scope->sides[1].input},
                           .cuts = parsed.cuts};
  const Meanings all = meanings_in(setup, scope);
  for (int i = 0; i < parsed.names.count; i++) {
    Meaning meaning = meaning_of(&all, parsed.names.items[i], param,
                                 place_in_expression(setup->pool, parsing.text, parsed.places[i]));
    const Alias source = expression.operands[i] = meaning.source;
    if (meaning.is_constant) rf_setup_use(setup, "constants", source.name);
    if (meaning.step.operation == OP_GIVEN) expression.given |= 1U << meaning.step.index;
    if (source.column) meaning.step.index = i;
    if (source.column && source.input != OWN_OUTPUT)
      rf_setup_need(setup, source.input, source.column);
    for (Instruction *step = parsed.code; step < parsed.code + parsed.length; step++)
      if (step->operation == OP_NAME && step->index == i) *step = meaning.step;
  }
  return expression;
}

Expression compile_expression(RfSetup *setup, const Scope *scope, const char *param,
                              const char *text) {
  return compile(setup, scope, param, (Parsing){setup->pool, text, .as_cuts = false});
}

Expression compile_cuts(RfSetup *setup, const Scope *scope, const char *param, const char *text) {
  if (!*text) return (Expression){0};
  return compile(setup, scope, param, (Parsing){setup->pool, text, .as_cuts = true});
}

void place_expression(RfSetup *setup, Expression *expression) {
  if (!expression->length) return;
  for (Instruction *step = expression->code; step < expression->code + expression->length; step++) {
    if (step->operation != OP_COLUMN) continue;
    const Alias *source = &expression->operands[step->index];
    const uint8_t side = step->form.side;
    step->form = form_of_column(setup, source->input, source->column);
    step->form.side = side;
  }
  expression->placed = CONSTANT_ARRAY(setup, expression->code, expression->length);
}

Program program_of(RfWork *work, const Expression *expression) {
  Program program = {.length = expression->length, .code = expression->placed};
  for (int side = 0; side < N_SIDES; side++)
    program.sides[side] = rf_work_rows(work, expression->inputs[side]);
  for (int i = 0; i < expression->n_operands; i++) {
    const Alias *source = &expression->operands[i];
    if (source->column)
      program.columns[i] = source->input == OWN_OUTPUT
                               ? rf_work_added_column(work, 0, source->column)
                               : rf_work_column(work, source->input, source->column);
  }
  return program;
}

const double *evaluate(RfWork *work, const Expression *expression, double *values) {
  EvaluationArgs args = {program_of(work, expression), values};
  const int32_t n_rows = args.program.sides[0].count;
  if (!values) args.values = SCRATCH(work, double, n_rows);
  evaluate_rows(work->on, tiles_for(n_rows), &args);
  return args.values;
}
