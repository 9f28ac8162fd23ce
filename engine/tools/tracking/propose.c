// `recoflow propose`: runs a pipeline's hits node alone, and prints a pipeline with layer pairs.
#include "engine/base/log.h"
#include "engine/config/pipeline.h"
#include "engine/run/job.h"
#include "engine/tools/tool.h"
#include "engine/tools/tracking/proposal.h"

static double rule(const Options *given, const char *name, double min, double max,
                   double fallback) {
  const double number = option_real(given, name, fallback);
  if (!(number >= min && number <= max))
    rf_fail(RF_USAGE, "--%s %s: must be from %g to %g", name, option_text(given, name, ""), min,
            max);
  return number;
}

// ---- Reading the events ----

// The other nodes are left out, since they would ask for the pairs.
static const Value *hits_alone(RfPool *pool, const Value *pipeline) {
  const Value *hits = member(member(pipeline, "nodes"), "hits");
  Value *alone = new_value(pool, VALUE_MAP, pipeline->place);
  Value *nodes = new_value(pool, VALUE_MAP, pipeline->place);
  put_member(pool, nodes, "hits", hits ? hits : new_value(pool, VALUE_MAP, pipeline->place));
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

static TrackerLayers layers_of(const Node *hits) {
  for (int i = 0; i < hits->n_constants; i++)
    if (rf_same_text(hits->constants[i]->type, "TrackerLayers"))
      return *(const TrackerLayers *)hits->constants[i]->value;
  rf_fail(RF_USAGE, "%s: the node `hits` does not name its layers", hits->place);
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

static bool learn_from_batch(void *proposal, Batch *batch) {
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
    learn_from_event(proposal, &hits, of_hits.first, of_hits.count, &particles, of_particles.first,
                     of_particles.count);
  }
  return true;
}

// ---- Writing the pipeline ----

static const Value *plain(RfPool *pool, const char *word) {
  return new_scalar(pool, word, "propose");
}

// To three significant digits, by ceil() or floor(), so that rounding never tightens a limit.
static const Value *rounded(RfPool *pool, double value, double (*outwards)(double)) {
  const double step = value != 0 ? pow(10, floor(log10(fabs(value))) - 2) : 1;
  return plain(pool, rf_text(pool, "%g", outwards(value / step) * step));
}

static const Value *least_pt(RfPool *pool, const Proposal *proposal, double curvature) {
  return rounded(pool, curvature > 0 ? fabs(proposal->rules.b_field) / curvature : 0, floor);
}

static Value *new_map_in(RfPool *pool, Value *parent, const char *key) {
  Value *map = new_value(pool, VALUE_MAP, "propose");
  put_member(pool, parent, key, map);
  return map;
}

// A pair that the pipeline already has keeps its name, and with it its other cuts.
static const char *pair_name(RfPool *pool, const Value *old_pairs, const char *inner,
                             const char *outer) {
  for (int i = 0; i < count_of(old_pairs); i++) {
    const Value *from = member(old_pairs->members[i].value, "inner");
    const Value *to = member(old_pairs->members[i].value, "outer");
    if (from && to && rf_same_text(from->text, inner) && rf_same_text(to->text, outer))
      return old_pairs->members[i].key;
  }
  return rf_text(pool, "%s_%s", inner, outer);
}

static void put_pairs(RfPool *pool, Value *shared, const Proposal *proposal,
                      const Value *old_pairs) {
  const char **layers = proposal->layer_names;
  Value *pairs = new_map_in(pool, shared, "pairs"), *phi_cut = new_map_in(pool, shared, "phi_cut");
  Value *z_min = new_map_in(pool, shared, "z_min"), *z_max = new_map_in(pool, shared, "z_max");
  Value *dr_max = new_map_in(pool, shared, "dr_max"), *z0_cut = new_map_in(pool, shared, "z0_cut");
  Value *pt_min = new_map_in(pool, shared, "doublet_pt_min");
  for (int i = 0; i < proposal->n_pairs; i++) {
    const ProposedPair *pair = &proposal->pairs[i];
    const char *name = pair_name(pool, old_pairs, layers[pair->inner], layers[pair->outer]);
    Value *record = new_map_in(pool, pairs, name);
    put_member(pool, record, "inner", new_string(pool, layers[pair->inner]));
    put_member(pool, record, "outer", new_string(pool, layers[pair->outer]));
    put_member(pool, record, "starts", plain(pool, pair->starts ? "always" : "never"));
    if (member(member(old_pairs, name), "use"))
      put_member(pool, record, "use", plain(pool, "always"));
    if (member(member(old_pairs, name), "group"))
      put_member(pool, record, "group", plain(pool, "base"));
    const int iphi = (int)fmin(ceil(pair->phi_cut), IPHI_TURN / 2.0);
    put_member(pool, phi_cut, name, plain(pool, rf_text(pool, "%d", iphi)));
    put_member(pool, z_min, name, rounded(pool, pair->z_min, floor));
    put_member(pool, z_max, name, rounded(pool, pair->z_max, ceil));
    put_member(pool, dr_max, name, rounded(pool, pair->dr_max, ceil));
    put_member(pool, z0_cut, name, rounded(pool, pair->z0_cut, ceil));
    put_member(pool, pt_min, name, least_pt(pool, proposal, pair->max_curvature));
    notice("%-12s %5.1f%% of the particles; %.1f%% start with it", name,
           100.0 * (double)pair->n_particles / (double)proposal->n_particles,
           100.0 * (double)pair->n_starting / (double)proposal->n_particles);
  }
  for (int i = 0; i < count_of(old_pairs); i++) {
    const MapEntry *old = &old_pairs->members[i];
    if (old->value->kind == VALUE_MAP && !member(pairs, old->key))
      put_member(pool, new_map_in(pool, pairs, old->key), "use", plain(pool, "never"));
  }
}

// Each layer's limit goes under the one of the two names that `links` reads for it.
static void put_link_cut(RfPool *pool, Value *shared, const char *cut, const char *layer,
                         double limit) {
  if (limit == 0) return;
  Value *by_layer = member(shared, cut) ? copy_of(pool, member(shared, cut))
                                        : new_value(pool, VALUE_MAP, "propose");
  put_member(pool, by_layer, layer, rounded(pool, limit, ceil));
  put_member(pool, shared, cut, by_layer);
}

static void put_link_cuts(RfPool *pool, Value *shared, const Proposal *proposal) {
  put_member(pool, shared, "align_pt",
             plain(pool, rf_real_text(pool, align_pt_of(&proposal->rules))));
  put_member(pool, shared, "max_curvature", rounded(pool, proposal->max_curvature, ceil));
  for (int i = 0; i < proposal->n_layers; i++) {
    const ProposedLayer *layer = &proposal->layers[i];
    put_link_cut(pool, shared,
                 is_cut_as_barrel(&layer->given) ? "theta_cut_barrel" : "theta_cut_forward",
                 proposal->layer_names[i], fmin(layer->theta_cut, 1));
    put_link_cut(pool, shared, layer->given.innermost ? "dca_cut_inner" : "dca_cut_outer",
                 proposal->layer_names[i], fmin(layer->dca_cut, 1e3));
  }
}

static const Value *proposed_pipeline(RfPool *pool, const Session *session, const Value *original,
                                      const Proposal *proposal) {
  Value *file = new_value(pool, VALUE_MAP, "propose");
  put_member(pool, file, "description",
             new_string(pool, rf_text(pool, "Layer pairs proposed from %s particles above %g GeV",
                                      rf_count_text(pool, proposal->n_particles),
                                      proposal->rules.min_pt)));
  Value *extends = new_value(pool, VALUE_LIST, "propose");
  add_item(pool, extends, new_string(pool, session->options.pipeline));
  if (!member(member(original, "nodes"), "doublets"))
    add_item(pool, extends, plain(pool, "chains/pixel-tracking"));
  put_member(pool, file, "extends", extends);
  Value *shared = new_map_in(pool, file, "shared");
  put_pairs(pool, shared, proposal,
            expect_map(member(member(original, "shared"), "pairs"), "shared.pairs"));
  put_member(pool, shared, "arc_length", plain(pool, "true"));
  put_link_cuts(pool, shared, proposal);
  static const char *const lengths[] = {"triplet", "quadruplet"};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    put_member(pool, shared, rf_text(pool, "%s_max_zip", lengths[i]),
               rounded(pool, proposal->max_zip, ceil));
    put_member(pool, shared, rf_text(pool, "%s_min_pt", lengths[i]),
               least_pt(pool, proposal, proposal->max_curvature));
  }
  return file;
}

