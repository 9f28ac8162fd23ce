// Shares the energy of each topo cluster among its seeds, as CMS's PFClusterProducer does.
#include "kernels/pf/clusters.h"
#include "modules/pf/geometry.h"
#include "recoflow/strips.h"

enum { TOPOS, RECHITS, SEEDS };
enum { CLUSTERS, FRACTIONS };

typedef struct {
  float shower_sigma;
  int32_t max_iterations;
  float stopping_tolerance;
  float min_total_weight, min_fraction, far_distance, dominant_fraction;
  int32_t position_neighbours;
  const float *position_scale;
  bool depth_correction;
  float radiation_length;
  const float *shower_start;
  float preshower_start, preshower_min_eta, preshower_max_eta;
  float log_weight_offset;
} ClusterParams;

#define SETTING(...) PARAM(ClusterParams, __VA_ARGS__)
static const RfParam params[] = {
    {SETTING(shower_sigma, NULL, "cm", "Width of a shower's Gaussian profile"), .min = 0.01,
     .max = 1e4},
    {SETTING(max_iterations, "50", "", "Most rounds of sharing in a topo cluster"), .min = 1,
     .max = 10000},
    {SETTING(stopping_tolerance, "1e-8", "",
             "Sharing stops when no cluster moves further in eta and phi than this times "
             "max(1, seeds - 1)^2"),
     .max = 1},
    {SETTING(min_total_weight, "1e-20", "",
             "A rechit is in no cluster unless the sum of their profiles on it, over its "
             "threshold, exceeds this"),
     .max = 1e6},
    {SETTING(min_fraction, "1e-7", "", "A fraction is kept only above this"), .max = 1},
    {SETTING(far_distance, "100", "sigma^2",
             "A fraction is kept only below this squared distance from the cluster"),
     .max = 170},
    {SETTING(dominant_fraction, "0.9999", "", "A fraction above this is kept at any distance"),
     .max = 1},
    {CHOICE_PARAM(ClusterParams, position_neighbours, "sides",
                  "The seed's neighbours that place a cluster which shares its topo cluster"),
     .choices = NEIGHBOUR_CHOICES},
    {KEYED_PARAM(
         ClusterParams, "pf_layers", position_scale, "0", "GeV",
         "A rechit weighs ln(share / this) in a position. At most rechit_threshold, for which "
         "0 stands"),
     .max = 1e6},
    {SETTING(depth_correction, "false", "",
             "Place clusters at the shower's depth in the crystals, as for ECAL")},
    {SETTING(radiation_length, "0.89", "cm", "Of the crystals"), .max = 100},
    {KEYED_PARAM(ClusterParams, "pf_layers", shower_start, "7.4", "",
                 "A shower's depth is this plus ln(E / GeV), in radiation lengths"),
     .min = -100, .max = 100},
    {SETTING(preshower_start, "1.2", "", "shower_start behind the preshower"), .min = -100,
     .max = 100},
    {SETTING(preshower_min_eta, "1.653", "", "The preshower covers |eta| above this"), .max = 10},
    {SETTING(preshower_max_eta, "2.6", "", "The preshower covers |eta| below this"), .max = 10},
    {SETTING(log_weight_offset, "4.2", "",
             "At depth, a crystal weighs this plus ln(share / cluster energy)"),
     .max = 100},
    {0},
};

static bool is_valid_scale(float scale, float threshold) {
  return scale == 0 || (scale >= (float)PF_MIN_ENERGY && scale <= threshold);
}

// The node's state is a ClusterArgs with only the fields that never change.
static void configure(RfSetup *setup) {
  const ClusterParams *own = setup->params;
  const PfLayers *layers = NEED_CONSTANT(setup, PfLayers);
  for (int i = 0; i < layers->count; i++)
    if (!is_valid_scale(own->position_scale[i], layers->rechit_thresholds[i]))
      rf_setup_reject(setup, "position_scale",
                      "in layer %s it is %g; it must be 0, or between %g and rechit_threshold, %g",
                      layers->names[i], (double)own->position_scale[i], PF_MIN_ENERGY,
                      (double)layers->rechit_thresholds[i]);
  rf_setup_name_cuts(setup, 1, NULL, "reach min_total_weight far_distance min_fraction");

  const double per_cm = sqrt(0.5 / LN2_F64) / (double)own->shower_sigma;
  ((ClusterArgs *)setup->state)->rules = (SharingRules){
      .per_cm = (float)per_cm,
      .cm = (float)(1 / per_cm),
      .max_iterations = own->max_iterations,
      .n_near = kinds_of_choice(own->position_neighbours),
      .tolerance = own->stopping_tolerance,
      .least_total = own->min_total_weight * WEIGHT_SCALE,
      .min_fraction = own->min_fraction,
      .dominant_fraction = own->dominant_fraction,
      .far_profile = (float)exp_f64(-0.5 * (double)own->far_distance),
      .radiation_length = own->radiation_length,
      .log_weight_offset = own->log_weight_offset,
  };
}

