description: The barrel and endcaps of the CMS electromagnetic calorimeter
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
    # For --simulate: a toy of about the real size and granularity, not the CMS geometry.
    simulation:
      cell_layers:
        eb: {shape: barrel, detector: 2, layer: 1, front: 129, thickness: 23, eta_max: 1.479,
             n_eta: 85, n_phi: 360, noise: 0.03}
        ee: {shape: endcap, detector: 3, layer: 1, front: 315, thickness: 22, eta_min: 1.479,
             eta_max: 3, n_eta: 40, n_phi: 180, noise: 0.1}
      em_probability: 1
      em_width: 1
      em_resolution: 0.03
      zero_suppression: 2
