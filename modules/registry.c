#include "modules/registry.h"

// In the order of `recoflow modules`.
// clang-format off
#define MODULES(MODULE) \
  /* Tracking */ \
  MODULE(hits_module) \
  MODULE(phi_bins_module) \
  MODULE(doublets_module) \
  MODULE(links_module) \
  MODULE(fishbone_module) \
  MODULE(ntuplets_module) \
  MODULE(late_fishbone_module) \
  MODULE(fit_module) \
  MODULE(selection_module) \
  MODULE(vertices_module) \
  MODULE(usage_module) \
  /* Whole-tracker tracks */ \
  MODULE(tracker_module) \
  MODULE(unused_hits_module) \
  MODULE(follow_module) \
  MODULE(resolve_module) \
  MODULE(refit_module) \
  /* From fired pixels or raw data to hits */ \
  MODULE(pixels_module) \
  MODULE(raw_module) \
  MODULE(unpacking_module) \
  MODULE(calibration_module) \
  MODULE(pixel_clusters_module) \
  MODULE(hit_positions_module) \
  /* Calorimeter clusters */ \
  MODULE(cells_module) \
  MODULE(grow_module) \
  MODULE(split_module) \
  MODULE(moments_module) \
  MODULE(members_module) \
  MODULE(kinematics_module) \
  /* Particle flow */ \
  MODULE(rechits_module) MODULE(pf_topo_module) MODULE(pf_clusters_module) \
  MODULE(multi_depth_module) \
  /* Jets */ \
  MODULE(jets_module) \
  MODULE(pileup_module) \
  MODULE(missing_et_module) \
  /* Validation */ \
  MODULE(validation_module) \
  MODULE(losses_module) \
  MODULE(cluster_validation_module) \
  /* Any chain */ \
  MODULE(table_module) \
  MODULE(define_module) \
  MODULE(select_module) \
  MODULE(pairs_module) \
  MODULE(match_module) \
  MODULE(cone_module) \
  MODULE(surface_module) \
  MODULE(observables_module) \
  MODULE(filter_module) \
  MODULE(decision_module)

// clang-format on

#define DECLARE(module) extern const RfModule module;
#define POINT_TO(module) &(module),
MODULES(DECLARE)
static const RfModule *const modules[] = {MODULES(POINT_TO) NULL};
const RfPlugin builtin_modules = {RF_PLUGIN_ABI, "recoflow", RECOFLOW_VERSION, RF_TARGETS, modules};
