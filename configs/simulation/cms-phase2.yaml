description: A likeness of the CMS Phase-2 pixel detector at pile-up 200, for --simulate
# It has CMS's numbers of modules in each layer. Their positions are approximate.
nodes:
  hits:
    simulation:
      barrels:
        b1: {radius: 3.0, stagger: 0.15, ladders: 12, modules: 9, spacing: 4.45, width: 1.68, length: 4.345}
        b2: {radius: 6.1, stagger: 0.2, ladders: 24, modules: 9, spacing: 4.45, width: 1.68, length: 4.345}
        b3: {radius: 10.4, stagger: 0.2, ladders: 20, modules: 9, spacing: 4.45, width: 3.38, length: 4.345}
        b4: {radius: 14.6, stagger: 0.2, ladders: 28, modules: 9, spacing: 4.45, width: 3.38, length: 4.345}
      rings:
        small1: {radius: 5.2, modules: 20, z_offset: -0.4, stagger: 0.2, width: 1.68, length: 4.345}
        small2: {radius: 8.3, modules: 32, z_offset: 0.4, stagger: 0.2, width: 1.68, length: 4.345}
        small3: {radius: 11.4, modules: 24, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        small4: {radius: 14.0, modules: 32, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large1: {radius: 8.5, modules: 20, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large2: {radius: 12.3, modules: 28, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large3: {radius: 16.2, modules: 36, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large4: {radius: 20.0, modules: 44, z_offset: 0.4, stagger: 0.2, width: 3.38, length: 4.345}
        large5: {radius: 23.3, modules: 48, z_offset: -0.4, stagger: 0.2, width: 3.38, length: 4.345}
      disks:
        p1: {z: 25.5, rings: &small [small1, small2, small3, small4]}
        p2: {z: 32.5, rings: *small}
        p3: {z: 41.5, rings: *small}
        p4: {z: 52.5, rings: *small}
        p5: {z: 67.5, rings: *small}
        p6: {z: 84.5, rings: *small}
        p7: {z: 111, rings: *small}
        p8: {z: 139.5, rings: *small}
        p9: {z: 175, rings: &large [large1, large2, large3, large4, large5]}
        p10: {z: 201, rings: *large}
        p11: {z: 231, rings: *large}
        p12: {z: 265, rings: *large}
        n1: {z: -25.5, rings: *small}
        n2: {z: -32.5, rings: *small}
        n3: {z: -41.5, rings: *small}
        n4: {z: -52.5, rings: *small}
        n5: {z: -67.5, rings: *small}
        n6: {z: -84.5, rings: *small}
        n7: {z: -111, rings: *small}
        n8: {z: -139.5, rings: *small}
        n9: {z: -175, rings: *large}
        n10: {z: -201, rings: *large}
        n11: {z: -231, rings: *large}
        n12: {z: -265, rings: *large}
      beam_pipe_radius: 2.2
      sensor_thickness: 0.015
      pitch_x: 0.0025
      pitch_y: 0.01
      resolution_x: 0.0005
      resolution_y: 0.0012
      pileup: 200
      generated_max_eta: 4.2
