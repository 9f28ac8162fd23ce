#include "kernels/trigger/decision.h"

#include "kernels/tables/program.h"
#include "recoflow/random.h"
#include "recoflow/tallies.h"

// A counter would depend on the order of events, and a remainder of the event's number would give
// every path the same ones.
STEP bool passes_prescale(const VerdictArgs *args, int32_t event) {
  if (args->prescale <= 1) return args->prescale == 1;
  Random random = random_stream(args->seed, (uint64_t)args->event_numbers[event], 0);
  return random_bits(&random) % (uint64_t)args->prescale == 0;
}

STEP void give_verdict(const VerdictArgs *args, int32_t event) {
  bool holds = false;
  for (int64_t i = 0; i < args->n_expressions; i++)
    holds |= is_true(args->values[i * args->verdicts.rows.n_events + event]);
  const int outcome = !holds                         ? FAILS_ACCEPT
                      : passes_prescale(args, event) ? IS_ACCEPTED
                                                     : FAILS_PRESCALE;
  args->verdicts.accepted[event] = outcome == IS_ACCEPTED;
  if (args->cutflow) atomic_count_i64(&args->cutflow[outcome]);
  for (int32_t metric = 0; metric < args->n_metrics; metric++)
    add_to_tally(args->tallies, metric, outcome == IS_ACCEPTED);
  args->offsets[event + 1] = event + 1;
  if (event == 0) args->offsets[0] = 0;
}
ITEM_KERNEL(give_verdicts, VerdictArgs, give_verdict)
