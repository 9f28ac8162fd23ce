description: CMS particle-flow clusters in the hadron calorimeter, as offline in Run 3
extends: detectors/cms-hcal
nodes:
  pf_topo:
    inputs: {rechits: rechits}
  pf_clusters:
    inputs: {topos: pf_topo}
  multi_depth:
    inputs: {clusters: pf_clusters}
  pf_validation:
    module: cluster_validation
    inputs: {clusters: multi_depth}
# Clusters and fractions as multi_depth hands them on, with its labels.
store: [multi_depth.pf_clusters, multi_depth.pf_fractions, pf_multi_depth]
