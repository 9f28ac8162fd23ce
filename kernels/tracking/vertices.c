// Vertex finding by density peaks along z, then a weighted mean with outlier rejection and a split
// in two (vertex_fit.h). The plain loop is
//
//   for each selected track: density = the number of compatible tracks within eps
//   for each selected track: parent = the closest of those that is denser
//   for each tree whose root is dense enough: fit it, split it if that is better, and fit again
//   rank the vertices by falling sum of pt^2
//
// Here a block takes an event, and sorts its tracks by z so that those within eps are side by side.
#include "kernels/tracking/vertices.h"

#include "recoflow/team.h"

enum { THREADS = 512, SHARED_KEYS = 4096, SHARED_TRACKS = 1280 };

// One event's part of the scratch memory. The arrays that are read most are moved to shared memory
// if the event is small enough.
typedef struct {
  int32_t first_track, n_tracks;
  uint64_t *keys;
  BeamTrack *by_z;
  int32_t *parents, *track_of, *cluster_of, *cluster_starts, *numbers;
  VertexTrack *by_cluster;
  VertexFit *fits;
  int64_t *counters;
} Event;

STEP Event event_at(const VertexArgs *args, int32_t event) {
  const int32_t first = args->tracks.rows.offsets[event];
  const Event view = {first,
                      args->tracks.rows.offsets[event + 1] - first,
                      args->keys + first,
                      args->by_z + first,
                      args->parents + first,
                      args->track_of + first,
                      args->cluster_of + first,
                      args->cluster_starts + first + event,
                      args->numbers + first,
                      args->by_cluster + first,
                      args->fits + first,
                      args->counters + event * N_VERTEX_COUNTERS};
  return view;
}

FORMULA uint64_t key_of(uint32_t high, int32_t low) { return (uint64_t)high << 32 | (uint32_t)low; }
FORMULA int32_t low_half(uint64_t key) { return (int32_t)(uint32_t)key; }
FORMULA int32_t high_half(uint64_t key) { return (int32_t)(key >> 32); }

// Sorts the keys that the team has added, sets their count back to zero and returns it.
STEP int32_t sort_added_keys(const Event *event, int32_t *n_keys) {
  group_sync();
  const int32_t count = *n_keys;
  group_sort(event->keys, count);
  if (group_leader()) *n_keys = 0;
  group_sync();
  return count;
}

STEP bool is_selected(const VertexArgs *args, const Event *event, int32_t row) {
  const TracksAtBeam *tracks = &args->tracks;
  if (tracks->quality[row] != QUALITY_HIGH_PURITY ||
      tracks->n_layers[row] < args->params.vertex_min_layers ||
      tracks->pt[row] < args->params.vertex_pt_min)
    return false;
  const float weight = 1 / tracks->var_zip[row];
  const bool usable = weight > 0 && weight < INFINITY && fabsf(tracks->zip[row]) < INFINITY;
  if (!usable) atomic_add_i64(&event->counters[UNUSABLE_COUNTER], 1);
  return usable;
}

// How many of the tracks after the ith are within eps of it.
STEP int32_t count_followers(const BeamTrack *by_z, int32_t count, int32_t i, float eps) {
  int32_t low = i;
  for (int32_t span = count - i; span > 1; span -= span / 2)
    if (by_z[low + span / 2].z - by_z[i].z <= eps) low += span / 2;
  return low - i;
}

STEP void sort_event_by_z(const VertexArgs *args, int32_t number) {
  GROUP_SHARED uint64_t shared_keys[SHARED_KEYS];
  GROUP_SHARED int32_t n_keys;
  Event event = event_at(args, number);
  if (event.n_tracks <= SHARED_KEYS) event.keys = shared_keys;
  const TracksAtBeam *tracks = &args->tracks;
  if (group_leader()) n_keys = 0;
  group_sync();
  FOR_GROUP (track, 0, event.n_tracks) {
    const int32_t row = event.first_track + track;
    if (is_selected(args, &event, row))
      event.keys[atomic_add_i32(&n_keys, 1)] = key_of(float_order(tracks->zip[row]), track);
    args->assigned.vertex[row] = -1;
  }
  const int32_t count = sort_added_keys(&event, &n_keys);
  FOR_GROUP (i, 0, count) {
    const int32_t track = low_half(event.keys[i]), row = event.first_track + track;
    const BeamTrack selected = {tracks->zip[row], tracks->var_zip[row], track, 0};
    event.by_z[i] = selected;
  }
  group_sync();
  int64_t close_pairs = 0;
  FOR_GROUP (i, 0, count)
    close_pairs += count_followers(event.by_z, count, i, args->params.vertex_eps);
  close_pairs = group_sum_i64(close_pairs);
  if (group_leader())
    args->close_pairs[number] = close_pairs, event.counters[SELECTED_COUNTER] = count;
}

