description: A likeness of the CMS Phase-1 pixel detector at pile-up 50, for --simulate
# It has CMS's numbers of modules in each layer. Their positions are approximate.
nodes:
  hits:
    simulation:
      barrels:
        b1: {radius: 2.9, stagger: 0.16, ladders: 12, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b2: {radius: 6.76, stagger: 0.18, ladders: 28, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b3: {radius: 10.88, stagger: 0.17, ladders: 44, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
        b4: {radius: 15.98, stagger: 0.17, ladders: 64, modules: 8, spacing: 6.7, width: 1.62, length: 6.48}
      rings:
        inner: {radius: 7.8, modules: 44, z_offset: 1, tilt: 12, blade_angle: 20, width: 1.62, length: 6.48}
        outer: {radius: 12.8, modules: 68, z_offset: -1, blade_angle: 20, width: 1.62, length: 6.48}
      disks:
        p1: {z: 32, rings: [inner, outer]}
        p2: {z: 39.5, rings: [inner, outer]}
        p3: {z: 49, rings: [inner, outer]}
        n1: {z: -32, rings: [inner, outer]}
        n2: {z: -39.5, rings: [inner, outer]}
        n3: {z: -49, rings: [inner, outer]}
      beam_pipe_radius: 2.2
      sensor_thickness: 0.0285
      pitch_x: 0.01
      pitch_y: 0.015
      resolution_x: 0.0006
      resolution_y: 0.0015
      pileup: 50
