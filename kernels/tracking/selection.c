#include "kernels/tracking/selection.h"

#include "kernels/tracking/matches.h"

STEP int32_t first_list(const SelectionArgs *args) {
  return args->linked.rows.count + args->hits.rows.count;
}

// The layer of the hit that a group shares, or -1.
STEP int32_t layer_of_group(const SelectionArgs *args, int32_t group) {
  return group < args->linked.rows.count ? -1 : args->hits.layer[group - args->linked.rows.count];
}

STEP int32_t list_at(const SelectionArgs *args, int32_t event, int32_t list) {
  return first_list(args) + (event * args->schedule.n_lists + list) * LIST_SPACING;
}

// The counter of a group's list that an ntuplet's tile uses.
STEP int32_t list_of_group(const SelectionArgs *args, int32_t ntuplet, int32_t group) {
  const int32_t layer = layer_of_group(args, group);
  const int32_t list = layer < 0 ? args->schedule.list_of_pair[args->linked.pair[group]]
                                 : args->schedule.list_of_layer[layer];
  return list_at(args, args->ntuplets.event_row[ntuplet], list) +
         ntuplet / NTUPLETS_PER_TILE % COUNTERS_PER_LIST * COUNTER_SPACING;
}

// Each hit of an ntuplet stands for two memberships: its doublet's and its own. -1 is none.
STEP int32_t group_of(const SelectionArgs *args, int32_t entry, bool of_hit) {
  if (!of_hit) return args->ntuplet_hits.doublet_row[entry];
  if (!args->schedule.list_of_layer) return -1;
  return args->linked.rows.count + args->ntuplet_hits.hit_row[entry];
}

STEP int32_t classify(const SelectionArgs *args, int32_t ntuplet) {
  const CandidateNtuplets *ntuplets = &args->ntuplets;
  const SelectionRule rule = (SelectionRule)args->cleaners.rule;
  SelectionCut failed = SELECTION_EARLY_DUPLICATE;
  if (!ntuplets->early_duplicate[ntuplet]) {
    const TrackFit fit = ntuplets->fit[ntuplet];
    failed = first_failed_quality_cut(&args->cuts, &fit, ntuplets->n_hits[ntuplet]);
  }
  Quality quality = quality_after(rule, failed);
  if (ntuplets->killed && ntuplets->killed[ntuplet]) {
    quality = rule == SELECTION_V13 ? QUALITY_DUPLICATE : QUALITY_BAD;
    if (failed == SELECTION_PASSED) failed = SELECTION_LATE_FISHBONE;
  }
  args->failed_cuts[ntuplet] = failed;
  return args->qualities[ntuplet] = quality;
}

// Gives a hit of an ntuplet its places in both its groups, and returns their sum. The second member
// of a group also counts it in its list.
STEP int64_t take_places(const SelectionArgs *args, Membership *membership) {
  Membership own = *membership;
  const int32_t groups[2] = {group_of(args, own.entry, false), group_of(args, own.entry, true)};
  UNROLL for (int of_hit = 0; of_hit < 2; of_hit++) {
    if (groups[of_hit] < 0) continue;
    own.places[of_hit] = atomic_add_i32(&args->group_starts[groups[of_hit]], 1);
  }
  UNROLL for (int of_hit = 0; of_hit < 2; of_hit++) {
    if (AVOIDS_BRANCHES ? groups[of_hit] < 0 : own.places[of_hit] != 1) continue;
    const int32_t list = list_of_group(args, own.ntuplet, groups[of_hit]);
    if (AVOIDS_BRANCHES)
      args->group_starts[list] += own.places[of_hit] == 1;
    else
      atomic_count(&args->group_starts[list]);
  }
  *membership = own;
  return (int64_t)own.places[0] + own.places[1];
}

STEP Membership *memberships_of(const SelectionArgs *args, int32_t tile) {
  return args->memberships + args->ntuplets.first_hit[(int64_t)tile * NTUPLETS_PER_TILE];
}

