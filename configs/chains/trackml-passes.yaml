description: The cuts of chains/whole-tracker for detectors/trackml-tracker
extends: chains/whole-tracker
shared:
  pairs: # beside those of detectors/trackml, pairs that skip a layer
    b1_b3: {inner: b1, outer: b3, use: triplets}
    b2_b4: {inner: b2, outer: b4, use: triplets}
    b2_p2: {inner: b2, outer: p2, use: triplets}
    p1_p3: {inner: p1, outer: p3, use: triplets}
    p2_p4: {inner: p2, outer: p4, use: triplets}
    p3_p5: {inner: p3, outer: p5, use: triplets}
    p4_p6: {inner: p4, outer: p6, use: triplets}
    p5_p7: {inner: p5, outer: p7, use: triplets}
    b2_n2: {inner: b2, outer: n2, use: triplets}
    n1_n3: {inner: n1, outer: n3, use: triplets}
    n2_n4: {inner: n2, outer: n4, use: triplets}
    n3_n5: {inner: n3, outer: n5, use: triplets}
    n4_n6: {inner: n4, outer: n6, use: triplets}
    n5_n7: {inner: n5, outer: n7, use: triplets}
  # The windows hold helices from |z| < 18 cm.
  z0_cut: 20
  z_min:
    {b1_b2: -33, b2_b3: -38, b3_b4: -40, b1_b3: -27, b2_b4: -32, b1_p1: 9, b2_p1: 21, b3_p1: 33, b2_p2: 21}
  z_max:
    {b1_b2: 33, b2_b3: 38, b3_b4: 40, b1_b3: 27, b2_b4: 32, b1_n1: -9, b2_n1: -21, b3_n1: -33, b2_n2: -21}
  dr_max:
    {default: 3.6, b1_b2: 4.5, b2_b3: 4.9, b3_b4: 6, b1_p1: 7.5, b2_p1: 9.8, b3_p1: 6.2, b1_b3: 8.9, b2_b4: 10.5,
     b2_p2: 10.6, p1_p3: 6.1, p2_p4: 6.1, p3_p5: 6.1, p4_p6: 6.1, p5_p7: 6.1, b1_n1: 7.5, b2_n1: 9.8, b3_n1: 6.2,
     b2_n2: 10.6, n1_n3: 6.1, n2_n4: 6.1, n3_n5: 6.1, n4_n6: 6.1, n5_n7: 6.1}
  do_cluster_cut: false # the hits have no sizes
  # Following judges the seeds, so their own cuts are loose.
  material_per_cm: 0.005
  chi2_scale: 20
  triplet_min_pt: 0.14
  quadruplet_min_pt: 0.14
  triplet_max_zip: 20
  quadruplet_max_zip: 20
include: # each phi_cut is the turn of that pass's softest track
  pass1: # four layers above 0.45 GeV
    shared:
      <<: &stiff
        doublet_pt_min: 0.45
        max_curvature: 0.015
        align_pt: 0.9
        arc_length: false # such tracks hardly turn within the pixels
        dca_cut_inner: 0.05
        dca_cut_outer: 0.1
        do_shared_hit_cut: false # left to `resolve`
        phi_cut:
          {default: 260, b1_b2: 320, b2_b3: 340, b3_b4: 430, b1_p1: 530, b2_p1: 690, b3_p1: 440, b1_b3: 620,
           b2_b4: 740, b2_p2: 750, p1_p3: 440, p2_p4: 440, p3_p5: 440, p4_p6: 440, p5_p7: 440, b1_n1: 530,
           b2_n1: 690, b3_n1: 440, b2_n2: 750, n1_n3: 440, n2_n4: 440, n3_n5: 440, n4_n6: 440, n5_n7: 440}
      min_track_hits: 8
  pass2: # three layers, of which one may be skipped
    shared:
      <<: *stiff
      min_track_hits: 7
  pass3: # soft tracks, and those made away from the beam line
    shared:
      align_pt: 0.4
      pairs:
        {b1_b3: null, b2_b4: null, b2_p2: null, p1_p3: null, p2_p4: null, p3_p5: null, p4_p6: null, p5_p7: null,
         b2_n2: null, n1_n3: null, n2_n4: null, n3_n5: null, n4_n6: null, n5_n7: null}
      phi_cut:
        {default: 750, b1_b2: 920, b2_b3: 1020, b3_b4: 1310, b1_p1: 1550, b2_p1: 2070, b3_p1: 1340, b1_n1: 1550,
         b2_n1: 2070, b3_n1: 1340}
