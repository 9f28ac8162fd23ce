description: CMS pixel tracks and vertices in heavy-ion collisions, with the cuts of CMSSW 13
extends: cms-pixel
shared:
  z0_cut: 10
  doublet_pt_min: 0
  ideal_conditions: false
  triplet_min_pt: 0
  triplet_max_tip: 0.1
  triplet_max_zip: 6
  quadruplet_min_pt: 0
  quadruplet_max_zip: 6
nodes:
  hits:
    simulation: # one central lead-lead collision
      pileup: 0
      signal_density: 1900
      mean_pt: 0.7
      pt_falloff: 10