// The plain loop is: for each ntuplet, grade it, and count it in the groups of each of its hits.
// Here those hits are listed first, so that no thread waits for one atomic after another. No
// cleaner looks at or changes an ntuplet below `loose`, so those join no group.
STEP void classify_tile(const SelectionArgs *args, int32_t tile) {
  GROUP_SHARED int32_t n_listed;
  const CandidateNtuplets *ntuplets = &args->ntuplets;
  const int32_t begin = tile * NTUPLETS_PER_TILE;
  Membership *memberships = memberships_of(args, tile);
  if (group_leader()) n_listed = 0;
  group_sync();
  FOR_GROUP (ntuplet, begin, begin + min_i32(NTUPLETS_PER_TILE, ntuplets->rows.count - begin)) {
    const int32_t first = ntuplets->first_hit[ntuplet], n_hits = ntuplets->n_hits[ntuplet];
    if (classify(args, ntuplet) < QUALITY_LOOSE) continue;
    Membership *next = memberships + atomic_add_i32(&n_listed, n_hits);
    for (Membership hit = {ntuplet, first, {0, 0}}; hit.entry < first + n_hits; hit.entry++)
      *next++ = hit;
  }
  group_sync();
  int64_t duels = 0;
  FOR_GROUP (i, 0, n_listed) duels += take_places(args, &memberships[i]);
  duels = group_sum_i64(duels);
  if (!group_leader()) return;
  args->n_memberships[tile] = n_listed;
  atomic_add_i64(&args->totals->duels, duels);
}

GROUP_KERNEL(classify_ntuplets, SelectionArgs, classify_tile, NTUPLETS_PER_TILE)

STEP void join_group(const SelectionArgs *args, GroupedNtuplet member, int32_t group,
                     int32_t place) {
  if (group < 0) return;
  const int32_t *starts = args->group_starts;
  const int32_t first = starts[group], size = starts[group + 1] - first;
  if (size < 2) return;
  args->members[first + place] = member;
  if (place != 1) return; // the member that counted the group lists it, by the same counter
  const int32_t list = list_of_group(args, member.ntuplet, group);
  const ListedGroup listed = {first, size, layer_of_group(args, group)};
  args->listed_groups[starts[list] - starts[first_list(args)] +
                      atomic_count(&args->lists_filled[list - first_list(args)])] = listed;
}

STEP void fill_groups_of_tile(const SelectionArgs *args, int32_t tile) {
  const CandidateNtuplets *ntuplets = &args->ntuplets;
  const int16_t *lengths =
      args->cleaners.rule == SELECTION_V13 ? ntuplets->n_layers : ntuplets->n_hits;
  const Membership *memberships = memberships_of(args, tile);
  FOR_GROUP (i, 0, args->n_memberships[tile]) {
    const Membership own = memberships[i];
    const GroupedNtuplet member = {own.ntuplet, fabsf(ntuplets->fit[own.ntuplet].tip),
                                   lengths[own.ntuplet], false};
    const int32_t by_doublet = group_of(args, own.entry, false);
    const int32_t by_hit = group_of(args, own.entry, true);
    join_group(args, member, by_doublet, own.places[0]);
    join_group(args, member, by_hit, own.places[1]);
  }
}

GROUP_KERNEL(fill_groups, SelectionArgs, fill_groups_of_tile, NTUPLETS_PER_TILE)

STEP void judge_group(const SelectionArgs *args, Round round, int32_t number) {
  const ListedGroup listed = args->listed_groups[number];
  const Group group = {args->members + listed.first_member, listed.size, listed.layer >= 0,
                       args->qualities};
  const SelectionCut cleaner = (SelectionCut)round.cleaner;
  if (round.duels)
    hold_duels(&args->cleaners, args->ntuplets.fit, &group);
  else if (args->cleaners.rule == SELECTION_V11_2)
    args->rulings[number] = rule_as_v11_2(cleaner, &group);
  else
    args->rulings[number] = rule_as_v13(&args->cleaners, cleaner, &group,
                                        group.of_hit && args->layers[listed.layer].innermost);
}

// Cleaners run in the order of their cuts, so the least cut is the first that an ntuplet failed.
STEP void sentence_group(const SelectionArgs *args, Round round, int32_t number) {
  const ListedGroup listed = args->listed_groups[number];
  const Ruling ruling =
      round.duels ? ruling_of(0, -1, args->cleaners.reject) : args->rulings[number];
  for (int32_t i = 0; i < listed.size; i++) {
    const GroupedNtuplet member = args->members[listed.first_member + i];
    const bool lowered = round.duels
                             ? member.lost
                             : (member.length < ruling.length) & (member.ntuplet != ruling.kept);
    if (!AVOIDS_BRANCHES && !lowered) continue;
    atomic_min_i32(&args->qualities[member.ntuplet], lowered ? ruling.quality : INT32_MAX);
    atomic_min_i32(&args->failed_cuts[member.ntuplet], lowered ? round.cleaner : INT32_MAX);
  }
}

