// Connected components by union-find. The plain loop is
//
//   for each two pixels of a module
//     if they touch: join their clusters
//
// Here each module has a hash table of its pixels, in which a pixel looks for its neighbours. So
// the time is linear in the pixels, whatever their order.
#include "kernels/pixels/clustering.h"

#include "kernels/cells/components.h"
#include "kernels/pixels/hash_slots.h"
#include "recoflow/team.h"

// No module has the last row, so a step down from row 0 finds nothing.
enum { NEXT_ROW = 1, NEXT_COLUMN = MAX_PIXELS_ON_AXIS + 1 };

STEP int64_t *counter(const ClusteringArgs *args, int32_t event, int which) {
  return &args->counters[(int64_t)event * N_CLUSTERING_COUNTS + which];
}

STEP void count_pixel(const ClusteringArgs *args, int32_t pixel) {
  const ChargedPixels *pixels = &args->pixels;
  const int32_t event = event_of(pixels->rows, pixel), charge = pixels->charge[pixel];
  const int32_t home =
      charge >= args->threshold ? event * args->geometry.n_modules + pixels->sensor[pixel] : -1;
  args->homes[pixel] = home;
  args->addresses[pixel] = (uint32_t)pixels->column[pixel] * NEXT_COLUMN + pixels->row[pixel];
  args->parents[pixel] = pixel;
  args->sizes[pixel] = 0;
  if (home >= 0)
    atomic_count(&args->module_starts[home]);
  else if (charge >= 0) // one without a charge has been counted where it lost it
    atomic_count_i64(counter(args, event, COUNT_BELOW));
}

ITEM_KERNEL(count_pixels, ClusteringArgs, count_pixel)

STEP void count_event(const ClusteringArgs *args, int32_t event) {
  const int32_t *counts = args->module_starts + (int64_t)event * args->geometry.n_modules;
  int64_t n_modules = 0, n_pixels = 0;
  FOR_GROUP (sensor, 0, args->geometry.n_modules) {
    n_modules += counts[sensor] > 0;
    n_pixels += counts[sensor];
  }
  n_modules = group_sum_i64(n_modules);
  n_pixels = group_sum_i64(n_pixels);
  if (!group_leader()) return;
  *counter(args, event, COUNT_MODULES) = n_modules;
  *counter(args, event, COUNT_PIXELS) = n_pixels;
}

GROUP_KERNEL(count_modules, ClusteringArgs, count_event, 256)

// A module's pixels by their addresses. A pixel also sets its row's bit, modulo 32, in one of the
// words of a filter, chosen by its column. That spares most searches that would find nothing.
typedef struct {
  Slots slots;
  uint32_t *filter;
  uint32_t n_words;
} ModuleTable;

STEP ModuleTable table_of(const ClusteringArgs *args, int32_t home) {
  const int32_t begin = args->module_starts[home], count = args->module_starts[home + 1] - begin;
  const ModuleTable table = {
      {args->slots + (int64_t)SLOTS_PER_PIXEL * begin, (uint32_t)(SLOTS_PER_PIXEL * count)},
      args->filters + begin,
      (uint32_t)count};
  return table;
}

STEP uint32_t *filter_word(const ModuleTable *table, uint32_t address) {
  return &table->filter[(uint64_t)(address / NEXT_COLUMN * GOLDEN_RATIO) * table->n_words >> 32];
}

// Bit i is set if the column of one address may have a pixel i rows above the other.
STEP uint32_t rows_from(const ModuleTable *table, uint32_t in_column, uint32_t in_row) {
  const uint32_t word = *filter_word(table, in_column);
  return word >> in_row % 32 | word << (32 - in_row) % 32;
}

// A pixel that is listed again takes no slot, and joins the one that has it.
STEP void hash_pixel(const ClusteringArgs *args, int32_t pixel) {
  if (args->homes[pixel] < 0) return;
  const ModuleTable table = table_of(args, args->homes[pixel]);
  const Slots slots = table.slots;
  const uint32_t address = args->addresses[pixel];
  atomic_or_u32(filter_word(&table, address), 1u << address % 32);
  for (uint32_t slot = first_slot(slots, address);; slot = next_slot(slots, slot)) {
    const int32_t other = atomic_swap_if_i32(&slots.rows[slot], -1, pixel);
    if (other < 0) return;
    if (args->addresses[other] != address) continue;
    join_components(args->parents, other, pixel);
    return;
  }
}

