description: The CMS pixel detector from 2017 on, with the layer pairs and windows of CMSSW
extends: simulation/cms-phase1
shared:
  b_field: 0.0114256972711507 # GeV/cm: 3.81 T
  radius_per_gev: 87.78       # cm; the doublet cut of CMSSW assumes 3.8 T
  beam_spot: [0, 0, 0.00005]
  relative_to_beam: true
  keep_order: true            # CMSSW breaks ties by the order of the hits
  material_per_cm: 0.00375    # 0.06 radiation lengths in 16 cm
  layers: # barrels, then disks at positive and at negative z
    b1: {shape: barrel, innermost: true, modules_per_ladder: 8}
    b2: {shape: barrel}
    b3: {shape: barrel}
    b4: {shape: barrel}
    p1: {shape: disk}
    p2: {shape: disk}
    p3: {shape: disk}
    n1: {shape: disk}
    n2: {shape: disk}
    n3: {shape: disk}
  pairs:
    b1_b2: {inner: b1, outer: b2}
    b1_p1: {inner: b1, outer: p1}
    b1_n1: {inner: b1, outer: n1}
    b2_b3: {inner: b2, outer: b3, starts: triplets}
    b2_p1: {inner: b2, outer: p1, starts: triplets}
    b2_n1: {inner: b2, outer: n1, starts: triplets}
    p1_p2: {inner: p1, outer: p2, starts: triplets}
    n1_n2: {inner: n1, outer: n2, starts: triplets}
    b3_b4: {inner: b3, outer: b4, starts: never}
    b3_p1: {inner: b3, outer: p1, starts: never}
    b3_n1: {inner: b3, outer: n1, starts: never}
    p2_p3: {inner: p2, outer: p3, starts: never}
    n2_n3: {inner: n2, outer: n3, starts: never}
    b1_b3: {inner: b1, outer: b3, use: triplets}
    b2_b4: {inner: b2, outer: b4, use: triplets}
    b1_p2: {inner: b1, outer: p2, use: triplets, group: jump_forward}
    b1_n2: {inner: b1, outer: n2, use: triplets, group: jump_forward}
    p1_p3: {inner: p1, outer: p3, use: triplets, group: jump_forward}
    n1_n3: {inner: n1, outer: n3, use: triplets, group: jump_forward}
  phi_cut:
    {default: 522, b1_p1: 730, b1_n1: 730, b2_p1: 626, b2_n1: 626, b3_b4: 626, b3_p1: 626, b3_n1: 626}
  z_min:
    {default: -70, b1_b2: -20, b1_b3: -20, b2_b3: -22, b2_b4: -22, b3_b4: -22,
     b1_p1: 0, b1_p2: 0, b2_p1: 10, b3_p1: 15, b1_n1: -30, b1_n2: -30, b2_n1: -30, b3_n1: -30}
  z_max:
    {default: 70, b1_b2: 20, b1_b3: 20, b2_b3: 22, b2_b4: 22, b3_b4: 22,
     b1_p1: 30, b1_p2: 30, b2_p1: 30, b3_p1: 30, b1_n1: 0, b1_n2: 0, b2_n1: -10, b3_n1: -15}
  dr_max:
    {default: 20, b1_p1: 9, b1_n1: 9, b1_p2: 9, b1_n2: 9, b2_p1: 7, b2_n1: 7, b3_p1: 6, b3_n1: 6,
     p1_p2: 5, n1_n2: 5, p2_p3: 5, n2_n3: 5, p1_p3: 9, n1_n3: 9}
  min_size: {default: 0, b1_p1: 36, b1_n1: 36, b1_p2: 36, b1_n2: 36, b2_p1: 28, b2_n1: 28}
  max_dsize: {default: 20, b1_b2: 28, b1_b3: 28}
  size_per_slope: 15.2 # 8 times 285 um of thickness over 150 um of pitch
