// The rules that remove duplicates among the ntuplets that share a doublet or a hit. Each works on
// a group's private copy of the qualities, which it can only lower.
#pragma once

#include "kernels/tracking/quality_cuts.h"

typedef struct {
  int32_t rule;
  int32_t reject; // the quality that a duplicate gets
  float duplicate_nsigma2;
  int32_t sharing_max_layers;
  bool simple_triplet_cleaner;
} CleanerParams;

typedef struct ALIGNED(16) {
  int32_t ntuplet;
  float tip; // its absolute value
  int16_t n_hits, n_layers;
  int32_t quality;
} Member;

// Ntuplets that share a doublet are listed by rising number, those that share a hit by falling
// number. Only duels need them to be stored in that order.
typedef struct {
  Member *members;
  int32_t size;
  bool of_hit;
  bool innermost; // the layer of that hit
} Group;

FORMULA bool is_listed_before(const Group *group, const Member *a, const Member *b) {
  return (a->ntuplet < b->ntuplet) != group->of_hit;
}

FORMULA void sort_group(const Group *group) {
  for (int32_t i = 1, j; i < group->size; i++) {
    const Member member = group->members[i];
    for (j = i; j > 0 && is_listed_before(group, &member, &group->members[j - 1]); j--)
      group->members[j] = group->members[j - 1];
    group->members[j] = member;
  }
}

// The ntuplet nearest the beam line among those of at least this quality, or -1.
FORMULA int32_t best_of(const Group *group, int32_t least_quality) {
  Member best = {-1, INFINITY, 0, 0, 0};
  for (int32_t i = 0; i < group->size; i++) {
    const Member member = group->members[i];
    if (member.quality >= least_quality &&
        (member.tip < best.tip ||
         (member.tip == best.tip && is_listed_before(group, &member, &best))))
      best = member;
  }
  return best.ntuplet;
}

FORMULA void lower(Member *member, int32_t quality) {
  member->quality = min_i32(member->quality, quality);
}

FORMULA void lower_all_but(const Group *group, int32_t kept, int32_t quality) {
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].ntuplet != kept) lower(&group->members[i], quality);
}

FORMULA bool agree(const float *values, const float *variances, int32_t a, int32_t b,
                   float nsigma2) {
  const float difference = values[a] - values[b];
  return !(difference * difference > nsigma2 * (variances[a] + variances[b]));
}

FORMULA bool ranks_higher(const Group *group, const Member *a, const Member *b) {
  if (group->of_hit && a->n_layers != b->n_layers) return a->n_layers > b->n_layers;
  return a->quality != b->quality ? a->quality > b->quality : a->tip < b->tip;
}

// Of two ntuplets that agree in slope and curvature, the lower in rank is rejected.
FORMULA void hold_duels(const CleanerParams *params, const Ntuplets *fits, const Group *group) {
  sort_group(group);
  const Member *end = group->members + group->size;
  const float nsigma2 = params->duplicate_nsigma2;
  for (Member *a = group->members; a < end; a++)
    for (Member *b = a + 1; b < end && a->quality > params->reject; b++)
      if (b->quality > params->reject &&
          agree(fits->cot_theta, fits->var_cot_theta, a->ntuplet, b->ntuplet, nsigma2) &&
          agree(fits->q_over_pt, fits->var_q_over_pt, a->ntuplet, b->ntuplet, nsigma2))
        (ranks_higher(group, a, b) ? b : a)->quality = params->reject;
}

FORMULA void clean_shared_doublet(const CleanerParams *params, const Ntuplets *fits,
                                  const Group *group) {
  hold_duels(params, fits, group);
  int32_t highest = QUALITY_BAD;
  for (int32_t i = 0; i < group->size; i++) highest = max_i32(highest, group->members[i].quality);
  lower_all_but(group, best_of(group, highest), QUALITY_LOOSE);
}

// Rejects what has fewer layers than a high-purity quadruplet or longer track on the same hit.
FORMULA void clean_shared_hit(const CleanerParams *params, const Group *group) {
  int32_t most = 0;
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].quality == QUALITY_HIGH_PURITY)
      most = max_i32(most, group->members[i].n_layers);
  for (int32_t i = 0; i < group->size; i++) {
    Member *member = &group->members[i];
    const bool spared = group->innermost && member->n_layers > params->sharing_max_layers;
    if (member->n_layers < most && !spared) lower(member, params->reject);
  }
}

FORMULA void clean_triplets_simply(const Group *group) {
  const int32_t best = best_of(group, QUALITY_LOOSE);
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].n_layers == TRIPLET && group->members[i].ntuplet != best)
      lower(&group->members[i], QUALITY_LOOSE);
}

FORMULA void clean_triplets_fully(const Group *group) {
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].quality > QUALITY_STRICT && group->members[i].n_layers != TRIPLET) return;
  lower_all_but(group, best_of(group, QUALITY_STRICT), QUALITY_LOOSE);
}

// Version 11_2: the longest accepted tracks stay, or of triplets only the best.
FORMULA void keep_longest(const Group *group) {
  int32_t most = 0;
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].quality == QUALITY_HIGH_PURITY)
      most = max_i32(most, group->members[i].n_hits);
  if (most == TRIPLET) lower_all_but(group, best_of(group, QUALITY_HIGH_PURITY), QUALITY_DUPLICATE);
  for (int32_t i = 0; i < group->size; i++)
    if (group->members[i].n_hits < most) lower(&group->members[i], QUALITY_DUPLICATE);
}

FORMULA void clean_group(const CleanerParams *params, const Ntuplets *fits, SelectionCut cleaner,
                         const Group *group) {
  if (params->rule == SELECTION_V11_2) {
    if (cleaner == SELECTION_SHARED_DOUBLET)
      lower_all_but(group, best_of(group, QUALITY_HIGH_PURITY), QUALITY_DUPLICATE);
    else
      keep_longest(group);
  } else if (cleaner == SELECTION_SHARED_DOUBLET) {
    clean_shared_doublet(params, fits, group);
  } else if (cleaner == SELECTION_DUPLICATE) {
    hold_duels(params, fits, group);
  } else if (cleaner == SELECTION_SHARED_HIT) {
    clean_shared_hit(params, group);
  } else if (params->simple_triplet_cleaner) {
    clean_triplets_simply(group);
  } else {
    clean_triplets_fully(group);
  }
}
