// The lists of neighbours that a node makes for its kernels.
#pragma once

#include "kernels/calo/neighbours.h"
#include "modules/calo/geometry.h"

// Sets of kinds, a bit for each.
enum {
  IN_PHI = 1 << PREV_IN_PHI | 1 << NEXT_IN_PHI,
  FACES_2D = IN_PHI | 1 << PREV_IN_ETA | 1 << NEXT_IN_ETA,
  ALL_2D = FACES_2D | 1 << CORNERS_2D,
  UP_AND_DOWN = 1 << PREV_IN_SAMP | 1 << NEXT_IN_SAMP,
  ALL_3D = ALL_2D | UP_AND_DOWN | 1 << PREV_SUB_DET | 1 << NEXT_SUB_DET,
  ALL_3D_WITH_CORNERS = ALL_3D | 1 << CORNERS_3D,
  SUPER_3D = ALL_3D | 1 << PREV_SUPER_CALO | 1 << NEXT_SUPER_CALO,
};

// The parameters that choose neighbours, for a struct with fields of these names.
// clang-format off
#define NEIGHBOUR_PARAMS(Struct, restrict_ps_default) \
  {CHOICE_PARAM(Struct, neighbours, "super3D", \
         "The kinds of link that make cells neighbours"), \
   .choices = "prevInPhi nextInPhi prevInEta nextInEta corners2D prevInSamp nextInSamp " \
              "prevSubDet nextSubDet corners3D prevSuperCalo nextSuperCalo " \
              "faces2D all2D upAndDown all3D all3DwithCorners super3D"}, \
  {PARAM(Struct, restrict_ps, restrict_ps_default, "", \
         "A presampler cell recruits only the cells behind it")}, \
  {PARAM(Struct, restrict_forward, "false", "", \
         "A forward cell recruits only the cells behind it")}
// clang-format on

uint32_t chosen_kinds(RfInts neighbours);

// These are for prepare(). The steps are where kernels read them.
bool neighbours_are_mutual(RfSetup *setup, uint32_t kinds);
NeighbourSteps constant_steps(RfSetup *setup, const Neighbours *host);
NeighbourSteps neighbours_of_kinds(RfSetup *setup, uint32_t kinds);
NeighbourSteps reversed_neighbours_of_kinds(RfSetup *setup, uint32_t kinds);
// The chosen kinds, less what the restrictions forbid.
NeighbourSteps spreading_neighbours(RfSetup *setup, uint32_t kinds, bool restrict_ps,
                                    bool restrict_forward);
