description: Three mistakes of CMSSW that the CMS pipelines keep, so that they can be compared with it
shared:
  signed_curvature: true
  charge_factor: false
  true_jacobians: false
