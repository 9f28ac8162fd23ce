// Pairs hits of two layers. It also turns `pairs` into the graph of layers that later nodes follow.
#include "kernels/tracking/doublets.h"

#include "modules/tracking/shared_params.h"
#include "modules/tracking/starts.h"

typedef enum { ALWAYS, FOR_TRIPLETS, NEVER } When;
typedef enum { GROUP_BASE, GROUP_FAR_FORWARD, GROUP_JUMP_FORWARD } PairGroup;

typedef struct {
  int32_t inner, outer;
  int32_t use, starts, group;
} Pair;

typedef struct {
  RfRecords pairs;
  int32_t min_hits;
  bool jump_forward, far_forward, arc_length;
  float b_field;
  // One value for each pair.
  const float *z_min, *z_max, *dr_max, *z0_cut, *doublet_pt_min, *radius_per_gev, *size_per_slope;
  const int32_t *phi_cut, *min_size, *max_dsize, *max_dsize_predicted;
  const bool *do_z0_cut, *do_pt_cut, *do_cluster_cut, *ideal_conditions;
} DoubletParams;

typedef struct {
  LayerGraph graph;
  int32_t n_bins;
} DoubletsState;

static const RfParam pair_fields[] = {
    {CHOICE_PARAM(Pair, inner, NULL, "The inner layer"), .names_of = "layers"},
    {CHOICE_PARAM(Pair, outer, NULL, "The outer layer"), .names_of = "layers"},
    {CHOICE_PARAM(Pair, use, "always", "When it is searched; triplets: if min_hits is 3"),
     .choices = "always triplets never"},
    {CHOICE_PARAM(Pair, starts, "always", "When a track may start with it"),
     .choices = "always triplets never"},
    {CHOICE_PARAM(Pair, group, "base", "The switch that it also needs"),
     .choices = "base far_forward jump_forward"},
    {0},
};

#define CUT(...) KEYED_PARAM(DoubletParams, "pairs", __VA_ARGS__)
#define SIZE_RANGE .max = UINT16_MAX

static const RfParam params[] = {
    {RECORDS_PARAM(DoubletParams, pairs, pair_fields, NULL,
                   "Layer pairs, numbered from 0 as listed")},
    {MIN_HITS_PARAM(DoubletParams)},
    {PARAM(DoubletParams, far_forward, "false", "", "Use the pairs of this group")},
    {PARAM(DoubletParams, jump_forward, "false", "",
           "Use the pairs of this group, and those of far_forward")},
    {B_FIELD_PARAM(DoubletParams)},
    {ARC_LENGTH_PARAM(DoubletParams)},
    {CUT(z_min, "-1e4", "cm", "Lowest z of the inner hit"), .min = -1e4, .max = 1e4},
    {CUT(z_max, "1e4", "cm", "Highest z of the inner hit"), .min = -1e4, .max = 1e4},
    {CUT(phi_cut, "522", "pi/32768", "Largest difference in azimuth"), .max = IPHI_TURN / 2.0},
    {CUT(do_z0_cut, "true", "", "Apply dr_max and z0_cut, and refuse a negative dr")},
    {CUT(dr_max, "1e4", "cm", "Largest difference in radius"), .max = 1e4},
    {CUT(z0_cut, "12", "cm", "Largest |z| at which the doublet's line meets the beam"), .max = 1e4},
    {CUT(do_pt_cut, "true", "", "Apply doublet_pt_min")},
    {CUT(doublet_pt_min, "0.5", "GeV", "Least pt of a track from the beam line"), .max = 1e4},
    {CUT(radius_per_gev, "0", "cm/GeV", "Turns that into a radius; 0 is 1 / |b_field|"),
     .max = 1e6},
    {CUT(do_cluster_cut, "true", "", "Cut on size_y, where it is not negative")},
    {CUT(ideal_conditions, "true", "", "Cut on it on odd ladders too")},
    {CUT(min_size, "0", "pixel/8", "Least size of the inner hit"), SIZE_RANGE},
    {CUT(max_dsize, "20", "pixel/8", "Into a barrel: largest difference of the sizes"), SIZE_RANGE},
    {CUT(max_dsize_predicted, "20", "pixel/8",
         "From a barrel to a disk: largest difference from the size that the slope predicts"),
     SIZE_RANGE},
    {CUT(size_per_slope, "15.2", "pixel/8", "8 times the thickness over the pitch"), .max = 1e4},
    {0},
};

