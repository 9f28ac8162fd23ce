#include "kernels/validation/losses.h"

// A row of all hits as seeding knew it, or -1 if an earlier pass had taken the hit.
STEP int32_t seeding_row(const LossArgs *args, int32_t row) {
  const HitLists *origins = &args->origins;
  if (!origins->rows.offsets) return row;
  const int32_t found = range_of(origins->hit_row, origins->rows.count, row);
  return origins->rows.count > 0 && origins->hit_row[found] == row ? found : -1;
}

STEP void find_seeding_owner(const LossArgs *args, int32_t row) {
  args->seeding_owners[row] = args->owners.reference_row[args->origins.hit_row[row]];
}
ITEM_KERNEL(find_seeding_owners, LossArgs, find_seeding_owner)

// Following is to find the whole track, so there half of it is not enough.
STEP bool is_lost(const LossArgs *args, int32_t particle) {
  const SoughtParticles *references = &args->references;
  return references->track[particle] < 0 ||
         (args->stops.best && references->n_found_hits &&
          2 * references->n_found_hits[particle] <= references->n_hits[particle]);
}

// ---- True doublets: any two hits of a particle in the layers of an active pair ----

STEP bool is_killed(const LossArgs *args, int32_t inner_row, int32_t outer_row) {
  if (!args->linked.killed || inner_row < 0 || outer_row < 0) return false;
  for (int32_t i = args->arrival_starts[outer_row]; i < args->arrival_starts[outer_row + 1]; i++) {
    const int32_t doublet = args->arrivals.doublet_row[i];
    if (args->linked.inner_row[doublet] == inner_row) return args->linked.killed[doublet];
  }
  return false;
}

STEP DoubletHit hit_at(const TestedHits *hits, int32_t row) {
  return doublet_hit(hits->r[row], hits->z[row], hits->iphi[row], hits->size_y[row]);
}

STEP TrueDoublet judge_doublet(const LossArgs *args, DoubletEnds ends, int32_t pair) {
  const PairCuts *cuts = &args->graph.pairs[pair];
  const TestedHits *hits = &args->hits;
  const InnerHit inner =
      as_inner_hit(cuts, hit_at(hits, ends.inner), hits->module_number[ends.inner]);
  const DoubletCut cut = first_failed_doublet_cut(cuts, inner, hit_at(hits, ends.outer));
  TrueDoublet doublet = {ends.inner, ends.outer, pair, LOSS_DOUBLET_CUTS + (int32_t)cut, {0, 0}};
  if (cut == DOUBLET_PASSED)
    doublet.loss = is_killed(args, seeding_row(args, ends.inner), seeding_row(args, ends.outer))
                       ? LOSS_FISHBONE
                       : LOSS_WRONG_HITS;
  return doublet;
}

// Counts them, and lists them too unless `doublets` is NULL.
STEP int32_t true_doublets_of(const LossArgs *args, int32_t particle, TrueDoublet *doublets) {
  const int32_t *hits = args->particle_hits.hit_row + args->references.first_hit[particle];
  const int32_t n_hits = args->references.n_hits[particle];
  int32_t count = 0;
  for (int32_t i = 0; i < n_hits; i++)
    for (int32_t j = 0; j < n_hits; j++) {
      const DoubletEnds ends = {hits[i], hits[j]};
      const int32_t pair = pair_of(&args->graph, args->hits.layer, ends);
      if (pair < 0 || !args->graph.pairs[pair].active) continue;
      if (doublets) doublets[count] = judge_doublet(args, ends, pair);
      count += count < INT32_MAX;
    }
  return count;
}

STEP void count_doublets_of(const LossArgs *args, int32_t particle) {
  const int32_t count = true_doublets_of(args, particle, NULL);
  const int64_t bounded = min_i32(count, 1 << 20); // keeps the sum from overflowing
  args->doublet_starts[particle] = count;
  args->lost_starts[particle] = is_lost(args, particle);
  args->best_ntuplets[particle] = -1;
  atomic_add_i64(args->doublet_pairs, bounded * bounded);
}
ITEM_KERNEL(count_true_doublets, LossArgs, count_doublets_of)

STEP HitPoint point_at(const TestedHits *hits, int32_t row) {
  const HitPoint point = {hits->x[row], hits->y[row], hits->z[row], hits->r[row]};
  return point;
}

// LOSS_WRONG_HITS if `second` continues `first`.
STEP int32_t link_loss(const LossArgs *args, const TrueDoublet *first, const TrueDoublet *second) {
  const LinkCuts *cuts = &args->link_cuts;
  const TestedHits *hits = &args->hits;
  const LinkCut cut = first_failed_link_cut(
      cuts, cuts->arc_length, cuts->theta_cuts[hits->layer[first->outer_row]],
      cuts->dca_cuts[hits->layer[first->inner_row]], point_at(hits, first->inner_row),
      point_at(hits, first->outer_row), point_at(hits, second->outer_row));
  return cut == LINK_PASSED ? LOSS_WRONG_HITS : LOSS_LINK_CUTS + (int32_t)cut;
}

// ---- The cutflow of true doublets and true triplets ----

STEP void count_outcome(const LossArgs *args, int32_t key, int32_t loss) {
  const int32_t step = min_i32(loss - LOSS_DOUBLET_CUTS, N_TRUE_CUTS);
  atomic_add_i64(&args->cutflow[key * (N_TRUE_CUTS + 1) + step], 1);
}

