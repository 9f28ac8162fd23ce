description: Pixel tracks in the generic detector of ACTS, from the Parquet files that ACTS writes
extends: trackml-pixel
nodes:
  hits:
    tables:
      hits:
        file: simhits
        columns: {module: surface_id, particle: particle_id}
      modules:
        where: {module_id: {min: 1}} # the others are surfaces that measure nothing
      particles:
        columns: {charge: charge, n_hits: null}
  validation:
    params: {reference_min_hits: 0, reference_min_layers: 3}
