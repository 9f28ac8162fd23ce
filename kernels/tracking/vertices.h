// Finds vertices by the density of tracks in z. One team takes each event; its scratch rows begin
// at the event's first track.
#pragma once

#include "kernels/tracking/vertex_fit.h"
#include "recoflow/launch.h"
#include "recoflow/tracking.h"

enum { SELECTED_COUNTER, UNUSABLE_COUNTER, SPLIT_COUNTER, N_VERTEX_COUNTERS };

// A selected track, in the list sorted by z.
typedef struct ALIGNED(16) {
  float z, variance;
  int32_t track; // its row within the event
  int32_t density;
} BeamTrack;

// clang-format off
// What it reads.
#define TRACK_AT_BEAM_COLUMNS(COLUMN) \
  COLUMN(const int8_t, quality) COLUMN(const int16_t, n_layers) COLUMN(const float, pt) \
  COLUMN(const float, zip) COLUMN(const float, var_zip)
VIEW(TracksAtBeam, TRACK_AT_BEAM_COLUMNS);

// What it writes.
VIEW(Vertices, VERTEX_COLUMNS);
#define ASSIGNED_TRACK_COLUMNS(COLUMN) COLUMN(int32_t, vertex)
VIEW(AssignedTracks, ASSIGNED_TRACK_COLUMNS);
// clang-format on

typedef struct {
  VertexParams params;
  TracksAtBeam tracks;
  uint64_t *keys;
  BeamTrack *by_z;
  int32_t *parents;
  VertexTrack *by_cluster;
  int32_t *track_of, *cluster_of; // for each of those: its row in the event, its cluster
  int32_t *cluster_starts;        // one more for each event
  VertexFit *fits;                // at a cluster's first track, and for side 1 at its second
  int32_t *numbers;               // of those vertices
  int32_t *ranked;                // the vertices' places in `fits`, by number
  int64_t *close_pairs;           // by event: of tracks within vertex_eps
  int32_t *vertex_offsets;        // first counts
  Vertices vertices;
  AssignedTracks assigned;
  int64_t *counters;
} VertexArgs;

KERNEL_SIGNATURE(sort_tracks_by_z, VertexArgs); // all for each event
KERNEL_SIGNATURE(find_vertices, VertexArgs);
KERNEL_SIGNATURE(list_vertices, VertexArgs);
