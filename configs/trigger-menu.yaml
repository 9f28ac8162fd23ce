description: A trigger menu over all three chains, on simulated events; needs no option
# The cheapest chain sees every event, and each dearer one only those that a filter lets through.
# The three simulators know nothing of each other, so the rates show the method and no physics.
extends: [cms-pf-hcal, atlas-jets, cms-pixel-hlt]
simulate: 40
nodes:
  # First level: jets in the hadron calorimeter.
  hcal_jets:
    module: jets
    inputs: {rows: multi_depth}
    params: {min_pt: 20}
  seed:
    module: filter
    inputs: {rows: hcal_jets}
    params: {where: pt > seed_pt, constants: {seed_pt: 90}}

  # Second level: topological clusters, their jets and missing ET.
  cells: {when: seed}
  single_jet:
    module: filter
    inputs: {rows: jets}
    params: {where: pt_subtracted > jet_pt, constants: {jet_pt: 150}}
  two_jets:
    module: filter
    inputs: {rows: jets}
    params: {where: pt_subtracted > 50 and abs(eta) < 2.5, min_rows: 2}
  large_met:
    module: filter
    inputs: {rows: missing_et}
    params: {where: met > 160}
  large_ht:
    module: filter
    inputs: {rows: ht}
    params: {where: sum_et > 350}

  # Third level: tracks, to confirm two jets that are too soft to keep as they are.
  hits: {when: two_jets}
  track_jets:
    module: jets
    inputs: {rows: vertices.tracks}
    params: {where: quality >= 6 and vertex == 0, mass: 0.13957, min_pt: 20}
  two_track_jets:
    module: filter
    inputs: {rows: track_jets}
    params: {where: pt > 45, min_rows: 2}

  # A filter is a path already; a decision combines filters, or prescales one.
  confirmed_jets:
    module: decision
    params: {accept: two_jets and two_track_jets}
  prescaled_seed:
    module: decision
    params: {accept: seed, prescale: 10}
  zero_bias:
    module: decision
    params: {prescale: 20}
  menu:
    module: decision
    params:
      accept: [single_jet, large_met, large_ht, confirmed_jets, prescaled_seed, zero_bias]
      input_rate: 100000
store:
  - {table: jets, when: menu}
  - {table: hcal_jets, when: menu}
  - {table: track_jets, when: menu}
  - {table: missing_et, when: menu}
  - {table: ht, when: menu}
  - {table: tracks, when: menu}
