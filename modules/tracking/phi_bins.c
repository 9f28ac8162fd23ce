// Sorts each layer's hits by azimuth, so that the doublet search reads only those in its window.
#include "kernels/tracking/phi_bins.h"

#include "kernels/tracking/matches.h"
#include "modules/tracking/chain.h"

static const RfParam params[] = {
    {PARAM(PhiBinsParams, phi_bins, "256", "",
           "Bins per layer. They change only the speed, the numbering of tracks and exact ties"),
     .min = 1, .max = MAX_PHI_BINS},
    {0},
};

enum { HITS_IN, LAYER_STARTS_IN };
enum { BINNED_OUT, BIN_STARTS_OUT };

static void configure(RfSetup *setup) {
  *(int32_t *)setup->state = ((const HitsState *)state_above(setup, &hits_module))->n_layers;
}

static void run(RfWork *work) {
  const PhiBinsParams *chosen = work->params;
  const int32_t n_layers = work->n_events * *(const int32_t *)work->state;
  const int32_t n_bins = rf_work_count(work, (int64_t)n_layers * chosen->phi_bins);
  PhiBinsArgs args = {.layer_starts = input_starts(work, LAYER_STARTS_IN),
                      .n_bins = chosen->phi_bins,
                      .bin_starts = KEEP(work, int32_t, (int64_t)n_bins + 1)};
  rf_work_input(work, HITS_IN, &args.hits);
  const int64_t padded = (int64_t)args.hits.rows.count + MATCH_PADDING;
  args.binned = (BinnedHits){args.hits.rows, .searched = KEEP(work, DoubletHit, padded)};
  rf_work_output(work, BINNED_OUT, &args.binned);
  output_starts(work, BIN_STARTS_OUT, args.bin_starts, n_bins);
  bin_hits(work->on, n_layers, &args);
}

const RfModule phi_bins_module = {
    .name = "phi_bins",
    .summary = "Sorts each layer's hits into azimuth bins, for the doublet search",
    .inputs = (const RfInput[]){{"hits", &hits_type, .columns = "hit x y z r iphi size_y"},
                                {"layer_starts", &layer_starts_type, "start", .carried = true},
                                {0}},
    .outputs =
        (const RfOutput[]){{&binned_hits_type, "hit_row searched point", .on_demand = "hit bin"},
                           {&bin_starts_type, .columns = "start"},
                           {0}},
    .params = params,
    .params_size = sizeof(PhiBinsParams),
    .state_size = sizeof(int32_t),
    .configure = configure,
    .run = run,
};
