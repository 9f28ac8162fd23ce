// Lists the track candidates: the paths of linked doublets, with their hits.
#include "kernels/tracking/ntuplets.h"

#include "modules/tracking/shared_params.h"
#include "modules/tracking/starts.h"

typedef struct {
  int32_t min_hits, max_fishbone_hits;
} NtupletParams;

static const RfParam params[] = {
    {MIN_HITS_PARAM(NtupletParams)},
    {PARAM(NtupletParams, max_fishbone_hits, "2", "",
           "Most hits that a track takes from the fishbone"),
     .max = 100},
    {0},
};

typedef struct {
  LayerGraph graph;
  const int32_t *levels;
  int32_t n_levels;
  bool has_fishbone;
} NtupletState;

enum { LINKED_IN, LINKS_IN, HITS_IN, LAYER_STARTS_IN };
enum { NTUPLETS_OUT, NTUPLET_HITS_OUT };

// In tests of a candidate doublet or link, which is what the work limit counts.
enum { COST_OF_NTUPLET = 256 };

// For each pair, the most pairs that can follow any that leaves its inner layer. They form no
// loop, so this settles.
static int32_t *levels_of_pairs(RfPool *pool, const LayerGraph *graph) {
  int32_t *depths = NEW(pool, int32_t, graph->n_layers),
          *levels = NEW(pool, int32_t, graph->n_pairs);
  for (bool changed = true; changed;) {
    changed = false;
    for (const PairCuts *pair = graph->pairs; pair < graph->pairs + graph->n_pairs; pair++)
      if (pair->active && depths[pair->inner] <= depths[pair->outer]) {
        depths[pair->inner] = depths[pair->outer] + 1;
        changed = true;
      }
  }
  for (int32_t p = 0; p < graph->n_pairs; p++) levels[p] = depths[graph->pairs[p].inner] - 1;
  return levels;
}

static void configure(RfSetup *setup) {
  const NtupletParams *chosen = setup->params;
  NEW_CONSTANT(setup, NtupletLength)->min_hits = chosen->min_hits;
}

static void prepare(RfSetup *setup) {
  const LayerGraph *host = &NEED_CONSTANT(setup, LayerPairs)->graph;
  NtupletState *state = setup->state;
  const int32_t *levels = levels_of_pairs(setup->pool, host);
  for (int32_t p = 0; p < host->n_pairs; p++)
    state->n_levels = max_i32(state->n_levels, levels[p] + 1);
  state->graph = *NEED_CONSTANT(setup, LayerGraph);
  state->levels = CONSTANT_ARRAY(setup, levels, host->n_pairs);
  state->has_fishbone = rf_setup_has(setup, LINKED_IN, "killed fishbone_row");
}

static int32_t count_ntuplets(RfWork *work, NtupletArgs *args) {
  const NtupletState *state = work->state;
  const int32_t n_linked = args->linked.rows.count;
  const int32_t n_pairs = rf_work_count(work, (int64_t)work->n_events * args->graph.n_pairs);
  args->paths = SCRATCH(work, int32_t, (int64_t)(args->min_followers + 1) * n_linked);
  args->longest = SCRATCH(work, int32_t, n_linked);
  args->pair_starts = SCRATCH(work, int32_t, (int64_t)n_pairs + 1);
  args->hit_starts = ZEROED(work, int32_t, (int64_t)args->graph.n_ranks * args->hits.rows.count);
  args->doublet_starts = SCRATCH(work, int32_t, n_linked);
  for (args->level = 0; args->level < state->n_levels; args->level++)
    count_paths(work->on, n_linked, args);
  number_paths_by_hit(work->on, n_linked, args);
  number_paths_by_pair(work->on, n_pairs, args);
  return rf_work_total(work, args->pair_starts, n_pairs);
}

static void run(RfWork *work) {
  const NtupletParams *chosen = work->params;
  const NtupletState *state = work->state;
  NtupletArgs args = {.graph = state->graph,
                      .levels = state->levels,
                      .min_followers = chosen->min_hits - 2,
                      .max_fishbone_hits = state->has_fishbone ? chosen->max_fishbone_hits : 0,
                      .layer_starts = input_starts(work, LAYER_STARTS_IN)};
  rf_work_input(work, LINKED_IN, AS(PathDoublets, &args.linked));
  rf_work_input(work, LINKS_IN, AS(PathLinks, &args.links));
  rf_work_input(work, HITS_IN, AS(HitEvents, &args.hits));
  const int32_t count = count_ntuplets(work, &args);
  rf_work_limit(work, (int64_t)count * COST_OF_NTUPLET, "steps to build and fit the ntuplets");

  const OffsetsArgs by_pair = {args.pair_starts, .groups_per_event = args.graph.n_pairs};
  args.ntuplets = (NewNtuplets){grouped_rows(work, count, by_pair),
                                .first_hit = KEEP(work, int32_t, (int64_t)count + 1)};
  rf_work_output(work, NTUPLETS_OUT, AS(NewNtuplets, &args.ntuplets));
  args.origins = SCRATCH(work, PathOrigin, count);
  list_origins(work->on, args.linked.rows.count, &args);
  measure_ntuplets(work->on, count, &args);

  const int32_t n_hits = rf_work_total(work, args.ntuplets.first_hit, count);
  const OffsetsArgs by_ntuplet = {args.ntuplets.first_hit,
                                  .first_groups = args.ntuplets.rows.offsets};
  args.ntuplet_hits.rows = grouped_rows(work, n_hits, by_ntuplet);
  rf_work_output(work, NTUPLET_HITS_OUT, AS(NtupletHits, &args.ntuplet_hits));
  list_ntuplet_hits(work->on, count, &args);
}

const RfModule ntuplets_module = {
    .name = "ntuplets",
    .summary = "Follows the links to every track candidate, and marks the tails of longer ones",
    .if_empty = "check that a chain of `pairs` from a starting one has min_hits layers",
    .inputs =
        (const RfInput[]){{"doublets", &linked_doublets_type, VIEW_OF(PathDoublets),
                           .if_present = "killed fishbone_row"},
                          {"links", &links_type, VIEW_OF(PathLinks), .carried = true},
                          {"hits", &hits_type, VIEW_OF(HitEvents), .carried = true},
                          {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&ntuplets_type, VIEW_OF(NewNtuplets)},
                                  {&ntuplet_hits_type, VIEW_OF(NtupletHits),
                                   .on_demand = "track position hit"},
                                  {0}},
    .params = params,
    .params_size = sizeof(NtupletParams),
    .state_size = sizeof(NtupletState),
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
