// Recursive descent, with a function for each level of precedence. Each returns whether its value
// is a condition, which may be unknown.
#include "modules/tables/parser.h"

#include <stdlib.h>

#define SPACES " \t\r\n"

typedef struct {
  Operation operation;
  const char *name;
} Spelling;

#define SPELLING(operation, name, value) {operation, name},
static const Spelling operators[] = {OPERATORS_OF_TWO(SPELLING)};
static const Spelling functions[] = {FUNCTIONS_OF_ONE(SPELLING) // and numpy's names
                                     FUNCTIONS_OF_TWO(SPELLING){OP_WHERE, "where"},
                                     {OP_ASIN, "arcsin"},
                                     {OP_ACOS, "arccos"},
                                     {OP_ATAN, "arctan"},
                                     {OP_ATAN2, "arctan2"},
                                     {OP_ASINH, "arcsinh"},
                                     {OP_ACOSH, "arccosh"},
                                     {OP_ATANH, "arctanh"},
                                     {OP_MIN, "minimum"},
                                     {OP_MAX, "maximum"}};

typedef struct {
  RfPool *pool;
  const char *text;
  const char *token; // the next one, which is empty at the end,
  int at, end;       // and where it lies
  int nesting, depth;
  Parsed parsed;
} Parser;

const char *place_in_expression(RfPool *pool, const char *text, int at) {
  enum { BEFORE = 40, SHOWN = 80 };
  const int length = (int)strlen(text), from = length > SHOWN ? max_i32(0, at - BEFORE) : 0;
  const char *shown = rf_text(pool, "%s%.*s%s", from ? "..." : "", SHOWN, text + from,
                              from + SHOWN < length ? "..." : "");
  return at == length ? rf_text(pool, "at the end of '%s'", rf_printable(pool, shown))
                      : rf_text(pool, "at character %d of '%s'", at + 1, rf_printable(pool, shown));
}

static _Noreturn void reject(const Parser *parser, int at, const char *cause) {
  rf_fail(RF_USAGE, "%s: %s", place_in_expression(parser->pool, parser->text, at), cause);
}

// ---- Tokens ----

static bool is_among(char c, const char *set) { return c && strchr(set, c); }
static bool is_number(const char *token) { return is_among(token[*token == '.'], DIGITS); }

// A number runs on through letters, so that 20GeV is one bad token.
static size_t token_length(const char *start) {
  if (is_number(start) || is_among(*start, LETTERS)) {
    const size_t length = strspn(start, LETTERS DIGITS ".");
    const bool has_sign =
        is_number(start) && is_among(start[length - 1], "eE") && is_among(start[length], "+-");
    return has_sign ? length + 1 + strspn(start + length + 1, LETTERS DIGITS ".") : length;
  }
  if (*start && start[1] &&
      rf_has_word("** <= >= == != && || => =< <>", (char[]){start[0], start[1], 0}))
    return 2;
  size_t length = *start != 0;
  while (length && (start[length] & 0xc0) == 0x80) length++; // the rest of a UTF-8 character
  return length;
}

static void advance(Parser *parser) {
  parser->at = parser->end + (int)strspn(parser->text + parser->end, SPACES);
  parser->end = parser->at + (int)token_length(parser->text + parser->at);
  parser->token =
      rf_text(parser->pool, "%.*s", parser->end - parser->at, parser->text + parser->at);
}

static bool take(Parser *parser, const char *token) {
  if (!rf_same_text(parser->token, token)) return false;
  advance(parser);
  return true;
}

static _Noreturn void reject_token(const Parser *parser, const char *expected) {
  static const char *const advice[][2] = {{"&& & AND", "`and`"},        {"|| OR", "`or`"},
                                          {"|", "`or` or abs(X)"},      {"! ~ NOT", "`not`"},
                                          {"=", "== to compare"},       {"^", "** for a power"},
                                          {"? if", "where(CUT, A, B)"}, {"=> \u2265", ">="},
                                          {"=< \u2264", "<="},          {"<>", "!="}};
  const char *found = rf_printable(parser->pool, parser->token);
  for (int i = 0; i < COUNT_OF(advice) && *found; i++)
    if (rf_has_word(advice[i][0], parser->token))
      reject(parser, parser->at, rf_text(parser->pool, "write %s, not '%s'", advice[i][1], found));
  reject(parser, parser->at,
         *found ? rf_text(parser->pool, "expected %s, found '%.80s'", expected, found)
                : rf_text(parser->pool, "expected %s", expected));
}

