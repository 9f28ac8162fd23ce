description: The barrel and endcaps of the CMS hadron calorimeter, with the thresholds of Run 3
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
  rechit_threshold: {default: 0.2, hb1: 0.1, hb2: 0.2, hb3: 0.3, hb4: 0.3, he1: 0.1}
  seed_energy: {default: 0.275, hb1: 0.125, hb2: 0.25, hb3: 0.35, hb4: 0.35, he1: 0.1375}
  shower_sigma: 10
nodes:
  rechits:
    # For --simulate: a toy of about the real size and granularity, not the CMS geometry.
    simulation:
      cell_layers:
        hb1: {shape: barrel, detector: 0, layer: 1, front: 181, thickness: 6, eta_max: 1.392,
              n_eta: 16, n_phi: 72, noise: 0.03, hadron_share: 1}
        hb2: {shape: barrel, detector: 0, layer: 2, front: 187, thickness: 24, eta_max: 1.392,
              n_eta: 16, n_phi: 72, noise: 0.06, hadron_share: 4}
        hb3: {shape: barrel, detector: 0, layer: 3, front: 211, thickness: 30, eta_max: 1.392,
              n_eta: 16, n_phi: 72, noise: 0.09, hadron_share: 3}
        hb4: {shape: barrel, detector: 0, layer: 4, front: 241, thickness: 45, eta_max: 1.392,
              n_eta: 16, n_phi: 72, noise: 0.09, hadron_share: 2}
        he1: {shape: endcap, detector: 1, layer: 1, front: 392, thickness: 17, eta_min: 1.392,
              eta_max: 3, n_eta: 12, n_phi: 36, noise: 0.03, hadron_share: 1}
        he2: {shape: endcap, detector: 1, layer: 2, front: 409, thickness: 16, eta_min: 1.392,
              eta_max: 3, n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 3}
        he3: {shape: endcap, detector: 1, layer: 3, front: 425, thickness: 33, eta_min: 1.392,
              eta_max: 3, n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 3}
        he4: {shape: endcap, detector: 1, layer: 4, front: 458, thickness: 25, eta_min: 1.392,
              eta_max: 3, n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 2}
        he5: {shape: endcap, detector: 1, layer: 5, front: 483, thickness: 33, eta_min: 1.392,
              eta_max: 3, n_eta: 12, n_phi: 36, noise: 0.06, hadron_share: 1}
      em_probability: 0
      soft_showers: 300
      zero_suppression: 2
