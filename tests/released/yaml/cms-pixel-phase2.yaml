description: CMS pixel tracks and vertices at the High-Luminosity LHC, with the cuts of CMSSW 13
work_limit: 4000000000
shared:
  b_field: 0.0114256972711507
  radius_per_gev: 87.78
  relative_to_beam: true
  keep_order: true
  material_per_cm: 0.00375
  layers:
    b1: {shape: barrel, innermost: true, modules_per_ladder: 8}
    b2: {shape: barrel}
    b3: {shape: barrel}
    b4: {shape: barrel, barrel_cuts: false}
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
  phi_cut: {default: 522, b2_b3: 626, b2_p1: 730, b2_n1: 730, b3_b4: 626, b3_p1: 730, b3_n1: 730, b2_p2: 730,
    b2_n2: 730, b2_p3: 730, b2_n3: 730, p8_p9: 730, p9_p10: 730, p10_p11: 730, p11_p12: 730, n8_n9: 730,
    n9_n10: 730, n10_n11: 730, n11_n12: 730, p1_p3: 730, p2_p4: 730, p3_p5: 730, p4_p6: 730, p5_p7: 730,
    p6_p8: 730}
  z_min: {b1_b2: -16, b1_p1: 4, b1_n1: -22, b2_b3: -17, b2_p1: 6, b2_n1: -22, b3_b4: -18, b3_p1: 11, b3_n1: -22,
    p1_p2: 23, p2_p3: 30, p3_p4: 39, p4_p5: 50, p5_p6: 65, p6_p7: 82, p7_p8: 109, n1_n2: -28, n2_n3: -35,
    n3_n4: -44, n4_n5: -55, n5_n6: -70, n6_n7: -87, n7_n8: -113, b1_b3: -16, b1_p2: 7, b1_n2: -22, b1_p3: 11,
    b1_n3: -22, b2_b4: -17, b2_p2: 9, b2_n2: -22, b2_p3: 13, b2_n3: -22, p8_p9: 137, p9_p10: 173, p10_p11: 199,
    p11_p12: 229, n8_n9: -142, n9_n10: -177, n10_n11: -203, n11_n12: -233, p1_p3: 23, p2_p4: 30, p3_p5: 39,
    p4_p6: 50, p5_p7: 65, p6_p8: 82, p7_p9: 109, n1_n3: -28, n2_n4: -35, n3_n5: -44, n4_n6: -55, n5_n7: -70,
    n6_n8: -87, n7_n9: -113}
  z_max: {b1_b2: 17, b1_p1: 22, b1_n1: -4, b2_b3: 17, b2_p1: 22, b2_n1: -6, b3_b4: 18, b3_p1: 22, b3_n1: -11,
    p1_p2: 28, p2_p3: 35, p3_p4: 44, p4_p5: 55, p5_p6: 70, p6_p7: 87, p7_p8: 113, n1_n2: -23, n2_n3: -30,
    n3_n4: -39, n4_n5: -50, n5_n6: -65, n6_n7: -82, n7_n8: -109, b1_b3: 17, b1_p2: 22, b1_n2: -7, b1_p3: 22,
    b1_n3: -10, b2_b4: 17, b2_p2: 22, b2_n2: -9, b2_p3: 22, b2_n3: -13, p8_p9: 142, p9_p10: 177, p10_p11: 203,
    p11_p12: 233, n8_n9: -137, n9_n10: -173, n10_n11: -199, n11_n12: -229, p1_p3: 28, p2_p4: 35, p3_p5: 44,
    p4_p6: 55, p5_p7: 70, p6_p8: 87, p7_p9: 113, n1_n3: -23, n2_n4: -30, n3_n5: -39, n4_n6: -50, n5_n7: -65,
    n6_n8: -82, n7_n9: -109}
  dr_max: {default: 5, b2_b3: 7, b2_p1: 8, b2_n1: 8, b3_b4: 7, b3_p1: 7, b3_n1: 7, p1_p2: 6, p2_p3: 6,
    p3_p4: 6, p4_p5: 6, p6_p7: 6, n1_n2: 6, n2_n3: 6, n3_n4: 6, n4_n5: 6, n6_n7: 6, b2_p2: 8, b2_n2: 8,
    b2_p3: 8, b2_n3: 8, p8_p9: 6, n8_n9: 6, p1_p3: 9, p2_p4: 9, p3_p5: 9, p4_p6: 8, p5_p7: 8, p6_p8: 8,
    p7_p9: 11, n1_n3: 9, n2_n4: 9, n3_n5: 9, n4_n6: 8, n5_n7: 8, n6_n8: 8, n7_n9: 11}
  min_size: {default: 0, b1_p1: 25, b1_n1: 25, b2_p1: 15, b2_n1: 15, b1_p2: 25, b1_n2: 25, b1_p3: 25,
    b1_n3: 25, b2_p2: 15, b2_n2: 15, b2_p3: 15, b2_n3: 15}
  max_dsize: {default: 10, b1_b2: 12, b1_b3: 12}
  size_per_slope: 15.2
  signed_curvature: true
  charge_factor: false
  true_jacobians: false
  min_hits: 4
  jump_forward: true
  far_forward: true
  z0_cut: 7.5
  doublet_pt_min: 0.85
  ideal_conditions: false
  chi2_form: constant
  chi2_coeff: [5]
  quadruplet_min_pt: 0.5
  quadruplet_max_tip: 0.3
