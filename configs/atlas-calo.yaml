description: ATLAS topological clusters with all moments, with the defaults of ATLAS's GPU code
extends: detectors/atlas-calo
nodes:
  grow:
    inputs: {cells: cells}
  split:
    inputs: {clusters: grow}
  moments:
    inputs: {clusters: split}
  calo_validation:
    module: cluster_validation
    inputs: {clusters: moments}
store: [calo_clusters, calo_cells]
