description: CMS particle-flow clusters in the electromagnetic calorimeter
extends: detectors/cms-ecal
nodes:
  pf_topo:
    inputs: {rechits: rechits}
  pf_clusters:
    inputs: {topos: pf_topo}
  pf_validation:
    module: cluster_validation
    inputs: {clusters: pf_clusters}
    params: {match_radius: 0.05, shower_isolation: 0.2}
store: [pf_clusters, pf_fractions]
