// Links two doublets if they share a hit and their three hits may lie on one helix.
#include "kernels/tracking/links.h"

#include "modules/tracking/shared_params.h"
#include "modules/tracking/starts.h"

typedef struct {
  float align_pt, max_curvature;
  bool signed_curvature, arc_length, stable_approach;
  const float *theta_cut_barrel, *theta_cut_forward, *dca_cut_inner, *dca_cut_outer; // by layer
} LinkParams;

typedef struct {
  LayerGraph graph;
  LinkCuts cuts;
  const float *kinks;
  float z0_bins_per_cm;
} LinksState;

#define BY_LAYER(...) KEYED_PARAM(LinkParams, "layers", __VA_ARGS__)

static const RfParam params[] = {
    {PARAM(LinkParams, align_pt, "0.9", "GeV", "The pt that the theta cuts are for"), .min = 1e-3,
     .max = 1e3},
    {BY_LAYER(theta_cut_barrel, "0.002", "", "Largest kink in r-z at a barrel hit"), .max = 1},
    {BY_LAYER(theta_cut_forward, "0.003", "", "Largest kink in r-z at a disk hit"), .max = 1},
    {PARAM(LinkParams, max_curvature, "0.0328407225", "1/cm",
           "Largest curvature of the circle through the three hits"),
     .max = 100},
    {PARAM(LinkParams, signed_curvature, "false", "",
           "As in CMSSW up to 14: negative particles never fail max_curvature")},
    {BY_LAYER(
         dca_cut_inner, "0.15", "cm",
         "Largest distance of that circle from the beam, if the first hit's layer is innermost"),
     .max = 1e3},
    {BY_LAYER(dca_cut_outer, "0.25", "cm", "The same for other first hits"), .max = 1e3},
    {PARAM(LinkParams, stable_approach, "false", "",
           "If false, rounding decides that cut for nearly straight tracks, as in CMSSW")},
    {ARC_LENGTH_PARAM(LinkParams)},
    {0},
};

static void configure(RfSetup *setup) {
  const LayerPairs *pairs = NEED_CONSTANT(setup, LayerPairs);
  rf_setup_name_cuts(setup, pairs->graph.n_pairs, pairs->names, LINK_CUT_NAMES);
}

// The bins cover the z0 that doublets may have, unless the cut on that is hardly one. They decide
// only the speed.
static float z0_bins_per_cm(const LayerGraph *graph) {
  float reach = 1; // cm
  for (const PairCuts *pair = graph->pairs; pair < graph->pairs + graph->n_pairs; pair++)
    if (pair->active) reach = max_f32(reach, min_f32(pair->z0_cut + pair->z0_slack, 50));
  return 0.5f * Z0_BINS / reach;
}

static void prepare(RfSetup *setup) {
  const LinkParams *chosen = setup->params;
  const TrackerLayers layers = *NEED_CONSTANT(setup, TrackerLayers);
  LinksState *state = setup->state;
  float *theta = NEW(setup->pool, float, layers.count),
        *dca = NEW(setup->pool, float, layers.count);
  float *bounds = NEW(setup->pool, float, layers.count),
        *kinks = NEW(setup->pool, float, layers.count);
  for (int32_t i = 0; i < layers.count; i++) {
    const Layer *layer = &layers.items[i];
    theta[i] = is_cut_as_barrel(layer) ? chosen->theta_cut_barrel[i] : chosen->theta_cut_forward[i];
    bounds[i] = alignment_bound(chosen->align_pt, theta[i]);
    kinks[i] = z0_kink(bounds[i], chosen->arc_length);
    dca[i] = layer->innermost ? chosen->dca_cut_inner[i] : chosen->dca_cut_outer[i];
  }
  state->graph = *NEED_CONSTANT(setup, LayerGraph);
  state->cuts = (LinkCuts){chosen->align_pt,
                           chosen->signed_curvature ? -INFINITY : -chosen->max_curvature,
                           chosen->max_curvature,
                           CONSTANT_ARRAY(setup, theta, layers.count),
                           CONSTANT_ARRAY(setup, bounds, layers.count),
                           CONSTANT_ARRAY(setup, dca, layers.count),
                           chosen->arc_length,
                           chosen->stable_approach};
  state->kinks = CONSTANT_ARRAY(setup, kinks, layers.count);
  state->z0_bins_per_cm = z0_bins_per_cm(&NEED_CONSTANT(setup, LayerPairs)->graph);
  *NEW_CONSTANT(setup, LinkCuts) = state->cuts;
}

enum { DOUBLETS_IN, DOUBLET_STARTS_IN, BINNED_IN, HITS_IN };
enum { LINKED_OUT, LINKS_OUT, ARRIVALS_OUT, ARRIVAL_STARTS_OUT };

