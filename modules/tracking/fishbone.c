// The fishbone, before the ntuplets are built or after.
#include "kernels/tracking/fishbone.h"

#include "modules/tracking/starts.h"

typedef struct {
  int32_t fishbone_rule;
  float fishbone_cos2;
  bool extra_hits_advance;
} FishboneParams;

static const RfParam params[] = {
    {CHOICE_PARAM(
         FishboneParams, fishbone_rule, "v13",
         "v13 keeps a second hit of a layer for the track; v11_2 always kills the longer doublet"),
     .choices = "v13 v11_2"},
    {PARAM(FishboneParams, fishbone_cos2, "0.99999", "",
           "Doublets are aligned from this squared cosine of their angle on"),
     .max = 1},
    {PARAM(FishboneParams, extra_hits_advance, "false", "",
           "A second hit is kept only if it is further along the track; if false, unless it has "
           "the very same x and y")},
    {0},
};

// Both modules have the first four ports.
enum { MAIN_IN, HITS_IN, ARRIVALS_IN, ARRIVAL_STARTS_IN, LATE_LINKED_IN, LATE_NTUPLET_HITS_IN };
// clang-format off
#define COMMON_INPUTS \
  {"hits", &hits_type, VIEW_OF(FishboneHits), .carried = true}, \
  {"arrivals", &arrivals_type, VIEW_OF(FishboneArrivals), .carried = true}, \
  {"arrival_starts", &arrival_starts_type, VIEW_OF(Starts), .carried = true}
// clang-format on

static FishboneArgs common_args(RfWork *work) {
  const FishboneParams *chosen = work->params;
  FishboneArgs args = {.rule = chosen->fishbone_rule,
                       .min_cos2 = chosen->fishbone_cos2,
                       .extra_hits_advance = chosen->extra_hits_advance,
                       .arrival_starts = input_starts(work, ARRIVAL_STARTS_IN),
                       .counters = work->counters};
  rf_work_input(work, HITS_IN, AS(FishboneHits, &args.hits));
  rf_work_input(work, ARRIVALS_IN, AS(FishboneArrivals, &args.arrivals));
  return args;
}

static void run_early(RfWork *work) {
  FishboneArgs args = common_args(work);
  rf_work_input(work, MAIN_IN, AS(FishboneDoublets, &args.linked));
  rf_work_annotate(work, 0, AS(JudgedDoublets, &args.judged));
  judge_doublets(work->on, args.linked.rows.count, &args);
}

const RfModule fishbone_module = {
    .name = "fishbone",
    .summary = "Kills one of two nearly equal doublets, as overlapping modules make them",
    .inputs = (const RfInput[]){{"doublets", &linked_doublets_type, VIEW_OF(FishboneDoublets)},
                                COMMON_INPUTS,
                                {0}},
    .outputs =
        (const RfOutput[]){{&linked_doublets_type, VIEW_OF(JudgedDoublets), .annotates = true},
                           {0}},
    .params = params,
    .params_size = sizeof(FishboneParams),
    .counters = "killed extra_hits",
    .run = run_early,
};

static void run_late(RfWork *work) {
  FishboneArgs args = common_args(work);
  rf_work_input(work, LATE_LINKED_IN, AS(FishboneDoublets, &args.linked));
  rf_work_input(work, MAIN_IN, AS(FishboneNtuplets, &args.ntuplets));
  rf_work_input(work, LATE_NTUPLET_HITS_IN, AS(FishboneNtupletHits, &args.ntuplet_hits));
  rf_work_annotate(work, 0, AS(JudgedNtuplets, &args.judged_ntuplets));
  args.on_ntuplet = ZEROED(work, uint8_t, args.linked.rows.count);
  args.judged.killed = SCRATCH(work, uint8_t, args.linked.rows.count);
  mark_ntuplet_doublets(work->on, args.ntuplet_hits.rows.count, &args);
  judge_doublets(work->on, args.linked.rows.count, &args);
  mark_killed_ntuplets(work->on, args.ntuplets.rows.count, &args);
}

const RfModule late_fishbone_module = {
    .name = "late_fishbone",
    .summary = "The fishbone on the doublets of ntuplets; the selection rejects those it hits",
    .inputs =
        (const RfInput[]){
            {"ntuplets", &ntuplets_type, VIEW_OF(FishboneNtuplets)},
            COMMON_INPUTS,
            {"doublets", &linked_doublets_type, VIEW_OF(FishboneDoublets), .carried = true},
            {"ntuplet_hits", &ntuplet_hits_type, VIEW_OF(FishboneNtupletHits), .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&ntuplets_type, VIEW_OF(JudgedNtuplets), .annotates = true},
                                  {&ntuplet_hits_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(FishboneParams),
    .counters = "killed extra_hits",
    .run = run_late,
};
