// The interpreter of expressions: a vectorised stack machine, for warp kernels. The plain loop is
//
//   for each row
//     for each step of the program: pop its arguments and push its value
//
// Here the loops change places, and each step is done for 32 rows at once: a GPU's threads have one
// each, and the CPU's loops over them are vectorised.
#pragma once

#include "kernels/tables/program.h"
#include "recoflow/functions.h"
#include "recoflow/team.h"

// A thread's share of those rows.
typedef struct {
  int32_t n_slots;
  int32_t rows[N_SIDES][WARP_SLOTS]; // within the batch
  double given[MAX_GIVEN][WARP_SLOTS];
} Tile;

// The bound tells nvcc that there is at most one round.
#define FOR_SLOTS(slot, tile) \
  for (int32_t slot = 0, slot##_end = (tile)->n_slots < WARP_SLOTS ? (tile)->n_slots : WARP_SLOTS; \
       (slot) < slot##_end; (slot)++)

// For the first TILE_ROWS of so many.
STEP void size_tile(Tile *tile, int32_t n_rows) {
  tile->n_slots = (min_i32(n_rows, TILE_ROWS) - warp_lane() + WARP_WIDTH - 1) / WARP_WIDTH;
}

STEP int32_t place_in_tile(int32_t slot) { return slot * WARP_WIDTH + warp_lane(); }

FORMULA double if_known(double x, double y, bool holds) {
  const double value = holds ? 1.0 : 0.0;
  return is_nan_f64(x) || is_nan_f64(y) ? NAN_F64 : value;
}

FORMULA int64_t integer_in(ColumnForm form, const void *values, int32_t row) {
  const int64_t value = rf_integer_at(form.type, values, row);
  return form.identifiers && value >= 0 ? form.identifiers[value] : value;
}

STEP void load_column(ColumnForm form, const void *values, const Tile *tile, double *to) {
  const int32_t *rows = tile->rows[form.side];
  if (form.type == TYPE_F32)
    FOR_SLOTS (slot, tile) to[slot] = (double)((const float *)values)[rows[slot]];
  else if (form.type == TYPE_F64)
    FOR_SLOTS (slot, tile) to[slot] = ((const double *)values)[rows[slot]];
  else
    FOR_SLOTS (slot, tile) {
      const int64_t value = integer_in(form, values, rows[slot]);
      const bool is_unsigned = form.type == TYPE_U64 || form.unsigned_identifiers;
      to[slot] = is_unsigned ? (double)(uint64_t)value : (double)value;
      if (form.nullable && value == -1) to[slot] = NAN_F64;
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define APPLY_TO_ONE(operation, name, value) \
  case operation: \
    FOR_SLOTS (slot, tile) { \
      const double x = top[0][slot]; \
      top[0][slot] = (value); \
    } \
    break;
#define APPLY_TO_TWO(operation, name, value) \
  case operation: \
    FOR_SLOTS (slot, tile) { \
      const double x = top[0][slot], y = top[1][slot]; \
      top[0][slot] = (value); \
    } \
    break;
// NOLINTEND(bugprone-macro-parentheses)

// `top` has the step's arguments, and its result takes the place of the first.
STEP void take_step(const Program *program, const Instruction *step, const Tile *tile,
                    double (*top)[WARP_SLOTS]) {
  const int32_t index = step->index;
  switch (step->operation) {
    OPERATORS_OF_ONE(APPLY_TO_ONE)
    FUNCTIONS_OF_ONE(APPLY_TO_ONE)
    OPERATORS_OF_TWO(APPLY_TO_TWO)
    FUNCTIONS_OF_TWO(APPLY_TO_TWO)
    APPLY_TO_TWO(OP_CUT, "", x < 0.0 && !is_true(y) ? (double)index : x)
    APPLY_TO_TWO(OP_WHERE, "", is_true(x) ? y : top[2][slot])
  case OP_COLUMN:
    load_column(step->form, program->columns[index], tile, top[0]);
    break;
  case OP_ROW:
    FOR_SLOTS (slot, tile) {
      const Rows rows = program->sides[step->form.side];
      const int32_t row = tile->rows[step->form.side][slot];
      top[0][slot] = row - rows.offsets[event_of(rows, row)];
    }
    break;
  case OP_GIVEN:
    FOR_SLOTS (slot, tile) top[0][slot] = tile->given[index][slot];
    break;
  default:
    FOR_SLOTS (slot, tile) top[0][slot] = step->number;
  }
}

// A program without steps gives 1.
STEP void evaluate_tile(const Program *program, const Tile *tile, double *values) {
  double stack[MAX_DEPTH][WARP_SLOTS];
  int32_t depth = 0;
  for (const Instruction *step = program->code; step < program->code + program->length; step++) {
    depth -= n_arguments(step->operation);
    take_step(program, step, tile, &stack[depth++]);
  }
  FOR_SLOTS (slot, tile) values[slot] = depth ? stack[0][slot] : 1.0;
}
