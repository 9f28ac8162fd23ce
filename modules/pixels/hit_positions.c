// Makes a hit of each cluster that passed the charge cut.
#include "kernels/pixels/positions.h"
#include "modules/tracking/layers.h"
#include "modules/tracking/starts.h"

typedef struct {
  int32_t position;
} PositionParams;

static const RfParam params[] = {
    {CHOICE_PARAM(PositionParams, position, "centroid",
                  "The charge-weighted centre, or CMS's estimate from the two end pixels"),
     .choices = "centroid edges"},
    {0},
};

enum { CLUSTERS_IN, PIXELS_IN, MEMBERS_IN, LAYER_STARTS_IN };

static void configure(RfSetup *setup) {
  label_layers(setup, 0, NEED_CONSTANT(setup, TrackerLayers));
  rf_setup_omit(setup, 0, "status hit_id");
}

static void prepare(RfSetup *setup) {
  const PositionParams *chosen = setup->params;
  *(PositionArgs *)setup->state =
      (PositionArgs){.geometry = *NEED_CONSTANT(setup, PixelGeometry), .rule = chosen->position};
  if (!rf_setup_has(setup, PIXELS_IN, "particle")) rf_setup_omit(setup, 0, "particle");
}

// The rest of each hit follows as it does for hits from files.
static void complete(RfWork *work, const PositionArgs *args, const int32_t *layer_starts) {
  const PixelGeometry *geometry = &args->geometry;
  HitsArgs rest = {args->hits,
                   args->hits,
                   .sensor = args->hits.sensor,
                   .layer_starts = layer_starts,
                   .n_layers = geometry->n_layers,
                   .module_ids = geometry->identifiers,
                   .module_numbers = geometry->numbers};
  rest.given.hit = NULL, rest.given.module = NULL, rest.given.iphi = NULL;
  complete_hits(work->on, work->n_events * geometry->n_layers, &rest);
}

static void run(RfWork *work) {
  PositionArgs args = *(const PositionArgs *)work->state;
  args.n_hits = work->counters;
  rf_work_input(work, CLUSTERS_IN, AS(PixelClusters, &args.clusters));
  rf_work_input(work, PIXELS_IN, AS(MemberPixels, &args.pixels));
  rf_work_input(work, MEMBERS_IN, AS(ClusterMembers, &args.members));
  const int32_t *starts = input_starts(work, LAYER_STARTS_IN), n_layers = args.geometry.n_layers;
  int32_t count = 0;
  rf_work_read(work, &count, starts + (int64_t)work->n_events * n_layers, sizeof count);
  args.hits.rows = grouped_rows(work, count, (OffsetsArgs){starts, .groups_per_event = n_layers});
  rf_work_output(work, 0, AS(Hits, &args.hits));
  position_hits(work->on, args.clusters.rows.count, &args);
  complete(work, &args, starts);
  if (!args.hits.particle) return;
  args.slots = SCRATCH(work, int32_t, (int64_t)OWNER_SLOTS_PER_PIXEL * args.pixels.rows.count);
  args.shares = SCRATCH(work, int64_t, args.pixels.rows.count);
  find_cluster_owners(work->on, args.clusters.rows.count, &args);
}

const RfModule hit_positions_module = {
    .name = "hit_positions",
    .summary = "Makes a hit of each pixel cluster that passed the charge cut",
    .inputs =
        (const RfInput[]){
            {"clusters", &pixel_clusters_type, VIEW_OF(PixelClusters), .on_request = "module"},
            {"pixels", &pixels_type, VIEW_OF(MemberPixels), .if_present = "particle",
             .carried = true},
            {"members", &pixel_members_type, VIEW_OF(ClusterMembers), .carried = true},
            {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&hits_type, VIEW_OF(Hits), .on_demand = "module particle"}, {0}},
    .params = params,
    .params_size = sizeof(PositionParams),
    .state_size = sizeof(PositionArgs),
    .counters = "hits",
    .if_empty = "check cluster_charge_cut, and the unit of the pixels' charges",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
