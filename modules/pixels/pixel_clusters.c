// Joins the pixels that touch into clusters, and cuts on their charge.
#include "kernels/pixels/clustering.h"
#include "kernels/pixels/entry.h"
#include "kernels/tracking/hit_order.h"
#include "modules/tracking/layers.h"
#include "modules/tracking/starts.h"

typedef struct {
  int32_t pixel_threshold;
  bool corners;
  const int32_t *cluster_charge_cut;
} ClusteringParams;

static const RfParam params[] = {
    {PARAM(ClusteringParams, pixel_threshold, "1", "e", "A pixel with less charge is masked"),
     .min = 1, .max = INT32_MAX},
    {PARAM(ClusteringParams, corners, "true", "",
           "Pixels touch at their corners too, and not only at their sides")},
    {KEYED_PARAM(ClusteringParams, "layers", cluster_charge_cut, "0", "e",
                 "A cluster needs more charge than this to give a hit"),
     .max = INT32_MAX},
    {0},
};

enum { CLUSTERS_OUT, PIXELS_OUT, MEMBERS_OUT, LAYER_STARTS_OUT };

static void configure(RfSetup *setup) {
  const TrackerLayers *layers = NEED_CONSTANT(setup, TrackerLayers);
  label_layers(setup, CLUSTERS_OUT, layers);
  rf_setup_name_cuts(setup, layers->count, layers->names, "cluster_charge_cut");
}

static void prepare(RfSetup *setup) {
  const ClusteringParams *chosen = setup->params;
  const PixelGeometry *geometry = NEED_CONSTANT(setup, PixelGeometry);
  *(ClusteringArgs *)setup->state = (ClusteringArgs){
      .geometry = *geometry,
      .threshold = chosen->pixel_threshold,
      .corners = chosen->corners,
      .charge_cuts = CONSTANT_ARRAY(setup, chosen->cluster_charge_cut, geometry->n_layers)};
}

static void find_components(RfWork *work, ClusteringArgs *args) {
  const int32_t count = args->pixels.rows.count;
  const int32_t n_homes = rf_work_count(work, (int64_t)work->n_events * args->geometry.n_modules);
  const int32_t n_slots = rf_work_count(work, (int64_t)count * SLOTS_PER_PIXEL);
  args->module_starts = ZEROED(work, int32_t, (int64_t)n_homes + 1);
  args->slots = SCRATCH(work, int32_t, n_slots);
  args->filters = ZEROED(work, uint32_t, count);
  args->homes = SCRATCH(work, int32_t, count);
  args->addresses = SCRATCH(work, uint32_t, count);
  args->parents = SCRATCH(work, int32_t, count);
  args->ranks = SCRATCH(work, int32_t, count);
  args->sizes = SCRATCH(work, int32_t, count);
  args->numbers = SCRATCH(work, int32_t, count + 1);
  count_pixels(work->on, count, args);
  count_modules(work->on, work->n_events, args);
  rf_work_scan(work, args->module_starts, n_homes);
  rf_work_fill(work, args->slots, -1, (size_t)n_slots * sizeof *args->slots);
  hash_pixels(work->on, count, args);
  join_pixels(work->on, tiles_of(count, PIXELS_PER_TILE), args);
  find_cluster_seeds(work->on, count, args);
}

// Gives the clusters their rows and the order of hits. Returns each layer's first cluster.
static const int32_t *order_clusters(RfWork *work, ClusteringArgs *args, int32_t n_layers) {
  const Rows pixels = args->pixels.rows;
  const int32_t count = rf_work_total(work, args->numbers, pixels.count);
  args->clusters.rows =
      grouped_rows(work, count, (OffsetsArgs){args->numbers, .first_groups = pixels.offsets});
  args->seeds = SCRATCH(work, int32_t, count);
  args->seed_sensors = SCRATCH(work, int32_t, count);
  args->seed_layers = SCRATCH(work, int16_t, count);
  list_cluster_seeds(work->on, pixels.count, args);
  const OrderArgs order = {args->clusters.rows,
                           args->geometry.n_layers,
                           args->seed_layers,
                           args->seed_sensors,
                           .layer_starts = SCRATCH(work, int32_t, (int64_t)n_layers + 1),
                           .filled = SCRATCH(work, int32_t, n_layers),
                           .sources = SCRATCH(work, int32_t, count),
                           .keys = SCRATCH(work, uint64_t, count)};
  group_by_layer(work->on, work->n_events, &order);
  sort_layers(work->on, n_layers, &order);
  args->order = order.sources;
  return order.layer_starts;
}

static void describe_clusters(RfWork *work, ClusteringArgs *args) {
  PixelClusters *clusters = &args->clusters;
  const int32_t count = clusters->rows.count;
  clusters->first_member = KEEP(work, int32_t, count + 1);
  rf_work_output(work, CLUSTERS_OUT, AS(PixelClusters, clusters));
  // Masked pixels leave the last rows unused.
  args->members.rows = (Rows){args->pixels.rows.count, work->n_events, NULL};
  rf_work_output(work, MEMBERS_OUT, AS(ClusterMembers, &args->members));
  args->hit_starts = SCRATCH(work, int32_t, count + 1);
  place_pixel_clusters(work->on, count, args);
  rf_work_scan(work, clusters->first_member, count);
  list_pixel_members(work->on, args->pixels.rows.count, args);
  measure_pixel_clusters(work->on, count, args);
  rf_work_scan(work, args->hit_starts, count);
  number_hits(work->on, count, args);
  if (clusters->module)
    name_modules(work->on, count,
                 &(NamingArgs){clusters->rows, args->geometry, clusters->sensor,
                               .module = clusters->module});
}

static void run(RfWork *work) {
  ClusteringArgs args = *(const ClusteringArgs *)work->state;
  args.counters = work->counters;
  args.cutflow = work->cutflow;
  rf_work_input(work, 0, AS(ChargedPixels, &args.pixels));
  const int32_t n_layers = rf_work_count(work, (int64_t)work->n_events * args.geometry.n_layers);
  find_components(work, &args);
  const int32_t *first_clusters = order_clusters(work, &args, n_layers);
  describe_clusters(work, &args);

  const OffsetsArgs first_hits = {args.hit_starts, first_clusters,
                                  .offsets = KEEP(work, int32_t, (int64_t)n_layers + 1)};
  find_offsets(work->on, n_layers + 1, &first_hits);
  output_starts(work, LAYER_STARTS_OUT, first_hits.offsets, n_layers);
  rf_work_annotate(work, PIXELS_OUT, AS(Memberships, &args.memberships));
  if (args.memberships.cluster || args.memberships.hit)
    label_pixels(work->on, args.pixels.rows.count, &args);
}

const RfModule pixel_clusters_module = {
    .name = "pixel_clusters",
    .summary = "Joins the pixels that touch into clusters, and cuts on their charge",
    .inputs = (const RfInput[]){{"pixels", &pixels_type, VIEW_OF(ChargedPixels)}, {0}},
    .outputs =
        (const RfOutput[]){
            {&pixel_clusters_type, VIEW_OF(PixelClusters), .on_demand = "module"},
            {&pixels_type, VIEW_OF(Memberships), .on_demand = "cluster hit", .annotates = true},
            {&pixel_members_type, VIEW_OF(ClusterMembers)},
            {&layer_starts_type, VIEW_OF(Starts)},
            {0}},
    .params = params,
    .params_size = sizeof(ClusteringParams),
    .state_size = sizeof(ClusteringArgs),
    .counters = "pixels masked modules clusters",
    .if_empty = "check pixel_threshold, and the unit of the pixels' charges",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
