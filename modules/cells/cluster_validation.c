// Scores the clusters of either cell chain against the true showers.
#include "kernels/cells/matching.h"
#include "modules/cells/showers.h"

enum { CLUSTERS_IN, SHOWERS_IN };

static const RfTableType matches_type = {
    .name = "shower_matches",
    .meaning = "Each true shower, with the clusters that match it",
    COLUMNS(SHOWER_MATCH_COLUMNS),
    .row_name = "shower",
};

typedef struct {
  float shower_above_energy, shower_within_eta, shower_isolation;
  int32_t shower_kinds;
  float match_radius;
  int32_t match_rule;
  RfFloats shower_energy_bins, shower_eta_bins;
} ValidationParams;

#define SETTING(...) PARAM(ValidationParams, __VA_ARGS__)
static const RfParam params[] = {
    {SETTING(shower_above_energy, "1", "GeV", "A reference shower has more energy"), .max = 1e6},
    {SETTING(shower_within_eta, "2.5", "", "A reference shower has a smaller |eta|"), .max = 10},
    {SETTING(shower_isolation, "0.5", "",
             "A reference shower has no other true one closer than this in eta and phi"),
     .max = 10},
    {CHOICE_PARAM(ValidationParams, shower_kinds, "all", "The kinds of reference showers"),
     .choices = "all electromagnetic hadronic"},
    {SETTING(match_radius, "0.2", "",
             "A matched cluster is closer than this to the shower in eta and phi"),
     .max = 10},
    {CHOICE_PARAM(
         ValidationParams, match_rule, "cone",
         "Match all clusters of positive energy in that radius, or the most energetic one"),
     .choices = "cone leading"},
    {SETTING(shower_energy_bins, "[5, 10, 20, 50, 100, 200]", "GeV",
             "Edges of the bins in true energy")},
    {SETTING(shower_eta_bins, "[-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5]", "",
             "Edges of the bins in true eta")},
    {0},
};

static void declare_metrics(RfSetup *setup, const char *axis, float low, float high) {
  static const RfMetric metrics[N_SHOWER_METRICS] = {
      [SHOWER_EFFICIENCY] = {.name = "shower_efficiency", .kind = METRIC_RATIO},
      [SHOWER_RESPONSE] = {.name = "response", .kind = METRIC_MEAN},
      [SHOWER_RESOLUTION] = {.name = "resolution", .kind = METRIC_WIDTH},
      [SHOWER_ETA_RESOLUTION] = {.name = "shower_eta_resolution", .kind = METRIC_WIDTH},
      [SHOWER_PHI_RESOLUTION] = {.name = "shower_phi_resolution",
                                 .kind = METRIC_WIDTH,
                                 .unit = "rad"},
  };
  for (int i = 0; i < N_SHOWER_METRICS; i++) {
    RfMetric metric = metrics[i];
    metric.scale = metric.kind == METRIC_RATIO ? 1 : SHOWER_TALLY_SCALE;
    if (!metric.unit) metric.unit = "";
    metric.axis = axis;
    metric.low = (double)low;
    metric.high = (double)high;
    rf_setup_metric(setup, metric);
  }
}

static void check_edges(RfSetup *setup, const char *param, RfFloats list) {
  const float *edges = list.items;
  for (int32_t i = 1; i < list.count; i++)
    if (!(edges[i] > edges[i - 1]))
      rf_setup_reject(setup, param, "the edges must rise, but %g follows %g", (double)edges[i],
                      (double)edges[i - 1]);
}

static ShowerBins declare_bins(RfSetup *setup, const char *axis, RfFloats list) {
  const float *edges = list.items;
  if (list.count < 2) return (ShowerBins){0};
  for (int32_t i = 1; i < list.count; i++) declare_metrics(setup, axis, edges[i - 1], edges[i]);
  return (ShowerBins){list.count - 1, CONSTANT_ARRAY(setup, edges, list.count)};
}

// Asked for here, so that a wrong table is refused: the node would otherwise step aside in silence.
static const RfColumn *need_float_column(RfSetup *setup, const char *name) {
  const RfTableType *type = rf_setup_input_type(setup, CLUSTERS_IN);
  const int column = rf_find_column(type, name);
  if (column < 0 || type->columns[column].type != TYPE_F32)
    rf_setup_reject(setup, NULL,
                    "its input, %s, is not a table of clusters: it has no float column %s",
                    type->name, name);
  rf_setup_need(setup, CLUSTERS_IN, name);
  return &type->columns[column];
}

static void configure(RfSetup *setup) {
  const ValidationParams *own = setup->params;
  check_edges(setup, "shower_energy_bins", own->shower_energy_bins);
  check_edges(setup, "shower_eta_bins", own->shower_eta_bins);
}

static void prepare(RfSetup *setup) {
  const ValidationParams *own = setup->params;
  ShowerMatchArgs *constant = setup->state;
  const char *unit = need_float_column(setup, "energy")->unit;
  need_float_column(setup, "eta");
  need_float_column(setup, "phi");
  *constant = (ShowerMatchArgs){.min_energy = own->shower_above_energy,
                                .max_eta = own->shower_within_eta,
                                .isolation = own->shower_isolation,
                                .kinds = own->shower_kinds,
                                .radius = own->match_radius,
                                .rule = own->match_rule,
                                .gev_per_unit = rf_same_text(unit, "MeV") ? 1e-3f : 1.0f};
  declare_metrics(setup, NULL, 0, 0);
  constant->energy_bins = declare_bins(setup, "energy", own->shower_energy_bins);
  constant->eta_bins = declare_bins(setup, "eta", own->shower_eta_bins);
}

static void run(RfWork *work) {
  ShowerMatchArgs args = *(const ShowerMatchArgs *)work->state;
  rf_work_input(work, CLUSTERS_IN, AS(MatchedClusters, &args.clusters));
  args.tallies = work->tallies;
  rf_work_input(work, SHOWERS_IN, AS(Showers, &args.showers));
  args.matches.rows = args.showers.rows;
  rf_work_output(work, 0, AS(ShowerMatches, &args.matches));
  match_showers(work->on, args.showers.rows.count, &args);
}

const RfModule cluster_validation_module = {
    .name = "cluster_validation",
    .summary = "Scores calorimeter clusters against true showers: response and resolution",
    .inputs =
        (const RfInput[]){{"clusters", VIEW_OF(MatchedClusters), .on_request = "energy eta phi"},
                          {"showers", &rf_showers_type, VIEW_OF(Showers), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&matches_type, VIEW_OF(ShowerMatches)}, {0}},
    .params = params,
    .params_size = sizeof(ValidationParams),
    .state_size = sizeof(ShowerMatchArgs),
    .diagnostic = true,
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
