// `recoflow propose`: runs a pipeline's hits node alone, and prints a pipeline with layer pairs
// and cuts, or with all that following needs.
#include "engine/config/pipeline.h"
#include "engine/run/job.h"
#include "engine/tools/tool.h"
#include "engine/tools/tracking/proposed_yaml.h"
#include "recoflow/following.h"

static void add_with_inputs(RfPool *pool, Value *kept, const Value *nodes, const char *name) {
  const MapEntry *node = find_member(nodes, name);
  if (!node || find_member(kept, name)) return;
  put_member(pool, kept, name, node->value);
  const Value *inputs = member(node->value->removed ? node->value->removed : node->value, "inputs");
  for (int i = 0; i < count_of(inputs); i++) {
    const RfNames parts = rf_split_text(pool, inputs->members[i].value->text, ".");
    if (parts.count) add_with_inputs(pool, kept, nodes, parts.items[0]);
  }
}

// The later nodes are left out, since they would ask for the pairs.
static const Value *hits_alone(RfPool *pool, const Value *pipeline) {
  Value *alone = new_value(pool, VALUE_MAP, pipeline->place);
  Value *nodes = new_value(pool, VALUE_MAP, pipeline->place);
  add_with_inputs(pool, nodes, member(pipeline, "nodes"), "hits");
  if (!member(nodes, "hits"))
    put_member(pool, nodes, "hits", new_value(pool, VALUE_MAP, pipeline->place));
  put_member(pool, alone, "nodes", nodes);
  if (member(pipeline, "shared")) put_member(pool, alone, "shared", member(pipeline, "shared"));
  put_member(pool, alone, "store", parse_yaml(pool, "[hits, particles]", "propose", false));
  return alone;
}

enum { STORED_HITS, STORED_PARTICLES, N_STORED }; // stored tables are in the order of their names

static bool stores(const Graph *graph, int table, const char *columns) {
  const KeptTable *stored = &graph->stored[table];
  return !(rf_column_set(stored->product->type, columns) & ~stored->columns);
}

static void require_truth(const Graph *graph) {
  if (graph->n_stored < N_STORED || !stores(graph, STORED_HITS, "particle"))
    rf_fail(RF_USAGE, "the events have no truth: propose needs a table `particles`, and either "
                      "the hits' column `particle` or a table `truth`");
  if (!stores(graph, STORED_PARTICLES, "pt") && !stores(graph, STORED_PARTICLES, "px py"))
    rf_fail(RF_USAGE, "the table `particles` has no column pt, nor px and py");
}

static const void *constant_of(const Node *hits, const char *type) {
  const char *place = hits->place;
  for (const Node *node = hits; node; node = parent_of(node))
    for (int i = 0; i < node->n_constants; i++)
      if (rf_same_text(node->constants[i]->type, type)) return node->constants[i]->value;
  rf_fail(RF_USAGE, "%s: the node `hits` does not give a tracker's hits", place);
}

static void add_paired_layers(RfPool *pool, RfNames *names, const Value *pairs) {
  for (int i = 0; i < 2 * count_of(pairs); i++) {
    const Value *pair = pairs->members[i / 2].value, *use = member(pair, "use");
    const Value *layer = member(pair, i % 2 ? "outer" : "inner");
    if (layer && !(use && rf_same_text(use->text, "never")))
      rf_add_name(pool, names, expect_text(layer, "shared.pairs"));
  }
}

// Those that the passes seed in, or else the pipeline, as --layers lists them; NULL without pairs.
static const char *paired_layers(RfPool *pool, const Value *pipeline) {
  const Value *common = member(member(pipeline, "shared"), "pairs");
  RfNames names = {0};
  for (int p = 0; p < N_PASSES; p++) {
    const Value *pass = member(member(pipeline, "include"), rf_text(pool, "pass%d", p + 1));
    const Value *own = member(member(pass, "shared"), "pairs");
    if (pass) add_paired_layers(pool, &names, merge_values(pool, common, own, false));
  }
  if (names.count == 0) add_paired_layers(pool, &names, common);
  return names.count ? rf_join_names(pool, names, ",") : NULL;
}

static const bool *seeding_layers(RfPool *pool, TrackerLayers layers, const char *option) {
  bool *chosen = NEW(pool, bool, layers.count);
  memset(chosen, option == NULL, (size_t)layers.count);
  const RfNames names = rf_split_text(pool, option, ", ");
  for (int i = 0; i < names.count; i++)
    chosen[expect_choice(pool, new_scalar(pool, names.items[i], "--layers"), option,
                         (RfNames){layers.count, layers.names})] = true;
  return chosen;
}

// One proposal for each pass.
typedef struct {
  int count;
  Proposal items[N_PASSES];
} Proposals;

