#include "kernels/tracking/ntuplets.h"

#include "recoflow/team.h"

FORMULA int32_t saturated(int64_t count) { return count < INT32_MAX ? (int32_t)count : INT32_MAX; }

STEP int32_t *paths_with(const NtupletArgs *args, int32_t followers) {
  return args->paths + (int64_t)followers * args->linked.rows.count;
}

STEP void count_paths_from(const NtupletArgs *args, int32_t doublet) {
  const PathDoublets *linked = &args->linked;
  if (args->levels[linked->pair[doublet]] != args->level) return;
  const bool live = !(linked->killed && linked->killed[doublet]);
  const int32_t *next = args->links.doublet_row + linked->first_link[doublet];
  const int32_t n_next = live ? linked->n_links[doublet] : 0;
  for (int32_t followers = 1; followers <= args->min_followers; followers++) {
    const int32_t *shorter = paths_with(args, followers - 1);
    int64_t sum = 0;
    for (int32_t i = 0; i < n_next; i++) sum += shorter[next[i]];
    paths_with(args, followers)[doublet] = saturated(sum);
    // A live doublet that nothing live continues is the end of one path.
    if (followers == 1) args->paths[doublet] = max_i32(saturated(sum), live);
  }
  args->longest[doublet] = 0;
}

ITEM_KERNEL(count_paths, NtupletArgs, count_paths_from)

STEP int32_t *hit_starts_of(const NtupletArgs *args, const PairCuts *pair) {
  return args->hit_starts + (int64_t)pair->rank * args->hits.rows.count;
}

STEP bool has_pair_and_hit(const PathDoublets *linked, int32_t doublet, int32_t pair,
                           int32_t inner_row) {
  return linked->pair[doublet] == pair && linked->inner_row[doublet] == inner_row;
}

// The doublets of one pair and inner hit are consecutive, and the first numbers the paths of all.
STEP void number_paths_of_hit(const NtupletArgs *args, int32_t doublet) {
  const PathDoublets *linked = &args->linked;
  const int32_t pair = linked->pair[doublet], row = linked->inner_row[doublet];
  const PairCuts *cuts = &args->graph.pairs[pair];
  if (!cuts->starts || (doublet > 0 && has_pair_and_hit(linked, doublet - 1, pair, row))) return;
  const int32_t *paths = paths_with(args, args->min_followers);
  int64_t sum = 0;
  do {
    args->doublet_starts[doublet] = saturated(sum);
    sum += paths[doublet++];
  } while (doublet < linked->rows.count && has_pair_and_hit(linked, doublet, pair, row));
  hit_starts_of(args, cuts)[row] = saturated(sum);
}

ITEM_KERNEL(number_paths_by_hit, NtupletArgs, number_paths_of_hit)

STEP void number_paths_of_pair(const NtupletArgs *args, int32_t item) {
  const int32_t event = item / args->graph.n_pairs, pair = item % args->graph.n_pairs;
  const PairCuts *cuts = &args->graph.pairs[pair];
  int64_t sum = 0;
  if (cuts->starts) {
    const int32_t *rows = args->layer_starts + (int64_t)event * args->graph.n_layers + cuts->inner;
    int32_t *starts = hit_starts_of(args, cuts);
    FOR_GROUP (row, rows[0], rows[1]) sum += starts[row];
    sum = group_sum_i64(sum);
    if (sum < INT32_MAX) group_scan_long(starts + rows[0], rows[1] - rows[0]);
  }
  if (group_leader()) args->pair_starts[item] = saturated(sum);
}

GROUP_KERNEL(number_paths_by_pair, NtupletArgs, number_paths_of_pair, 256)

STEP void list_origins_of(const NtupletArgs *args, int32_t doublet) {
  const int32_t pair = args->linked.pair[doublet], row = args->linked.inner_row[doublet];
  const PairCuts *cuts = &args->graph.pairs[pair];
  const int32_t count = paths_with(args, args->min_followers)[doublet];
  if (!count || !cuts->starts) return;
  PathOrigin *origins = args->origins +
                        args->pair_starts[args->hits.event_row[row] * args->graph.n_pairs + pair] +
                        hit_starts_of(args, cuts)[row] + args->doublet_starts[doublet];
  for (PathOrigin origin = {doublet, 0}; origin.ordinal < count; origin.ordinal++)
    origins[origin.ordinal] = origin;
}