static bool holds(const DoubletParams *chosen, When when) {
  return when == ALWAYS || (when == FOR_TRIPLETS && chosen->min_hits == TRIPLET);
}

static void set_origin_cuts(const DoubletParams *chosen, int32_t p, PairCuts *cuts) {
  const bool applied = chosen->do_z0_cut[p];
  cuts->dr_min = applied ? 0 : -INFINITY;
  cuts->dr_max = applied ? chosen->dr_max[p] : INFINITY;
  cuts->z0_cut = chosen->z0_cut[p];
  cuts->z0_slack = applied ? 0 : INFINITY;
}

static void set_size_cuts(const DoubletParams *chosen, const Layer *layers, int32_t p,
                          PairCuts *cuts) {
  cuts->max_dsize = INFINITY;
  if (!chosen->do_cluster_cut[p]) return;
  const bool into_barrel = is_cut_as_barrel(&layers[cuts->outer]);
  cuts->predicts_size = !into_barrel && is_cut_as_barrel(&layers[cuts->inner]);
  if (into_barrel) cuts->max_dsize = chosen->max_dsize[p];
  if (cuts->predicts_size) cuts->max_dsize = chosen->max_dsize_predicted[p];
  cuts->min_size = chosen->min_size[p];
  cuts->size_per_slope = chosen->size_per_slope[p];
  if (!chosen->ideal_conditions[p])
    cuts->modules_per_ladder = layers[cuts->inner].modules_per_ladder;
}

static PairCuts cuts_of_pair(const DoubletParams *chosen, const Layer *layers, int32_t p) {
  const Pair *pair = (const Pair *)chosen->pairs.items + p;
  const bool active =
      holds(chosen, pair->use) && (pair->group == GROUP_BASE || chosen->jump_forward ||
                                   (pair->group == GROUP_FAR_FORWARD && chosen->far_forward));
  const float per_gev =
      chosen->radius_per_gev[p] > 0 ? chosen->radius_per_gev[p] : 1 / fabsf(chosen->b_field);
  const float radius =
      chosen->do_pt_cut[p] && chosen->b_field != 0 ? chosen->doublet_pt_min[p] * per_gev : 0;
  PairCuts cuts = {.inner = pair->inner,
                   .outer = pair->outer,
                   .active = active,
                   .starts = active && holds(chosen, pair->starts),
                   .arc_length = chosen->arc_length,
                   .z_min = chosen->z_min[p],
                   .z_max = chosen->z_max[p],
                   .phi_cut = chosen->phi_cut[p],
                   .diameter_squared = 4 * radius * radius};
  set_origin_cuts(chosen, p, &cuts);
  set_size_cuts(chosen, layers, p, &cuts);
  return cuts;
}

// Adds an active pair to `between` and `reaches`. Tracks are paths of pairs, so a loop is refused.
static void connect_layers(RfSetup *setup, const LayerPairs *listed, int32_t p, int32_t *between,
                           bool *reaches) {
  const int32_t n = listed->graph.n_layers;
  const int32_t inner = listed->graph.pairs[p].inner, outer = listed->graph.pairs[p].outer;
  const char *param = rf_text(setup->pool, "pairs.%s", listed->names[p]);
  if (inner == outer || reaches[outer * n + inner])
    rf_setup_reject(setup, param, "it closes a loop of layers; pairs must lead outwards");
  if (between[inner * n + outer] >= 0)
    rf_setup_reject(setup, param, "it has the same layers as %s",
                    listed->names[between[inner * n + outer]]);
  between[inner * n + outer] = p;
  for (int32_t from = 0; from < n; from++)
    for (int32_t to = 0; to < n && (from == inner || reaches[from * n + inner]); to++)
      reaches[from * n + to] |= to == outer || reaches[outer * n + to];
}

