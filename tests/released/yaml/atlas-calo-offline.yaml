description: ATLAS topological clusters as in offline production, with the time cut
work_limit: 4000000000
shared:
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
nodes:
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
      time_cut: true
      time_limit: 12.5
      time_cut_excludes_cell: true
      time_cut_spares_significant: true
      time_cut_max_significance: 20
      crosstalk: false
      crosstalk_delta_t: 15
      crosstalk_energy_ratio: 4
      et_cut: 0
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
      abs_energy: false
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
      abs_energy: false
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
store: [moments.calo_clusters, moments.calo_cells]
