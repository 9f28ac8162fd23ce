description: Whole-tracker tracks and vertices, for a detector that gives layers, surfaces, pairs and b_field in shared
shared:
  arc_length: true
  stable_approach: true
  extra_hits_advance: true
  vertex_tie_break: true
include: # stiff tracks are cheap to find, and leave fewer hits to combine for the soft ones
  pass1:
    extends: chains/following-pass
    inputs: {previous: tracker}
    shared: {min_hits: 4, doublet_pt_min: 0.85}
  pass2:
    extends: chains/following-pass
    inputs: {previous: pass1_resolve}
    shared: {min_hits: 3, doublet_pt_min: 0.45, align_pt: 0.5}
  pass3:
    extends: chains/following-pass
    inputs: {previous: pass2_resolve}
    shared: {min_hits: 3, doublet_pt_min: 0.14, align_pt: 0.3, max_curvature: 0.045}
nodes:
  hits: {}
  tracker:
    inputs: {hits: hits}
  refit:
    inputs: {candidates: pass3_resolve, hits: hits}
  vertices:
    inputs: {tracks: refit}
  validation: # these two run only on events with truth
    inputs: {tracks: vertices}
  losses:
    inputs: {particles: validation}
store: [tracks, track_hits, vertices]
