// Track isolation: the module's parameters, its ports, and the kernels that it launches.
#include <recoflow/plugin.h>

#include "isolation.h"

static const RfParam params[] = {
    {PARAM(Cone, min_pt, "0.5", "GeV", "Softer tracks do not count"), .max = 1e6},
    {PARAM(Cone, max_dz, "0.2", "cm", "Largest distance between the tracks along the beam"),
     .max = 1e3},
    {PARAM(Cone, radius, "0.3", "", "Of the cone, in pseudorapidity and azimuth"), .max = 10},
    {0},
};

// The hits pass through unchanged, so that they are stored under the same node as their tracks.
enum { TRACKS, TRACK_HITS };

static const RfInput inputs[] = {
    [TRACKS] = {"tracks", TABLE_NAMED("tracks"), VIEW_OF(ConeTracks)},
    [TRACK_HITS] = {"track_hits", TABLE_NAMED("track_hits"), .carried = true},
    {0},
};

static const RfOutput outputs[] = {
    [TRACKS] = {TABLE_NAMED("tracks"), VIEW_OF(Isolation), .annotates = true},
    [TRACK_HITS] = {TABLE_NAMED("track_hits"), .annotates = true},
    {0},
};

static void configure(RfSetup *setup) { rf_setup_name_cuts(setup, 1, NULL, CONE_CUT_NAMES); }

static void run(RfWork *work) {
  IsolationArgs args = {.cone = *(const Cone *)work->params,
                        .n_pairs = ZEROED(work, int64_t, 1),
                        .n_isolated = work->counters,
                        .cutflow = work->cutflow};
  rf_work_input(work, TRACKS, AS(ConeTracks, &args.tracks));
  rf_work_annotate(work, TRACKS, AS(Isolation, &args.out));

  // The work grows as the square of an event's tracks, so it answers to the pipeline's work_limit.
  int64_t n_pairs;
  count_pairs(work->on, work->n_events, &args);
  rf_work_read(work, &n_pairs, args.n_pairs, sizeof n_pairs);
  rf_work_limit(work, n_pairs, "pairs of tracks");

  sum_cones(work->on, args.tracks.rows.count, &args);
}

static const RfModule isolation_module = {
    .name = "isolation",
    .summary = "Adds to each track the sum of the pt of the others in a cone around it",
    .inputs = inputs,
    .outputs = outputs,
    .params = params,
    .params_size = sizeof(Cone),
    .counters = "isolated",
    .configure = configure,
    .run = run,
};

RF_PLUGIN("isolation", "1.0", &isolation_module)
