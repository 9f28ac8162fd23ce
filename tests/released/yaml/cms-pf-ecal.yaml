description: CMS particle-flow clusters in the electromagnetic calorimeter
work_limit: 4000000000
shared:
  pf_layers:
    eb: {detector: 2}
    ee: {detector: 3}
  rechit_threshold: {eb: 0.08, ee: 0.3}
  seed_energy: {eb: 0.23, ee: 0.6}
  seed_et: {eb: 0, ee: 0.15}
  veto_neighbours: all
  shower_sigma: 1.5
  position_neighbours: all
  position_scale: 0.08
  depth_correction: true
  shower_start: {eb: 7.4, ee: 3.1}
nodes:
  rechits:
    module: rechits
    params:
      per_cell_thresholds: false
    simulation:
      cell_layers:
        eb: {shape: barrel, detector: 2, layer: 1, front: 129, thickness: 23, eta_max: 1.479, n_eta: 85,
          n_phi: 360, noise: 0.03}
        ee: {shape: endcap, detector: 3, layer: 1, front: 315, thickness: 22, eta_min: 1.479, eta_max: 3,
          n_eta: 40, n_phi: 180, noise: 0.1}
      hard_showers: 10
      shower_min_energy: 5
      shower_max_energy: 200
      shower_max_eta: 2.5
      soft_showers: 200
      soft_shower_et: 0.5
      em_probability: 1
      em_width: 1
      hadron_width: 8
      em_resolution: 0.03
      hadron_resolution: 0.5
      shower_spots: 300
      cell_time_spread: 10
      zero_suppression: 2
  pf_topo:
    module: pf_topo
    inputs:
      rechits: rechits
    params:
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
      radiation_length: 0.89
      preshower_start: 1.2
      preshower_min_eta: 1.653
      preshower_max_eta: 2.6
      log_weight_offset: 4.2
  pf_validation:
    module: cluster_validation
    inputs:
      clusters: pf_clusters
    params:
      shower_above_energy: 1
      shower_within_eta: 2.5
      shower_isolation: 0.2
      shower_kinds: all
      match_radius: 0.05
      match_rule: cone
      shower_energy_bins: [5, 10, 20, 50, 100, 200]
      shower_eta_bins: [-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5]
store: [pf_clusters.pf_clusters, pf_clusters.pf_fractions]
