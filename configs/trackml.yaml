description: Whole-tracker tracks and vertices in the events of the TrackML challenge
extends: [detectors/trackml-tracker, chains/trackml-passes]
shared:
  energy_loss: 0.034
  # The challenge published no map. This coil was fitted to the particles of 0.5 to 1 GeV in its event 1005.
  coil_length: 527
  coil_radius: 133.5
  coil_centre: [-12.5, -12.5, -14.5]
nodes:
  hits:
    simulation: {material_loss: 0.034, pileup_density: 3.2}
  validation:
    params:
      reference_min_pt: 1
      reference_max_radius: 0.05
      reference_min_hits: 8 # or, where the hits have truth:
      reference_min_true_hits: 8
      reference_min_layers: 0
      track_min_pt: 1
      track_max_eta: 2.5
