description: CMS pixel tracks and vertices at the High-Luminosity LHC, with the cuts of CMSSW 13
extends: [detectors/cms-phase2, chains/pixel-tracking, chains/cmssw-quirks]
shared:
  min_hits: 4
  jump_forward: true
  far_forward: true
  z0_cut: 7.5
  doublet_pt_min: 0.85
  ideal_conditions: false
  chi2_form: constant
  chi2_coeff: [5]
  quadruplet_min_pt: 0.5
  quadruplet_max_tip: 0.3