// Takes one of the operators from `first` to `last`; OP_NAME if none is next.
static Operation take_operator(Parser *parser, Operation first, Operation last) {
  for (int i = 0; i < COUNT_OF(operators); i++)
    if (operators[i].operation >= first && operators[i].operation <= last &&
        take(parser, operators[i].name))
      return operators[i].operation;
  return OP_NAME;
}

// ---- Steps ----

static _Noreturn void reject_depth(const Parser *parser) {
  reject(
      parser, parser->at,
      rf_text(parser->pool, "it nests more than %d deep; `define` a part of it first", MAX_DEPTH));
}

static void add_step(Parser *parser, Instruction step) {
  parser->depth += 1 - n_arguments(step.operation);
  if (parser->depth > MAX_DEPTH) reject_depth(parser);
  if (parser->parsed.length == MAX_STEPS)
    reject(parser, parser->at, rf_text(parser->pool, "it has more than %d steps", MAX_STEPS));
  *APPEND(parser->pool, parser->parsed.code, parser->parsed.length) = step;
}

static void apply(Parser *parser, Operation operation) {
  add_step(parser, (Instruction){.operation = operation});
}

// As a number, a condition is 1 where it would pass as a cut, and otherwise 0.
static void as_number(Parser *parser, bool is_condition) {
  if (is_condition) apply(parser, OP_TRUTH);
}

static bool nested(Parser *parser, bool (*level)(Parser *)) {
  if (++parser->nesting > MAX_DEPTH) reject_depth(parser);
  const bool is_condition = level(parser);
  parser->nesting--;
  return is_condition;
}

// ---- The grammar ----

static bool disjunction(Parser *parser);

static void number(Parser *parser) {
  char *end;
  const double value = strtod(parser->token, &end);
  if (*end || strpbrk(parser->token, "xX")) reject_token(parser, "a plain number, without a unit");
  if (isinf(value)) reject(parser, parser->at, "the number is too large for a float64");
  add_step(parser, (Instruction){OP_NUMBER, .number = value});
  advance(parser);
}

static void call(Parser *parser, const char *name, int at) {
  RfNames known = {0};
  for (int i = 0; i < COUNT_OF(functions); i++)
    rf_add_name(parser->pool, &known, functions[i].name);
  const int found = rf_find_name(known, name);
  if (found < 0)
    reject(parser, at,
           rf_text(parser->pool, "no function '%.80s'; %s", name,
                   rf_suggest(parser->pool, name, known)));
  const int due = n_arguments(functions[found].operation);
  int count = 0;
  for (bool more = !rf_same_text(parser->token, ")"); more; more = take(parser, ","), count++)
    as_number(parser, nested(parser, disjunction));
  if (!take(parser, ")"))
    reject_token(parser, count < due && !*parser->token
                             ? "',' (in YAML, an expression with a comma needs quotes)"
                             : "')'");
  if (count != due)
    reject(parser, at,
           rf_text(parser->pool, "%s takes %d argument%s, not %d", name, due, due > 1 ? "s" : "",
                   count));
  apply(parser, functions[found].operation);
}

static void variable(Parser *parser, const char *name, int at) {
  Parsed *parsed = &parser->parsed;
  if (rf_find_name(parsed->names, name) < 0) {
    int count = parsed->names.count;
    if (count == MAX_OPERANDS)
      reject(parser, at, rf_text(parser->pool, "it has more than %d different names", count));
    *APPEND(parser->pool, parsed->places, count) = at;
    rf_add_name(parser->pool, &parsed->names, name);
  }
  add_step(parser, (Instruction){OP_NAME, .index = rf_find_name(parsed->names, name)});
}

