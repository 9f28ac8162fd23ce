description: CMS pixel tracks and vertices as in CMSSW 11_2 and pixeltrack-standalone
extends: cms-pixel
shared:
  min_hits: 3
  jump_forward: true
  phi_bins: 128
  fishbone_rule: v11_2
  fit_rule: v11_2
  max_fit_hits: 4
  selection_rule: v11_2
  chi2_form: cubic
  chi2_coeff: [0.68177776, 0.74609577, -0.08035491, 0.00315399]
  chi2_scale: 30
  vertex_pt_max: .inf
