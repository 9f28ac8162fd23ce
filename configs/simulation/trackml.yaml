description: A likeness of the TrackML pixel detector at pile-up 200, for --simulate
nodes:
  hits:
    simulation:
      barrels:
        b1: {radius: 3.2, stagger: 0.05, ladders: 16, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b2: {radius: 7.2, stagger: 0.05, ladders: 32, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b3: {radius: 11.6, stagger: 0.05, ladders: 52, modules: 14, spacing: 7, width: 1.68, length: 7.2}
        b4: {radius: 17.2, stagger: 0.05, ladders: 78, modules: 14, spacing: 7, width: 1.68, length: 7.2}
      rings:
        inner: {radius: 6.6, modules: 40, z_offset: 0.2, stagger: 0.05, width: 1.68, length: 7.2}
        outer: {radius: 14, modules: 68, z_offset: -0.2, stagger: 0.05, width: 1.68, length: 7.2}
      disks:
        p1: {z: 60, rings: [inner, outer]}
        p2: {z: 70, rings: [inner, outer]}
        p3: {z: 82, rings: [inner, outer]}
        p4: {z: 96, rings: [inner, outer]}
        p5: {z: 110, rings: [inner, outer]}
        p6: {z: 130, rings: [inner, outer]}
        p7: {z: 150, rings: [inner, outer]}
        n1: {z: -60, rings: [inner, outer]}
        n2: {z: -70, rings: [inner, outer]}
        n3: {z: -82, rings: [inner, outer]}
        n4: {z: -96, rings: [inner, outer]}
        n5: {z: -110, rings: [inner, outer]}
        n6: {z: -130, rings: [inner, outer]}
        n7: {z: -150, rings: [inner, outer]}
      beam_pipe_radius: 1.9
      sensor_material: 0.008
      sensor_thickness: 0.015
      pitch_x: 0.005
      pitch_y: 0.005625
      resolution_x: 0.0015
      resolution_y: 0.0015
      beam_sigma_z: 5.5
      pileup: 200
      pileup_density: 4
      generated_max_eta: 4
      generated_min_pt: 0.15