ITEM_KERNEL(hash_pixels, ClusteringArgs, hash_pixel)

// False if no pixel has that address.
STEP bool join_at(const ClusteringArgs *args, Slots slots, int32_t pixel, uint32_t address) {
  for (uint32_t slot = first_slot(slots, address);; slot = next_slot(slots, slot)) {
    const int32_t other = slots.rows[slot];
    if (other < 0) return false;
    if (args->addresses[other] != address) continue;
    join_components(args->parents, pixel, other);
    return true;
  }
}

// A pixel looks only at the neighbours ahead of it; the others will find it themselves.
enum { ABOVE, BESIDE, LOW_CORNER, HIGH_CORNER, N_NEIGHBOURS };

// A corner needs no search if a side leads to it.
STEP void join_neighbour(const ClusteringArgs *args, int32_t pixel, int neighbour) {
  const Slots slots = table_of(args, args->homes[pixel]).slots;
  const uint32_t address = args->addresses[pixel], beside = address + NEXT_COLUMN;
  const int32_t rows_up =
      (neighbour == ABOVE) + (neighbour == HIGH_CORNER) - (neighbour == LOW_CORNER);
  const uint32_t wanted = address + NEXT_COLUMN * (neighbour != ABOVE) + NEXT_ROW * rows_up;
  if (join_at(args, slots, pixel, wanted) || neighbour >= LOW_CORNER || !args->corners) return;
  join_at(args, slots, pixel, beside - NEXT_ROW); // the filter was wrong about that side
  join_at(args, slots, pixel, beside + NEXT_ROW);
}

// The searches are listed first, so that no thread branches on each pixel's neighbours. A pixel has
// two at most.
STEP void join_tile(const ClusteringArgs *args, int32_t tile) {
  GROUP_SHARED int32_t searches[2 * PIXELS_PER_TILE + 1], n_searches;
  if (group_leader()) n_searches = 0;
  group_sync();
  const int32_t first = tile * PIXELS_PER_TILE;
  FOR_GROUP (i, 0, min_i32(PIXELS_PER_TILE, args->pixels.rows.count - first)) {
    if (args->homes[first + i] < 0) continue;
    const ModuleTable table = table_of(args, args->homes[first + i]);
    const uint32_t address = args->addresses[first + i];
    const uint32_t above = rows_from(&table, address, address + NEXT_ROW) & 1;
    const uint32_t next = rows_from(&table, address + NEXT_COLUMN, address - NEXT_ROW);
    const uint32_t beside = next >> 1 & 1, by_corners = args->corners & ~beside;
    GROUP_KEEP_IF(above, searches, n_searches, i * N_NEIGHBOURS + ABOVE);
    GROUP_KEEP_IF(beside, searches, n_searches, i * N_NEIGHBOURS + BESIDE);
    GROUP_KEEP_IF(next & by_corners, searches, n_searches, i * N_NEIGHBOURS + LOW_CORNER);
    GROUP_KEEP_IF(next >> 2 & by_corners & ~above, searches, n_searches,
                  i * N_NEIGHBOURS + HIGH_CORNER);
  }
  group_sync();
  FOR_GROUP (i, 0, n_searches)
    join_neighbour(args, first + searches[i] / N_NEIGHBOURS, searches[i] % N_NEIGHBOURS);
}

GROUP_KERNEL(join_pixels, ClusteringArgs, join_tile, PIXELS_PER_TILE)

STEP void find_seed(const ClusteringArgs *args, int32_t pixel) {
  const int32_t seed = component_of(args->parents, pixel);
  atomic_min_i32(&args->parents[pixel], seed);
  args->ranks[pixel] = atomic_add_i32(&args->sizes[seed], 1);
  args->numbers[pixel] = seed == pixel && args->homes[pixel] >= 0;
}

ITEM_KERNEL(find_cluster_seeds, ClusteringArgs, find_seed)

STEP void list_seed(const ClusteringArgs *args, int32_t pixel) {
  const int32_t number = args->numbers[pixel];
  if (args->numbers[pixel + 1] == number) return;
  const int32_t sensor = args->pixels.sensor[pixel];
  args->seeds[number] = pixel;
  args->seed_sensors[number] = sensor;
  args->seed_layers[number] = (int16_t)args->geometry.modules[sensor].layer;
}

ITEM_KERNEL(list_cluster_seeds, ClusteringArgs, list_seed)

