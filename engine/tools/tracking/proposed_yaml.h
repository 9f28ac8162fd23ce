// Writes proposals as a pipeline that extends the one that they were made for.
#pragma once

#include "engine/config/value.h"
#include "engine/tools/tracking/proposal.h"

// `name` is what the file extends, and `original` its content.
const Value *proposed_seeding(RfPool *pool, const char *name, const Value *original,
                              const Proposal *proposal);

// Those of chains/whole-tracker, from stiff tracks to soft.
enum { N_PASSES = 3 };
const Value *proposed_following(RfPool *pool, const char *name, const Value *original,
                                const Proposal *passes);