nodes:
  hits:
    module: hits
    params:
      beam_spot: [0, 0, 0]
    simulation:
      barrels:
        b1: {radius: 3.0, stagger: 0.15, ladders: 12, modules: 9, spacing: 4.45, width: 1.68, length: 4.345}
        b2: {radius: 6.1, stagger: 0.2, ladders: 24, modules: 9, spacing: 4.45, width: 1.68, length: 4.345}
        b3: {radius: 10.4, stagger: 0.2, ladders: 20, modules: 9, spacing: 4.45, width: 3.38, length: 4.345}
        b4: {radius: 14.6, stagger: 0.2, ladders: 28, modules: 9, spacing: 4.45, width: 3.38, length: 4.345}
      rings:
        small1: {radius: 5.2, modules: 20, z_offset: -0.4, stagger: 0.2, width: 1.68, length: 4.345}
        small2: {radius: 8.3, modules: 32, z_offset: 0.4, stagger: 0.2, width: 1.68, length: 4.345}
        small3: {radius: 11.4, modules: 24, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        small4: {radius: 14.0, modules: 32, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large1: {radius: 8.5, modules: 20, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large2: {radius: 12.3, modules: 28, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large3: {radius: 16.2, modules: 36, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large4: {radius: 20.0, modules: 44, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large5: {radius: 23.3, modules: 48, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
      disks:
        p1: {z: 25.5, rings: [small1, small2, small3, small4]}
        p2: {z: 32.5, rings: [small1, small2, small3, small4]}
        p3: {z: 41.5, rings: [small1, small2, small3, small4]}
        p4: {z: 52.5, rings: [small1, small2, small3, small4]}
        p5: {z: 67.5, rings: [small1, small2, small3, small4]}
        p6: {z: 84.5, rings: [small1, small2, small3, small4]}
        p7: {z: 111, rings: [small1, small2, small3, small4]}
        p8: {z: 139.5, rings: [small1, small2, small3, small4]}
        p9: {z: 175, rings: [large1, large2, large3, large4, large5]}
        p10: {z: 201, rings: [large1, large2, large3, large4, large5]}
        p11: {z: 231, rings: [large1, large2, large3, large4, large5]}
        p12: {z: 265, rings: [large1, large2, large3, large4, large5]}
        n1: {z: -25.5, rings: [small1, small2, small3, small4]}
        n2: {z: -32.5, rings: [small1, small2, small3, small4]}
        n3: {z: -41.5, rings: [small1, small2, small3, small4]}
        n4: {z: -52.5, rings: [small1, small2, small3, small4]}
        n5: {z: -67.5, rings: [small1, small2, small3, small4]}
        n6: {z: -84.5, rings: [small1, small2, small3, small4]}
        n7: {z: -111, rings: [small1, small2, small3, small4]}
        n8: {z: -139.5, rings: [small1, small2, small3, small4]}
        n9: {z: -175, rings: [large1, large2, large3, large4, large5]}
        n10: {z: -201, rings: [large1, large2, large3, large4, large5]}
        n11: {z: -231, rings: [large1, large2, large3, large4, large5]}
        n12: {z: -265, rings: [large1, large2, large3, large4, large5]}
      sensor_material: 0.014
      beam_pipe_radius: 2.2
      beam_pipe_material: 0.0023
      sensor_thickness: 0.015
      pitch_x: 0.0025
      pitch_y: 0.01
      charge_per_cm: 8e5
      resolution_x: 0.0005
      resolution_y: 0.0012
      hit_efficiency: 0.99
      noise_per_hit: 0.25
      secondaries_per_hit: 0.16
      secondary_pt: 0.25
      secondary_spread: 0.3
      beam_sigma_xy: 0.0015
      beam_sigma_z: 4
      pileup: 200
      pileup_density: 7
      signal_density: 14
      generated_max_eta: 4.2
      generated_min_pt: 0.04
      mean_pt: 0.56
      pt_falloff: 5
      jets: 6
      jet_particles: 11
      jet_particle_pt: 4
      jet_width: 0.12
      jet_max_eta: 2
  phi_bins:
    module: phi_bins
    inputs:
      hits: hits
    params:
      phi_bins: 256
  doublets:
    module: doublets
    inputs:
      hits: phi_bins
    params:
      do_z0_cut: true
      do_pt_cut: true
      do_cluster_cut: true
      max_dsize_predicted: 20
  links:
    module: links
    inputs:
      doublets: doublets
    params:
      align_pt: 0.9
      theta_cut_barrel: 0.002
      theta_cut_forward: 0.003
      max_curvature: 0.0328407225
      dca_cut_inner: 0.15
      dca_cut_outer: 0.25
  fishbone:
    module: fishbone
    inputs:
      doublets: links
    params:
      fishbone_rule: v13
      fishbone_cos2: 0.99999
  ntuplets:
    module: ntuplets
    inputs:
      doublets: fishbone
    params:
      max_fishbone_hits: 2
  fit:
    module: fit
    inputs:
      ntuplets: ntuplets
    params:
      max_fit_hits: 6
      fit_rule: v13
      scattering_factor: 0.7
      scattering_max_pt: 20
  selection:
    module: selection
    inputs:
      ntuplets: fit
    params:
      selection_rule: v13
      min_quality: loose
      chi2_scale: 8
      chi2_max_pt: 10
      triplet_min_pt: 0.5
      triplet_max_tip: 0.3
      triplet_max_zip: 12
      quadruplet_max_zip: 12
      duplicate_nsigma2: 25
      dup_pass_through: false
      do_shared_hit_cut: true
      sharing_max_layers: 10
      simple_triplet_cleaner: true
  vertices:
    module: vertices
    inputs:
      tracks: selection
    params:
      vertex_min_layers: 4
      vertex_pt_min: 0.5
      vertex_pt_max: 75
      vertex_eps: 0.07
      vertex_chi2_max: 9
      vertex_err_max: 0.01
      vertex_min_neighbours: 2
      vertex_first_fit_chi2: 50
      vertex_split_min_ndof: 4
      vertex_split_chi2: 9
      vertex_split_iterations: 20
      vertex_split_separation: 4
      vertex_final_fit_chi2: 5000
  usage:
    module: usage
    inputs:
      ntuplets: selection.ntuplets
  validation:
    module: validation
    inputs:
      tracks: vertices.tracks
    params:
      reference_min_pt: 0.9
      reference_max_eta: 2.5
      reference_max_radius: .inf
      reference_min_layers: 3
      reference_min_hits: 0
      reference_secondaries: false
      track_min_quality: high_purity
      track_min_hits: 0
      track_min_pt: 0
      track_max_eta: .inf
      matching: auto
      match_min_share: 0.75
      match_max_dphi: 0.01
      match_max_deta: 0.01
      match_max_dz: 0.1
      match_max_dpt: 0.3
      outlier_pull: 10
      true_vertex_min_particles: 3
      vertex_match_max_dz: 0.03
      pt_edges: [0, 0.3, 0.5, 0.7, 0.9, 1.2, 1.5, 2, 3, 5, 10, 20, 100]
      eta_edges: [-3, -2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3]
      phi_edges: [-3.15, -2.1, -1.05, 0, 1.05, 2.1, 3.15]
  losses:
    module: losses
    inputs:
      particles: validation
store: [vertices.tracks, vertices.track_hits, vertices.vertices]