typedef struct {
  int32_t begin, end;
} Range;

// One of so many nearly equal parts of a range.
FORMULA Range part_of(int32_t begin, int32_t end, int32_t part, int32_t n_parts) {
  const int32_t count = end - begin, share = count / n_parts + 1;
  const Range range = {begin + min_i32(part * share, count),
                       begin + min_i32((part + 1) * share, count)};
  return range;
}

// An event is cleaned in n_parts, and a segment is one part of one event.
STEP Range groups_of_segment(const SelectionArgs *args, int32_t segment, Round round) {
  const int32_t *list = args->group_starts + list_at(args, segment / args->n_parts, round.list);
  const int32_t before = args->group_starts[first_list(args)];
  return part_of(list[0] - before, list[LIST_SPACING] - before, segment % args->n_parts,
                 args->n_parts);
}

STEP Range ntuplets_of_segment(const SelectionArgs *args, int32_t segment) {
  const int32_t *offsets = args->ntuplets.rows.offsets + segment / args->n_parts;
  return part_of(offsets[0], offsets[1], segment % args->n_parts, args->n_parts);
}

// The teams of an event that has several cannot wait for one another, but only for the next launch.
STEP void play_half_of_round(const SelectionArgs *args, int32_t segment) {
  const Round round = args->schedule.rounds[args->rounds_played];
  const Range groups = groups_of_segment(args, segment, round);
  FOR_GROUP (number, groups.begin, groups.end)
    if (args->judged)
      sentence_group(args, round, number);
    else
      judge_group(args, round, number);
}

GROUP_KERNEL(play_half_round, SelectionArgs, play_half_of_round, 256)

// For an event in one part.
STEP void play_round(const SelectionArgs *args, int32_t event, Round round) {
  const Range groups = groups_of_segment(args, event, round);
  FOR_GROUP (number, groups.begin, groups.end) judge_group(args, round, number);
  group_sync();
  FOR_GROUP (number, groups.begin, groups.end) sentence_group(args, round, number);
  group_sync();
}

STEP void count_qualities(const SelectionArgs *args, int32_t event, int32_t begin, int32_t end) {
  int32_t counts[N_SELECTION_COUNTERS] = {0};
  FOR_GROUP (ntuplet, begin, end) {
    const int32_t quality = args->qualities[ntuplet], failed = args->failed_cuts[ntuplet];
    counts[FITTED_COUNTER] += failed != SELECTION_EARLY_DUPLICATE;
    counts[FAILED_FITS_COUNTER] += failed == SELECTION_FIT;
    counts[LOOSE_COUNTER] += quality >= QUALITY_LOOSE;
    counts[STRICT_COUNTER] += quality >= QUALITY_STRICT;
    counts[HIGH_PURITY_COUNTER] += quality == QUALITY_HIGH_PURITY;
  }
  UNROLL for (int counter = 0; counter < N_SELECTION_COUNTERS; counter++) {
    const int64_t sum = group_sum_i64(counts[counter]);
    if (group_leader())
      atomic_add_i64(&args->counters[event * N_SELECTION_COUNTERS + counter], sum);
  }
  for (int cut = 0; cut <= SELECTION_PASSED && args->cutflow; cut++) {
    int64_t sum = 0;
    FOR_GROUP (ntuplet, begin, end) sum += args->failed_cuts[ntuplet] == cut;
    sum = group_sum_i64(sum);
    if (group_leader()) atomic_add_i64(&args->cutflow[cut], sum);
  }
}

STEP void list_kept(const SelectionArgs *args, int32_t segment, int32_t begin, int32_t end) {
  FOR_GROUP (ntuplet, begin, end) {
    const int32_t quality = args->qualities[ntuplet], n_hits = args->ntuplets.n_hits[ntuplet];
    args->graded.quality[ntuplet] = (int8_t)quality;
    args->graded.failed_cut[ntuplet] = (int8_t)args->failed_cuts[ntuplet];
    args->track_rows[ntuplet] = quality >= args->min_quality;
    args->hit_rows[ntuplet] = quality >= args->min_quality ? n_hits : 0;
  }
  const int32_t n_tracks = group_scan_long(args->track_rows + begin, end - begin);
  const KeptRows kept = {n_tracks, group_scan_long(args->hit_rows + begin, end - begin)};
  FOR_GROUP (ntuplet, begin, end)
    if (args->qualities[ntuplet] >= args->min_quality)
      args->kept_ntuplets[begin + args->track_rows[ntuplet]] = ntuplet;
  if (!group_leader()) return;
  args->kept[segment] = kept;
  atomic_add_i32(&args->totals->kept.n_tracks, kept.n_tracks);
  atomic_add_i32(&args->totals->kept.n_hits, kept.n_hits);
}

