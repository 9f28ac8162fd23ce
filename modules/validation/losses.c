// Names the node and the cut that lost each missed reference particle, and counts the true doublets
// and triplets that each cut removes.
#include "kernels/validation/losses.h"

#include "modules/tracking/starts.h"

enum {
  REFERENCES_IN,
  PARTICLE_HITS_IN,
  OWNERS_IN,
  HITS_IN,
  LINKED_IN,
  ARRIVALS_IN,
  ARRIVAL_STARTS_IN,
  NTUPLETS_IN,
  NTUPLET_HITS_IN,
  ORIGINS_IN,
  CANDIDATES_IN,
  CANDIDATE_HITS_IN,
  REFITS_IN,
};
static const RfInput inputs[] = {
    {"particles", &references_type, VIEW_OF(SoughtParticles), .if_present = "n_found_hits"},
    {"particle_hits", &particle_hits_type, VIEW_OF(HitLists), .carried = true},
    {"hit_owners", &hit_owners_type, VIEW_OF(KnownOwners), .carried = true},
    {"hits", &hits_type, VIEW_OF(TestedHits), .carried = true},
    {"doublets", &linked_doublets_type, VIEW_OF(FoundDoublets), .if_present = "killed",
     .carried = true},
    {"arrivals", &arrivals_type, VIEW_OF(FoundArrivals), .carried = true},
    {"arrival_starts", &arrival_starts_type, VIEW_OF(Starts), .carried = true},
    {"ntuplets", &ntuplets_type, VIEW_OF(FoundNtuplets), .carried = true},
    {"ntuplet_hits", &ntuplet_hits_type, VIEW_OF(HitLists), .carried = true},
    {"hit_origins", &hit_origins_type, VIEW_OF(HitLists), .carried = true, .optional = true},
    {"candidates", &candidates_type, VIEW_OF(Candidates), .carried = true, .optional = true},
    {"candidate_hits", &candidate_hits_type, VIEW_OF(FollowedHits), .carried = true,
     .optional = true},
    {"refits", &refits_type, VIEW_OF(Refits), .carried = true, .optional = true},
    {0},
};

// In the order of Loss.
static const struct {
  const char *node, *cuts;
} causes[] = {
    {"hits", "too_few_layers"},
    {"doublets", "no_layer_pair"},
    {"ntuplets", "no_starting_pair"},
    {"doublets", DOUBLET_CUT_NAMES},
    {"links", LINK_CUT_NAMES},
    {"fishbone", "aligned"},
    {"ntuplets", "wrong_hits"},
    {"validation", "not_matched"},
    {"selection", SELECTION_CUT_NAMES},
    // Only after following:
    {"unused_hits", "taken"},
    {"follow", STOP_NAMES " wrong_hits chi2"},
    {"resolve", "shared_hits"},
    {"refit", REFIT_CUT_NAMES},
};

static bool follows(RfSetup *setup) { return rf_setup_has(setup, REFITS_IN, NULL); }

// Returns each Loss's node, for kernels.
static const int8_t *label_causes(RfSetup *setup) {
  RfNames nodes = {0}, cuts = {0};
  const int n_cuts = LOSS_FOLLOWING + (follows(setup) ? STOP_LOSS_REFIT_CUTS + REFIT_PASSED : 0);
  int8_t *node_of_cut = NEW(setup->pool, int8_t, n_cuts);
  for (int i = 0; cuts.count < n_cuts; i++) {
    if (rf_find_name(nodes, causes[i].node) < 0) rf_add_name(setup->pool, &nodes, causes[i].node);
    const RfNames own = rf_split_text(setup->pool, causes[i].cuts, " ");
    for (int cut = 0; cut < own.count; cut++) {
      node_of_cut[cuts.count] = (int8_t)rf_find_name(nodes, causes[i].node);
      rf_add_name(setup->pool, &cuts, own.items[cut]);
    }
  }
  rf_setup_labels(setup, 0, "lost_in", nodes);
  rf_setup_labels(setup, 0, "cut", cuts);
  return CONSTANT_ARRAY(setup, node_of_cut, cuts.count);
}

// The keys are the pairs, and then each pair with each that can follow it. Returns where those of
// each pair begin, for kernels.
static const int32_t *declare_cutflow(RfSetup *setup, const LayerPairs *pairs) {
  const LayerGraph *graph = &pairs->graph;
  const char **names = pairs->names;
  int32_t *triplet_keys = NEW(setup->pool, int32_t, graph->n_pairs);
  RfNames keys = {0};
  for (int32_t pair = 0; pair < graph->n_pairs; pair++)
    rf_add_name(setup->pool, &keys, names[pair]);
  for (int32_t pair = 0; pair < graph->n_pairs; pair++) {
    const int32_t *next = graph->leaving_starts + graph->pairs[pair].outer;
    triplet_keys[pair] = keys.count;
    for (int32_t i = next[0]; i < next[1] && graph->pairs[pair].active; i++)
      rf_add_name(setup->pool, &keys,
                  rf_text(setup->pool, "%s + %s", names[pair], names[graph->leaving[i]]));
  }
  rf_setup_name_cuts(setup, keys.count, keys.items, DOUBLET_CUT_NAMES " " LINK_CUT_NAMES);
  return CONSTANT_ARRAY(setup, triplet_keys, graph->n_pairs);
}

