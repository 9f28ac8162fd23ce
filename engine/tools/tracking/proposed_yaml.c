#include "engine/tools/tracking/proposed_yaml.h"

#include "engine/base/log.h"
#include "engine/config/pipeline.h"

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
  const double most_theta_cut = 1, most_dca_cut = 1e3; // that `links` takes
  put_member(pool, shared, "align_pt",
             plain(pool, rf_text(pool, "%g", align_pt_of(&proposal->rules))));
  put_member(pool, shared, "max_curvature", rounded(pool, proposal->max_curvature, ceil));
  for (int i = 0; i < proposal->n_layers; i++) {
    const ProposedLayer *layer = &proposal->layers[i];
    put_link_cut(pool, shared,
                 is_cut_as_barrel(&layer->given) ? "theta_cut_barrel" : "theta_cut_forward",
                 proposal->layer_names[i], fmin(layer->theta_cut, most_theta_cut));
    put_link_cut(pool, shared, layer->given.innermost ? "dca_cut_inner" : "dca_cut_outer",
                 proposal->layer_names[i], fmin(layer->dca_cut, most_dca_cut));
  }
}

static void put_cuts(RfPool *pool, Value *shared, const Proposal *proposal,
                     const Value *old_pairs) {
  put_pairs(pool, shared, proposal, old_pairs);
  put_member(pool, shared, "arc_length", plain(pool, "true"));
  put_link_cuts(pool, shared, proposal);
  static const char *const lengths[] = {"triplet", "quadruplet"};
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    put_member(pool, shared, rf_text(pool, "%s_max_zip", lengths[i]),
               rounded(pool, proposal->max_zip, ceil));
    put_member(pool, shared, rf_text(pool, "%s_min_pt", lengths[i]),
               least_pt(pool, proposal, proposal->max_curvature));
  }
}

static const Value *pairs_in(const Value *pipeline) {
  return expect_map(member(member(pipeline, "shared"), "pairs"), "shared.pairs");
}

// `chain` is NULL if the pipeline has its nodes already.
static Value *new_file(RfPool *pool, const char *what, const Proposal *proposal, const char *name,
                       const char *chain) {
  Value *file = new_value(pool, VALUE_MAP, "propose");
  put_member(pool, file, "description",
             new_string(pool, rf_text(pool, "%s proposed from %s particles above %g GeV", what,
                                      rf_count_text(pool, proposal->n_particles),
                                      proposal->rules.min_pt)));
  Value *extends = new_value(pool, VALUE_LIST, "propose");
  add_item(pool, extends, new_string(pool, name));
  if (chain) add_item(pool, extends, plain(pool, chain));
  put_member(pool, file, "extends", extends);
  return file;
}

const Value *proposed_seeding(RfPool *pool, const char *name, const Value *original,
                              const Proposal *proposal) {
  Value *file =
      new_file(pool, "Layer pairs", proposal, name,
               member(member(original, "nodes"), "doublets") ? NULL : "chains/pixel-tracking");
  put_cuts(pool, new_map_in(pool, file, "shared"), proposal, pairs_in(original));
  for (const ProposedPair *pair = proposal->pairs; pair < proposal->pairs + proposal->n_pairs;
       pair++)
    notice("%-12s %5.1f%% of the particles; %.1f%% start with it",
           pair_name(pool, pairs_in(original), proposal->layer_names[pair->inner],
                     proposal->layer_names[pair->outer]),
           100.0 * (double)pair->n_particles / (double)proposal->n_particles,
           100.0 * (double)pair->n_starting / (double)proposal->n_particles);
  return file;
}

// ---- Following ----

static const Value *rounded_range(RfPool *pool, Range range) {
  Value *list = new_value(pool, VALUE_LIST, "propose");
  add_item(pool, list, plain(pool, rf_text(pool, "%g", floor(100 * range.low) / 100)));
  add_item(pool, list, plain(pool, rf_text(pool, "%g", ceil(100 * range.high) / 100)));
  return list;
}

