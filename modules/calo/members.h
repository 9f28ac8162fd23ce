// What `kinematics` takes from the `members` node above it.
#pragma once

#include "recoflow/module.h"

extern const RfModule members_module;

typedef struct {
  int32_t n_cells; // of the geometry that it was given
} MembersState;

// The columns of calo_clusters that are known without the cells' energies.
#define GIVEN_COLUMN_NAMES "cluster seed_cell n_cells first_member"
