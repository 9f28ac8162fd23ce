description: CMS pixel tracks, ATLAS topological clusters and CMS particle-flow clusters in one graph
work_limit: 4000000000
shared:
  b_field: 0.0114256972711507
  radius_per_gev: 87.78
  beam_spot: [0, 0, 0.00005]
  relative_to_beam: true
  keep_order: true
  material_per_cm: 0.00375
  layers:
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
  phi_cut: {default: 522, b1_p1: 730, b1_n1: 730, b2_p1: 626, b2_n1: 626, b3_b4: 626, b3_p1: 626, b3_n1: 626}
  z_min: {default: -70, b1_b2: -20, b1_b3: -20, b2_b3: -22, b2_b4: -22, b3_b4: -22, b1_p1: 0, b1_p2: 0,
    b2_p1: 10, b3_p1: 15, b1_n1: -30, b1_n2: -30, b2_n1: -30, b3_n1: -30}
  z_max: {default: 70, b1_b2: 20, b1_b3: 20, b2_b3: 22, b2_b4: 22, b3_b4: 22, b1_p1: 30, b1_p2: 30, b2_p1: 30,
    b3_p1: 30, b1_n1: 0, b1_n2: 0, b2_n1: -10, b3_n1: -15}
  dr_max: {default: 20, b1_p1: 9, b1_n1: 9, b1_p2: 9, b1_n2: 9, b2_p1: 7, b2_n1: 7, b3_p1: 6, b3_n1: 6,
    p1_p2: 5, n1_n2: 5, p2_p3: 5, n2_n3: 5, p1_p3: 9, n1_n3: 9}
  min_size: {default: 0, b1_p1: 36, b1_n1: 36, b1_p2: 36, b1_n2: 36, b2_p1: 28, b2_n1: 28}
  max_dsize: {default: 20, b1_b2: 28, b1_b3: 28}
  size_per_slope: 15.2
  signed_curvature: true
  charge_factor: false
  true_jacobians: false
  min_hits: 4
  subcalorimeters:
    LAREM: {}
    LARHEC: {}
    LARFCAL: {}
    TILE: {tile: true}
  samplings:
    PreSamplerB: {number: 0, subcalorimeter: LAREM, barrel: true, presampler: true}
    EMB1: {number: 1, subcalorimeter: LAREM, barrel: true, em: true}
    EMB2: {number: 2, subcalorimeter: LAREM, barrel: true, em: true, crosstalk_eta: .inf}
    EMB3: {number: 3, subcalorimeter: LAREM, barrel: true, em: true}
    PreSamplerE: {number: 4, subcalorimeter: LAREM, presampler: true}
    EME1: {number: 5, subcalorimeter: LAREM, em: true}
    EME2: {number: 6, subcalorimeter: LAREM, em: true, crosstalk_eta: 2.5, has_inner_wheel: true}
    EME3: {number: 7, subcalorimeter: LAREM, em: true}
    HEC0: {number: 8, subcalorimeter: LARHEC, forward_eta: 2.5}
    HEC1: {number: 9, subcalorimeter: LARHEC, forward_eta: 2.5}
    HEC2: {number: 10, subcalorimeter: LARHEC, forward_eta: 2.5}
    HEC3: {number: 11, subcalorimeter: LARHEC, forward_eta: 2.5}
    TileBar0: {number: 12, subcalorimeter: TILE, barrel: true}
    TileBar1: {number: 13, subcalorimeter: TILE, barrel: true}
    TileBar2: {number: 14, subcalorimeter: TILE, barrel: true}
    TileGap1: {number: 15, subcalorimeter: TILE, barrel: true}
    TileGap2: {number: 16, subcalorimeter: TILE, barrel: true}
    TileGap3: {number: 17, subcalorimeter: TILE}
    TileExt0: {number: 18, subcalorimeter: TILE, barrel: true}
    TileExt1: {number: 19, subcalorimeter: TILE, barrel: true}
    TileExt2: {number: 20, subcalorimeter: TILE, barrel: true}
    FCAL0: {number: 21, subcalorimeter: LARFCAL, em: true}
    FCAL1: {number: 22, subcalorimeter: LARFCAL, forward_eta: 0}
    FCAL2: {number: 23, subcalorimeter: LARFCAL, forward_eta: 0}
  calorimeters: [LAREM, LARHEC, LARFCAL, TILE]
  seed_samplings: [PreSamplerB, EMB1, EMB2, EMB3, PreSamplerE, EME1, EME2, EME3, HEC0, HEC1, HEC2, HEC3,
    TileBar0, TileBar1, TileBar2, TileGap1, TileGap2, TileGap3, TileExt0, TileExt1, TileExt2, FCAL0, FCAL1,
    FCAL2]
  primary_samplings: [EMB2, EMB3, EME2, EME3, FCAL0]
  secondary_samplings: [EMB1, EME1, HEC0, HEC1, HEC2, HEC3, TileBar0, TileBar1, TileBar2, TileExt0, TileExt1,
    TileExt2, FCAL1, FCAL2]
  entrance_samplings: [EMB1, EME1, EME2, FCAL0, HEC0]
  pf_layers:
    hb1: {detector: 0, depth: 1}
    hb2: {detector: 0, depth: 2}
    hb3: {detector: 0, depth: 3}
    hb4: {detector: 0, depth: 4}
    he1: {detector: 1, depth: 1}
    he2: {detector: 1, depth: 2}
    he3: {detector: 1, depth: 3}
    he4: {detector: 1, depth: 4}
    he5: {detector: 1, depth: 5}
    he6: {detector: 1, depth: 6}
    he7: {detector: 1, depth: 7}
  rechit_threshold: {default: 0.2, hb1: 0.1, hb2: 0.2, hb3: 0.3, hb4: 0.3, he1: 0.1}
  seed_energy: {default: 0.275, hb1: 0.125, hb2: 0.25, hb3: 0.35, hb4: 0.35, he1: 0.1375}
  shower_sigma: 10