static bool learn_from_batch(void *context, Batch *batch) {
  Proposals *proposals = context;
  for (int i = 0; i < batch->record.n_events; i++) {
    const EventRecord *event = &batch->record.events[i];
    if (event->failure)
      rf_fail(RF_FAILED, "event %lld: %s", (long long)event->number, event->failure);
    const Slice of_hits = event->outputs[STORED_HITS];
    const Slice of_particles = event->outputs[STORED_PARTICLES];
    if (of_hits.count == 0 || of_particles.count == 0) continue;
    ProposalHits hits;
    ProposalParticles particles;
    rf_table_to_view(of_hits.table, batch->graph->stored[STORED_HITS].product->type,
                     AS(ProposalHits, &hits));
    rf_table_to_view(of_particles.table, batch->graph->stored[STORED_PARTICLES].product->type,
                     AS(ProposalParticles, &particles));
    for (int p = 0; p < proposals->count; p++)
      learn_from_event(&proposals->items[p], &hits, of_hits.first, of_hits.count, &particles,
                       of_particles.first, of_particles.count);
  }
  return true;
}

static Proposal new_proposal(RfPool *pool, ProposalRules rules, TrackerLayers layers) {
  const Proposal proposal = {pool, rules, .n_layers = layers.count, .layer_names = layers.names,
                             .layers = NEW(pool, ProposedLayer, layers.count)};
  for (int i = 0; i < layers.count; i++) proposal.layers[i].given = layers.items[i];
  return proposal;
}

static void finish(Proposal *proposal) {
  finish_proposal(proposal);
  if (proposal->n_pairs == 0)
    rf_fail(RF_USAGE,
            "no layer pair to propose: %s particles above %g GeV with hits in two layers pass "
            "--min-pt and --max-radius; loosen those or --min-share, or give more events",
            rf_count_text(proposal->pool, proposal->n_particles), proposal->rules.min_pt);
}

static void propose(const Request *request) {
  static const double times_min_pt[N_PASSES] = {6, 3, 1};
  RfPool *pool = request->pool;
  const Options *given = request->given;
  RunOptions chosen = read_run_options(pool, given, STORAGE_NONE, NULL);
  const Value *original =
      apply_settings(pool, load_pipeline(pool, chosen.pipeline), chosen.settings);
  const bool follows = has_option(given, "follow") || member(member(original, "nodes"), "tracker");
  ProposalRules rules = {.min_pt = option_real(given, "min-pt", 0, 1e4, follows ? 0.15 : 0.9),
                         .max_radius = option_real(given, "max-radius", 0, 1e4, 0.1),
                         .min_share =
                             option_real(given, "min-share", 0, 1, follows ? 0.002 : 0.005),
                         .coverage = option_real(given, "coverage", 0.5, 1, 0.998)};
  const Value *b_field = member(member(original, "shared"), "b_field");
  if (!b_field) rf_fail(RF_USAGE, "%s: `shared` must give `layers` and `b_field`", chosen.pipeline);
  rules.b_field = expect_number(b_field, "shared.b_field");
  if (chosen.settings.count)
    warning("the proposed file does not have --set %s; put what it needs into the pipeline, or "
            "give it again",
            rf_join_names(pool, chosen.settings, " --set "));
  chosen.settings = (RfNames){0};
  const Session *session = session_open(pool, request->caller, &chosen, hits_alone(pool, original));
  require_truth(session->graph);
  const Node *hits = find_node(session->graph, "hits");
  const TrackerLayers layers = *(const TrackerLayers *)constant_of(hits, "TrackerLayers");
  rules.seeding = seeding_layers(
      pool, layers, option_text(given, "layers", follows ? paired_layers(pool, original) : NULL));
  rules.beam_spot = ((const BeamSpot *)constant_of(hits, "BeamSpot"))->position;
  Proposals proposals = {.count = follows ? N_PASSES : 1};
  for (int p = 0; p < proposals.count; p++) {
    proposals.items[p] = new_proposal(pool, rules, layers);
    if (follows) proposals.items[p].rules.min_pt *= times_min_pt[p];
    // The later passes are also for particles that lost a hit, or whose first hits were taken.
    proposals.items[p].rules.starts_anywhere = p > 0;
  }

  const EventList events = session->feeds->events;
  run_job(pool, session,
          (JobPlan){session->graph, .batch_size = choose_batch_size(
                                        session->graph, session->machine, events.count)},
          events, NULL, learn_from_batch, &proposals);
  for (int p = 0; p < proposals.count; p++) finish(&proposals.items[p]);
  const Value *file = (follows ? proposed_following : proposed_seeding)(pool, chosen.pipeline,
                                                                        original, proposals.items);
  request->result->text = yaml_text(request->result->pool, file);
}

const Tool propose_tool = {"propose",
                           RUN_OPTIONS "min-pt= max-radius= min-share= coverage= layers= follow", 1,
                           INT_MAX, propose};
