// Scores tracks and vertices against truth, and skips itself on events that have none.
#include "kernels/validation/validation.h"

#include <stdlib.h>

#include "modules/tracking/shared_params.h"
#include "modules/tracking/starts.h"

enum { TRACKS_IN, TRACK_HITS_IN, HITS_IN, PARTICLES_IN, VERTICES_IN, TRUE_VERTICES_IN };
static const RfInput inputs[] = {
    {"tracks", &tracks_type, VIEW_OF(ScoredTracks)},
    {"track_hits", &track_hits_type, VIEW_OF(ScoredTrackHits), .carried = true},
    {"hits", &hits_type, VIEW_OF(TrueHits), .if_present = "particle", .carried = true},
    {"particles", &particles_type, VIEW_OF(TrueParticles),
     .if_present = "pt eta phi px py pz charge vx vy vz secondary vertex n_hits", .optional = true,
     .carried = true},
    {"vertices", &vertices_type, VIEW_OF(FoundVertices), .optional = true, .carried = true},
    {"true_vertices", &true_vertices_type, VIEW_OF(Collisions), .optional = true, .carried = true},
    {0},
};

enum { REFERENCES_OUT, MATCHES_OUT, PARTICLE_HITS_OUT, OWNERS_OUT };
static const RfOutput outputs[] = {
    {&references_type, VIEW_OF(References)},
    {&track_matches_type, VIEW_OF(TrackMatches)},
    {&particle_hits_type, VIEW_OF(ParticleHits)},
    {&hit_owners_type, VIEW_OF(HitOwners)},
    {0},
};

typedef enum { MATCH_AUTO, MATCH_HITS, MATCH_PARAMETERS } Matching;

typedef struct {
  ValidationCuts cuts;
  int32_t matching;
  RfFloats edges[N_AXES];
} ValidationParams;

#define CUT(...) PARAM_IN(ValidationParams, cuts, __VA_ARGS__)
#define EDGES(axis, axis_name, default_yaml, axis_unit) \
  { \
    PARAM_ROW(ValidationParams, edges[axis], axis_name "_edges", default_yaml, axis_unit, \
              "Edges of the bins in " axis_name "; [] for none"), \
        PARAM_TYPE_OF(((ValidationParams *)0)->edges[axis]) \
  }

static const RfParam params[] = {
    {CUT(reference_min_pt, "0.9", "GeV", "A reference particle's pt is above this"), .max = 1e4},
    {CUT(reference_max_eta, "2.5", "", "Its |eta| is below this"), .max = 10},
    {CUT(reference_max_radius, ".inf", "cm", "It is made this near the beam line"),
     .max = INFINITY},
    {CUT(reference_min_layers, "3", "",
         "It has hits on this many layers; not applied if the hits have no truth"),
     .max = 1000},
    {CUT(reference_min_hits, "0", "",
         "Its n_hits is at least this; not applied if the particles have no such column"),
     .max = 1000},
    {CUT(reference_min_true_hits, "0", "",
         "This many of the hits are its own; not applied if the hits have no truth"),
     .max = 1000},
    {CUT(reference_secondaries, "false", "", "It may be a `secondary` particle")},
    {CHOICE_PARAM(ValidationCuts, track_min_quality, "high_purity", "Worse tracks are ignored"),
     .choices = QUALITY_NAMES},
    {CUT(track_min_hits, "0", "", "Shorter tracks are ignored"), .max = 1000},
    {CUT(track_min_pt, "0", "GeV", "Fake and duplicate rates count tracks above this"), .max = 1e4},
    {CUT(track_max_eta, ".inf", "", "And below this |eta|"), .max = INFINITY},
    {CHOICE_PARAM(ValidationParams, matching, "auto",
                  "What a track and its particle have in common; auto is hits if they have truth"),
     .choices = "auto hits parameters"},
    {CUT(match_min_share, "0.75", "", "By hits: the particle owns this share of them"), .min = 0.51,
     .max = 1},
    {CUT(match_max_dphi, "0.01", "rad", "By parameters: phi differs by less"), .min = 1e-6,
     .max = 4},
    {CUT(match_max_deta, "0.01", "", "By parameters: eta differs by less"), .min = 1e-6, .max = 10},
    {CUT(match_max_dz, "0.1", "cm", "By parameters: zip and vz differ by less"), .min = 1e-6,
     .max = 1e4},
    {CUT(match_max_dpt, "0.3", "", "By parameters: pt differs by a smaller share"), .min = 1e-6,
     .max = 1e4},
    {CUT(outlier_pull, "10", "",
         "A track with a larger pull is left out of the resolutions and pulls"),
     .min = 1, .max = 1000},
    {CUT(true_vertex_min_particles, "3", "",
         "A collision with this many reference particles counts for the vertex efficiency"),
     .max = 1000},
    {CUT(vertex_match_max_dz, "0.03", "cm", "A vertex is nearer to its collision"), .max = 1},
    {B_FIELD_PARAM(ValidationCuts)},
    EDGES(AXIS_PT, "pt", "[0, 0.3, 0.5, 0.7, 0.9, 1.2, 1.5, 2, 3, 5, 10, 20, 100]", "GeV"),
    EDGES(AXIS_ETA, "eta", "[-3, -2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3]", ""),
    EDGES(AXIS_PHI, "phi", "[-3.15, -2.1, -1.05, 0, 1.05, 2.1, 3.15]", "rad"),
    {0},
};

