description: Pixel tracks and vertices in the events of the TrackML challenge
work_limit: 4000000000
shared:
  b_field: 0.006
  material_per_cm: 0.002
  layers:
    b1: {shape: barrel, volume_id: 8, layer_id: 2, innermost: true}
    b2: {shape: barrel, volume_id: 8, layer_id: 4}
    b3: {shape: barrel, volume_id: 8, layer_id: 6}
    b4: {shape: barrel, volume_id: 8, layer_id: 8}
    p1: {shape: disk, volume_id: 9, layer_id: 2}
    p2: {shape: disk, volume_id: 9, layer_id: 4}
    p3: {shape: disk, volume_id: 9, layer_id: 6}
    p4: {shape: disk, volume_id: 9, layer_id: 8}
    p5: {shape: disk, volume_id: 9, layer_id: 10}
    p6: {shape: disk, volume_id: 9, layer_id: 12}
    p7: {shape: disk, volume_id: 9, layer_id: 14}
    n1: {shape: disk, volume_id: 7, layer_id: 14}
    n2: {shape: disk, volume_id: 7, layer_id: 12}
    n3: {shape: disk, volume_id: 7, layer_id: 10}
    n4: {shape: disk, volume_id: 7, layer_id: 8}
    n5: {shape: disk, volume_id: 7, layer_id: 6}
    n6: {shape: disk, volume_id: 7, layer_id: 4}
    n7: {shape: disk, volume_id: 7, layer_id: 2}
  pairs:
    b1_b2: {inner: b1, outer: b2}
    b2_b3: {inner: b2, outer: b3}
    b3_b4: {inner: b3, outer: b4}
    b1_p1: {inner: b1, outer: p1}
    b2_p1: {inner: b2, outer: p1}
    b3_p1: {inner: b3, outer: p1}
    b1_n1: {inner: b1, outer: n1}
    b2_n1: {inner: b2, outer: n1}
    b3_n1: {inner: b3, outer: n1}
    p1_p2: {inner: p1, outer: p2}
    p2_p3: {inner: p2, outer: p3}
    p3_p4: {inner: p3, outer: p4}
    p4_p5: {inner: p4, outer: p5}
    p5_p6: {inner: p5, outer: p6}
    p6_p7: {inner: p6, outer: p7}
    n1_n2: {inner: n1, outer: n2}
    n2_n3: {inner: n2, outer: n3}
    n3_n4: {inner: n3, outer: n4}
    n4_n5: {inner: n4, outer: n5}
    n5_n6: {inner: n5, outer: n6}
    n6_n7: {inner: n6, outer: n7}
  min_hits: 3
  do_cluster_cut: false
  doublet_pt_min: 0.4
  quadruplet_min_pt: 0.4
  max_curvature: 0.015
  phi_cut: 900
  z0_cut: 15
  triplet_max_zip: 15
  quadruplet_max_zip: 15
  dca_cut_inner: 0.05
  dca_cut_outer: 0.1
  triplet_max_tip: 0.015
  quadruplet_max_tip: 0.03
  chi2_form: constant
  chi2_coeff: [5]
nodes:
  hits:
    module: hits
    tables:
      hits:
        columns:
          x: {scale: 0.1}
          y: {scale: 0.1}
          z: {scale: 0.1}
          module: module_id
        where: {volume_id: [7, 8, 9]}
      modules:
        file: detectors
        columns:
          module: module_id
          x: {from: cx, scale: 0.1}
          y: {from: cy, scale: 0.1}
          z: {from: cz, scale: 0.1}
          r_xx: rot_xu
          r_xy: rot_yu
          r_xz: rot_zu
          r_yx: rot_xv
          r_yy: rot_yv
          r_yz: rot_zv
      truth:
        columns: {particle: particle_id}
      particles:
        columns:
          particle: particle_id
          charge: q
          n_hits: nhits
          vx: {scale: 0.1}
          vy: {scale: 0.1}
          vz: {scale: 0.1}
    params:
      beam_spot: [0, 0, 0]
      relative_to_beam: false
      keep_order: false
    simulation:
      barrels:
        b1: {radius: 3.2, stagger: 0.05, ladders: 16, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b2: {radius: 7.2, stagger: 0.05, ladders: 32, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b3: {radius: 11.6, stagger: 0.05, ladders: 52, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b4: {radius: 17.2, stagger: 0.05, ladders: 78, modules: 14, spacing: 7, width: 1.68, length: 7.2}
      rings:
        inner: {radius: 6.6, modules: 40, z_offset: 0.2, stagger: 0.05, width: 1.68, length: 7.2}
        outer: {radius: 14, modules: 68, z_offset: -0.2, stagger: 0.05, width: 1.68, length: 7.2}
      disks:
        p1: {z: 60, rings: [inner, outer]}
        p2: {z: 70, rings: [inner, outer]}
        p3: {z: 82, rings: [inner, outer]}
        p4: {z: 96, rings: [inner, outer]}
        p5: {z: 110, rings: [inner, outer]}
        p6: {z: 130, rings: [inner, outer]}
        p7: {z: 150, rings: [inner, outer]}
        n1: {z: -60, rings: [inner, outer]}
        n2: {z: -70, rings: [inner, outer]}
        n3: {z: -82, rings: [inner, outer]}
        n4: {z: -96, rings: [inner, outer]}
        n5: {z: -110, rings: [inner, outer]}
        n6: {z: -130, rings: [inner, outer]}
        n7: {z: -150, rings: [inner, outer]}
      sensor_material: 0.008
      beam_pipe_radius: 1.9
      beam_pipe_material: 0.0023
      sensor_thickness: 0.015
      pitch_x: 0.005
      pitch_y: 0.005625
      charge_per_cm: 8e5
      resolution_x: 0.0015
      resolution_y: 0.0015
      hit_efficiency: 0.99
      noise_per_hit: 0.25
      secondaries_per_hit: 0.16
      secondary_pt: 0.25
      secondary_spread: 0.3
      beam_sigma_xy: 0.0015
      beam_sigma_z: 5.5
      pileup: 200
      pileup_density: 4
      signal_density: 14
      generated_max_eta: 4
      generated_min_pt: 0.15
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
      z_min: -1e4
      z_max: 1e4
      do_z0_cut: true
      dr_max: 1e4
      do_pt_cut: true
      radius_per_gev: 0
      ideal_conditions: true
      min_size: 0
      max_dsize: 20
      max_dsize_predicted: 20
      size_per_slope: 15.2
  links:
    module: links
    inputs:
      doublets: doublets
    params:
      align_pt: 0.9
      theta_cut_barrel: 0.002
      theta_cut_forward: 0.003
      signed_curvature: false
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
      charge_factor: true
      true_jacobians: true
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
      reference_min_pt: 1
      reference_max_eta: 2.5
      reference_max_radius: 0.05
      reference_min_layers: 0
      reference_min_hits: 8
      reference_secondaries: false
      track_min_quality: high_purity
      track_min_hits: 0
      track_min_pt: 1
      track_max_eta: 2.5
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