static bool atom(Parser *parser) {
  const char *token = parser->token;
  const int at = parser->at;
  if (take(parser, "(")) {
    const bool is_condition = nested(parser, disjunction);
    if (!take(parser, ")")) reject_token(parser, "')'");
    return is_condition;
  }
  if (is_number(token)) {
    number(parser);
    return false;
  }
  if (!is_among(*token, LETTERS) || rf_has_word("and or not", token))
    reject_token(parser, "a number, a name or '('");
  advance(parser);
  (take(parser, "(") ? call : variable)(parser, token, at);
  return false;
}

static bool factor(Parser *parser) {
  const Operation sign = take_operator(parser, OP_ADD, OP_SUBTRACT);
  if (sign) {
    as_number(parser, nested(parser, factor));
    if (sign == OP_SUBTRACT) apply(parser, OP_NEGATE);
    return false;
  }
  const bool is_condition = atom(parser);
  if (!take(parser, "**")) return is_condition;
  as_number(parser, is_condition);
  as_number(parser, nested(parser, factor));
  apply(parser, OP_POW);
  return false;
}

static bool arithmetic(Parser *parser, bool (*operand)(Parser *), Operation first, Operation last) {
  bool is_condition = operand(parser);
  for (Operation operation; (operation = take_operator(parser, first, last));
       is_condition = false) {
    as_number(parser, is_condition);
    as_number(parser, operand(parser));
    apply(parser, operation);
  }
  return is_condition;
}

static bool product(Parser *parser) { return arithmetic(parser, factor, OP_MULTIPLY, OP_MODULO); }
static bool sum(Parser *parser) { return arithmetic(parser, product, OP_ADD, OP_SUBTRACT); }

// a < b < c is a < b and b < c, so the steps of b come twice.
static bool comparison(Parser *parser) {
  bool is_condition = sum(parser);
  int begin = 0, end = 0;
  for (Operation operation; (operation = take_operator(parser, OP_LESS, OP_UNEQUAL));) {
    const bool chained = end > 0;
    if (!chained) as_number(parser, is_condition);
    for (int i = begin; i < end; i++) add_step(parser, parser->parsed.code[i]);
    begin = parser->parsed.length;
    as_number(parser, sum(parser));
    end = parser->parsed.length;
    apply(parser, operation);
    if (chained) apply(parser, OP_AND);
    is_condition = true;
  }
  return is_condition;
}

static bool negation(Parser *parser) {
  if (!take(parser, "not")) return comparison(parser);
  nested(parser, negation);
  apply(parser, OP_NOT);
  return true;
}

static bool logic(Parser *parser, bool (*operand)(Parser *), Operation operation) {
  bool is_condition = operand(parser);
  for (; take_operator(parser, operation, operation); is_condition = true) {
    operand(parser);
    apply(parser, operation);
  }
  return is_condition;
}

static bool conjunction(Parser *parser) { return logic(parser, negation, OP_AND); }
static bool disjunction(Parser *parser) { return logic(parser, conjunction, OP_OR); }

// Each `part` is a cut, named by its text.
static void cuts(Parser *parser, bool (*part)(Parser *)) {
  add_step(parser, (Instruction){OP_NUMBER, .number = -1});
  do {
    const int at = parser->at;
    part(parser);
    add_step(parser, (Instruction){OP_CUT, .index = parser->parsed.cuts.count});
    const char *text = rf_text(parser->pool, "%.*s", parser->at - at, parser->text + at);
    rf_add_name(parser->pool, &parser->parsed.cuts,
                rf_join_names(parser->pool, rf_split_text(parser->pool, text, SPACES), " "));
  } while (take(parser, "and"));
}

static Parser started(RfPool *pool, const char *text) {
  Parser parser = {.pool = pool, .text = text};
  advance(&parser);
  return parser;
}

Parsed parse_expression(RfPool *pool, const char *text, bool as_cuts) {
  if (strlen(text) > MAX_EXPRESSION_LENGTH)
    rf_fail(RF_USAGE, "an expression has at most %d characters, and this has %zu",
            MAX_EXPRESSION_LENGTH, strlen(text));
  Parser parser = started(pool, text);
  if (as_cuts)
    cuts(&parser, negation);
  else
    as_number(&parser, disjunction(&parser));
  if (rf_same_text(parser.token, "or")) { // so it is all one cut
    parser = started(pool, text);
    cuts(&parser, disjunction);
  }
  if (*parser.token) reject_token(&parser, "an operator");
  return parser.parsed;
}
