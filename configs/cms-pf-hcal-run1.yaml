description: CMS particle-flow clusters in the hadron calorimeter, with the thresholds of Run 1
extends: cms-pf-hcal
shared:
  rechit_threshold: 0.8
  seed_energy: {default: 1.1, hb1: 1.0, hb2: 1.0, hb3: 1.0, hb4: 1.0, he1: 1.1}