STEP void fill_cutflow(const LossArgs *args, const TrueDoublet *doublets, int32_t count) {
  for (const TrueDoublet *first = doublets; first < doublets + count; first++) {
    count_outcome(args, first->pair, first->loss);
    for (const TrueDoublet *second = doublets; second < doublets + count; second++) {
      if (second->inner_row != first->outer_row) continue;
      count_outcome(args, args->triplet_keys[first->pair] + args->graph.pairs[second->pair].rank,
                    min_i32(min_i32(first->loss, second->loss), link_loss(args, first, second)));
    }
  }
}

// ---- The path that gets furthest ----

// A loss and its pair as one number that is larger the further a path gets. Of equal losses the
// lowest pair is the largest, since pairs that skip a layer are usually listed last.
enum { PAIR_LIMIT = 1 << 24, NO_PATH = -1 };
STEP int32_t progress_of(int32_t loss, int32_t pair) { return (loss + 1) * PAIR_LIMIT - 2 - pair; }
STEP int32_t loss_at(int32_t progress) { return progress / PAIR_LIMIT; }
STEP int32_t pair_at(int32_t progress) { return PAIR_LIMIT - 2 - progress % PAIR_LIMIT; }

STEP int32_t best_arrival(const LossArgs *args, const TrueDoublet *doublets, int32_t count,
                          const TrueDoublet *last, int previous) {
  int32_t best = NO_PATH;
  for (const TrueDoublet *before = doublets; before < doublets + count; before++)
    if (before->outer_row == last->inner_row)
      best = max_i32(best, min_i32(before->progress[previous],
                                   progress_of(link_loss(args, before, last), before->pair)));
  return best;
}

// A path gets as far as the first of its doublets and links to fail.
STEP int32_t furthest_progress(const LossArgs *args, TrueDoublet *doublets, int32_t count) {
  int32_t best = NO_PATH;
  for (int32_t length = 1; length < args->min_hits; length++) {
    best = NO_PATH;
    for (TrueDoublet *last = doublets; last < doublets + count; last++) {
      int32_t progress = progress_of(last->loss, last->pair);
      if (length > 1)
        progress = min_i32(progress, best_arrival(args, doublets, count, last, (length - 1) % 2));
      else if (!args->graph.pairs[last->pair].starts)
        progress = progress_of(LOSS_NO_START, last->pair);
      last->progress[length % 2] = progress;
      best = max_i32(best, progress);
    }
  }
  return best;
}

// ---- What became of its ntuplets ----

enum { CUTS_PER_QUALITY = 256 };

STEP void match_ntuplet(const LossArgs *args, int32_t row) {
  const FoundNtuplets *ntuplets = &args->ntuplets;
  const int32_t particle =
      owner_of_most(args->origins.rows.offsets ? args->seeding_owners : args->owners.reference_row,
                    args->ntuplet_hits.hit_row + ntuplets->first_hit[row], ntuplets->n_hits[row],
                    args->min_share);
  if (particle >= 0)
    atomic_max_i32(&args->best_ntuplets[particle],
                   ntuplets->quality[row] * CUTS_PER_QUALITY + ntuplets->failed_cut[row]);
}
ITEM_KERNEL(match_ntuplets, LossArgs, match_ntuplet)

STEP bool has_taken_hit(const LossArgs *args, int32_t particle) {
  const int32_t *hits = args->particle_hits.hit_row + args->references.first_hit[particle];
  for (int32_t i = 0; i < args->references.n_hits[particle]; i++)
    if (seeding_row(args, hits[i]) < 0) return true;
  return false;
}

STEP int32_t loss_after_paths(const LossArgs *args, int32_t particle) {
  const int32_t best = args->best_ntuplets[particle];
  if (best < 0)
    return has_taken_hit(args, particle) ? LOSS_FOLLOWING + (int)STOP_LOSS_TAKEN : LOSS_WRONG_HITS;
  if (best % CUTS_PER_QUALITY == SELECTION_PASSED)
    return args->stops.best ? LOSS_WRONG_HITS : LOSS_UNMATCHED;
  return LOSS_SELECTION_CUTS + best % CUTS_PER_QUALITY;
}

// The layers are numbered after the pairs.
STEP int32_t progress_of_candidate(const LossArgs *args, int32_t particle) {
  const StopVerdict verdict = judge_stop(&args->stops, particle, args->references.n_hits[particle]);
  if (verdict.loss < 0) return progress_of(LOSS_UNMATCHED, -1);
  return progress_of(LOSS_FOLLOWING + verdict.loss, args->graph.n_pairs + verdict.layer);
}

STEP void explain_loss(const LossArgs *args, int32_t particle) {
  const bool lost = is_lost(args, particle);
  if (!lost && !args->cutflow) return;
  TrueDoublet *doublets = args->doublets + args->doublet_starts[particle];
  const int32_t count = true_doublets_of(args, particle, doublets);
  if (args->cutflow) fill_cutflow(args, doublets, count);
  if (!lost) return;

  int32_t progress = furthest_progress(args, doublets, count);
  if (args->stops.best && args->stops.best[particle])
    progress = progress_of_candidate(args, particle);
  else if (args->references.n_layers[particle] < args->min_hits)
    progress = progress_of(LOSS_TOO_FEW_LAYERS, -1);
  else if (progress == NO_PATH)
    progress = progress_of(LOSS_NO_PAIRS, -1);
  else if (loss_at(progress) == LOSS_WRONG_HITS)
    progress = progress_of(loss_after_paths(args, particle), -1);
  const int32_t row = args->lost_starts[particle];
  args->lost.particle[row] = args->references.particle[particle];
  args->lost.lost_in[row] = args->nodes[loss_at(progress)];
  args->lost.cut[row] = (int16_t)loss_at(progress);
  args->lost.pair[row] = pair_at(progress);
}
ITEM_KERNEL(explain_losses, LossArgs, explain_loss)