static const float *make_position_scales(RfSetup *setup, const PfGeometry *geometry) {
  const ClusterParams *own = setup->params;
  const PfThresholdTable *table = &geometry->thresholds;
  float *scales = values_by_cell(setup->pool, geometry, own->position_scale, table->position_scale);
  for (int32_t row = 0; row < table->rows.count; row++) {
    const int32_t cell = table->cell[row];
    const float threshold = geometry->host_cells[cell].threshold;
    if (!is_valid_scale(scales[cell], threshold))
      rf_setup_reject_row(
          setup, &pf_thresholds_file, row,
          "cell %d has position_scale %g; it must be 0, or between %g and its rechit_threshold, %g",
          cell, (double)scales[cell], PF_MIN_ENERGY, (double)threshold);
  }
  for (int32_t cell = 0; cell < geometry->n_cells; cell++)
    if (scales[cell] == 0) scales[cell] = geometry->host_cells[cell].threshold;
  return CONSTANT_ARRAY(setup, scales, geometry->n_cells);
}

static const Crystal *make_crystals(RfSetup *setup, const PfGeometry *geometry) {
  const ClusterParams *own = setup->params;
  if (!geometry->axis_x || !geometry->axis_y || !geometry->axis_z)
    rf_setup_reject_row(setup, &pf_cells_file, -1,
                        "depth_correction needs the columns axis_x, axis_y and axis_z");
  Crystal *crystals = NEW(setup->pool, Crystal, geometry->n_cells);
  for (int32_t row = 0; row < geometry->n_cells; row++) {
    const PfCell *cell = &geometry->host_cells[row];
    const Vector axis = {geometry->axis_x[row], geometry->axis_y[row], geometry->axis_z[row]};
    if (fabsf(length2(axis) - 1) > 0.01f)
      rf_setup_reject_row(setup, &pf_cells_file, row, "the axis of cell %d has length %g, not 1",
                          row, (double)sqrtf(length2(axis)));
    const bool preshower =
        fabsf(cell->eta) > own->preshower_min_eta && fabsf(cell->eta) < own->preshower_max_eta;
    crystals[row] = (Crystal){axis, sqrtf(length2(cell_position(cell))),
                              preshower ? own->preshower_start : own->shower_start[cell->layer]};
  }
  return CONSTANT_ARRAY(setup, crystals, geometry->n_cells);
}

static void prepare(RfSetup *setup) {
  const ClusterParams *own = setup->params;
  const PfGeometry *geometry = NEED_CONSTANT(setup, PfGeometry);
  ClusterArgs *constant = setup->state;
  constant->cells = geometry->cells;
  constant->position_scales = make_position_scales(setup, geometry);
  NEW_CONSTANT(setup, PfPositionScales)->by_cell = constant->position_scales;
  const float spacing = geometry->spacing;
  if (spacing > 6 * own->shower_sigma || (spacing > 0 && spacing < own->shower_sigma / 20))
    rf_setup_warn(
        setup,
        "neighbouring cells are %.3g cm apart, which does not suit a shower_sigma of %g cm; if the "
        "geometry is not in cm, give x, y and z a `scale` (0.1 for mm) in the source's `tables`",
        (double)spacing, (double)own->shower_sigma);
  if (own->depth_correction) constant->crystals = make_crystals(setup, geometry);
}