static void propose(const Request *request) {
  RfPool *pool = request->pool;
  const Options *given = request->given;
  RunOptions chosen = read_run_options(pool, given, STORAGE_NONE, NULL);
  Proposal proposal = {pool, .rules = {rule(given, "min-pt", 0, 1e4, 0.9),
                                       rule(given, "max-radius", 0, 1e4, 0.1),
                                       rule(given, "min-share", 0, 1, 0.005),
                                       rule(given, "coverage", 0.5, 1, 0.998)}};
  const Value *original =
      apply_settings(pool, load_pipeline(pool, chosen.pipeline), chosen.settings);
  const Value *b_field = member(member(original, "shared"), "b_field");
  if (!b_field) rf_fail(RF_USAGE, "%s: `shared` must give `layers` and `b_field`", chosen.pipeline);
  proposal.rules.b_field = expect_number(b_field, "shared.b_field");
  chosen.settings = (RfNames){0};
  const Session *session = session_open(pool, request->caller, &chosen, hits_alone(pool, original));
  require_truth(session->graph);
  const TrackerLayers layers = layers_of(find_node(session->graph, "hits"));
  proposal.n_layers = layers.count;
  proposal.layer_names = layers.names;
  proposal.layers = NEW(pool, ProposedLayer, layers.count);
  for (int i = 0; i < layers.count; i++) proposal.layers[i].given = layers.items[i];
  proposal.rules.seeding = seeding_layers(pool, layers, option_text(given, "layers", NULL));
  const EventList events = session->feeds->events;
  run_job(pool, session,
          (JobPlan){session->graph, .batch_size = choose_batch_size(
                                        session->graph, session->machine, events.count)},
          events, NULL, learn_from_batch, &proposal);
  finish_proposal(&proposal);
  if (proposal.n_pairs == 0)
    rf_fail(RF_USAGE,
            "no layer pair to propose: %s particles with hits in two layers pass --min-pt and "
            "--max-radius; loosen those or --min-share, or give more events",
            rf_count_text(pool, proposal.n_particles));
  request->result->text =
      yaml_text(request->result->pool, proposed_pipeline(pool, session, original, &proposal));
}

const Tool propose_tool = {
    "propose", RUN_OPTIONS "min-pt= max-radius= min-share= coverage= layers=", 1, INT_MAX, propose};
