// Adds the chosen moments to clusters. They are defined in kernels/calo/moments.def.
#include "modules/calo/clusters.h"
#include "modules/calo/entrances.h"
#include "modules/calo/moment_plan.h"
#include "modules/calo/neighbours.h"

enum { SAMPLINGS = MEMBERS + 1 };

static const char moment_names[] = ""
#define MOMENT(Type, name, unit, meaning, formula) #name " "
#include "kernels/calo/moments.def"
    ;

static const RfColumn moment_columns[] = {
#define MOMENT(Type, name, unit, meaning, formula) COLUMN_ROW(Type, name)
#define KINEMATIC MOMENT
#include "kernels/calo/moments.def"
};

static const RfView CaloMoments_view = {"CaloMoments", moment_columns, COUNT_OF(moment_columns)};

static const char every_moment[] = "["
#define MOMENT(Type, name, unit, meaning, formula) #name ", "
#include "kernels/calo/moments.def"
                                   "]";

typedef struct {
  RfInts moments, entrance_samplings;
  MomentOptions options;
} MomentParams;

#define OPTION(field, ...) PARAM_IN(MomentParams, options, field, __VA_ARGS__)

static const RfParam params[] = {
    {CHOICE_PARAM(MomentParams, moments, every_moment, "The moments to compute"),
     .choices = moment_names},
    {OPTION(
        abs_energy, "true", "",
        "Cells weigh by their absolute energy; otherwise negative ones do not shape a cluster")},
    {OPTION(max_axis_angle, "20", "degree",
            "From this delta_alpha on, the axis is the direction from the origin"),
     .max = 180},
    {OPTION(min_r_lateral, "40", "mm",
            "In lateral, the two hottest cells count as at least this far from the axis"),
     .max = 1e6},
    {OPTION(min_l_longitudinal, "100", "mm", "The same along it, in longitudinal"), .max = 1e6},
    {OPTION(min_bad_lar_quality, "4000", "", "Above this a pulse counts in badlarq_frac"),
     .max = UINT16_MAX},
    {OPTION(inner_wheel_eta, "2.52", "", "|eta| beyond which the inner wheel lies"), .max = 100},
    {OPTION(hv_tolerance, "0.2", "",
            "A high-voltage correction is large if it is further than this from 1"),
     .max = 1e6},
    {OPTION(max_hv_correction, "100", "", "From this on it is ignored"), .max = 1e9},
    {CHOICE_PARAM(MomentParams, entrance_samplings, "[]",
                  "center_lambda is measured from the first of these that covers the centre's eta"),
     .names_of = "samplings"},
    {0},
};

typedef struct {
  const CaloGeometry *geometry;
  MomentPlan plan;
  Entrances entrances;
  NeighbourSteps in_layer, into_layer;
} MomentState;

static void configure(RfSetup *setup) {
  const MomentParams *chosen = setup->params;
  MomentPlan *plan = &((MomentState *)setup->state)->plan;
  const RfNames names = rf_split_text(setup->pool, moment_names, " ");
  *plan = basic_moment_plan();
  for (int moment = 0; moment < names.count; moment++)
    if (list_holds(chosen->moments, moment))
      add_moment_to_plan(plan, names.items[moment]);
    else
      rf_setup_omit(setup, CLUSTERS, names.items[moment]);
}

static void check_geometry_serves(RfSetup *setup, const char *moment) {
  MomentPlan plan = basic_moment_plan();
  add_moment_to_plan(&plan, moment);
  if (plan.cell.noise) need_noise(setup, rf_text(setup->pool, "the moment %s", moment));
  const CaloGeometry *geometry = NEED_CONSTANT(setup, CaloGeometry);
  if (plan.cell.volume && !geometry->has_volume && !geometry->readout.is_flat)
    rf_setup_reject_row(setup, &calo_geometry_file, -1, "the moment %s needs a column 'volume'",
                        moment);
}

static void prepare(RfSetup *setup) {
  const MomentParams *chosen = setup->params;
  MomentState *state = setup->state;
  state->geometry = NEED_CONSTANT(setup, CaloGeometry);
  const RfNames names = rf_split_text(setup->pool, moment_names, " ");
  for (int moment = 0; moment < names.count; moment++)
    if (list_holds(chosen->moments, moment)) check_geometry_serves(setup, names.items[moment]);
  if (state->plan.entrances && !state->geometry->readout.is_flat) {
    if (chosen->entrance_samplings.count == 0)
      rf_setup_reject(setup, "entrance_samplings",
                      "center_lambda needs at least one; or leave it out of `moments`");
    state->entrances = find_entrances(setup, state->geometry, chosen->entrance_samplings);
  }
  if (state->plan.rims) {
    state->in_layer = neighbours_of_kinds(setup, ALL_2D);
    const bool symmetric = neighbours_are_mutual(setup, ALL_2D);
    state->into_layer = symmetric ? state->in_layer : reversed_neighbours_of_kinds(setup, ALL_2D);
  }
}

