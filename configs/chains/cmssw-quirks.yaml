description: Mistakes of CMSSW that the CMS pipelines keep, so that they can be compared with it
extends: chains/cmssw-rules
shared:
  signed_curvature: true
  charge_factor: false
  true_jacobians: false
