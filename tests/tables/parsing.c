#include "tests/tables/parsing.h"

#include "kernels/tables/evaluation.h"
#include "modules/tables/parser.h"

typedef struct {
  RfPool *pool;
  const char *text;
  bool as_cuts;
  Parsed parsed;
} Trial;

static void parse(void *context) {
  Trial *trial = context;
  trial->parsed = parse_expression(trial->pool, trial->text, trial->as_cuts);
}

static void check_steps(const Trial *trial) {
  const Parsed *parsed = &trial->parsed;
  int depth = 0;
  for (const Instruction *step = parsed->code; step < parsed->code + parsed->length; step++) {
    assert_true(depth >= n_arguments(step->operation));
    depth += 1 - n_arguments(step->operation);
    assert_true(depth <= MAX_DEPTH);
    if (step->operation == OP_NAME) assert_in_range(step->index, 0, parsed->names.count - 1);
  }
  assert_int_equal(depth, 1);
  assert_true(parsed->names.count <= MAX_OPERANDS);

  double value[WARP_SLOTS];
  evaluate_tile(&(Program){.length = parsed->length, parsed->code}, &(Tile){.n_slots = 1}, value);
  if (trial->as_cuts) assert_true(value[0] >= -1 && value[0] < parsed->cuts.count);
}

bool check_parsing(const char *text, bool as_cuts) {
  Trial trial = {rf_pool_new(NULL), text, .as_cuts = as_cuts};
  RfFailure failure;
  const bool parsed = rf_attempt(parse, &trial, &failure);
  if (parsed)
    check_steps(&trial);
  else if (failure.status != RF_USAGE || !strstr(failure.message, "at "))
    fail_msg("%s", failure.message);
  rf_pool_free(trial.pool);
  return parsed;
}