nodes:
  hits:
    module: hits
    simulation:
      barrels:
        b1: {radius: 2.9, stagger: 0.16, ladders: 12, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b2: {radius: 6.76, stagger: 0.18, ladders: 28, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b3: {radius: 10.88, stagger: 0.17, ladders: 44, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b4: {radius: 15.98, stagger: 0.17, ladders: 64, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
      rings:
        inner: {radius: 7.8, modules: 44, z_offset: 1, tilt: 12, blade_angle: 20, width: 1.62, length: 6.48}
        outer: {radius: 12.8, modules: 68, z_offset: -1, blade_angle: 20, width: 1.62, length: 6.48}
      disks:
        p1: {z: 32, rings: [inner, outer]}
        p2: {z: 39.5, rings: [inner, outer]}
        p3: {z: 49, rings: [inner, outer]}
        n1: {z: -32, rings: [inner, outer]}
        n2: {z: -39.5, rings: [inner, outer]}
        n3: {z: -49, rings: [inner, outer]}
      sensor_material: 0.014
      beam_pipe_radius: 2.2
      beam_pipe_material: 0.0023
      sensor_thickness: 0.0285
      pitch_x: 0.01
      pitch_y: 0.015
      charge_per_cm: 8e5
      resolution_x: 0.0006
      resolution_y: 0.0015
      hit_efficiency: 0.99
      noise_per_hit: 0.25
      secondaries_per_hit: 0.16
      secondary_pt: 0.25
      secondary_spread: 0.3
      beam_sigma_xy: 0.0015
      beam_sigma_z: 4
      pileup: 50
      pileup_density: 7
      signal_density: 14
      generated_max_eta: 3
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
      far_forward: false
      jump_forward: false
      do_z0_cut: true
      z0_cut: 12
      do_pt_cut: true
      doublet_pt_min: 0.5
      do_cluster_cut: true
      ideal_conditions: true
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
      chi2_form: log
      chi2_coeff: [0.9, 1.8]
      chi2_scale: 8
      chi2_max_pt: 10
      triplet_min_pt: 0.5
      triplet_max_tip: 0.3
      triplet_max_zip: 12
      quadruplet_min_pt: 0.3
      quadruplet_max_tip: 0.5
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
  cells:
    module: cells
    params:
      noise_table: noise
      noise_column: noise
      noise_fallback: 0
      two_gaussian_noise: true
      pileup_noise: none
      luminosity: 0
      predicted_is_good: true
    simulation:
      cell_layers:
        PreSamplerB: {layer: 0, front: 142, thickness: 1, eta_max: 1.5, n_eta: 15, n_phi: 32, em_share: 0.02,
          hadron_share: 0.01, noise: 0.05}
        EMB1: {layer: 1, front: 150, thickness: 9, eta_max: 1.5, n_eta: 60, n_phi: 32, em_share: 0.25,
          hadron_share: 0.06, noise: 0.02}
        EMB2: {layer: 2, front: 159, thickness: 30, eta_max: 1.5, n_eta: 30, n_phi: 128, em_share: 0.7,
          hadron_share: 0.3, noise: 0.04}
        EMB3: {layer: 3, front: 189, thickness: 8, eta_max: 1.5, n_eta: 15, n_phi: 64, em_share: 0.03,
          hadron_share: 0.05, noise: 0.03}
        EME1: {layer: 5, shape: endcap, front: 375, thickness: 8, eta_min: 1.5, eta_max: 3.1, n_eta: 32,
          n_phi: 32, em_share: 0.27, hadron_share: 0.07, noise: 0.03, continues: EMB1}
        EME2: {layer: 6, shape: endcap, front: 383, thickness: 40, eta_min: 1.5, eta_max: 3.1, n_eta: 32,
          n_phi: 128, em_share: 0.73, hadron_share: 0.35, noise: 0.06, continues: EMB2}
        TileBar0: {layer: 12, detector: 3, front: 230, thickness: 30, eta_max: 1.5, n_eta: 15, n_phi: 64,
          em_share: 0, hadron_share: 0.3, noise: 0.04}
        TileBar1: {layer: 13, detector: 3, front: 260, thickness: 85, eta_max: 1.5, n_eta: 15, n_phi: 64,
          em_share: 0, hadron_share: 0.28, noise: 0.04}
        HEC0: {layer: 8, detector: 1, shape: endcap, front: 432, thickness: 28, eta_min: 1.5, eta_max: 3.1,
          n_eta: 16, n_phi: 64, em_share: 0, hadron_share: 0.3, noise: 0.2}
        HEC1: {layer: 9, detector: 1, shape: endcap, front: 460, thickness: 54, eta_min: 1.5, eta_max: 3.1,
          n_eta: 8, n_phi: 32, em_share: 0, hadron_share: 0.28, noise: 0.25}
      hard_showers: 10
      shower_min_energy: 5
      shower_max_energy: 200
      shower_max_eta: 2.5
      soft_showers: 200
      soft_shower_et: 0.5
      em_probability: 0.5
      em_width: 2
      hadron_width: 8
      em_resolution: 0.1
      hadron_resolution: 0.5
      shower_spots: 300
      cell_time_spread: 10
      zero_suppression: 0
  grow:
    module: grow
    inputs:
      cells: cells
    params:
      seed_threshold: 4
      grow_threshold: 2
      cell_threshold: 0
      abs_seed: true
      abs_grow: true
      abs_cell: true
      neighbours: super3D
      restrict_ps: true
      restrict_forward: false
      time_cut: false
      time_limit: 12.5
      time_cut_excludes_cell: false
      time_cut_spares_significant: false
      time_cut_max_significance: 20
      crosstalk: false
      crosstalk_delta_t: 15
      crosstalk_energy_ratio: 4
      et_cut: -1e-16
      abs_et_cut: true
  split:
    module: split
    inputs:
      clusters: grow
    params:
      min_energy: 500
      min_neighbours: 4
      neighbours: super3D
      restrict_ps: false
      restrict_forward: false
      share_border_cells: true
      shower_scale: 50
      abs_energy: true
  moments:
    module: moments
    inputs:
      clusters: split
    params:
      moments: [eng_pos, first_eta, first_phi, center_x, center_y, center_z, center_mag, eng_frac_em,
        eng_frac_max, eng_frac_core, first_eng_dens, second_eng_dens, ptd, mass, significance, cell_significance,
        cell_sig_sampling, eng_bad_cells, bad_cells_corr_e, n_bad_cells, n_bad_cells_corr, badlarq_frac,
        avg_lar_q, avg_tile_q, eng_bad_hv_cells, n_bad_hv_cells, isolation, delta_phi, delta_theta, delta_alpha,
        center_lambda, second_r, second_lambda, lateral, longitudinal]
      abs_energy: true
      max_axis_angle: 20
      min_r_lateral: 40
      min_l_longitudinal: 100
      min_bad_lar_quality: 4000
      inner_wheel_eta: 2.52
      hv_tolerance: 0.2
      max_hv_correction: 100
  calo_validation:
    module: cluster_validation
    inputs:
      clusters: moments
    params:
      shower_above_energy: 1
      shower_within_eta: 2.5
      shower_isolation: 0.5
      shower_kinds: all
      match_radius: 0.2
      match_rule: cone
      shower_energy_bins: [5, 10, 20, 50, 100, 200]
      shower_eta_bins: [-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5]
  rechits:
    module: rechits
    params:
      per_cell_thresholds: false
    simulation:
      cell_layers:
        hb1: {shape: barrel, detector: 0, layer: 1, front: 181, thickness: 6, eta_max: 1.392, n_eta: 16,
          n_phi: 72, noise: 0.03, hadron_share: 1}
        hb2: {shape: barrel, detector: 0, layer: 2, front: 187, thickness: 24, eta_max: 1.392, n_eta: 16,
          n_phi: 72, noise: 0.06, hadron_share: 4}
        hb3: {shape: barrel, detector: 0, layer: 3, front: 211, thickness: 30, eta_max: 1.392, n_eta: 16,
          n_phi: 72, noise: 0.09, hadron_share: 3}
        hb4: {shape: barrel, detector: 0, layer: 4, front: 241, thickness: 45, eta_max: 1.392, n_eta: 16,
          n_phi: 72, noise: 0.09, hadron_share: 2}
        he1: {shape: endcap, detector: 1, layer: 1, front: 392, thickness: 17, eta_min: 1.392, eta_max: 3,
          n_eta: 12, n_phi: 36, noise: 0.03, hadron_share: 1}
        he2: {shape: endcap, detector: 1, layer: 2, front: 409, thickness: 16, eta_min: 1.392, eta_max: 3,
          n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 3}
        he3: {shape: endcap, detector: 1, layer: 3, front: 425, thickness: 33, eta_min: 1.392, eta_max: 3,
          n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 3}
        he4: {shape: endcap, detector: 1, layer: 4, front: 458, thickness: 25, eta_min: 1.392, eta_max: 3,
          n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 2}
        he5: {shape: endcap, detector: 1, layer: 5, front: 483, thickness: 33, eta_min: 1.392, eta_max: 3,
          n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 1}
      hard_showers: 10
      shower_min_energy: 5
      shower_max_energy: 200
      shower_max_eta: 2.5
      soft_showers: 300
      soft_shower_et: 0.5
      em_probability: 0
      em_width: 2
      hadron_width: 8
      em_resolution: 0.1
      hadron_resolution: 0.5
      shower_spots: 300
      cell_time_spread: 10
      zero_suppression: 2
  pf_topo:
    module: pf_topo
    inputs:
      rechits: rechits
    params:
      seed_et: 0
      veto_neighbours: sides
      topo_neighbours: all
  pf_clusters:
    module: pf_clusters
    inputs:
      topos: pf_topo
    params:
      max_iterations: 50
      stopping_tolerance: 1e-8
      min_total_weight: 1e-20
      min_fraction: 1e-7
      far_distance: 100
      dominant_fraction: 0.9999
      position_neighbours: sides
      position_scale: 0
      depth_correction: false
      radiation_length: 0.89
      shower_start: 7.4
      preshower_start: 1.2
      preshower_min_eta: 1.653
      preshower_max_eta: 2.6
      log_weight_offset: 4.2
  multi_depth:
    module: multi_depth
    inputs:
      clusters: pf_clusters
    params:
      eta_sigmas: 2
      phi_sigmas: 2
      min_eta_width: 0.1
      min_phi_width: 0.1
      tie_band: 1e-4
  pf_validation:
    module: cluster_validation
    inputs:
      clusters: multi_depth
    params:
      shower_above_energy: 1
      shower_within_eta: 2.5
      shower_isolation: 0.5
      shower_kinds: all
      match_radius: 0.2
      match_rule: cone
      shower_energy_bins: [5, 10, 20, 50, 100, 200]
      shower_eta_bins: [-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5]
store: [vertices.tracks, vertices.track_hits, vertices.vertices, moments.calo_clusters, moments.calo_cells,
  multi_depth.pf_clusters, multi_depth.pf_fractions, multi_depth.pf_multi_depth]
