description: ATLAS topological clusters as in offline production, with the time cut
extends: atlas-calo
nodes:
  grow:
    params:
      time_cut: true
      time_cut_excludes_cell: true
      time_cut_spares_significant: true
      et_cut: 0
  split:
    params: {abs_energy: false}
  moments:
    params: {abs_energy: false}