// All that must start at zero is cleared in one piece. Returns the number of counts in `starts`.
static int32_t allocate_marks(RfWork *work, LinkArgs *args) {
  const int32_t n_hits = args->hits.rows.count;
  args->n_words = args->doublets.rows.count / MARKS_PER_WORD + 1;
  const int32_t n_counts = rf_work_count(work, (int64_t)n_hits + 2 * (int64_t)args->n_words);
  const size_t bytes = sizeof(LinkTotals) + (size_t)args->n_words * sizeof(LinkMarks) +
                       ((size_t)n_counts + 1 + (size_t)n_hits) * sizeof(int32_t);
  args->totals = rf_work_keep(work, (int64_t)bytes, 1);
  rf_work_fill(work, args->totals, 0, bytes);
  args->marks = (LinkMarks *)(args->totals + 1);
  args->starts = (int32_t *)(args->marks + args->n_words);
  args->arrived = args->starts + n_counts + 1;
  args->successors = SCRATCH(work, Successors, args->doublets.rows.count);
  args->pivots = SCRATCH(work, Pivot, n_hits);
  args->spans = SCRATCH(work, SpanPack, args->doublets.rows.count / SPANS_PER_PACK + 2);
  return n_counts;
}

static void list_linked(RfWork *work, LinkArgs *args, LinkTotals totals) {
  const int32_t n_events = work->n_events;
  args->linked.rows = (Rows){totals.n_linked, n_events, args->linked_offsets};
  args->links.rows = (Rows){totals.n_links, n_events, NULL};
  const int64_t padded = (int64_t)totals.n_linked + MATCH_PADDING;
  args->arrivals = (Arrivals){{totals.n_linked, n_events, NULL},
                              .dx = KEEP(work, float, padded),
                              .dy = KEEP(work, float, padded),
                              .dz = KEEP(work, float, padded)};
  rf_work_output(work, LINKED_OUT, AS(NewLinkedDoublets, &args->linked));
  rf_work_output(work, LINKS_OUT, AS(Links, &args->links));
  rf_work_output(work, ARRIVALS_OUT, AS(Arrivals, &args->arrivals));
  output_starts(work, ARRIVAL_STARTS_OUT, args->starts, args->hits.rows.count);
  args->sources = SCRATCH(work, int32_t, totals.n_linked);
  list_marked(work->on, args->n_words, args);
  describe_linked(work->on, totals.n_linked, args);
}

static void run(RfWork *work) {
  const LinksState *state = work->state;
  const int32_t n_events = work->n_events;
  LinkArgs args = {.graph = state->graph,
                   .cuts = state->cuts,
                   .kinks = state->kinks,
                   .z0_bins_per_cm = state->z0_bins_per_cm,
                   .doublet_starts = input_starts(work, DOUBLET_STARTS_IN),
                   .linked_offsets = KEEP(work, int32_t, n_events + 1),
                   .counters = work->counters,
                   .cutflow = work->cutflow};
  rf_work_input(work, DOUBLETS_IN, AS(SearchedDoublets, &args.doublets));
  rf_work_input(work, BINNED_IN, AS(BinnedPoints, &args.binned));
  rf_work_input(work, HITS_IN, AS(HitLayers, &args.hits));
  const int32_t n_counts = allocate_marks(work, &args);

  mark_links(work->on, args.doublets.rows.count, &args);
  rf_work_scan(work, args.starts, n_counts);
  sum_up_links(work->on, n_events, &args);
  LinkTotals totals;
  rf_work_read(work, &totals, args.totals, sizeof totals);
  rf_work_count(work, totals.n_counted); // the scan has not saturated
  // This is the work of the fishbone, which so need not wait for a figure of its own.
  rf_work_limit(work, totals.arrival_pairs, "couples of linked doublets that end on one hit");

  list_linked(work, &args, totals);
}

const RfModule links_module = {
    .name = "links",
    .summary = "Links doublets that share a hit and lie on one helix",
    .if_empty = "check beam_spot, the units of the hits, and that `pairs` follow each other",
    .inputs =
        (const RfInput[]){
            {"doublets", &doublets_type, VIEW_OF(SearchedDoublets)},
            {"doublet_starts", &doublet_starts_type, VIEW_OF(Starts), .carried = true},
            {"binned_hits", &binned_hits_type, VIEW_OF(BinnedPoints), .carried = true},
            {"hits", &hits_type, VIEW_OF(HitLayers), .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&linked_doublets_type, VIEW_OF(NewLinkedDoublets),
                                   .on_demand = "inner outer"},
                                  {&links_type, VIEW_OF(Links)},
                                  {&arrivals_type, VIEW_OF(Arrivals)},
                                  {&arrival_starts_type, VIEW_OF(Starts)},
                                  {0}},
    .params = params,
    .params_size = sizeof(LinkParams),
    .state_size = sizeof(LinksState),
    .counters = "links",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