STEP void clean_segment(const SelectionArgs *args, int32_t segment) {
  const int32_t event = segment / args->n_parts;
  for (int32_t round = args->rounds_played; round < args->schedule.n_rounds; round++)
    play_round(args, event, args->schedule.rounds[round]);
  const Range ntuplets = ntuplets_of_segment(args, segment);
  count_qualities(args, event, ntuplets.begin, ntuplets.end);
  list_kept(args, segment, ntuplets.begin, ntuplets.end);
}

GROUP_KERNEL(clean_ntuplets, SelectionArgs, clean_segment, 1024)

STEP void store_fit(const NewTracks *table, int32_t row, const TrackFit *fit) {
  const FitColumns columns = columns_of_fit(fit);
  FIT_COLUMNS(STORE_FIT_COLUMN)
  table->var_zip[row] = fit->var_zip;
}

STEP void copy_track(const SelectionArgs *args, int32_t ntuplet, int32_t number, int32_t track,
                     int32_t first_hit) {
  const CandidateNtuplets *from = &args->ntuplets;
  const NewTracks *tracks = &args->tracks;
  const TrackFit fit = fit_of(from->fit, from->early_duplicate, ntuplet);
  const int8_t quality = args->graded.quality[ntuplet];
  const int16_t n_hits = from->n_hits[ntuplet], n_layers = from->n_layers[ntuplet];
  const int32_t *hit_rows = args->ntuplet_hits.hit_row + from->first_hit[ntuplet];
  store_fit(tracks, track, &fit);
  tracks->track[track] = number;
  tracks->quality[track] = quality;
  tracks->n_hits[track] = n_hits;
  tracks->n_layers[track] = n_layers;
  tracks->first_hit[track] = first_hit;
  for (int32_t position = 0; position < n_hits; position++) {
    const int32_t row = hit_rows[position], hit = args->hits.hit[row];
    args->track_hits.track[first_hit + position] = number;
    args->track_hits.position[first_hit + position] = (int16_t)position;
    args->track_hits.hit[first_hit + position] = hit;
    args->track_hits.hit_row[first_hit + position] = row;
  }
}

STEP void copy_part(const SelectionArgs *args, int32_t item) {
  const int32_t segment = item / COPIERS_PER_SEGMENT, event = segment / args->n_parts;
  int64_t tracks_before = 0, hits_before = 0;
  FOR_GROUP (earlier, 0, segment) {
    tracks_before += args->kept[earlier].n_tracks;
    hits_before += args->kept[earlier].n_hits;
  }
  const int32_t first_track = (int32_t)group_sum_i64(tracks_before);
  const int32_t first_hit = (int32_t)group_sum_i64(hits_before);
  const int32_t first_ntuplet = args->ntuplets.rows.offsets[event];
  const int32_t *kept_ntuplets = args->kept_ntuplets + ntuplets_of_segment(args, segment).begin;
  const KeptRows kept = args->kept[segment];
  const Range own = part_of(0, kept.n_tracks, item % COPIERS_PER_SEGMENT, COPIERS_PER_SEGMENT);
  FOR_GROUP (i, own.begin, own.end) {
    const int32_t ntuplet = kept_ntuplets[i];
    copy_track(args, ntuplet, ntuplet - first_ntuplet, first_track + i,
               first_hit + args->hit_rows[ntuplet]);
  }
  if (!group_leader() || (item + 1) % (args->n_parts * COPIERS_PER_SEGMENT)) return;
  if (event == 0) args->track_offsets[0] = args->track_hit_offsets[0] = 0;
  args->track_offsets[event + 1] = first_track + kept.n_tracks;
  args->track_hit_offsets[event + 1] = first_hit + kept.n_hits;
}

GROUP_KERNEL(copy_tracks, SelectionArgs, copy_part, 256)