#define METRIC_OF(figure, figure_kind, figure_scale, figure_unit) \
  {#figure, METRIC_##figure_kind, figure_scale, figure_unit, .axis = NULL},
static const RfMetric figures[] = {TRACK_FIGURES(METRIC_OF) VERTEX_FIGURES(METRIC_OF)};
_Static_assert(COUNT_OF(figures) == N_FIGURES, "the figures and their numbers differ");
static const RfMetric hit_figures[] = {HIT_FIGURES(METRIC_OF)};
_Static_assert(COUNT_OF(hit_figures) == N_HIT_FIGURES, "the figures and their numbers differ");

static const char *const axis_names[N_AXES] = {"pt", "eta", "phi"};

typedef struct {
  bool hits_have_truth, by_hits, scores_vertices;
  Axis axes[N_AXES];
  FigureSet track_figures, hit_figures;
} State;

static void configure(RfSetup *setup) {
  const ValidationParams *given = setup->params;
  NEW_CONSTANT(setup, HitMatching)->min_share = given->cuts.match_min_share;
  for (int axis = 0; axis < N_AXES; axis++) {
    const float *edges = given->edges[axis].items;
    const char *name = rf_text(setup->pool, "%s_edges", axis_names[axis]);
    if (given->edges[axis].count == 1) rf_setup_reject(setup, name, "a bin needs two edges");
    for (int32_t i = 1; i < given->edges[axis].count; i++)
      if (edges[i] <= edges[i - 1])
        rf_setup_reject(setup, name, "the edges must rise, but %g follows %g", (double)edges[i],
                        (double)edges[i - 1]);
  }
}

// Returns what the particles lack to be of use, or NULL.
static const char *lacking_columns(RfSetup *setup) {
  if (!rf_setup_has(setup, PARTICLES_IN, "pt eta phi") &&
      !rf_setup_has(setup, PARTICLES_IN, "px py pz"))
    return "pt, eta and phi (or px, py and pz)";
  // Hits show that a particle is charged.
  const ValidationParams *given = setup->params;
  const bool has_hits = rf_setup_has(setup, HITS_IN, "particle") &&
                        given->matching != MATCH_PARAMETERS && given->cuts.reference_min_layers > 0;
  return has_hits || rf_setup_has(setup, PARTICLES_IN, "charge") ? NULL : "charge (or pdg)";
}

static void explain_missing_metrics(RfSetup *setup) {
  if (((const ValidationParams *)setup->params)->cuts.b_field == 0)
    rf_setup_warn(setup, "pt has no resolution or pull, since b_field is 0");
  if (!rf_setup_has(setup, PARTICLES_IN, "vz"))
    rf_setup_warn(setup, "zip has no resolution or pull: the table `particles` lacks vz");
  if (!rf_setup_has(setup, VERTICES_IN, NULL)) return;
  if (rf_setup_has(setup, TRUE_VERTICES_IN, NULL) && !rf_setup_has(setup, PARTICLES_IN, "vertex"))
    rf_setup_warn(setup, "the vertices are not validated: the table `particles` lacks vertex");
}

static void choose_matching(RfSetup *setup) {
  const ValidationParams *given = setup->params;
  State *state = setup->state;
  state->hits_have_truth = rf_setup_has(setup, HITS_IN, "particle");
  state->by_hits = state->hits_have_truth && given->matching != MATCH_PARAMETERS;
  if (!state->by_hits) {
    rf_setup_omit(setup, REFERENCES_OUT,
                  "n_true_hits n_found_hits n_holes n_layers_cut_off double_majority");
    rf_setup_omit(setup, MATCHES_OUT, "n_own_hits double_majority");
  }
  if (state->hits_have_truth) return;
  if (given->matching == MATCH_HITS)
    rf_setup_reject(setup, "matching", "the hits have no column `particle` and no table `truth`");
  rf_setup_omit(setup, PARTICLE_HITS_OUT, NULL);
  rf_setup_omit(setup, OWNERS_OUT, NULL);
}

// The shortest decimal that stands for this float, so that the database shows 0.9 as 0.9.
static double as_written(RfPool *pool, float value) {
  return strtod(rf_text(pool, "%.7g", (double)value), NULL);
}

// The first `n_binned` of the figures come again for each bin.
static FigureSet declare_figures(RfSetup *setup, const RfMetric *listed, int count, int n_binned) {
  const ValidationParams *given = setup->params;
  FigureSet set = {.n_figures = n_binned};
  int32_t n_metrics = 0;
  for (int figure = 0; figure < count; figure++)
    n_metrics = rf_setup_metric(setup, listed[figure]) + 1;
  set.first_metric = n_metrics - count;
  for (int axis = 0; axis < N_AXES; axis++) {
    const float *edges = given->edges[axis].items;
    set.first_of_axis[axis] = n_metrics;
    for (int32_t bin = 0; bin < given->edges[axis].count - 1; bin++) {
      const double low = as_written(setup->pool, edges[bin]);
      const double high = as_written(setup->pool, edges[bin + 1]);
      for (int figure = 0; figure < n_binned; figure++) {
        RfMetric metric = listed[figure];
        metric.axis = axis_names[axis], metric.low = low, metric.high = high;
        n_metrics = rf_setup_metric(setup, metric) + 1;
      }
    }
  }
  return set;
}

static void declare_metrics(RfSetup *setup) {
  const ValidationParams *given = setup->params;
  State *state = setup->state;
  for (int axis = 0; axis < N_AXES; axis++) {
    const RfFloats edges = given->edges[axis];
    if (edges.count)
      state->axes[axis] = (Axis){CONSTANT_ARRAY(setup, edges.items, edges.count), edges.count - 1};
  }
  state->track_figures = declare_figures(
      setup, figures, state->scores_vertices ? N_FIGURES : N_TRACK_FIGURES, N_TRACK_FIGURES);
  if (state->by_hits)
    state->hit_figures = declare_figures(setup, hit_figures, N_HIT_FIGURES, N_HIT_FIGURES);
}

static void prepare(RfSetup *setup) {
  State *state = setup->state;
  const bool has_particles = rf_setup_has(setup, PARTICLES_IN, NULL);
  const char *lacking = has_particles ? lacking_columns(setup) : NULL;
  if (lacking)
    rf_setup_warn(setup, "the tracks are not validated: the table `particles` lacks %s", lacking);
  if (!has_particles || lacking) {
    rf_setup_skip(setup);
    return;
  }
  choose_matching(setup);
  state->scores_vertices = rf_setup_has(setup, VERTICES_IN, NULL) &&
                           rf_setup_has(setup, TRUE_VERTICES_IN, NULL) &&
                           rf_setup_has(setup, PARTICLES_IN, "vertex");
  explain_missing_metrics(setup);
  declare_metrics(setup);
}

static void find_particle_hits(RfWork *work, ValidationArgs *args) {
  const int32_t n_hits = args->hits.rows.count;
  find_hit_owners(work->on, n_hits, args);
  args->particle_hits.rows = (Rows){
      rf_work_total(work, args->hit_starts, args->particles.rows.count), work->n_events, NULL};
  rf_work_output(work, PARTICLE_HITS_OUT, AS(ParticleHits, &args->particle_hits));
  list_particle_hits(work->on, n_hits, args);
}

static void choose_particles(RfWork *work, ValidationArgs *args) {
  const State *state = work->state;
  const int32_t n_particles = args->particles.rows.count;
  args->facts = SCRATCH(work, ParticleFacts, n_particles);
  args->hit_starts = SCRATCH(work, int32_t, n_particles + 1);
  args->reference_starts = SCRATCH(work, int32_t, n_particles + 1);
  if (state->hits_have_truth) {
    args->hit_owners = SCRATCH(work, int32_t, args->hits.rows.count + 1);
    args->slots = SCRATCH(work, int32_t, 2 * (int64_t)n_particles);
    rf_work_fill(work, args->slots, 0xff, 2 * sizeof(int32_t) * (size_t)n_particles);
  }
  describe_particles(work->on, n_particles, args);
  if (state->hits_have_truth) find_particle_hits(work, args);
  choose_references(work->on, n_particles, args);
  const OffsetsArgs by_particle = {args->reference_starts,
                                   .first_groups = args->particles.rows.offsets};
  args->references.rows =
      grouped_rows(work, rf_work_total(work, args->reference_starts, n_particles), by_particle);
  rf_work_output(work, REFERENCES_OUT, AS(References, &args->references));
  if (!state->hits_have_truth) return;
  args->owners.rows = args->hits.rows;
  rf_work_output(work, OWNERS_OUT, AS(HitOwners, &args->owners));
  mark_reference_hits(work->on, args->hits.rows.count, args);
}

static void match(RfWork *work, ValidationArgs *args) {
  if (!args->by_hits) {
    args->by_eta = SCRATCH(work, uint64_t, args->particles.rows.count);
    sort_particles_by_eta(work->on, work->n_events, args);
  }
  args->track_owners = SCRATCH(work, int32_t, args->tracks.rows.count);
  match_tracks(work->on, args->tracks.rows.count, args);
}

static void score(RfWork *work, ValidationArgs *args) {
  const State *state = work->state;
  if (state->scores_vertices) {
    rf_work_input(work, VERTICES_IN, AS(FoundVertices, &args->vertices));
    rf_work_input(work, TRUE_VERTICES_IN, AS(Collisions, &args->true_vertices));
    args->vertex_sizes = ZEROED(work, int32_t, args->true_vertices.rows.count);
  }
  args->matches.rows = args->tracks.rows;
  rf_work_output(work, MATCHES_OUT, AS(TrackMatches, &args->matches));
  score_tracks(work->on, args->tracks.rows.count, args);
  score_particles(work->on, args->particles.rows.count, args);
  score_true_vertices(work->on, args->true_vertices.rows.count, args);
  score_found_vertices(work->on, args->vertices.rows.count, args);
}

static void weigh(RfWork *work, ValidationArgs *args) {
  args->fullest_tracks = ZEROED(work, uint64_t, args->particles.rows.count);
  weigh_tracks(work->on, args->tracks.rows.count, args);
  weigh_particles(work->on, args->particles.rows.count, args);
}

static void run(RfWork *work) {
  const ValidationParams *given = work->params;
  const State *state = work->state;
  ValidationArgs args = {.cuts = given->cuts,
                         .by_hits = state->by_hits,
                         .track_figures = state->track_figures,
                         .hit_figures = state->hit_figures,
                         .tallies = work->tallies};
  memcpy(args.axes, state->axes, sizeof args.axes);
  for (int figure = 0; figure < N_FIGURES; figure++)
    args.scales[figure] = (float)figures[figure].scale;
  rf_work_input(work, TRACKS_IN, AS(ScoredTracks, &args.tracks));
  rf_work_input(work, TRACK_HITS_IN, AS(ScoredTrackHits, &args.track_hits));
  rf_work_input(work, HITS_IN, AS(TrueHits, &args.hits));
  rf_work_input(work, PARTICLES_IN, AS(TrueParticles, &args.particles));
  choose_particles(work, &args);
  match(work, &args);
  score(work, &args);
  if (state->by_hits) weigh(work, &args);
}

const RfModule validation_module = {
    .name = "validation",
    .summary = "Efficiency, fake and duplicate rates, resolutions and pulls against truth",
    .inputs = inputs,
    .outputs = outputs,
    .params = params,
    .params_size = sizeof(ValidationParams),
    .state_size = sizeof(State),
    .diagnostic = true,
    .if_empty = "no particle passes the reference_ cuts, so there is no efficiency; check the "
                "units of `particles`, and that the hits' `particle` holds their identifiers",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
