description: CMS pixel tracks, ATLAS topological clusters and CMS particle-flow clusters in one graph
# Bind each source: -g hits=DIR -i hits=PATH, and the same for `cells` and `rechits`.
extends: [cms-pixel, atlas-calo, cms-pf-hcal]
store:
  - tracks
  - track_hits
  - vertices
  - calo_clusters
  - calo_cells
  - multi_depth.pf_clusters
  - multi_depth.pf_fractions
  - pf_multi_depth
