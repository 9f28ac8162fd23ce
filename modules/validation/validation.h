// What the nodes below `validation` see of it.
#pragma once

#include "kernels/validation/validation.h"
#include "recoflow/module.h"

typedef enum { MATCH_AUTO, MATCH_HITS, MATCH_PARAMETERS } Matching;

typedef struct {
  ValidationCuts cuts;
  int32_t matching;
  RfFloats edges[N_AXES];
} ValidationParams;

extern const RfModule validation_module;

// Their views are References, ParticleHits and HitOwners. The last two need hits with truth.
extern const RfTableType references_type, particle_hits_type, hit_owners_type;
