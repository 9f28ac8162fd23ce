// Joins the particle-flow clusters of a hadron calorimeter across its depths.
#include "kernels/pf/multi_depth.h"

#include "modules/pf/geometry.h"

enum { CLUSTERS_IN, FRACTIONS_IN, RECHITS_IN };
enum { JOINED, CLUSTERS, FRACTIONS };

typedef struct {
  float eta_sigmas, phi_sigmas;
  float min_eta_width, min_phi_width;
  float tie_band;
} LinkParams;

static const RfParam params[] = {
    {PARAM(LinkParams, eta_sigmas, "2", "",
           "A parent is closer in eta than this many of the two clusters' combined widths"),
     .max = 1e3},
    {PARAM(LinkParams, phi_sigmas, "2", "", "The same in phi"), .max = 1e3},
    {PARAM(LinkParams, min_eta_width, "0.1", "", "Least width of a cluster in eta"), .min = 1e-6,
     .max = 10},
    {PARAM(LinkParams, min_phi_width, "0.1", "rad", "Least width of a cluster in phi"), .min = 1e-6,
     .max = 10},
    {PARAM(LinkParams, tie_band, "1e-4", "",
           "Among parents within this of the least squared distance, in widths, energy decides"),
     .max = 1e3},
    {0},
};

// The state is the part of the kernels' arguments that never changes.
static void prepare(RfSetup *setup) {
  const LinkParams *own = setup->params;
  const PfGeometry *geometry = NEED_CONSTANT(setup, PfGeometry);
  float min_eta = INFINITY, max_eta = -INFINITY;
  int32_t max_depth = 0;
  for (int32_t cell = 0; cell < geometry->n_cells; cell++) {
    min_eta = min_f32(min_eta, geometry->host_cells[cell].eta);
    max_eta = max_f32(max_eta, geometry->host_cells[cell].eta);
    max_depth = max_i32(max_depth, geometry->host_cells[cell].depth);
  }
  *(MultiDepthArgs *)setup->state = (MultiDepthArgs){
      .rules = {.min_eta_width = own->min_eta_width,
                .min_phi_width = own->min_phi_width,
                .eta_limit = own->eta_sigmas * own->eta_sigmas,
                .phi_limit = own->phi_sigmas * own->phi_sigmas,
                .tie_band = own->tie_band},
      .cells = geometry->cells,
      .position_scales = NEED_CONSTANT(setup, PfPositionScales)->by_cell,
      .n_depths = max_depth + 1,
      .min_eta = min_eta,
      .slices_per_eta = ETA_SLICES / (max_eta - min_eta + own->min_eta_width),
  };
}

static void link_clusters(RfWork *work, MultiDepthArgs *args) {
  const int32_t n = args->clusters.rows.count;
  const int32_t n_bins = rf_work_count(work, (int64_t)work->n_events * args->n_depths * ETA_SLICES);
  const int32_t n_shelves = n_bins / ETA_SLICES;
  args->footprints = SCRATCH(work, Footprint, n);
  args->sums = SCRATCH(work, FractionSums, n);
  args->widest = ZEROED(work, int32_t, n_shelves);
  args->bin_starts = ZEROED(work, int32_t, n_bins + 1);
  args->bin = SCRATCH(work, int32_t, n);
  args->rank_in_bin = SCRATCH(work, int32_t, n);
  args->binned = SCRATCH(work, Footprint, n);
  args->binned_rows = SCRATCH(work, int32_t, n);
  args->parent = SCRATCH(work, int32_t, n);
  args->tree_starts = SCRATCH(work, int32_t, n + 1);
  measure_pf_clusters(work->on, n, args);
  rf_work_scan(work, args->bin_starts, n_bins);
  bin_pf_clusters(work->on, n, args);
  link_pf_clusters(work->on, n, args);
}

static void merge_trees(RfWork *work, MultiDepthArgs *args) {
  const int32_t n = args->clusters.rows.count;
  args->label = SCRATCH(work, int32_t, n);
  args->rank_in_tree = SCRATCH(work, int32_t, n);
  args->trees_before = SCRATCH(work, int32_t, n + 1);
  label_pf_clusters(work->on, n, args);
  rank_pf_clusters(work->on, work->n_events, args);
  rf_work_scan(work, args->tree_starts, n);
  const int32_t n_trees = rf_work_total(work, args->trees_before, n);

  args->members = SCRATCH(work, int32_t, n);
  args->labels = SCRATCH(work, int32_t, n_trees);
  args->offsets = KEEP(work, int32_t, work->n_events + 1);
  args->joined.rows = (Rows){n_trees, work->n_events, args->offsets};
  rf_work_output(work, JOINED, AS(PfMultiDepths, &args->joined));
  gather_pf_clusters(work->on, n, args);
  write_multi_depths(work->on, n_trees, args);
  summarise_multi_depths(work->on, work->n_events, args);
}

static void run(RfWork *work) {
  MultiDepthArgs args = *(const MultiDepthArgs *)work->state;
  args.counters = work->counters;
  rf_work_input(work, RECHITS_IN, AS(DepthRechits, &args.rechits));
  rf_work_input(work, CLUSTERS_IN, AS(DepthClusters, &args.clusters));
  rf_work_input(work, FRACTIONS_IN, AS(DepthFractions, &args.fractions));
  rf_work_annotate(work, CLUSTERS, AS(ClusterLabels, &args.labelled));
  link_clusters(work, &args);
  merge_trees(work, &args);
}

const RfModule multi_depth_module = {
    .name = "multi_depth",
    .summary = "Joins the particle-flow clusters of different depths that line up",
    .inputs =
        (const RfInput[]){
            {"clusters", &rf_pf_clusters_type, VIEW_OF(DepthClusters)},
            {"fractions", &rf_pf_fractions_type, VIEW_OF(DepthFractions), .carried = true},
            {"rechits", &rf_pf_rechits_type, VIEW_OF(DepthRechits), .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&rf_pf_multi_depth_type, VIEW_OF(PfMultiDepths)},
                                  {&rf_pf_clusters_type, VIEW_OF(ClusterLabels), .annotates = true},
                                  {&rf_pf_fractions_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(LinkParams),
    .state_size = sizeof(MultiDepthArgs),
    .counters = "links",
    .prepare = prepare,
    .run = run,
};
