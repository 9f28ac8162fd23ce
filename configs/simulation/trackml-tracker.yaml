description: A likeness of the whole TrackML tracker at pile-up 200, for --simulate
extends: simulation/trackml
# Modules overlap, so each has about 1 / 1.2 of its layer's material.
x-sensors:
  short: &short {resolution_x: 0.0023, resolution_y: 0.035}
  long: &long {resolution_x: 0.0035, resolution_y: 0.31}
  ladder: &ladder {stagger: 0.15, modules: 21, spacing: 10.3, width: 4.8, length: 10.8}
  short_disk: &short_disk {<<: *short, rings: [short1, short2, short3], material: 0.024}
  long_disk: &long_disk {<<: *long, rings: [long1, long2], material: 0.034}
nodes:
  hits:
    simulation:
      barrels:
        sb1: {<<: [*short, *ladder], radius: 26, ladders: 40, material: 0.02}
        sb2: {<<: [*short, *ladder], radius: 36, ladders: 56, material: 0.02}
        sb3: {<<: [*short, *ladder], radius: 50, ladders: 78, material: 0.02}
        sb4: {<<: [*short, *ladder], radius: 66, ladders: 102, material: 0.02}
        lb1: {<<: [*long, *ladder], radius: 82, ladders: 120, material: 0.025}
        lb2: {<<: [*long, *ladder], radius: 102, ladders: 152, material: 0.025}
      rings:
        short1: {radius: 31.8, modules: 54, z_offset: -0.3, stagger: 0.15, width: 4.6, length: 15.6}
        short2: {radius: 47, modules: 56, z_offset: 0.3, stagger: 0.15, width: 6.2, length: 15.6}
        short3: {radius: 62.2, modules: 60, z_offset: -0.3, stagger: 0.15, width: 7.4, length: 15.6}
        long1: {radius: 82.8, modules: 48, z_offset: -0.4, stagger: 0.15, width: 12, length: 15.6}
        long2: {radius: 94.2, modules: 50, z_offset: 0.4, stagger: 0.15, width: 13, length: 15.6}
      disks:
        sp1: {<<: *short_disk, z: 122}
        sp2: {<<: *short_disk, z: 150}
        sp3: {<<: *short_disk, z: 180}
        sp4: {<<: *short_disk, z: 215}
        sp5: {<<: *short_disk, z: 255}
        sp6: {<<: *short_disk, z: 295}
        sn1: {<<: *short_disk, z: -122}
        sn2: {<<: *short_disk, z: -150}
        sn3: {<<: *short_disk, z: -180}
        sn4: {<<: *short_disk, z: -215}
        sn5: {<<: *short_disk, z: -255}
        sn6: {<<: *short_disk, z: -295}
        lp1: {<<: *long_disk, z: 122}
        lp2: {<<: *long_disk, z: 150}
        lp3: {<<: *long_disk, z: 180}
        lp4: {<<: *long_disk, z: 215}
        lp5: {<<: *long_disk, z: 255}
        lp6: {<<: *long_disk, z: 295}
        ln1: {<<: *long_disk, z: -122}
        ln2: {<<: *long_disk, z: -150}
        ln3: {<<: *long_disk, z: -180}
        ln4: {<<: *long_disk, z: -215}
        ln5: {<<: *long_disk, z: -255}
        ln6: {<<: *long_disk, z: -295}
      supports:
        pixel_support: {radius: 20, material: 0.0051}
      sensor_material: 0.014
