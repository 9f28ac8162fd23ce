description: The CMS pixel detector for the High-Luminosity LHC, with the pairs and windows of CMSSW 13
extends: simulation/cms-phase2
shared:
  b_field: 0.0114256972711507 # GeV/cm: 3.81 T
  radius_per_gev: 87.78       # cm; the doublet cut of CMSSW assumes 3.8 T
  relative_to_beam: true
  keep_order: true            # CMSSW breaks ties by the order of the hits
  material_per_cm: 0.00375    # 0.06 radiation lengths in 16 cm
  layers: # barrels, then disks at positive and at negative z
    b1: {shape: barrel, innermost: true, modules_per_ladder: 8} # as CMSSW has it; a ladder has 9
    b2: {shape: barrel}
    b3: {shape: barrel}
    b4: {shape: barrel, barrel_cuts: false} # CMSSW cuts on it as on a disk
    p1: {shape: disk}
    p2: {shape: disk}
    p3: {shape: disk}
    p4: {shape: disk}
    p5: {shape: disk}
    p6: {shape: disk}
    p7: {shape: disk}
    p8: {shape: disk}
    p9: {shape: disk}
    p10: {shape: disk}
    p11: {shape: disk}
    p12: {shape: disk}
    n1: {shape: disk}
    n2: {shape: disk}
    n3: {shape: disk}
    n4: {shape: disk}
    n5: {shape: disk}
    n6: {shape: disk}
    n7: {shape: disk}
    n8: {shape: disk}
    n9: {shape: disk}
    n10: {shape: disk}
    n11: {shape: disk}
    n12: {shape: disk}
  pairs:
    b1_b2: {inner: b1, outer: b2}
    b1_p1: {inner: b1, outer: p1}
    b1_n1: {inner: b1, outer: n1}
    b2_b3: {inner: b2, outer: b3}
    b2_p1: {inner: b2, outer: p1}
    b2_n1: {inner: b2, outer: n1}
    b3_b4: {inner: b3, outer: b4}
    b3_p1: {inner: b3, outer: p1}
    b3_n1: {inner: b3, outer: n1}
    p1_p2: {inner: p1, outer: p2}
    p2_p3: {inner: p2, outer: p3}
    p3_p4: {inner: p3, outer: p4}
    p4_p5: {inner: p4, outer: p5}
    p5_p6: {inner: p5, outer: p6}
    p6_p7: {inner: p6, outer: p7}
    p7_p8: {inner: p7, outer: p8}
    n1_n2: {inner: n1, outer: n2}
    n2_n3: {inner: n2, outer: n3}
    n3_n4: {inner: n3, outer: n4}
    n4_n5: {inner: n4, outer: n5}
    n5_n6: {inner: n5, outer: n6}
    n6_n7: {inner: n6, outer: n7}
    n7_n8: {inner: n7, outer: n8}
    b1_b3: {inner: b1, outer: b3}
    b1_p2: {inner: b1, outer: p2}
    b1_n2: {inner: b1, outer: n2}
    b1_p3: {inner: b1, outer: p3}
    b1_n3: {inner: b1, outer: n3}
    b2_b4: {inner: b2, outer: b4}
    b2_p2: {inner: b2, outer: p2}
    b2_n2: {inner: b2, outer: n2}
    b2_p3: {inner: b2, outer: p3}
    b2_n3: {inner: b2, outer: n3}
    p8_p9: {inner: p8, outer: p9, starts: never, group: far_forward}
    p9_p10: {inner: p9, outer: p10, starts: never, group: far_forward}
    p10_p11: {inner: p10, outer: p11, starts: never, group: far_forward}
    p11_p12: {inner: p11, outer: p12, starts: never, group: far_forward}
    n8_n9: {inner: n8, outer: n9, starts: never, group: far_forward}
    n9_n10: {inner: n9, outer: n10, starts: never, group: far_forward}
    n10_n11: {inner: n10, outer: n11, starts: never, group: far_forward}
    n11_n12: {inner: n11, outer: n12, starts: never, group: far_forward}
    p1_p3: {inner: p1, outer: p3, starts: never, group: jump_forward}
    p2_p4: {inner: p2, outer: p4, starts: never, group: jump_forward}
    p3_p5: {inner: p3, outer: p5, starts: never, group: jump_forward}
    p4_p6: {inner: p4, outer: p6, starts: never, group: jump_forward}
    p5_p7: {inner: p5, outer: p7, starts: never, group: jump_forward}
    p6_p8: {inner: p6, outer: p8, starts: never, group: jump_forward}
    p7_p9: {inner: p7, outer: p9, starts: never, group: jump_forward}
    n1_n3: {inner: n1, outer: n3, starts: never, group: jump_forward}
    n2_n4: {inner: n2, outer: n4, starts: never, group: jump_forward}
    n3_n5: {inner: n3, outer: n5, starts: never, group: jump_forward}
    n4_n6: {inner: n4, outer: n6, starts: never, group: jump_forward}
    n5_n7: {inner: n5, outer: n7, starts: never, group: jump_forward}
    n6_n8: {inner: n6, outer: n8, starts: never, group: jump_forward}
    n7_n9: {inner: n7, outer: n9, starts: never, group: jump_forward}
  phi_cut:
    {default: 522, b2_b3: 626, b2_p1: 730, b2_n1: 730, b3_b4: 626, b3_p1: 730, b3_n1: 730,
     b2_p2: 730, b2_n2: 730, b2_p3: 730, b2_n3: 730, p8_p9: 730, p9_p10: 730, p10_p11: 730,
     p11_p12: 730, n8_n9: 730, n9_n10: 730, n10_n11: 730, n11_n12: 730, p1_p3: 730, p2_p4: 730,
     p3_p5: 730, p4_p6: 730, p5_p7: 730, p6_p8: 730}
  z_min:
    {b1_b2: -16, b1_p1: 4, b1_n1: -22, b2_b3: -17, b2_p1: 6, b2_n1: -22, b3_b4: -18, b3_p1: 11,
     b3_n1: -22, p1_p2: 23, p2_p3: 30, p3_p4: 39, p4_p5: 50, p5_p6: 65, p6_p7: 82, p7_p8: 109,
     n1_n2: -28, n2_n3: -35, n3_n4: -44, n4_n5: -55, n5_n6: -70, n6_n7: -87, n7_n8: -113,
     b1_b3: -16, b1_p2: 7, b1_n2: -22, b1_p3: 11, b1_n3: -22, b2_b4: -17, b2_p2: 9, b2_n2: -22,
     b2_p3: 13, b2_n3: -22, p8_p9: 137, p9_p10: 173, p10_p11: 199, p11_p12: 229, n8_n9: -142,
     n9_n10: -177, n10_n11: -203, n11_n12: -233, p1_p3: 23, p2_p4: 30, p3_p5: 39, p4_p6: 50,
     p5_p7: 65, p6_p8: 82, p7_p9: 109, n1_n3: -28, n2_n4: -35, n3_n5: -44, n4_n6: -55, n5_n7: -70,
     n6_n8: -87, n7_n9: -113}
  z_max:
    {b1_b2: 17, b1_p1: 22, b1_n1: -4, b2_b3: 17, b2_p1: 22, b2_n1: -6, b3_b4: 18, b3_p1: 22,
     b3_n1: -11, p1_p2: 28, p2_p3: 35, p3_p4: 44, p4_p5: 55, p5_p6: 70, p6_p7: 87, p7_p8: 113,
     n1_n2: -23, n2_n3: -30, n3_n4: -39, n4_n5: -50, n5_n6: -65, n6_n7: -82, n7_n8: -109,
     b1_b3: 17, b1_p2: 22, b1_n2: -7, b1_p3: 22, b1_n3: -10, b2_b4: 17, b2_p2: 22, b2_n2: -9,
     b2_p3: 22, b2_n3: -13, p8_p9: 142, p9_p10: 177, p10_p11: 203, p11_p12: 233, n8_n9: -137,
     n9_n10: -173, n10_n11: -199, n11_n12: -229, p1_p3: 28, p2_p4: 35, p3_p5: 44, p4_p6: 55,
     p5_p7: 70, p6_p8: 87, p7_p9: 113, n1_n3: -23, n2_n4: -30, n3_n5: -39, n4_n6: -50, n5_n7: -65,
     n6_n8: -82, n7_n9: -109}
  dr_max:
    {default: 5, b2_b3: 7, b2_p1: 8, b2_n1: 8, b3_b4: 7, b3_p1: 7, b3_n1: 7, p1_p2: 6, p2_p3: 6,
     p3_p4: 6, p4_p5: 6, p6_p7: 6, n1_n2: 6, n2_n3: 6, n3_n4: 6, n4_n5: 6, n6_n7: 6, b2_p2: 8,
     b2_n2: 8, b2_p3: 8, b2_n3: 8, p8_p9: 6, n8_n9: 6, p1_p3: 9, p2_p4: 9, p3_p5: 9, p4_p6: 8,
     p5_p7: 8, p6_p8: 8, p7_p9: 11, n1_n3: 9, n2_n4: 9, n3_n5: 9, n4_n6: 8, n5_n7: 8, n6_n8: 8,
     n7_n9: 11}
  min_size:
    {default: 0, b1_p1: 25, b1_n1: 25, b2_p1: 15, b2_n1: 15, b1_p2: 25, b1_n2: 25, b1_p3: 25,
     b1_n3: 25, b2_p2: 15, b2_n2: 15, b2_p3: 15, b2_n3: 15}
  max_dsize: {default: 10, b1_b2: 12, b1_b3: 12}
  size_per_slope: 15.2 # CMSSW keeps the value of the Phase-1 sensors