static void list_leaving_pairs(RfPool *pool, PairCuts *pairs, LayerGraph *graph) {
  int32_t *starts = NEW(pool, int32_t, graph->n_layers + 1);
  int32_t *leaving = NEW(pool, int32_t, graph->n_pairs), count = 0;
  bool *entered = NEW(pool, bool, graph->n_layers);
  for (int32_t layer = 0; layer < graph->n_layers; starts[++layer] = count)
    for (int32_t p = 0; p < graph->n_pairs; p++)
      if (pairs[p].active && pairs[p].inner == layer) {
        pairs[p].rank = count - starts[layer];
        graph->n_ranks = max_i32(graph->n_ranks, pairs[p].rank + 1);
        entered[pairs[p].outer] = true;
        leaving[count++] = p;
      }
  graph->entered = entered;
  graph->leaving_starts = starts;
  graph->leaving = leaving;
}

static void configure(RfSetup *setup) {
  const DoubletParams *chosen = setup->params;
  const TrackerLayers layers = *NEED_CONSTANT(setup, TrackerLayers);
  LayerPairs *listed = NEW_CONSTANT(setup, LayerPairs);
  const int32_t n_pairs = chosen->pairs.count, n_entries = layers.count * layers.count;
  PairCuts *pairs = NEW(setup->pool, PairCuts, n_pairs);
  int32_t *between = NEW(setup->pool, int32_t, n_entries);
  bool *reaches = NEW(setup->pool, bool, n_entries);
  memset(between, -1, (size_t)n_entries * sizeof *between);
  *listed = (LayerPairs){{layers.count, n_pairs, .pairs = pairs, .pair_between = between},
                         chosen->pairs.names,
                         reaches};
  ((DoubletsState *)setup->state)->n_bins = NEED_CONSTANT(setup, PhiBinning)->n_bins;
  if (!n_pairs) rf_setup_reject(setup, "pairs", "there must be at least one layer pair");
  for (int32_t p = 0; p < n_pairs; p++) {
    pairs[p] = cuts_of_pair(chosen, layers.items, p);
    if (pairs[p].active) connect_layers(setup, listed, p, between, reaches);
  }
  list_leaving_pairs(setup->pool, pairs, &listed->graph);
  rf_setup_labels(setup, 0, "pair", (RfNames){n_pairs, listed->names});
  rf_setup_name_cuts(setup, n_pairs, listed->names, DOUBLET_CUT_NAMES);
}

static void prepare(RfSetup *setup) {
  DoubletsState *state = setup->state;
  const LayerGraph *host = &NEW_CONSTANT(setup, LayerPairs)->graph; // as configure() left it
  state->graph =
      (LayerGraph){host->n_layers,
                   host->n_pairs,
                   host->n_ranks,
                   CONSTANT_ARRAY(setup, host->pairs, host->n_pairs),
                   CONSTANT_ARRAY(setup, host->leaving_starts, host->n_layers + 1),
                   CONSTANT_ARRAY(setup, host->leaving, host->n_pairs),
                   CONSTANT_ARRAY(setup, host->entered, host->n_layers),
                   CONSTANT_ARRAY(setup, host->pair_between, host->n_layers * host->n_layers)};
  *NEW_CONSTANT(setup, LayerGraph) = state->graph;
}

enum { BINNED_IN, BIN_STARTS_IN, HITS_IN, LAYER_STARTS_IN };
enum { DOUBLETS_OUT, DOUBLET_STARTS_OUT };