static void find_rims(RfWork *work, MomentArgs *args) {
  const int64_t n_rims =
      (int64_t)args->events.clusters.rows.count * args->events.readout.n_samplings;
  args->rims = ZEROED(work, int64_t, n_rims);
  const int32_t n_members = args->events.members.rows.count;
  args->stamps = SCRATCH(work, int32_t, n_members);
  rf_work_fill(work, args->stamps, 0xff, (size_t)n_members * sizeof *args->stamps);
  find_owners(work, &args->events);
  count_rims(work->on, n_members, args);
}

static void publish_samplings(RfWork *work, const ClusteredEvents *events) {
  const int32_t n_clusters = events->clusters.rows.count;
  SamplingArgs args = {.events = *events,
                       .first_row = SCRATCH(work, int32_t, n_clusters + 1),
                       .offsets = KEEP(work, int32_t, work->n_events + 1)};
  count_samplings(work->on, n_clusters, &args);
  args.table.rows =
      (Rows){rf_work_total(work, args.first_row, n_clusters), work->n_events, args.offsets};
  find_sampling_offsets(work->on, work->n_events + 1, &args);
  rf_work_output(work, SAMPLINGS, AS(SamplingTable, &args.table));
  write_samplings(work->on, n_clusters, &args);
  float *const angles[] = {args.table.eta, args.table.phi, args.table.max_eta, args.table.max_phi};
  for (int i = 0; i < COUNT_OF(angles) && events->readout.is_flat; i++)
    blank_column(work, angles[i], args.table.rows);
}

// Those that a flat calorimeter cannot have.
static void blank_moments(RfWork *work, const CaloGeometry *geometry, const CaloMoments *moments) {
  blank_column(work, moments->first_eta, moments->rows);
  blank_column(work, moments->first_phi, moments->rows);
  blank_column(work, moments->center_lambda, moments->rows);
  if (geometry->has_volume) return;
  blank_column(work, moments->first_eng_dens, moments->rows);
  blank_column(work, moments->second_eng_dens, moments->rows);
}

static void run(RfWork *work) {
  static const struct {
    KERNEL_SIGNATURE((*sum), MomentArgs);
    KERNEL_SIGNATURE((*end), MomentArgs);
  } passes[N_PASSES] = {
      {sum_pass_1, end_pass_1}, {sum_pass_2, end_pass_2}, {sum_pass_3, end_pass_3}};

  const MomentState *state = work->state;
  MomentArgs args = {.events = clustered_events(work, state->geometry),
                     .options = ((const MomentParams *)work->params)->options,
                     .plan = state->plan,
                     .entrances = state->entrances,
                     .in_layer = state->in_layer,
                     .into_layer = state->into_layer};
  rf_work_annotate(work, CLUSTERS, AS(CaloMoments, &args.moments));
  const int32_t n_clusters = args.events.clusters.rows.count;
  args.values = SCRATCH(work, ClusterValues, n_clusters);

  if (args.plan.rims) find_rims(work, &args);
  if (args.plan.samplings) sum_samplings(work->on, n_clusters, &args);
  for (int pass = 0; pass < args.plan.n_passes; pass++) {
    passes[pass].sum(work->on, n_clusters, &args);
    passes[pass].end(work->on, n_clusters, &args);
  }
  if (state->geometry->readout.is_flat) blank_moments(work, state->geometry, &args.moments);
  if (rf_work_wants(work, SAMPLINGS)) publish_samplings(work, &args.events);
}

const RfModule moments_module = {
    .name = "moments",
    .summary = "Adds times, shapes and other moments to calorimeter clusters",
    .inputs = cluster_inputs,
    .outputs = (const RfOutput[]){[CLUSTERS] = {&rf_calo_clusters_type, VIEW_OF(CaloMoments),
                                                .annotates = true},
                                  [MEMBERS] = {&rf_calo_cells_type, .annotates = true},
                                  [SAMPLINGS] = {&rf_calo_samplings_type, VIEW_OF(SamplingTable)},
                                  {0}},
    .params = params,
    .params_size = sizeof(MomentParams),
    .state_size = sizeof(MomentState),
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