// Only what the detector's description leaves out.
static void put_surfaces(RfPool *pool, Value *file, const Proposal *proposal, const Value *given) {
  static const char guess[] = "0.015"; // radiation lengths: a silicon module with its services
  Value *surfaces = new_value(pool, VALUE_MAP, "propose");
  RfNames guessed = {0};
  for (int i = 0; i < proposal->n_layers; i++) {
    const char *name = proposal->layer_names[i];
    const ProposedLayer *layer = &proposal->layers[i];
    const Value *old = member(given, name);
    Value *surface = new_value(pool, VALUE_MAP, "propose");
    if (!member(old, "r")) put_member(pool, surface, "r", rounded_range(pool, layer->r));
    if (!member(old, "z")) put_member(pool, surface, "z", rounded_range(pool, layer->z));
    if (surface->count && layer->n_hits == 0)
      rf_fail(RF_USAGE,
              "the layer %s has no hit to place it by; give more events, or its r and z "
              "under shared.surfaces",
              name);
    if (!member(old, "material")) {
      put_member(pool, surface, "material", plain(pool, guess));
      rf_add_name(pool, &guessed, name);
    }
    if (surface->count) put_member(pool, surfaces, name, surface);
  }
  if (surfaces->count) put_member(pool, new_map_in(pool, file, "shared"), "surfaces", surfaces);
  if (guessed.count)
    warning("shared.surfaces gives no material for %s; %s radiation lengths is a guess",
            rf_join_names(pool, guessed, ", "), guess);
}

// A pair that a pass removes comes back with the pipeline's keys if it is proposed.
static const Value *pairs_of_pass(RfPool *pool, const Value *original, const char *pass) {
  const Value *own = pairs_in(member(member(original, "include"), pass));
  const Value *merged = merge_values(pool, pairs_in(original), own, false);
  if (!merged) return NULL;
  Value *pairs = copy_of(pool, merged);
  for (int i = 0; i < pairs->count; i++)
    if (pairs->members[i].value->removed)
      pairs->members[i].value = pairs->members[i].value->removed;
  return pairs;
}

// The passes make their own seeds, so a pixel chain would only store a second set of tracks.
static void remove_pixel_chain(RfPool *pool, Value *file, const Value *nodes) {
  const Value *old = member(load_pipeline(pool, "chains/pixel-tracking"), "nodes");
  const Value *kept = member(load_pipeline(pool, "chains/whole-tracker"), "nodes");
  Value *removed = new_value(pool, VALUE_MAP, "propose");
  for (const MapEntry *node = old->members; node < old->members + old->count; node++)
    if (member(nodes, node->key) && !member(kept, node->key))
      put_member(pool, removed, node->key, new_value(pool, VALUE_NULL, "propose"));
  if (removed->count) put_member(pool, file, "nodes", removed);
}

const Value *proposed_following(RfPool *pool, const char *name, const Value *original,
                                const Proposal *passes) {
  const Proposal *softest = &passes[N_PASSES - 1];
  const bool has_chain = member(member(original, "nodes"), "tracker") != NULL;
  Value *file = new_file(pool, "Surfaces and passes", softest, name,
                         has_chain ? NULL : "chains/whole-tracker");
  if (!has_chain) remove_pixel_chain(pool, file, member(original, "nodes"));
  put_surfaces(pool, file, softest, member(member(original, "shared"), "surfaces"));
  Value *copies = new_map_in(pool, file, "include");
  for (int i = 0; i < N_PASSES; i++) {
    const char *pass = rf_text(pool, "pass%d", i + 1);
    if (has_chain && !member(member(original, "include"), pass)) continue;
    put_cuts(pool, new_map_in(pool, new_map_in(pool, copies, pass), "shared"), &passes[i],
             pairs_of_pass(pool, original, pass));
    notice("%s: %d pairs, from %s particles above %g GeV", pass, passes[i].n_pairs,
           rf_count_text(pool, passes[i].n_particles), passes[i].rules.min_pt);
  }
  if (copies->count == 0)
    rf_fail(RF_USAGE,
            "%s: propose sets the copies pass1 to pass%d under `include`, and there is none; "
            "extend chains/whole-tracker",
            name, N_PASSES);
  return file;
}
