// Sorts each layer's hits by azimuth, so that the doublet search reads only those in its window.
#include "kernels/tracking/phi_bins.h"

#include "recoflow/module.h"

typedef struct {
  int32_t phi_bins;
} PhiBinsParams;

static const RfParam params[] = {
    {PARAM(PhiBinsParams, phi_bins, "256", "",
           "Bins per layer. They change only the speed, the numbering of tracks and exact ties"),
     .min = 1, .max = MAX_PHI_BINS},
    {0},
};

enum { HITS_IN, LAYER_STARTS_IN };
enum { BINNED_OUT, BIN_STARTS_OUT };

static void configure(RfSetup *setup) {
  const PhiBinsParams *chosen = setup->params;
  NEW_CONSTANT(setup, PhiBinning)->n_bins = chosen->phi_bins;
}

static void run(RfWork *work) {
  const PhiBinsParams *chosen = work->params;
  Starts layers;
  rf_work_input(work, LAYER_STARTS_IN, AS(Starts, &layers));
  const int32_t n_layers = layers.rows.count - 1; // of all events
  const int32_t n_bins = rf_work_count(work, (int64_t)n_layers * chosen->phi_bins);
  Starts bins = {.rows = {n_bins + 1, work->n_events, NULL}};
  rf_work_output(work, BIN_STARTS_OUT, AS(Starts, &bins));
  PhiBinsArgs args = {
      .layer_starts = layers.start, .n_bins = chosen->phi_bins, .bin_starts = bins.start};
  rf_work_input(work, HITS_IN, AS(UnbinnedHits, &args.hits));
  const int64_t padded = (int64_t)args.hits.rows.count + MATCH_PADDING;
  args.binned = (BinnedHits){args.hits.rows, .searched = KEEP(work, DoubletHit, padded)};
  rf_work_output(work, BINNED_OUT, AS(BinnedHits, &args.binned));
  bin_hits(work->on, n_layers, &args);
}

const RfModule phi_bins_module = {
    .name = "phi_bins",
    .summary = "Sorts each layer's hits into azimuth bins, for the doublet search",
    .inputs =
        (const RfInput[]){{"hits", &hits_type, VIEW_OF(UnbinnedHits)},
                          {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&binned_hits_type, VIEW_OF(BinnedHits), .on_demand = "hit bin"},
                                  {&bin_starts_type, VIEW_OF(Starts)},
                                  {0}},
    .params = params,
    .params_size = sizeof(PhiBinsParams),
    .configure = configure,
    .run = run,
};
