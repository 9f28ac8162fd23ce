description: ATLAS topological clusters to anti-kt jets, the pile-up density, missing ET and HT
extends: atlas-calo
nodes:
  jets:
    inputs: {rows: moments}
    params: {algorithm: antikt, radius: 0.4, min_pt: 5, pileup_removal: subtraction}
  pileup:
    inputs: {rows: moments}
  missing_et:
    inputs: {rows: moments}
  ht: # its sum_et is HT, and its met is MHT
    module: missing_et
    inputs: {rows: jets}
    params: {where: pt > 20 and abs(eta) < 2.8}
store: [calo_clusters, jets, jet_constituents, pileup, missing_et, ht]
