description: Whole-tracker tracks and vertices in the generic detector of ACTS, from the CSV files that ACTS writes
extends: [detectors/trackml-tracker, chains/trackml-passes]
shared:
  b_field: 0.00599585 # 2 T, unless the inputs have a field.txt
  energy_loss: 0.012 # as ACTS's fast simulation has it
nodes:
  hits:
    simulation: # as clean as ACTS's fast simulation
      {hit_efficiency: 1, noise_per_hit: 0, secondaries_per_hit: 0, material_loss: 0.012, generated_max_eta: 3,
       pileup_density: 5.3}
    tables:
      hits:
        file: measurements
        columns:
          hit_id: measurement_id
          x: {from: global_x}
          y: {from: global_y}
          z: {from: global_z}
          var_x: {from: var_local0, scale: 0.01}
          var_y: {from: var_local1, scale: 0.01}
          volume_id: {from: geometry_id, bits: [56, 63]}
          layer_id: {from: geometry_id, bits: [36, 47]}
          module: {from: geometry_id, bits: [8, 27]}
      modules:
        where: {module_id: {min: 1}} # the others are surfaces that measure nothing
      truth: # a measurement is linked to a row of `hits`, which names the particle
        file: measurement-simhit-map
        columns:
          hit_id: measurement_id
          particle:
            from: &barcode [particle_id_pv, particle_id_sv, particle_id_part, particle_id_gen, particle_id_subpart]
            widths: &widths [12, 12, 16, 8, 16]
            link: {table: hits, by: hit_id}
      particles:
        file: particles_simulated
        columns:
          particle: {from: *barcode, widths: *widths}
          n_hits: null
  validation:
    params:
      reference_min_pt: 1
      reference_max_eta: 3
      reference_max_radius: 0.1
      reference_min_true_hits: 9
      track_min_pt: 1
