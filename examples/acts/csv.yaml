description: Pixel tracks in the generic detector of ACTS, from the CSV files that ACTS writes
extends: trackml-pixel
nodes:
  hits:
    tables:
      hits:
        file: measurements
        columns:
          hit_id: measurement_id
          x: {from: global_x}
          y: {from: global_y}
          z: {from: global_z}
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
            from: [particle_id_pv, particle_id_sv, particle_id_part, particle_id_gen, particle_id_subpart]
            widths: [12, 12, 16, 8, 16]
            link: {table: hits, by: hit_id}
      particles:
        file: particles_simulated
        columns:
          particle:
            from: [particle_id_pv, particle_id_sv, particle_id_part, particle_id_gen, particle_id_subpart]
            widths: [12, 12, 16, 8, 16]
          n_hits: null
  validation:
    params: {reference_min_hits: 0, reference_min_layers: 3}
