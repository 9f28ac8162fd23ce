description: CMS pixel tracks from three layers on, and vertices, as in the trigger of CMSSW 13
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
  min_hits: 3
  jump_forward: true
  ideal_conditions: false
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
      do_z0_cut: true
      z0_cut: 12
      do_pt_cut: true
      doublet_pt_min: 0.5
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
store: [vertices.tracks, vertices.track_hits, vertices.vertices]