GROUP_KERNEL(sort_tracks_by_z, VertexArgs, sort_event_by_z, THREADS)

FORMULA bool are_compatible(const VertexParams *params, BeamTrack a, BeamTrack b, float distance) {
  return distance * distance <= params->vertex_chi2_max * (a.variance + b.variance);
}

// The number of tracks near a precise track: within eps, and compatible with it.
STEP int32_t density_at(const VertexParams *params, const BeamTrack *by_z, int32_t count,
                        int32_t i) {
  const BeamTrack own = {by_z[i].z, by_z[i].variance, 0, 0};
  if (own.variance > params->vertex_err_max * params->vertex_err_max) return 0;
  int32_t density = 0;
  for (int32_t step = -1; step <= 1; step += 2)
    for (int32_t j = i + step; j >= 0 && j < count; j += step) {
      const BeamTrack other = {by_z[j].z, by_z[j].variance, 0, 0};
      const float distance = fabsf(other.z - own.z);
      if (distance > params->vertex_eps) break;
      density += are_compatible(params, own, other, distance);
    }
  return density;
}

// The closest near track that is denser, or as dense and lower in z; failing that, the
// first that is as dense and at the very same z, which may be the track itself.
STEP int32_t parent_of(const VertexParams *params, const BeamTrack *by_z, int32_t count,
                       int32_t i) {
  const BeamTrack own = by_z[i];
  int32_t parent = i, parent_track = INT32_MAX;
  float closest = params->vertex_eps;
  for (int32_t step = -1; step <= 1; step += 2)
    for (int32_t j = i + step; j >= 0 && j < count; j += step) {
      const BeamTrack other = by_z[j];
      const float distance = fabsf(other.z - own.z);
      if (distance > closest) break;
      const bool denser =
          other.density > own.density || (other.density == own.density && other.z < own.z);
      if (denser && are_compatible(params, own, other, distance) &&
          (distance < closest || other.track < parent_track))
        parent = j, parent_track = other.track, closest = distance;
    }
  if (parent != i || !params->vertex_tie_break) return parent;
  for (int32_t j = i - 1; j >= 0 && by_z[j].z == own.z; j--)
    if (by_z[j].density == own.density) parent = j;
  return parent;
}

// Sorts the tracks whose root is dense enough by root and then by track, and returns their number.
STEP int32_t find_roots(const VertexParams *params, const Event *event, int32_t count,
                        int32_t *n_keys) {
  FOR_GROUP (i, 0, count) event->by_z[i].density = density_at(params, event->by_z, count, i);
  group_sync();
  FOR_GROUP (i, 0, count) event->parents[i] = parent_of(params, event->by_z, count, i);
  group_sync();
  FOR_GROUP (i, 0, count) {
    int32_t root = i;
    while (event->parents[root] != root) root = event->parents[root];
    if (event->by_z[root].density >= params->vertex_min_neighbours)
      event->keys[atomic_add_i32(n_keys, 1)] =
          key_of((uint32_t)event->by_z[root].track, event->by_z[i].track);
  }
  return sort_added_keys(event, n_keys);
}

STEP bool ends_cluster(const Event *event, int32_t count, int32_t i) {
  return i + 1 == count || high_half(event->keys[i + 1]) != high_half(event->keys[i]);
}

// Returns the number of clusters. Without a field, all tracks weigh as at vertex_pt_max.
STEP int32_t list_clusters(const VertexArgs *args, const Event *event, int32_t count) {
  FOR_GROUP (i, 0, count) {
    const int32_t track = low_half(event->keys[i]), row = event->first_track + track;
    const float pt = min_f32(args->tracks.pt[row], args->params.vertex_pt_max);
    const VertexTrack member = {args->tracks.zip[row], args->tracks.var_zip[row], pt * pt, 0};
    event->by_cluster[i] = member;
    event->track_of[i] = track;
    event->cluster_of[i] = ends_cluster(event, count, i);
  }
  const int32_t n_clusters = group_scan(event->cluster_of, count, 0);
  FOR_GROUP (i, 0, count)
    if (ends_cluster(event, count, i)) event->cluster_starts[event->cluster_of[i] + 1] = i + 1;
  if (group_leader()) event->cluster_starts[0] = 0;
  group_sync();
  return n_clusters;
}

enum { SIDE_BIT = 30 };

