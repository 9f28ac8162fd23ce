#include "kernels/tracking/vertices.h"

#include "kernels/team.h"

enum { THREADS = 512, SHARED_KEYS = 4096 };

// One event's part of the scratch memory.
typedef struct {
  int32_t first_track, n_tracks;
  uint64_t *keys;
  BeamTrack *by_z;
  int32_t *parents, *track_of, *cluster_of, *numbers;
  VertexTrack *by_cluster;
  VertexFit *fits;
  int64_t *counters;
} Event;

// Keys are sorted in shared memory if they fit there.
STEP Event event_at(const VertexArgs *args, int32_t event, uint64_t *shared_keys) {
  const int32_t first = args->tracks.rows.offsets[event];
  const int32_t count = args->tracks.rows.offsets[event + 1] - first;
  const Event view = {first,
                      count,
                      count <= SHARED_KEYS ? shared_keys : args->keys + first,
                      args->by_z + first,
                      args->parents + first,
                      args->track_of + first,
                      args->cluster_of + first,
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
  const Tracks *tracks = &args->tracks;
  if (tracks->quality[row] != QUALITY_HIGH_PURITY ||
      tracks->n_layers[row] < args->params.vertex_min_layers ||
      !(tracks->pt[row] >= args->params.vertex_pt_min))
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
  const Event event = event_at(args, number, shared_keys);
  const Tracks *tracks = &args->tracks;
  if (group_leader()) n_keys = 0;
  group_sync();
  FOR_GROUP (track, 0, event.n_tracks) {
    const int32_t row = event.first_track + track;
    if (is_selected(args, &event, row))
      event.keys[atomic_add_i32(&n_keys, 1)] = key_of(float_order(tracks->zip[row]), track);
    tracks->vertex[row] = -1;
  }
  const int32_t count = sort_added_keys(&event, &n_keys);
  FOR_GROUP (i, 0, count) {
    const int32_t track = low_half(event.keys[i]), row = event.first_track + track;
    const BeamTrack selected = {tracks->zip[row], tracks->var_zip[row], track, 0};
    event.by_z[i] = selected;
  }
  group_sync();
  int64_t couples = 0;
  FOR_GROUP (i, 0, count) couples += count_followers(event.by_z, count, i, args->params.vertex_eps);
  couples = group_sum_i64(couples);
  if (group_leader()) args->couples[number] = couples, event.counters[SELECTED_COUNTER] = count;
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

// The closest near track that is denser, or as dense and lower in z; the track itself if none is.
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
  return parent;
}

// Lists the tracks whose root is dense enough, sorted by root and then by track.
STEP int32_t gather_clusters(const VertexArgs *args, const Event *event, int32_t *n_keys) {
  const VertexParams *params = &args->params;
  const int32_t count = (int32_t)event->counters[SELECTED_COUNTER];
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
  const int32_t n_clustered = sort_added_keys(event, n_keys);
  FOR_GROUP (i, 0, n_clustered) {
    const int32_t track = low_half(event->keys[i]), row = event->first_track + track;
    const float pt = min_f32(args->tracks.pt[row], params->vertex_pt_max);
    const VertexTrack member = {args->tracks.zip[row], args->tracks.var_zip[row], pt * pt, 0};
    const uint64_t first_key = key_of((uint32_t)high_half(event->keys[i]), 0);
    int32_t first = i;
    for (int32_t span = i + 1; span > 1; span -= span / 2)
      if (event->keys[first - span / 2] >= first_key) first -= span / 2;
    event->by_cluster[i] = member;
    event->track_of[i] = track;
    event->cluster_of[i] = first;
    // The last track of a cluster notes where it ends.
    if (i + 1 == n_clustered || high_half(event->keys[i + 1]) != high_half(first_key))
      event->parents[first] = i + 1;
  }
  group_sync();
  return n_clustered;
}

enum { SIDE_BIT = 30 };

// Vertices are ranked by falling sum_pt2. On a tie the one made later comes first, as in CMSSW:
// those split off after all others, and otherwise by their roots.
STEP void fit_cluster(const VertexParams *params, const Event *event, int32_t first,
                      int32_t *n_keys) {
  VertexTrack *tracks = event->by_cluster + first;
  const int32_t count = event->parents[first] - first;
  const VertexFit whole = fit_vertex(tracks, count, 0, params->vertex_first_fit_chi2);
  const bool split = split_vertex(params, tracks, count, &whole);
  if (split) atomic_add_i64(&event->counters[SPLIT_COUNTER], 1);
  for (int32_t side = 0; side <= (int32_t)split; side++) {
    const VertexFit fit = fit_vertex(tracks, count, side, params->vertex_final_fit_chi2);
    if (fit.ndof < 0) continue;
    event->fits[first + side] = fit;
    event->keys[atomic_add_i32(n_keys, 1)] =
        ~key_of(float_order(fit.sum_pt2), side << SIDE_BIT | (first + side));
  }
}

STEP void find_event_vertices(const VertexArgs *args, int32_t number) {
  GROUP_SHARED uint64_t shared_keys[SHARED_KEYS];
  GROUP_SHARED int32_t n_keys;
  const Event event = event_at(args, number, shared_keys);
  if (group_leader()) n_keys = 0;
  const int32_t n_clustered = gather_clusters(args, &event, &n_keys);
  FOR_GROUP (i, 0, n_clustered)
    if (event.cluster_of[i] == i) fit_cluster(&args->params, &event, i, &n_keys);
  const int32_t n_vertices = sort_added_keys(&event, &n_keys);
  FOR_GROUP (vertex, 0, n_vertices) {
    const int32_t place = low_half(~event.keys[vertex]) & ((1 << SIDE_BIT) - 1);
    event.numbers[place] = vertex;
    args->ranked[event.first_track + vertex] = event.first_track + place;
  }
  group_sync();
  FOR_GROUP (i, 0, n_clustered)
    if (event.by_cluster[i].side != OUTLIER)
      args->tracks.vertex[event.first_track + event.track_of[i]] =
          event.numbers[event.cluster_of[i] + event.by_cluster[i].side];
  if (group_leader()) args->vertex_offsets[number] = n_vertices;
}

GROUP_KERNEL(find_vertices, VertexArgs, find_event_vertices, THREADS)

STEP void list_event_vertices(const VertexArgs *args, int32_t event) {
  const Vertices *vertices = &args->vertices;
  const int32_t first = vertices->rows.offsets[event];
  FOR_WARP (row, first, vertices->rows.offsets[event + 1]) {
    const VertexFit fit = args->fits[args->ranked[args->tracks.rows.offsets[event] + row - first]];
    vertices->z[row] = fit.z;
    vertices->error[row] = fit.error;
    vertices->chi2[row] = fit.chi2;
    vertices->ndof[row] = fit.ndof;
    vertices->sum_pt2[row] = fit.sum_pt2;
  }
}

WARP_KERNEL(list_vertices, VertexArgs, list_event_vertices)
