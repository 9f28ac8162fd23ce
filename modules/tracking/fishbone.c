// The fishbone, before the ntuplets are built or after.
#include "kernels/tracking/fishbone.h"

#include "modules/tracking/chain.h"

typedef struct {
  int32_t fishbone_rule;
  float fishbone_cos2;
} FishboneParams;

static const RfParam params[] = {
    {CHOICE_PARAM(
         FishboneParams, fishbone_rule, "v13",
         "v13 keeps a second hit of a layer for the track; v11_2 always kills the longer doublet"),
     .choices = "v13 v11_2"},
    {PARAM(FishboneParams, fishbone_cos2, "0.99999", "",
           "Doublets are aligned from this squared cosine of their angle on"),
     .max = 1},
    {0},
};

// Both modules have these ports, in this order, after their first.
enum { HITS_IN = 1, ARRIVALS_IN, ARRIVAL_STARTS_IN, LATE_LINKED_IN, LATE_NTUPLET_HITS_IN };
#define COMMON_INPUTS \
  {"hits", &hits_type, "z sensor event_row", .carried = true}, \
      {"arrivals", &arrivals_type, "*", .carried = true}, { \
    "arrival_starts", &arrival_starts_type, "start", .carried = true \
  }
#define LINKED_COLUMNS "pair inner_row outer_row"

static FishboneArgs common_args(RfWork *work) {
  const FishboneParams *chosen = work->params;
  FishboneArgs args = {.rule = chosen->fishbone_rule,
                       .min_cos2 = chosen->fishbone_cos2,
                       .arrival_starts = input_starts(work, ARRIVAL_STARTS_IN),
                       .counters = work->counters};
  rf_work_input(work, HITS_IN, &args.hits);
  rf_work_input(work, ARRIVALS_IN, &args.arrivals);
  return args;
}

static void run_early(RfWork *work) {
  FishboneArgs args = common_args(work);
  rf_work_annotate(work, 0, &args.linked);
  args.killed = args.linked.killed;
  args.fishbone_row = args.linked.fishbone_row;
  judge_doublets(work->on, args.linked.rows.count, &args);
}

const RfModule fishbone_module = {
    .name = "fishbone",
    .summary = "Kills one of two nearly equal doublets, as overlapping modules make them",
    .inputs = (const RfInput[]){{"doublets", &linked_doublets_type, .columns = LINKED_COLUMNS},
                                COMMON_INPUTS,
                                {0}},
    .outputs =
        (const RfOutput[]){{&linked_doublets_type, "killed fishbone_row", .annotates = true}, {0}},
    .params = params,
    .params_size = sizeof(FishboneParams),
    .counters = "killed extra_hits",
    .run = run_early,
};

static void run_late(RfWork *work) {
  FishboneArgs args = common_args(work);
  rf_work_input(work, LATE_LINKED_IN, &args.linked);
  rf_work_annotate(work, 0, &args.ntuplets);
  rf_work_annotate(work, 1, &args.ntuplet_hits);
  args.on_ntuplet = ZEROED(work, uint8_t, args.linked.rows.count);
  args.killed = SCRATCH(work, uint8_t, args.linked.rows.count);
  mark_ntuplet_doublets(work->on, args.ntuplet_hits.rows.count, &args);
  judge_doublets(work->on, args.linked.rows.count, &args);
  mark_killed_ntuplets(work->on, args.ntuplets.rows.count, &args);
}

const RfModule late_fishbone_module = {
    .name = "late_fishbone",
    .summary = "The fishbone on the doublets of ntuplets; the selection rejects those it hits",
    .inputs =
        (const RfInput[]){{"ntuplets", &ntuplets_type, .columns = "n_hits first_hit"},
                          COMMON_INPUTS,
                          {"doublets", &linked_doublets_type, LINKED_COLUMNS, .carried = true},
                          {"ntuplet_hits", &ntuplet_hits_type, "doublet_row", .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&ntuplets_type, "killed", .annotates = true},
                                  {&ntuplet_hits_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(FishboneParams),
    .counters = "killed extra_hits",
    .run = run_late,
};
