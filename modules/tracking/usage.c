// Counts how many hits and doublets ended on ntuplets, to compare with the statistics of CMSSW.
#include "kernels/tracking/usage.h"

#include "recoflow/module.h"

static const RfTableType hit_uses_type = {"hit_uses", "How many ntuplets each hit is on",
                                          COLUMNS(HIT_USE_COLUMNS), .internal = "*"};

enum { NTUPLETS_IN, NTUPLET_HITS_IN, LINKED_IN, DOUBLETS_IN, BINNED_IN, HITS_IN };

static void prepare(RfSetup *setup) {
  *(UsageArgs *)setup->state = (UsageArgs){.rule = NEED_CONSTANT(setup, TrackSelection)->rule};
}

static void run(RfWork *work) {
  UsageArgs args = *(const UsageArgs *)work->state;
  rf_work_input(work, NTUPLETS_IN, AS(UsingNtuplets, &args.ntuplets));
  rf_work_input(work, NTUPLET_HITS_IN, AS(UsedRows, &args.ntuplet_hits));
  args.linked = rf_work_rows(work, LINKED_IN);
  rf_work_input(work, DOUBLETS_IN, AS(UsedDoublets, &args.doublets));
  rf_work_input(work, BINNED_IN, AS(BinnedRows, &args.binned));
  args.hits = rf_work_rows(work, HITS_IN);
  HitUses uses = {.rows = args.hits};
  rf_work_output(work, 0, AS(HitUses, &uses));
  rf_work_fill(work, uses.count, 0, (size_t)uses.rows.count * sizeof *uses.count);
  args.hit_uses = uses.count;
  args.doublet_uses = ZEROED(work, int32_t, args.linked.count);
  args.counters = work->counters;
  count_usage(work->on, work->n_events, &args);
}

const RfModule usage_module = {
    .name = "usage",
    .summary = "Counts the hits and doublets that are on tracks",
    .inputs =
        (const RfInput[]){{"ntuplets", &ntuplets_type, VIEW_OF(UsingNtuplets)},
                          {"ntuplet_hits", &ntuplet_hits_type, VIEW_OF(UsedRows), .carried = true},
                          {"linked_doublets", &linked_doublets_type, .carried = true},
                          {"doublets", &doublets_type, VIEW_OF(UsedDoublets), .carried = true},
                          {"binned_hits", &binned_hits_type, VIEW_OF(BinnedRows), .carried = true},
                          {"hits", &hits_type, .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&hit_uses_type, VIEW_OF(HitUses)}, {0}},
    .state_size = sizeof(UsageArgs),
    .counters = "used_hits shared_hits unlinked_doublets unused_doublets",
    .diagnostic = true,
    .prepare = prepare,
    .run = run,
};
