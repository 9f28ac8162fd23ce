description: ATLAS's moments for clusters that you bring, as a table `members`
extends: detectors/atlas-calo
nodes:
  members:
    optional: true # an event that it does not list has no clusters
  kinematics:
    inputs: {cells: cells, clusters: members, members: members.calo_cells}
  moments:
    inputs: {clusters: kinematics}
store: [moments, moments.calo_cells]