STEP void place_cluster(const ClusteringArgs *args, int32_t cluster) {
  const PixelClusters *clusters = &args->clusters;
  const int32_t number = args->order[cluster], seed = args->seeds[number];
  args->numbers[seed] = cluster;
  clusters->sensor[cluster] = args->seed_sensors[number];
  clusters->layer[cluster] = args->seed_layers[number];
  clusters->n_pixels[cluster] = clusters->first_member[cluster] = args->sizes[seed];
}

ITEM_KERNEL(place_pixel_clusters, ClusteringArgs, place_cluster)

// -1 if it is masked.
STEP int32_t cluster_of(const ClusteringArgs *args, int32_t pixel) {
  return args->homes[pixel] < 0 ? -1 : args->numbers[args->parents[pixel]];
}

STEP void list_member(const ClusteringArgs *args, int32_t pixel) {
  const int32_t cluster = cluster_of(args, pixel);
  if (cluster >= 0)
    args->members.pixel_row[args->clusters.first_member[cluster] + args->ranks[pixel]] = pixel;
}

ITEM_KERNEL(list_pixel_members, ClusteringArgs, list_member)

typedef struct {
  int32_t first, last;
  EndCharges ends;
} Extent;

// Without branches, which no processor could predict.
FORMULA void extend(Extent *extent, int32_t place, int64_t charge) {
  EndCharges *ends = &extent->ends;
  ends->first = ends->first * (place >= extent->first) + charge * (place <= extent->first);
  ends->last = ends->last * (place <= extent->last) + charge * (place >= extent->last);
  extent->first = min_i32(extent->first, place);
  extent->last = max_i32(extent->last, place);
}

STEP void measure_cluster(const ClusteringArgs *args, int32_t cluster) {
  const PixelClusters *clusters = &args->clusters;
  const int32_t *members = args->members.pixel_row + clusters->first_member[cluster];
  Extent rows = {INT32_MAX, 0, {0, 0}}, columns = rows;
  int64_t charge = 0;
  for (int32_t i = 0, count = clusters->n_pixels[cluster]; i < count; i++) {
    const int32_t pixel = members[i], own = args->pixels.charge[pixel];
    extend(&rows, args->pixels.row[pixel], own);
    extend(&columns, args->pixels.column[pixel], own);
    charge += own;
  }
  clusters->charge[cluster] = charge;
  clusters->first_row[cluster] = (uint16_t)rows.first;
  clusters->last_row[cluster] = (uint16_t)rows.last;
  clusters->row_ends[cluster] = rows.ends;
  clusters->first_column[cluster] = (uint16_t)columns.first;
  clusters->last_column[cluster] = (uint16_t)columns.last;
  clusters->column_ends[cluster] = columns.ends;
  const int32_t layer = clusters->layer[cluster];
  const bool kept = charge > args->charge_cuts[layer];
  args->hit_starts[cluster] = kept;
  if (args->cutflow) atomic_count_i64(&args->cutflow[2 * layer + kept]);
}

ITEM_KERNEL(measure_pixel_clusters, ClusteringArgs, measure_cluster)

STEP void number_hit(const ClusteringArgs *args, int32_t cluster) {
  const PixelClusters *clusters = &args->clusters;
  const int32_t event = event_of(clusters->rows, cluster), first = clusters->rows.offsets[event];
  const int32_t row = args->hit_starts[cluster];
  const bool kept = args->hit_starts[cluster + 1] > row;
  clusters->hit_row[cluster] = kept ? row : -1;
  clusters->hit[cluster] = kept ? row - args->hit_starts[first] : -1;
  if (cluster == first)
    *counter(args, event, COUNT_CLUSTERS) = clusters->rows.offsets[event + 1] - first;
}

ITEM_KERNEL(number_hits, ClusteringArgs, number_hit)

STEP void label_pixel(const ClusteringArgs *args, int32_t pixel) {
  const Memberships *labels = &args->memberships;
  const int32_t cluster = cluster_of(args, pixel);
  const int32_t first = args->clusters.rows.offsets[event_of(args->pixels.rows, pixel)];
  if (labels->cluster) labels->cluster[pixel] = cluster < 0 ? -1 : cluster - first;
  if (labels->hit) labels->hit[pixel] = cluster < 0 ? -1 : args->clusters.hit[cluster];
}

ITEM_KERNEL(label_pixels, ClusteringArgs, label_pixel)
