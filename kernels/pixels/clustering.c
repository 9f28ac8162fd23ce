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

// The neighbours that lie ahead of a pixel. Those behind it will find it themselves.
enum { ABOVE = 1, BESIDE = 2, LOW_CORNER = 4, HIGH_CORNER = 8 };

STEP uint32_t address_of(uint32_t neighbour, uint32_t address) {
  return address + NEXT_COLUMN * (neighbour != ABOVE) +
         NEXT_ROW * (((neighbour & (ABOVE | HIGH_CORNER)) != 0) - (neighbour == LOW_CORNER));
}

// A corner needs no search if a side already leads to it.
STEP void join_pixel(const ClusteringArgs *args, int32_t pixel) {
  if (args->homes[pixel] < 0) return;
  const ModuleTable table = table_of(args, args->homes[pixel]);
  const uint32_t address = args->addresses[pixel];
  const uint32_t next_column = rows_from(&table, address + NEXT_COLUMN, address - NEXT_ROW);
  uint32_t open = ABOVE * (rows_from(&table, address, address + NEXT_ROW) & 1) |
                  LOW_CORNER * (next_column & 1) | BESIDE * (next_column >> 1 & 1) |
                  HIGH_CORNER * (next_column >> 2 & 1);
  if (!args->corners) open &= ABOVE | BESIDE;
  while (open) {
    const uint32_t neighbour = 1u << lowest_bit(open);
    open &= ~neighbour;
    if (join_at(args, table.slots, pixel, address_of(neighbour, address)))
      open &= ~(HIGH_CORNER * (neighbour <= BESIDE) | LOW_CORNER * (neighbour == BESIDE));
  }
}

ITEM_KERNEL(join_pixels, ClusteringArgs, join_pixel)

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

STEP void measure_cluster(const ClusteringArgs *args, int32_t cluster) {
  const PixelClusters *clusters = &args->clusters;
  const int32_t *members = args->members.pixel_row + clusters->first_member[cluster];
  int32_t first_row = INT32_MAX, last_row = 0, first_column = INT32_MAX, last_column = 0;
  int64_t charge = 0;
  for (int32_t i = 0, count = clusters->n_pixels[cluster]; i < count; i++) {
    const int32_t row = args->pixels.row[members[i]], column = args->pixels.column[members[i]];
    first_row = min_i32(first_row, row), last_row = max_i32(last_row, row);
    first_column = min_i32(first_column, column), last_column = max_i32(last_column, column);
    charge += args->pixels.charge[members[i]];
  }
  clusters->charge[cluster] = charge;
  clusters->first_row[cluster] = (uint16_t)first_row;
  clusters->last_row[cluster] = (uint16_t)last_row;
  clusters->first_column[cluster] = (uint16_t)first_column;
  clusters->last_column[cluster] = (uint16_t)last_column;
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