// Returns the number of doublets.
static int32_t search(RfWork *work, DoubletArgs *args) {
  const int32_t n_hits = args->hits.rows.count, n_tiles = tiles_of(n_hits, HITS_PER_TILE);
  args->run_starts = SCRATCH(work, int32_t, (int64_t)n_hits + 1);
  args->earlier_runs = SCRATCH(work, int32_t, (int64_t)args->graph.n_ranks * n_hits);
  count_candidate_runs(work->on, n_tiles, args);
  args->n_runs = rf_work_total(work, args->run_starts, n_hits);
  rf_work_limit(work, (int64_t)args->n_runs * MATCH_RUN, "candidates for doublets");

  args->runs = SCRATCH(work, CandidateRun, args->n_runs);
  args->first_doublets = SCRATCH(work, int32_t, (int64_t)args->n_runs + 1);
  const int32_t n_items = rf_work_count(work, (int64_t)n_tiles * args->graph.n_ranks);
  if (((const DoubletParams *)work->params)->arc_length)
    (work->cutflow ? test_on_arcs_cut_by_cut : test_on_arcs)(work->on, n_items, args);
  else
    (work->cutflow ? test_candidates_cut_by_cut : test_candidates)(work->on, n_items, args);
  return rf_work_total(work, args->first_doublets, args->n_runs);
}

static void run(RfWork *work) {
  const DoubletsState *state = work->state;
  DoubletArgs args = {.graph = state->graph,
                      .layer_starts = input_starts(work, LAYER_STARTS_IN),
                      .bin_starts = input_starts(work, BIN_STARTS_IN),
                      .n_bins = state->n_bins,
                      .cutflow = work->cutflow};
  rf_work_input(work, BINNED_IN, AS(SearchedHits, &args.binned));
  rf_work_input(work, HITS_IN, AS(HitPlaces, &args.hits));
  const int32_t n_hits = args.hits.rows.count;
  args.continuations = SCRATCH(work, int64_t, 1);

  const int32_t count = search(work, &args);
  args.doublet_starts = KEEP(work, int32_t, (int64_t)n_hits + 1);
  const OffsetsArgs by_run = {args.first_doublets, args.run_starts, .offsets = args.doublet_starts};
  find_offsets(work->on, n_hits + 1, &by_run);
  output_starts(work, DOUBLET_STARTS_OUT, args.doublet_starts, n_hits);

  const OffsetsArgs by_hit = {args.doublet_starts, .first_groups = args.hits.rows.offsets};
  args.doublets =
      (Doublets){grouped_rows(work, count, by_hit),
                 .ends = KEEP(work, DoubletEnds, (int64_t)count + MATCH_PADDING),
                 .outer_point = KEEP(work, RadialPoint, (int64_t)count + MATCH_PADDING)};
  rf_work_output(work, DOUBLETS_OUT, AS(Doublets, &args.doublets));
  args.counts_continuations = !rf_work_allows(work, (int64_t)count * n_hits);
  list_doublets(work->on, args.n_runs, &args);
  if (args.counts_continuations) {
    int64_t continuations;
    rf_work_read(work, &continuations, args.continuations, sizeof continuations);
    rf_work_limit(work, continuations, "candidates for links");
  }
  if (args.doublets.pair || args.doublets.inner || args.doublets.outer)
    name_doublets(work->on, count, &args);
}

const RfModule doublets_module = {
    .name = "doublets",
    .summary = "Pairs hits of two layers that may lie on a track from the beam",
    .if_empty = "check that the hits are in cm, that their layers are numbered as `layers` lists "
                "them, and beam_spot",
    .inputs =
        (const RfInput[]){{"hits", &binned_hits_type, VIEW_OF(SearchedHits)},
                          {"bin_starts", &bin_starts_type, VIEW_OF(Starts), .carried = true},
                          {"all_hits", &hits_type, VIEW_OF(HitPlaces), .carried = true},
                          {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
                          {0}},
    .outputs =
        (const RfOutput[]){{&doublets_type, VIEW_OF(Doublets), .on_demand = "pair inner outer"},
                           {&doublet_starts_type, VIEW_OF(Starts)},
                           {0}},
    .params = params,
    .params_size = sizeof(DoubletParams),
    .state_size = sizeof(DoubletsState),
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