static SharingPlan plan_sharing(RfWork *work, ClusterArgs *args) {
  const int32_t n_rechits = args->rechits.rows.count, n_seeds = args->seeds.rows.count;
  const int32_t n_topos = args->topos.rows.count;
  args->points = SCRATCH(work, Point, n_rechits);
  args->placed = SCRATCH(work, PlacedRechit, n_rechits);
  args->fits = SCRATCH(work, Fit, n_seeds);
  args->states = SCRATCH(work, ClusterState, n_seeds);
  args->near = SCRATCH(work, NearSharers, (int64_t)n_seeds * args->rules.n_near / N_SIDES);
  args->plan = ZEROED(work, SharingPlan, 1);
  for (int size = 0; size < N_TOPO_SIZES; size++)
    args->topos_of_size[size] = SCRATCH(work, int32_t, n_topos);
  args->first_tile = SCRATCH(work, int32_t, n_topos);
  args->unsettled = SCRATCH(work, bool, n_topos);
  args->tiles = SCRATCH(work, Tile, n_topos + n_rechits / TILE_SIZE);

  SharingPlan plan;
  place_pf_rechits(work->on, n_rechits, args);
  start_pf_clusters(work->on, n_seeds, args);
  plan_pf_topos(work->on, n_topos, args);
  rf_work_read(work, &plan, args->plan, sizeof plan);
  return plan;
}

static void pair_clusters_with_tiles(RfWork *work, ClusterArgs *args, int32_t n_tiles) {
  const int32_t n_seeds = args->seeds.rows.count;
  args->first_candidate = SCRATCH(work, int32_t, n_tiles + 1);
  args->first_pair = SCRATCH(work, int32_t, n_seeds + 1);
  bound_pf_tiles(work->on, n_tiles, args);
  count_pf_pairs(work->on, n_seeds, args);
  rf_work_scan(work, args->first_candidate, n_tiles);
  const int32_t n_pairs = rf_work_total(work, args->first_pair, n_seeds);
  rf_work_limit(work, (int64_t)n_pairs * TILE_SIZE, "weights of clusters on rechits");

  args->candidates = SCRATCH(work, Candidate, n_pairs);
  args->pair_places = SCRATCH(work, int32_t, n_pairs);
  args->shares = SCRATCH(work, Share, n_pairs);
  list_pf_pairs(work->on, n_seeds, args);
  list_pf_candidates(work->on, n_tiles, args);
}

static void write_tables(RfWork *work, ClusterArgs *args) {
  const int32_t n_seeds = args->seeds.rows.count;
  args->clusters.rows = args->seeds.rows;
  args->clusters.first_fraction = KEEP(work, int32_t, n_seeds + 1);
  args->fraction_offsets = KEEP(work, int32_t, work->n_events + 1);
  count_pf_fractions(work->on, n_seeds, args);
  args->fractions.rows = (Rows){rf_work_total(work, args->clusters.first_fraction, n_seeds),
                                work->n_events, args->fraction_offsets};
  rf_work_output(work, CLUSTERS, AS(PfClusters, &args->clusters));
  rf_work_output(work, FRACTIONS, AS(PfFractions, &args->fractions));
  write_pf_fractions(work->on, n_seeds, args);
  write_pf_clusters(work->on, n_seeds, args);
  summarise_pf_clusters(work->on, work->n_events, args);
  if (args->cutflow) explain_pf_slots(work->on, short_strips_in(n_seeds), args);
}

static void run(RfWork *work) {
  ClusterArgs args = *(const ClusterArgs *)work->state;
  args.counters = work->counters;
  args.cutflow = work->cutflow;
  rf_work_input(work, TOPOS, AS(PfTopos, &args.topos));
  rf_work_input(work, RECHITS, AS(PfRechits, &args.rechits));
  rf_work_input(work, SEEDS, AS(PfSeeds, &args.seeds));

  const SharingPlan plan = plan_sharing(work, &args);
  pair_clusters_with_tiles(work, &args, plan.n_tiles);
  share_large_topos(work->on, plan.n_topos[TOPO_LARGE], &args);
  share_small_topos(work->on, plan.n_topos[TOPO_SMALL], &args);
  write_tables(work, &args);
}

const RfModule pf_clusters_module = {
    .name = "pf_clusters",
    .summary = "Makes a cluster of each seed, and shares the other rechits' energy among them",
    .if_empty = "check that the energies are in GeV, and seed_energy",
    .inputs =
        (const RfInput[]){{"topos", &rf_pf_topos_type, VIEW_OF(PfTopos)},
                          {"rechits", &rf_pf_rechits_type, VIEW_OF(PfRechits), .carried = true},
                          {"seeds", &rf_pf_seeds_type, VIEW_OF(PfSeeds), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&rf_pf_clusters_type, VIEW_OF(PfClusters)},
                                  {&rf_pf_fractions_type, VIEW_OF(PfFractions)},
                                  {0}},
    .params = params,
    .params_size = sizeof(ClusterParams),
    .state_size = sizeof(ClusterArgs),
    .counters = "fractions lost_rechits unsettled_topo_clusters",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
