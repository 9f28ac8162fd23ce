description: The toy detector with strips around it, as three barrels and three disks at each end
extends: detector.yaml
x-strips: &strips {resolution_x: 0.003, resolution_y: 0.1, material: 0.02}
x-ladders: &ladders {stagger: 0.2, modules: 15, spacing: 10, width: 6, length: 10.4}
shared:
  layers:
    s1: {shape: barrel, layer_id: 110, sigma_x: 0.003, sigma_y: 0.1}
    s2: {shape: barrel, layer_id: 120, sigma_x: 0.003, sigma_y: 0.1}
    s3: {shape: barrel, layer_id: 130, sigma_x: 0.003, sigma_y: 0.1}
    east3: {shape: disk, layer_id: 63, sigma_x: 0.003, sigma_y: 0.1}
    east4: {shape: disk, layer_id: 64, sigma_x: 0.003, sigma_y: 0.1}
    east5: {shape: disk, layer_id: 65, sigma_x: 0.003, sigma_y: 0.1}
    west3: {shape: disk, layer_id: 73, sigma_x: 0.003, sigma_y: 0.1}
    west4: {shape: disk, layer_id: 74, sigma_x: 0.003, sigma_y: 0.1}
    west5: {shape: disk, layer_id: 75, sigma_x: 0.003, sigma_y: 0.1}
  surfaces: # radiation lengths; `propose` adds where each layer is
    b1: &pixel {material: 0.008}
    b2: *pixel
    b3: *pixel
    b4: *pixel
    b5: *pixel
    east1: *pixel
    east2: *pixel
    west1: *pixel
    west2: *pixel
    s1: &strip {material: 0.02}
    s2: *strip
    s3: *strip
    east3: *strip
    east4: *strip
    east5: *strip
    west3: *strip
    west4: *strip
    west5: *strip
  coil_length: 400 # cm; b_field is the field at its centre
  coil_radius: 100
nodes:
  hits:
    simulation: # needed only for --simulate
      barrels:
        s1: {<<: [*strips, *ladders], radius: 34, ladders: 40}
        s2: {<<: [*strips, *ladders], radius: 47, ladders: 54}
        s3: {<<: [*strips, *ladders], radius: 60, ladders: 68}
      rings:
        near: {radius: 28, modules: 40, z_offset: 0.4, stagger: 0.15, width: 6.4, length: 22}
        far: {radius: 49, modules: 60, z_offset: -0.4, stagger: 0.15, width: 6.6, length: 22}
      disks:
        east3: {<<: *strips, z: 85, rings: [near, far]}
        east4: {<<: *strips, z: 110, rings: [near, far]}
        east5: {<<: *strips, z: 140, rings: [near, far]}
        west3: {<<: *strips, z: -85, rings: [near, far]}
        west4: {<<: *strips, z: -110, rings: [near, far]}
        west5: {<<: *strips, z: -140, rings: [near, far]}
      material_loss: 0.036 # GeV in a radiation length of silicon
