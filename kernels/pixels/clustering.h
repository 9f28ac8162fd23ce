// Clusters of touching pixels. A cluster's seed is its first pixel.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/pixels.h"

#define CHARGED_PIXEL_COLUMNS(COLUMN) \
  COLUMN(const int32_t, sensor) \
  COLUMN(const uint16_t, row) COLUMN(const uint16_t, column) COLUMN(const int32_t, charge)
VIEW(ChargedPixels, CHARGED_PIXEL_COLUMNS);
VIEW(Memberships, MEMBERSHIP_COLUMNS);

enum { SLOTS_PER_PIXEL = 4, PIXELS_PER_TILE = 256 };

enum { COUNT_PIXELS, COUNT_BELOW, COUNT_MODULES, COUNT_CLUSTERS, N_CLUSTERING_COUNTS };

typedef struct {
  PixelGeometry geometry;
  int32_t threshold;
  bool corners;
  const int32_t *charge_cuts; // by layer
  ChargedPixels pixels;
  int64_t *counters, *cutflow;

  int32_t *module_starts; // [event * n_modules + sensor]: counts of pixels, and then starts
  int32_t *slots;
  uint32_t *filters; // a word for each pixel
  // By pixel.
  int32_t *homes;      // its place in module_starts, or -1 if it is masked
  uint32_t *addresses; // its column and its row
  int32_t *parents;    // in the end its seed
  int32_t *ranks;      // its place among its cluster's members
  int32_t *sizes;      // of a seed's cluster
  int32_t *numbers;    // 1 for a seed, then its place among the seeds, then its cluster's row
  // By seed.
  int32_t *seeds, *seed_sensors;
  int16_t *seed_layers;
  // By cluster.
  const int32_t *order; // its place among the seeds
  int32_t *hit_starts;  // 1 if it is kept, and then the number of those before it

  PixelClusters clusters;
  ClusterMembers members;
  Memberships memberships;
} ClusteringArgs;

// In this order, for each pixel unless they say otherwise.
KERNEL_SIGNATURE(count_pixels, ClusteringArgs);
KERNEL_SIGNATURE(count_modules, ClusteringArgs); // for each event
KERNEL_SIGNATURE(hash_pixels, ClusteringArgs);
KERNEL_SIGNATURE(join_pixels, ClusteringArgs); // for each tile
KERNEL_SIGNATURE(find_cluster_seeds, ClusteringArgs);
KERNEL_SIGNATURE(list_cluster_seeds, ClusteringArgs);
KERNEL_SIGNATURE(place_pixel_clusters, ClusteringArgs); // for each cluster
KERNEL_SIGNATURE(list_pixel_members, ClusteringArgs);
KERNEL_SIGNATURE(measure_pixel_clusters, ClusteringArgs); // for each cluster
KERNEL_SIGNATURE(number_hits, ClusteringArgs);            // likewise
KERNEL_SIGNATURE(label_pixels, ClusteringArgs);