// Vertices are ranked by falling sum_pt2. On a tie the one made later comes first, as in CMSSW:
// those split off after all others, and otherwise by their roots.
STEP void fit_cluster(const VertexParams *params, const Event *event, int32_t cluster,
                      int32_t *n_keys) {
  const int32_t first = event->cluster_starts[cluster];
  const int32_t count = event->cluster_starts[cluster + 1] - first;
  VertexTrack *tracks = event->by_cluster + first;
  const VertexFit whole = fit_vertex(tracks, count, 0, params->vertex_first_fit_chi2);
  const bool split = split_vertex(params, tracks, count, &whole);
  const bool unchanged = !split && whole.ndof == count - 1 &&
                         params->vertex_final_fit_chi2 >= params->vertex_first_fit_chi2;
  if (split && warp_lane() == 0) atomic_add_i64(&event->counters[SPLIT_COUNTER], 1);
  for (int32_t side = 0; side <= (int32_t)split; side++) {
    const VertexFit fit =
        unchanged ? whole : fit_vertex(tracks, count, side, params->vertex_final_fit_chi2);
    if (fit.ndof < 0 || warp_lane() > 0) continue;
    event->fits[first + side] = fit;
    event->keys[atomic_add_i32(n_keys, 1)] =
        ~key_of(float_order(fit.sum_pt2), side << SIDE_BIT | (first + side));
  }
}

typedef struct {
  union { // one after the other
    BeamTrack by_z[SHARED_TRACKS];
    VertexTrack by_cluster[SHARED_TRACKS];
  };
  uint64_t keys[SHARED_TRACKS];
  int32_t parents[SHARED_TRACKS], cluster_of[SHARED_TRACKS];
} SmallEvent;

STEP void move_to_shared(Event *event, int32_t count, SmallEvent *shared) {
  FOR_GROUP (i, 0, count) shared->by_z[i] = event->by_z[i];
  event->by_z = shared->by_z;
  event->by_cluster = shared->by_cluster;
  event->keys = shared->keys;
  event->parents = shared->parents;
  event->cluster_of = shared->cluster_of;
}

STEP void find_event_vertices(const VertexArgs *args, int32_t number) {
  GROUP_SHARED SmallEvent shared;
  GROUP_SHARED int32_t n_keys;
  Event event = event_at(args, number);
  const int32_t n_selected = (int32_t)event.counters[SELECTED_COUNTER];
  if (n_selected <= SHARED_TRACKS) move_to_shared(&event, n_selected, &shared);
  if (group_leader()) n_keys = 0;
  group_sync();
  const int32_t n_clustered = find_roots(&args->params, &event, n_selected, &n_keys);
  const int32_t n_clusters = list_clusters(args, &event, n_clustered);
  for (int32_t cluster = group_warp(); cluster < n_clusters; cluster += group_warps())
    fit_cluster(&args->params, &event, cluster, &n_keys);
  const int32_t n_vertices = sort_added_keys(&event, &n_keys);
  FOR_GROUP (vertex, 0, n_vertices) {
    const int32_t place = low_half(~event.keys[vertex]) & ((1 << SIDE_BIT) - 1);
    event.numbers[place] = vertex;
    args->ranked[event.first_track + vertex] = event.first_track + place;
  }
  group_sync();
  FOR_GROUP (i, 0, n_clustered)
    if (event.by_cluster[i].side != OUTLIER)
      args->assigned.vertex[event.first_track + event.track_of[i]] =
          event.numbers[event.cluster_starts[event.cluster_of[i]] + event.by_cluster[i].side];
  if (group_leader()) args->vertex_offsets[number] = n_vertices;
}

GROUP_KERNEL(find_vertices, VertexArgs, find_event_vertices, 1024)

STEP void list_event_vertices(const VertexArgs *args, int32_t event) {
  const Vertices *vertices = &args->vertices;
  const int32_t first = vertices->rows.offsets[event];
  if (first == vertices->rows.offsets[event + 1]) return;
  const int32_t first_track = args->tracks.rows.offsets[event];
  const bool has_field = !isnan(args->tracks.pt[first_track + args->track_of[first_track]]);
  FOR_WARP (row, first, vertices->rows.offsets[event + 1]) {
    const VertexFit fit = args->fits[args->ranked[first_track + row - first]];
    vertices->z[row] = fit.z;
    vertices->error[row] = fit.error;
    vertices->chi2[row] = fit.chi2;
    vertices->ndof[row] = fit.ndof;
    vertices->sum_pt2[row] = has_field ? fit.sum_pt2 : NAN;
  }
}

WARP_KERNEL(list_vertices, VertexArgs, list_event_vertices)
