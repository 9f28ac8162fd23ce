// Works out what a choice of moments needs, from the formulas in kernels/calo/moments.def.
#pragma once

#include "kernels/calo/moments.h"

// A plan with what every node computes: the kinematics, and the weight that moments need.
MomentPlan basic_moment_plan(void);

void add_formula_to_plan(MomentPlan *plan, const char *formula);
void add_moment_to_plan(MomentPlan *plan, const char *name);
