description: One pass of chains/whole-tracker. It seeds in the hits that the node `previous` has left
nodes:
  unused_hits:
    inputs: {after: previous}
  phi_bins:
    inputs: {hits: unused_hits}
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
  follow:
    inputs: {seeds: selection}
  resolve:
    inputs: {candidates: follow}
