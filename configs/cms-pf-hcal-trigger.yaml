description: CMS particle-flow clusters in the hadron calorimeter, with the trigger's 5 iterations
extends: cms-pf-hcal
nodes:
  pf_clusters:
    params: {max_iterations: 5}
