description: Pixel tracks and vertices in the events of the TrackML challenge
extends: [detectors/trackml, chains/pixel-tracking, chains/cmssw-rules]
shared:
  min_hits: 3 # near |eta| = 1.9 a particle crosses only three layers
  do_cluster_cut: false # the hits have no sizes
  # Soft tracks are worth finding: their hits would otherwise combine into fake triplets.
  doublet_pt_min: 0.4
  quadruplet_min_pt: 0.4
  max_curvature: 0.015 # 0.4 GeV at 2 T
  phi_cut: 900
  # Collisions spread by up to 5.5 cm along the beam.
  z0_cut: 15
  triplet_max_zip: 15
  quadruplet_max_zip: 15
  # Tracks come from the beam line, and tip is measured to about 0.005 cm at 1 GeV.
  dca_cut_inner: 0.05
  dca_cut_outer: 0.1
  triplet_max_tip: 0.015
  quadruplet_max_tip: 0.03
  chi2_form: constant
  chi2_coeff: [5]
nodes:
  validation:
    params:
      reference_min_pt: 1
      reference_max_radius: 0.05
      reference_min_hits: 8
      reference_min_layers: 0
      track_min_pt: 1
      track_max_eta: 2.5
