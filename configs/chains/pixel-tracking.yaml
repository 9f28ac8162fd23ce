description: Pixel tracks and vertices, for a detector that gives layers, pairs and b_field in shared
shared: # without these, the modules follow chains/cmssw-rules
  arc_length: true
  stable_approach: true
  extra_hits_advance: true
  vertex_tie_break: true
nodes:
  hits: {}
  phi_bins:
    inputs: {hits: hits}
  doublets:
    inputs: {hits: phi_bins}
  links:
    inputs: {doublets: doublets}
  fishbone:
    inputs: {doublets: links}
  ntuplets:
    inputs: {doublets: fishbone}
  fit:
    inputs: {ntuplets: ntuplets}
  selection:
    inputs: {ntuplets: fit}
  vertices:
    inputs: {tracks: selection}
  usage:
    inputs: {ntuplets: selection}
  validation: # these two run only on events with truth
    inputs: {tracks: vertices}
  losses:
    inputs: {particles: validation}
store: [tracks, track_hits, vertices]
