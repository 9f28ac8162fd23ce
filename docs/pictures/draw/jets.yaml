description: Jets of tracks, since only the tracker's simulator makes sprays of particles
extends: cms-pixel-hlt
shared: {where: quality == 6 and abs(eta) < 2.5}
nodes:
  hits:
    simulation: {pileup: 8, jets: 3, jet_particles: 14, jet_width: 0.17, jet_max_eta: 1.8}
  jets:
    inputs: {rows: vertices.tracks}
    params: {min_pt: 20, radius: 0.4}
  missing_et:
    inputs: {rows: vertices.tracks}
store: [tracks, jets, jet_constituents, missing_et]
