description: Hits from the cells files of the TrackML challenge, for a pipeline that has detectors/trackml
extends: chains/pixel-hits
nodes:
  hits:
    tables: null
  digis:
    params:
      charge_scale: 1e6
      skip_other_layers: true # the strips, if the pipeline has only pixels
      shift_x: {b1: 0.001809, b2: 0.001809, b3: 0.001809, b4: 0.001809} # the Lorentz drift
    tables: # the files are in mm
      pixels:
        file: cells
        columns: # hit_id only leads to a cell's module and particle
          row: ch0
          column: ch1
          charge: value
          module: {from: module_id, link: &hit {table: hits, by: hit_id, to: hit_id}}
          volume_id: {link: *hit}
          layer_id: {link: *hit}
          particle: {from: particle_id, link: {table: truth, by: hit_id, to: hit_id}}
      modules:
        file: detectors
        columns:
          {module: module_id,
           x: {from: cx, scale: 0.1}, y: {from: cy, scale: 0.1}, z: {from: cz, scale: 0.1},
           r_xx: rot_xu, r_xy: rot_yu, r_xz: rot_zu, r_yx: rot_xv, r_yy: rot_yv, r_yz: rot_zv,
           half_x: {from: module_maxhu, scale: 0.1}, half_y: {from: module_hv, scale: 0.1},
           pitch_x: {from: pitch_u, scale: 0.1}, pitch_y: {from: pitch_v, scale: 0.1},
           thickness: {from: module_t, scale: 0.2}}
      particles:
        columns:
          {particle: particle_id, charge: q, n_hits: nhits,
           vx: {scale: 0.1}, vy: {scale: 0.1}, vz: {scale: 0.1}}
