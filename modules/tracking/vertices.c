// Finds the collision points: clusters of tracks along the beam.
#include "kernels/tracking/vertices.h"

#include "kernels/tracking/quality_cuts.h"
#include "recoflow/module.h"

#define VERTEX(...) PARAM(VertexParams, __VA_ARGS__)

static const RfParam params[] = {
    {VERTEX(vertex_min_layers, "4", "", "Least layers of a high-purity track to be used"),
     .min = TRIPLET, .max = 100},
    {VERTEX(vertex_pt_min, "0.5", "GeV", "Its least pt"), .max = 1e4},
    {VERTEX(vertex_pt_max, "75", "GeV", "A higher pt counts as this in sum_pt2"), .max = HUGE_VAL},
    {VERTEX(vertex_eps, "0.07", "cm", "Largest distance in z of neighbouring tracks"), .max = 1e3},
    {VERTEX(vertex_chi2_max, "9", "", "Largest chi-squared of that distance"), .max = 1e12},
    {VERTEX(vertex_err_max, "0.01", "cm", "A track with a larger error seeds nothing"), .max = 1e3},
    {VERTEX(vertex_min_neighbours, "2", "", "Least neighbours of a vertex's seed"), .max = 1e6},
    {VERTEX(vertex_tie_break, "false", "",
            "If false, tracks at the very same z may each seed a vertex, as in CMSSW")},
    {VERTEX(vertex_first_fit_chi2, "50", "", "Outlier limit before splitting"), .max = 1e12},
    {VERTEX(vertex_split_min_ndof, "4", "", "Least ndof of a vertex to try splitting"), .min = 1,
     .max = 1e9},
    {VERTEX(vertex_split_chi2, "9", "", "Its least chi-squared per degree of freedom"),
     .max = 1e12},
    {VERTEX(vertex_split_iterations, "20", "", "Most rounds of assigning its tracks"), .min = 1,
     .max = 1000},
    {VERTEX(vertex_split_separation, "4", "", "Least chi-squared between the halves"), .max = 1e12},
    {VERTEX(vertex_final_fit_chi2, "5000", "", "Outlier limit after splitting"), .max = 1e12},
    {0},
};

enum { TRACKS_IN, TRACK_HITS_IN };
enum { VERTICES_OUT, TRACKS_OUT, TRACK_HITS_OUT };

static int64_t sum_over_events(RfWork *work, const int64_t *values) {
  int64_t part[256], sum = 0;
  for (int32_t first = 0; first < work->n_events; first += COUNT_OF(part)) {
    const int32_t count = min_i32(COUNT_OF(part), work->n_events - first);
    rf_work_read(work, part, values + first, (size_t)count * sizeof *part);
    for (int32_t i = 0; i < count; i++) sum += part[i];
  }
  return sum;
}

static void run(RfWork *work) {
  const int32_t n_events = work->n_events;
  VertexArgs args = {.params = *(const VertexParams *)work->params, .counters = work->counters};
  rf_work_input(work, TRACKS_IN, AS(TracksAtBeam, &args.tracks));
  rf_work_annotate(work, TRACKS_OUT, AS(AssignedTracks, &args.assigned));
  const int32_t n_tracks = args.tracks.rows.count;
  args.keys = SCRATCH(work, uint64_t, n_tracks);
  args.by_z = SCRATCH(work, BeamTrack, n_tracks);
  args.close_pairs = SCRATCH(work, int64_t, n_events);
  sort_tracks_by_z(work->on, n_events, &args);
  if (!rf_work_allows(work, (int64_t)n_tracks * n_tracks / 2))
    rf_work_limit(work, sum_over_events(work, args.close_pairs), "couples of tracks close in z");

  args.parents = SCRATCH(work, int32_t, n_tracks);
  args.by_cluster = SCRATCH(work, VertexTrack, n_tracks);
  args.track_of = SCRATCH(work, int32_t, n_tracks);
  args.cluster_of = SCRATCH(work, int32_t, n_tracks);
  args.cluster_starts = SCRATCH(work, int32_t, (int64_t)n_tracks + n_events);
  args.fits = SCRATCH(work, VertexFit, n_tracks);
  args.numbers = SCRATCH(work, int32_t, n_tracks);
  args.ranked = SCRATCH(work, int32_t, n_tracks);
  args.vertex_offsets = KEEP(work, int32_t, n_events + 1);
  find_vertices(work->on, n_events, &args);

  const int32_t count = rf_work_total(work, args.vertex_offsets, n_events);
  args.vertices.rows = (Rows){count, n_events, args.vertex_offsets};
  rf_work_output(work, VERTICES_OUT, AS(Vertices, &args.vertices));
  list_vertices(work->on, n_events, &args);
}

const RfModule vertices_module = {
    .name = "vertices",
    .summary = "Clusters tracks along the beam, and fits the collision points",
    .inputs = (const RfInput[]){{"tracks", &tracks_type, VIEW_OF(TracksAtBeam)},
                                {"track_hits", &track_hits_type, .carried = true},
                                {0}},
    .outputs = (const RfOutput[]){{&vertices_type, VIEW_OF(Vertices)},
                                  {&tracks_type, VIEW_OF(AssignedTracks), .annotates = true},
                                  {&track_hits_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(VertexParams),
    .counters = "selected_tracks unusable_tracks splits",
    .run = run,
};
