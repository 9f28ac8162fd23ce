description: CMS particle-flow clusters in the hadron calorimeter, with the thresholds of Run 1
work_limit: 4000000000
shared:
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
  rechit_threshold: 0.8
  seed_energy: {default: 1.1, hb1: 1.0, hb2: 1.0, hb3: 1.0, hb4: 1.0, he1: 1.1}
  shower_sigma: 10
nodes:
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
store: [multi_depth.pf_clusters, multi_depth.pf_fractions, multi_depth.pf_multi_depth]
