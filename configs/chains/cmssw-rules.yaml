description: Four rules of CMSSW that lose tracks in rare cases, or in wide trackers
shared:
  arc_length: false
  stable_approach: false
  extra_hits_advance: false
  vertex_tie_break: false
