// An expression as kernels see it: steps on a stack of float64 values.
#pragma once

#include "recoflow/launch.h"

// FUNCTION(operation, name, value), of x or of x and y.
// clang-format off
#define FUNCTIONS_OF_ONE(FUNCTION) \
  FUNCTION(OP_ABS, "abs", fabs(x)) \
  FUNCTION(OP_SIGN, "sign", x > 0.0 ? 1.0 : x < 0.0 ? -1.0 : fabs(x)) \
  FUNCTION(OP_FLOOR, "floor", floor(x)) \
  FUNCTION(OP_CEIL, "ceil", ceil(x)) \
  FUNCTION(OP_ROUND, "round", rint(x)) \
  FUNCTION(OP_SQRT, "sqrt", sqrt(x)) \
  FUNCTION(OP_EXP, "exp", exp_f64(x)) \
  FUNCTION(OP_LOG, "log", log_f64(x)) \
  FUNCTION(OP_LOG2, "log2", log2_f64(x)) \
  FUNCTION(OP_LOG10, "log10", log10_f64(x)) \
  FUNCTION(OP_SIN, "sin", any_sin_f64(x)) \
  FUNCTION(OP_COS, "cos", any_cos_f64(x)) \
  FUNCTION(OP_TAN, "tan", tan_f64(x)) \
  FUNCTION(OP_ASIN, "asin", asin_f64(x)) \
  FUNCTION(OP_ACOS, "acos", acos_f64(x)) \
  FUNCTION(OP_ATAN, "atan", atan2_f64(x, 1.0)) \
  FUNCTION(OP_SINH, "sinh", any_sinh_f64(x)) \
  FUNCTION(OP_COSH, "cosh", any_cosh_f64(x)) \
  FUNCTION(OP_TANH, "tanh", tanh_f64(x)) \
  FUNCTION(OP_ASINH, "asinh", asinh_f64(x)) \
  FUNCTION(OP_ACOSH, "acosh", acosh_f64(x)) \
  FUNCTION(OP_ATANH, "atanh", atanh_f64(x)) \
  FUNCTION(OP_ISNAN, "isnan", is_nan_f64(x)) \
  FUNCTION(OP_ISFINITE, "isfinite", is_finite_f64(x))
#define FUNCTIONS_OF_TWO(FUNCTION) \
  FUNCTION(OP_POW, "pow", pow_f64(x, y)) \
  FUNCTION(OP_ATAN2, "atan2", atan2_f64(x, y)) \
  FUNCTION(OP_HYPOT, "hypot", hypot_f64(x, y)) \
  FUNCTION(OP_MIN, "min", x < y || is_nan_f64(x) ? x : y) \
  FUNCTION(OP_MAX, "max", x > y || is_nan_f64(x) ? x : y) \
  FUNCTION(OP_DELTA_PHI, "delta_phi", wrap_angle_f64(x - y))

// Within `and`, `or` and `not`, NaN stands for "unknown", as NULL does in SQL. OP_TRUTH ends that.
#define OPERATORS_OF_ONE(OPERATOR) \
  OPERATOR(OP_NEGATE, "-", -x) \
  OPERATOR(OP_NOT, "not", is_nan_f64(x) ? x : x == 0.0) \
  OPERATOR(OP_TRUTH, "", is_true(x))
#define OPERATORS_OF_TWO(OPERATOR) \
  OPERATOR(OP_ADD, "+", x + y) \
  OPERATOR(OP_SUBTRACT, "-", x - y) \
  OPERATOR(OP_MULTIPLY, "*", x * y) \
  OPERATOR(OP_DIVIDE, "/", x / y) \
  OPERATOR(OP_MODULO, "%", modulo_f64(x, y)) \
  OPERATOR(OP_LESS, "<", if_known(x, y, x < y)) \
  OPERATOR(OP_AT_MOST, "<=", if_known(x, y, x <= y)) \
  OPERATOR(OP_GREATER, ">", if_known(x, y, x > y)) \
  OPERATOR(OP_AT_LEAST, ">=", if_known(x, y, x >= y)) \
  OPERATOR(OP_EQUAL, "==", if_known(x, y, x == y)) \
  OPERATOR(OP_UNEQUAL, "!=", if_known(x, y, x != y)) \
  OPERATOR(OP_AND, "and", x == 0.0 || y == 0.0 ? 0.0 : if_known(x, y, true)) \
  OPERATOR(OP_OR, "or", is_true(x) || is_true(y) ? 1.0 : if_known(x, y, false))

#define OPERATION_CODE(operation, name, value) operation,
typedef enum {
  OP_NAME,   // only until it is bound, as one of the next four
  OP_NUMBER,
  OP_COLUMN,
  OP_ROW,    // the row's number within its event
  OP_GIVEN,  // a value that the kernel has worked out, such as a pair's mass
  OPERATORS_OF_ONE(OPERATION_CODE)
  FUNCTIONS_OF_ONE(OPERATION_CODE)
  OPERATORS_OF_TWO(OPERATION_CODE)
  FUNCTIONS_OF_TWO(OPERATION_CODE)
  OP_CUT,    // x is the first cut that failed, or -1, and y is the cut `index`
  OP_WHERE,
} Operation;
// clang-format on

enum { MAX_DEPTH = 64, MAX_OPERANDS = 64, MAX_GIVEN = 8, N_SIDES = 2, TILE_ROWS = 32 };

FORMULA int32_t tiles_for(int32_t n_rows) { return n_rows ? (n_rows - 1) / TILE_ROWS + 1 : 0; }

// A table without rows need not have offsets.
FORMULA int32_t first_row(Rows rows, int32_t event) { return rows.count ? rows.offsets[event] : 0; }

FORMULA bool is_true(double x) { return (x < 0.0) | (x > 0.0); } // as a cut

FORMULA int n_arguments(Operation operation) {
  return operation < OP_NEGATE ? 0 : operation < OP_ADD ? 1 : operation < OP_WHERE ? 2 : 3;
}

// How a column's values are read. Its side says from which row of a pair.
typedef struct {
  RfValueType type;
  uint8_t side;
  bool nullable;              // -1 is NaN
  bool unsigned_identifiers;  // of the next
  const int64_t *identifiers; // what the user calls its values, or NULL
} ColumnForm;

typedef struct {
  Operation operation;
  int32_t index; // of the name, column, given value or cut
  double number;
  ColumnForm form;
} Instruction;

// For one batch.
typedef struct {
  int32_t length; // 0 if there is no expression
  const Instruction *code;
  Rows sides[N_SIDES];
  const void *columns[MAX_OPERANDS];
} Program;
