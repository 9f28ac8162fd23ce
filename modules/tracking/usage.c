// Counts how many hits and doublets ended on ntuplets, to compare with the statistics of CMSSW.
#include "kernels/tracking/usage.h"

#include "kernels/tracking/selection.h"
#include "modules/tracking/chain.h"

static const RfTableType hit_uses_type = {"hit_uses", "How many ntuplets each hit is on",
                                          COLUMNS(HIT_USE_COLUMNS), .internal = "*"};

enum { NTUPLETS_IN, NTUPLET_HITS_IN, LINKED_IN, DOUBLETS_IN, BINNED_IN, HITS_IN };

static void prepare(RfSetup *setup) {
  const SelectionArgs *selection = state_above(setup, &selection_module);
  *(UsageArgs *)setup->state = (UsageArgs){.rule = selection->cleaners.rule};
}

static void run(RfWork *work) {
  UsageArgs args = *(const UsageArgs *)work->state;
  rf_work_input(work, NTUPLETS_IN, &args.ntuplets);
  rf_work_input(work, NTUPLET_HITS_IN, &args.ntuplet_hits);
  rf_work_input(work, LINKED_IN, &args.linked);
  rf_work_input(work, DOUBLETS_IN, &args.doublets);
  rf_work_input(work, BINNED_IN, &args.binned);
  rf_work_input(work, HITS_IN, &args.hits);
  HitUses uses = {.rows = args.hits.rows};
  rf_work_output(work, 0, &uses);
  rf_work_fill(work, uses.count, 0, (size_t)uses.rows.count * sizeof *uses.count);
  args.hit_uses = uses.count;
  args.doublet_uses = ZEROED(work, int32_t, args.linked.rows.count);
  args.counters = work->counters;
  count_usage(work->on, work->n_events, &args);
}

const RfModule usage_module = {
    .name = "usage",
    .summary = "Counts the hits and doublets that are on tracks",
    .inputs =
        (const RfInput[]){
            {"ntuplets", &ntuplets_type, .columns = "n_hits first_hit failed_cut"},
            {"ntuplet_hits", &ntuplet_hits_type, "hit_row doublet_row", .carried = true},
            {"linked_doublets", &linked_doublets_type, .carried = true},
            {"doublets", &doublets_type, "ends", .carried = true},
            {"binned_hits", &binned_hits_type, "hit_row", .carried = true},
            {"hits", &hits_type, .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&hit_uses_type, .columns = "count"}, {0}},
    .state_size = sizeof(UsageArgs),
    .counters = "used_hits shared_hits unlinked_doublets unused_doublets",
    .diagnostic = true,
    .prepare = prepare,
    .run = run,
};
