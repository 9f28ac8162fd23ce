// From clusters to hits: position, errors, size and the true particle.
#pragma once

#include "kernels/tracking/hits.h"
#include "recoflow/pixels.h"

#define MEMBER_PIXEL_COLUMNS(COLUMN) \
  COLUMN(const uint16_t, row) \
  COLUMN(const uint16_t, column) COLUMN(const int32_t, charge) COLUMN(const int64_t, particle)
VIEW(MemberPixels, MEMBER_PIXEL_COLUMNS);

typedef enum { POSITION_CENTROID, POSITION_EDGES } PositionRule;

enum { OWNER_SLOTS_PER_PIXEL = 2 };

typedef struct {
  PixelGeometry geometry;
  int32_t rule;
  MemberPixels pixels;
  PixelClusters clusters;
  ClusterMembers members;
  Hits hits;       // what an input of hits would give, and `sensor`
  int64_t *n_hits; // by event
  // With truth, scratch for the clusters of several particles.
  int32_t *slots;
  int64_t *shares; // by pixel
} PositionArgs;

KERNEL_SIGNATURE(position_hits, PositionArgs);       // for each cluster
KERNEL_SIGNATURE(find_cluster_owners, PositionArgs); // likewise
