description: A toy detector with five barrels and two disks at each end, in a field of 1.5 T
shared:
  b_field: 0.0045         # GeV/cm: 0.003 times the field in tesla
  material_per_cm: 0.002  # radiation lengths
  min_hits: 4
  layers: # the errors are for hits that bring none
    b1: {shape: barrel, layer_id: 10, sigma_x: 0.002, sigma_y: 0.002, innermost: true}
    b2: {shape: barrel, layer_id: 20, sigma_x: 0.002, sigma_y: 0.002}
    b3: {shape: barrel, layer_id: 30, sigma_x: 0.002, sigma_y: 0.002}
    b4: {shape: barrel, layer_id: 40, sigma_x: 0.002, sigma_y: 0.002}
    b5: {shape: barrel, layer_id: 50, sigma_x: 0.002, sigma_y: 0.002}
    east1: {shape: disk, layer_id: 61, sigma_x: 0.002, sigma_y: 0.002}
    east2: {shape: disk, layer_id: 62, sigma_x: 0.002, sigma_y: 0.002}
    west1: {shape: disk, layer_id: 71, sigma_x: 0.002, sigma_y: 0.002}
    west2: {shape: disk, layer_id: 72, sigma_x: 0.002, sigma_y: 0.002}
  do_cluster_cut: false   # it measures no cluster sizes
  reference_max_eta: 2    # its acceptance
nodes:
  hits:
    simulation: # needed only for --simulate
      barrels:
        b1: {radius: 4, stagger: 0.1, ladders: 14, modules: 10, spacing: 6, width: 2, length: 5.95}
        b2: {radius: 8, stagger: 0.1, ladders: 28, modules: 10, spacing: 6, width: 2, length: 5.95}
        b3: {radius: 12, stagger: 0.1, ladders: 40, modules: 10, spacing: 6, width: 2, length: 5.95}
        b4: {radius: 17, stagger: 0.1, ladders: 56, modules: 10, spacing: 6, width: 2, length: 5.95}
        b5: {radius: 22, stagger: 0.1, ladders: 72, modules: 10, spacing: 6, width: 2, length: 5.95}
      rings:
        inner: {radius: 10, modules: 32, z_offset: 0.3, stagger: 0.1, width: 3, length: 9}
        outer: {radius: 18.5, modules: 50, z_offset: -0.3, stagger: 0.1, width: 3, length: 9}
      disks:
        east1: {z: 35, rings: [inner, outer]}
        east2: {z: 45, rings: [inner, outer]}
        west1: {z: -35, rings: [inner, outer]}
        west2: {z: -45, rings: [inner, outer]}
      sensor_material: 0.008
      resolution_x: 0.002
      resolution_y: 0.002
      beam_sigma_z: 2
      pileup: 10