ITEM_KERNEL(list_origins, NtupletArgs, list_origins_of)

// A position on a path: of the paths from `doublet` with so many followers, it is this one.
typedef struct {
  int32_t doublet, ordinal, followers;
  int32_t fishbone_hits; // taken so far
} Walk;

STEP Walk start_walk(const NtupletArgs *args, int32_t ntuplet) {
  const PathOrigin origin = args->origins[ntuplet];
  const Walk walk = {origin.doublet, origin.ordinal, args->min_followers, 0};
  return walk;
}

// False at the path's last doublet.
STEP bool walk_on(const NtupletArgs *args, Walk *walk) {
  const int32_t *next = args->links.doublet_row + args->linked.first_link[walk->doublet];
  const int32_t n_next = args->linked.n_links[walk->doublet];
  walk->followers = max_i32(walk->followers - 1, 0);
  const int32_t *paths = paths_with(args, walk->followers);
  for (int32_t i = 0; i < n_next; i++) {
    if (walk->ordinal < paths[next[i]]) {
      walk->doublet = next[i];
      return true;
    }
    walk->ordinal -= paths[next[i]];
  }
  return false;
}

// The row of the extra hit that the path gets from its present doublet, or -1.
STEP int32_t take_fishbone_hit(const NtupletArgs *args, Walk *walk) {
  if (walk->fishbone_hits == args->max_fishbone_hits) return -1;
  const int32_t row = args->linked.fishbone_row[walk->doublet];
  walk->fishbone_hits += row >= 0;
  return row;
}

STEP void measure_ntuplet(const NtupletArgs *args, int32_t ntuplet) {
  const NewNtuplets *ntuplets = &args->ntuplets;
  Walk walk = start_walk(args, ntuplet), again = walk;
  const int32_t event = args->hits.event_row[args->linked.inner_row[walk.doublet]];
  int32_t n_layers = 1;
  do {
    n_layers++;
    take_fishbone_hit(args, &walk);
  } while (walk_on(args, &walk));
  for (int32_t layer = 1; layer < n_layers; layer++) {
    if (layer > 1) walk_on(args, &again);
    atomic_max_i32(&args->longest[again.doublet], n_layers);
  }
  ntuplets->event_row[ntuplet] = event;
  ntuplets->n_layers[ntuplet] = (int16_t)n_layers;
  ntuplets->n_hits[ntuplet] = (int16_t)(n_layers + walk.fishbone_hits);
  ntuplets->first_hit[ntuplet] = n_layers + walk.fishbone_hits;
}

ITEM_KERNEL(measure_ntuplets, NtupletArgs, measure_ntuplet)

STEP void put_hit(const NtupletArgs *args, int32_t entry, int32_t row, int32_t doublet) {
  args->ntuplet_hits.hit_row[entry] = row;
  args->ntuplet_hits.doublet_row[entry] = doublet;
}

STEP void list_hits_of(const NtupletArgs *args, int32_t ntuplet) {
  const NewNtuplets *ntuplets = &args->ntuplets;
  const int32_t first = ntuplets->first_hit[ntuplet];
  int32_t entry = first, longest = 0;
  Walk walk = start_walk(args, ntuplet);
  do {
    const int32_t extra_row = take_fishbone_hit(args, &walk);
    longest = max_i32(longest, args->longest[walk.doublet]);
    put_hit(args, entry++, args->linked.inner_row[walk.doublet], walk.doublet);
    if (extra_row >= 0) put_hit(args, entry++, extra_row, -1);
  } while (walk_on(args, &walk));
  put_hit(args, entry++, args->linked.outer_row[walk.doublet], -1);
  ntuplets->early_duplicate[ntuplet] = longest > ntuplets->n_layers[ntuplet];

  const NtupletHits *listed = &args->ntuplet_hits;
  if (!listed->track && !listed->position && !listed->hit) return;
  const int32_t track = ntuplet - ntuplets->rows.offsets[ntuplets->event_row[ntuplet]];
  while (entry-- > first) {
    if (listed->track) listed->track[entry] = track;
    if (listed->position) listed->position[entry] = (int16_t)(entry - first);
    if (listed->hit) listed->hit[entry] = args->hits.hit[listed->hit_row[entry]];
  }
}

ITEM_KERNEL(list_ntuplet_hits, NtupletArgs, list_hits_of)
