description: The pixel detector of the TrackML challenge, and its files as they are published
extends: simulation/trackml
shared:
  b_field: 0.006 # GeV/cm: 2 T
  material_per_cm: 0.002 # radiation lengths; with it the pulls are 0.8 to 1.2 wide
  layers: # barrels, then disks at positive and at negative z
    b1: {shape: barrel, volume_id: 8, layer_id: 2, innermost: true}
    b2: {shape: barrel, volume_id: 8, layer_id: 4}
    b3: {shape: barrel, volume_id: 8, layer_id: 6}
    b4: {shape: barrel, volume_id: 8, layer_id: 8}
    p1: {shape: disk, volume_id: 9, layer_id: 2}
    p2: {shape: disk, volume_id: 9, layer_id: 4}
    p3: {shape: disk, volume_id: 9, layer_id: 6}
    p4: {shape: disk, volume_id: 9, layer_id: 8}
    p5: {shape: disk, volume_id: 9, layer_id: 10}
    p6: {shape: disk, volume_id: 9, layer_id: 12}
    p7: {shape: disk, volume_id: 9, layer_id: 14}
    n1: {shape: disk, volume_id: 7, layer_id: 14}
    n2: {shape: disk, volume_id: 7, layer_id: 12}
    n3: {shape: disk, volume_id: 7, layer_id: 10}
    n4: {shape: disk, volume_id: 7, layer_id: 8}
    n5: {shape: disk, volume_id: 7, layer_id: 6}
    n6: {shape: disk, volume_id: 7, layer_id: 4}
    n7: {shape: disk, volume_id: 7, layer_id: 2}
  pairs:
    b1_b2: {inner: b1, outer: b2}
    b2_b3: {inner: b2, outer: b3}
    b3_b4: {inner: b3, outer: b4}
    b1_p1: {inner: b1, outer: p1}
    b2_p1: {inner: b2, outer: p1}
    b3_p1: {inner: b3, outer: p1}
    b1_n1: {inner: b1, outer: n1}
    b2_n1: {inner: b2, outer: n1}
    b3_n1: {inner: b3, outer: n1}
    p1_p2: {inner: p1, outer: p2}
    p2_p3: {inner: p2, outer: p3}
    p3_p4: {inner: p3, outer: p4}
    p4_p5: {inner: p4, outer: p5}
    p5_p6: {inner: p5, outer: p6}
    p6_p7: {inner: p6, outer: p7}
    n1_n2: {inner: n1, outer: n2}
    n2_n3: {inner: n2, outer: n3}
    n3_n4: {inner: n3, outer: n4}
    n4_n5: {inner: n4, outer: n5}
    n5_n6: {inner: n5, outer: n6}
    n6_n7: {inner: n6, outer: n7}
nodes:
  hits:
    tables: # the files are in mm
      hits:
        columns: {x: {scale: 0.1}, y: {scale: 0.1}, z: {scale: 0.1}, module: module_id}
        where: {volume_id: [7, 8, 9]}
      modules:
        file: detectors
        columns:
          {module: module_id,
           x: {from: cx, scale: 0.1}, y: {from: cy, scale: 0.1}, z: {from: cz, scale: 0.1},
           r_xx: rot_xu, r_xy: rot_yu, r_xz: rot_zu, r_yx: rot_xv, r_yy: rot_yv, r_yz: rot_zv}
      truth:
        columns: {particle: particle_id}
      particles:
        columns:
          {particle: particle_id, charge: q, n_hits: nhits,
           vx: {scale: 0.1}, vy: {scale: 0.1}, vz: {scale: 0.1}}