// Following is lost at no pair, but after a layer.
static void label_places(RfSetup *setup, const LayerPairs *pairs) {
  const TrackerLayers *layers = NEED_CONSTANT(setup, TrackerLayers);
  RfNames places = {0};
  for (int32_t pair = 0; pair < pairs->graph.n_pairs; pair++)
    rf_add_name(setup->pool, &places, pairs->names[pair]);
  for (int32_t layer = 0; follows(setup) && layer < layers->count; layer++)
    rf_add_name(setup->pool, &places, rf_text(setup->pool, "after %s", layers->names[layer]));
  rf_setup_labels(setup, 0, "pair", places);
}

static void prepare(RfSetup *setup) {
  const LayerPairs *pairs = NEED_CONSTANT(setup, LayerPairs);
  *(LossArgs *)setup->state = (LossArgs){.graph = *NEED_CONSTANT(setup, LayerGraph),
                                         .link_cuts = *NEED_CONSTANT(setup, LinkCuts),
                                         .min_hits = NEED_CONSTANT(setup, NtupletLength)->min_hits,
                                         .min_share = NEED_CONSTANT(setup, HitMatching)->min_share,
                                         .nodes = label_causes(setup),
                                         .triplet_keys = declare_cutflow(setup, pairs)};
  label_places(setup, pairs);
}

static void read_inputs(RfWork *work, LossArgs *args) {
  rf_work_input(work, REFERENCES_IN, AS(SoughtParticles, &args->references));
  rf_work_input(work, PARTICLE_HITS_IN, AS(HitLists, &args->particle_hits));
  rf_work_input(work, OWNERS_IN, AS(KnownOwners, &args->owners));
  rf_work_input(work, HITS_IN, AS(TestedHits, &args->hits));
  rf_work_input(work, LINKED_IN, AS(FoundDoublets, &args->linked));
  rf_work_input(work, ARRIVALS_IN, AS(FoundArrivals, &args->arrivals));
  rf_work_input(work, NTUPLETS_IN, AS(FoundNtuplets, &args->ntuplets));
  rf_work_input(work, NTUPLET_HITS_IN, AS(HitLists, &args->ntuplet_hits));
  args->arrival_starts = input_starts(work, ARRIVAL_STARTS_IN);
}

static void match_following(RfWork *work, LossArgs *args) {
  StopArgs *stops = &args->stops;
  if (!rf_work_input(work, REFITS_IN, AS(Refits, &stops->refits))) return;
  rf_work_input(work, CANDIDATES_IN, AS(Candidates, &stops->candidates));
  rf_work_input(work, CANDIDATE_HITS_IN, AS(FollowedHits, &stops->candidate_hits));
  rf_work_input(work, ORIGINS_IN, AS(HitLists, &args->origins));
  stops->owners = args->owners.reference_row;
  stops->layers = args->hits.layer;
  stops->min_share = args->min_share;
  stops->best = ZEROED(work, uint64_t, args->references.rows.count);
  args->seeding_owners = SCRATCH(work, int32_t, args->origins.rows.count);
  match_candidates(work->on, stops->candidates.rows.count, stops);
  find_seeding_owners(work->on, args->origins.rows.count, args);
}

static void run(RfWork *work) {
  LossArgs args = *(const LossArgs *)work->state;
  read_inputs(work, &args);
  match_following(work, &args);
  const int32_t n_particles = args.references.rows.count;
  args.cutflow = work->cutflow;
  args.doublet_starts = SCRATCH(work, int32_t, n_particles + 1);
  args.lost_starts = SCRATCH(work, int32_t, n_particles + 1);
  args.best_ntuplets = SCRATCH(work, int32_t, n_particles);
  args.doublet_pairs = ZEROED(work, int64_t, 1);
  count_true_doublets(work->on, n_particles, &args);
  match_ntuplets(work->on, args.ntuplets.rows.count, &args);

  int64_t doublet_pairs;
  rf_work_read(work, &doublet_pairs, args.doublet_pairs, sizeof doublet_pairs);
  rf_work_limit(work, doublet_pairs, "couples of doublets of one true particle");
  args.doublets = SCRATCH(work, TrueDoublet, rf_work_total(work, args.doublet_starts, n_particles));
  const OffsetsArgs by_particle = {args.lost_starts, .first_groups = args.references.rows.offsets};
  args.lost.rows =
      grouped_rows(work, rf_work_total(work, args.lost_starts, n_particles), by_particle);
  rf_work_output(work, 0, AS(LostParticles, &args.lost));
  explain_losses(work->on, n_particles, &args);
}

const RfModule losses_module = {
    .name = "losses",
    .summary = "Names the node, cut and layer pair that lost each missed reference particle",
    .inputs = inputs,
    .outputs = (const RfOutput[]){{&lost_particles_type, VIEW_OF(LostParticles)}, {0}},
    .state_size = sizeof(LossArgs),
    .diagnostic = true,
    .prepare = prepare,
    .run = run,
};
