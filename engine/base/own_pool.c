#include "engine/base/own_pool.h"

#include "recoflow/fail.h"

typedef struct {
  RfPool *pool;
  Maker *make;
  const void *given;
  void *made;
} Making;

static void call_maker(void *context) {
  Making *making = context;
  making->made = making->make(making->pool, making->given);
}

void *make_in_own_pool(RfPool *parent, Maker *make, const void *given) {
  Making making = {rf_pool_new(parent), make, given, NULL};
  RfFailure failure;
  if (rf_attempt(call_maker, &making, &failure)) return making.made;
  rf_pool_free(making.pool);
  rf_fail_again(&failure);
}
