// The rules that remove duplicates among the ntuplets that share a doublet or a hit. They read the
// qualities and change none: each says whom to lower, and that is done when all have spoken.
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
  float tip;      // its absolute value
  int32_t length; // its layers, or in version 11_2 its hits
  int32_t lost;   // a duel
} GroupedNtuplet;

// Ntuplets that share a doublet are listed by rising number, those that share a hit by falling
// number. Only duels need them to be stored in that order.
typedef struct {
  GroupedNtuplet *members;
  int32_t size;
  bool of_hit;
  const int32_t *qualities; // by ntuplet
} Group;

FORMULA int32_t quality_of(const Group *group, const GroupedNtuplet *member) {
  return group->qualities[member->ntuplet];
}

FORMULA bool is_listed_before(const Group *group, const GroupedNtuplet *a,
                              const GroupedNtuplet *b) {
  return (a->ntuplet < b->ntuplet) != group->of_hit;
}

// ---- Duels: of two ntuplets that agree in slope and curvature, the lower in rank is rejected ----

FORMULA void sort_group(const Group *group) {
  for (int32_t i = 1, j; i < group->size; i++) {
    const GroupedNtuplet member = group->members[i];
    for (j = i; j > 0 && is_listed_before(group, &member, &group->members[j - 1]); j--)
      group->members[j] = group->members[j - 1];
    group->members[j] = member;
  }
}

FORMULA bool agree(const TrackFit *a, const TrackFit *b, float nsigma2) {
  const float slope = a->cot_theta - b->cot_theta, bend = a->q_over_pt - b->q_over_pt;
  return !(slope * slope > nsigma2 * (a->var_cot_theta + b->var_cot_theta)) &&
         !(bend * bend > nsigma2 * (a->var_q_over_pt + b->var_q_over_pt));
}

FORMULA bool ranks_higher(const Group *group, const GroupedNtuplet *a, const GroupedNtuplet *b) {
  if (group->of_hit && a->length != b->length) return a->length > b->length;
  const int32_t lead = quality_of(group, a) - quality_of(group, b);
  return lead ? lead > 0 : a->tip < b->tip;
}

FORMULA void hold_duels(const CleanerParams *params, const TrackFit *fits, const Group *group) {
  sort_group(group);
  const GroupedNtuplet *end = group->members + group->size;
  for (GroupedNtuplet *a = group->members; a < end; a++) {
    if (quality_of(group, a) <= params->reject) continue;
    for (GroupedNtuplet *b = a + 1; b < end && !a->lost; b++)
      if (!b->lost && quality_of(group, b) > params->reject &&
          agree(&fits[a->ntuplet], &fits[b->ntuplet], params->duplicate_nsigma2))
        (ranks_higher(group, a, b) ? b : a)->lost = true;
  }
}

// ---- The other cleaners ----

// Every member shorter than `length`, but for `kept`, is lowered to `quality`.
typedef struct ALIGNED(16) {
  int32_t length, kept, quality;
} Ruling;

FORMULA Ruling ruling_of(int32_t length, int32_t kept, int32_t quality) {
  const Ruling ruling = {length, kept, quality};
  return ruling;
}

// Of the members of at least some quality.
typedef struct {
  int32_t best;    // the ntuplet nearest the beam line, or -1
  int32_t longest; // 0 if there is none
  int32_t highest; // quality
} Survey;

FORMULA Survey survey(const Group *group, int32_t least_quality) {
  Survey found = {-1, 0, QUALITY_BAD};
  uint64_t best = UINT64_MAX;
  const uint32_t flip = group->of_hit ? UINT32_MAX : 0;
  for (int32_t i = 0; i < group->size; i++) {
    const GroupedNtuplet member = group->members[i];
    const int32_t quality = quality_of(group, &member), counts = quality >= least_quality;
    const uint64_t rank =
        ((uint64_t)float_bits(member.tip) << 32 | ((uint32_t)member.ntuplet ^ flip)) |
        (uint64_t)(int64_t)(counts - 1);
    best = rank < best ? rank : best;
    found.longest = max_i32(found.longest, member.length * counts);
    found.highest = max_i32(found.highest, quality);
  }
  if (found.longest) found.best = (int32_t)((uint32_t)best ^ flip);
  return found;
}

// Of the accepted tracks on a doublet the best stays. On a hit the longest stay, or of triplets
// only the best.
FORMULA Ruling rule_as_v11_2(SelectionCut cleaner, const Group *group) {
  const Survey accepted = survey(group, QUALITY_HIGH_PURITY);
  if (cleaner == SELECTION_SHARED_DOUBLET || accepted.longest == TRIPLET)
    return ruling_of(INT32_MAX, accepted.best, QUALITY_DUPLICATE);
  return ruling_of(accepted.longest, -1, QUALITY_DUPLICATE);
}

// `innermost` tells whether the hit that the group shares is in such a layer.
FORMULA Ruling rule_as_v13(const CleanerParams *params, SelectionCut cleaner, const Group *group,
                           bool innermost) {
  if (cleaner == SELECTION_SHARED_DOUBLET) {
    const int32_t highest = survey(group, QUALITY_BAD).highest;
    return ruling_of(INT32_MAX, survey(group, highest).best, QUALITY_LOOSE);
  }
  if (cleaner == SELECTION_SHARED_HIT) {
    const int32_t longest = survey(group, QUALITY_HIGH_PURITY).longest;
    return ruling_of(innermost ? min_i32(longest, params->sharing_max_layers + 1) : longest, -1,
                     params->reject);
  }
  if (params->simple_triplet_cleaner)
    return ruling_of(TRIPLET + 1, survey(group, QUALITY_LOOSE).best, QUALITY_LOOSE);
  const bool only_triplets = survey(group, QUALITY_TIGHT).longest <= TRIPLET;
  return ruling_of(only_triplets ? INT32_MAX : 0, survey(group, QUALITY_STRICT).best,
                   QUALITY_LOOSE);
}
