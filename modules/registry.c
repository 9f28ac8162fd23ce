// Every module of the program, in the order of `recoflow modules`.
#include "engine/module.h"

// clang-format off
#define MODULES(MODULE) \
  /* Tracking */ \
  /* Calorimeter clusters */ \
  MODULE(cells_module) \
  MODULE(grow_module) \
  MODULE(split_module) \
  MODULE(moments_module) \
  MODULE(members_module) \
  MODULE(kinematics_module) \
  /* Particle flow */ \
  /* Validation */ \
  MODULE(validation_module) \
  /* Any chain */

// clang-format on

#define DECLARE(module) extern const Module module;
#define POINT_TO(module) &(module),
MODULES(DECLARE)
const Module *const all_modules[] = {MODULES(POINT_TO) NULL};
