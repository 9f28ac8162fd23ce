// Expressions in a module's parameters: checked in configure(), placed in prepare(), and then given
// to kernels as a Program.
#pragma once

#include "kernels/tables/program.h"
#include "recoflow/module.h"

extern const RfParam constant_field[], expression_field[];

// The parameter `constants`, for an RfRecords of that name. Its items are doubles.
#define CONSTANTS_PARAM(Struct) \
  MAP_PARAM(Struct, constants, constant_field, "{}", "Numbers that expressions use by name"), \
      .warns_unused = true
// A map of expressions by name.
#define EXPRESSIONS_PARAM(Struct, field, default_yaml, meaning) \
  MAP_PARAM(Struct, field, expression_field, default_yaml, meaning)

static inline const char *expression_text(RfRecords map, int entry) {
  return ((const char *const *)map.items)[entry];
}

static inline RfColumn expression_column(RfRecords map, int entry) {
  return (RfColumn){map.names[entry], TYPE_F64, sizeof(double), "", expression_text(map, entry)};
}

enum { OWN_OUTPUT = -1 };

// A column of an input under another name, or one that the node has added to its first output.
typedef struct {
  const char *name;
  int input;
  const char *column;
} Alias;

// What names mean. Unless they mean something else, pi, inf, nan, true and false are known too.
typedef struct {
  RfRecords constants;
  struct {
    int input;
    const char *prefix; // of its columns' names: "", or such as "first.". NULL hides them
  } sides[N_SIDES];
  int n_aliases;
  Alias *aliases; // their rows are those of the first side
  RfNames given;  // the values of a Tile
} Scope;

// The columns of the first input, and constants.
static inline Scope scope_of_rows(RfRecords constants) {
  return (Scope){constants, .sides = {{0, ""}}};
}

typedef struct {
  int length; // 0 for one that was left out
  Instruction *code;
  const Instruction *placed;
  Alias *operands; // by Instruction.index; without a column if it is none
  int n_operands, inputs[N_SIDES];
  uint32_t given; // a bit for each that it reads
  RfNames cuts;
} Expression;

// `param` is its path among the parameters, as in "columns.p". For a module's check(), `scope` is
// NULL and only the syntax is checked.
Expression compile_expression(RfSetup *setup, const Scope *scope, const char *param,
                              const char *text);
// The same for the cuts that `and` joins; its value is the first that fails, or -1. An empty text
// is left out.
Expression compile_cuts(RfSetup *setup, const Scope *scope, const char *param, const char *text);
void place_expression(RfSetup *setup, Expression *expression);
Program program_of(RfWork *work, const Expression *expression);

// Its value for each row of the first side, in `values` or, if that is NULL, in scratch.
const double *evaluate(RfWork *work, const Expression *expression, double *values);

// Refuses an input that has only internal columns.
void require_columns(RfSetup *setup, int input);
// The first of the columns pt, et and energy that an input has, or NULL; and the expression for a
// row's pt from that column.
const RfColumn *size_column(RfSetup *setup, int input);
const char *pt_expression(const RfColumn *size);
// In prepare(): how kernels read a column of an input.
ColumnForm form_of_column(RfSetup *setup, int input, const char *name);
