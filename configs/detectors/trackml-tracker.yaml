description: The whole tracker of the TrackML challenge, which is the generic detector of ACTS
extends: [detectors/trackml, simulation/trackml-tracker]
shared:
  layers: # after the pixels: short (s) and long (l) strips, each as barrels and disks
    sb1: {shape: barrel, volume_id: 13, layer_id: 2, sigma_x: 0.0023, sigma_y: 0.035}
    sb2: {shape: barrel, volume_id: 13, layer_id: 4, sigma_x: 0.0023, sigma_y: 0.035}
    sb3: {shape: barrel, volume_id: 13, layer_id: 6, sigma_x: 0.0023, sigma_y: 0.035}
    sb4: {shape: barrel, volume_id: 13, layer_id: 8, sigma_x: 0.0023, sigma_y: 0.035}
    sp1: {shape: disk, volume_id: 14, layer_id: 2, sigma_x: 0.0023, sigma_y: 0.035}
    sp2: {shape: disk, volume_id: 14, layer_id: 4, sigma_x: 0.0023, sigma_y: 0.035}
    sp3: {shape: disk, volume_id: 14, layer_id: 6, sigma_x: 0.0023, sigma_y: 0.035}
    sp4: {shape: disk, volume_id: 14, layer_id: 8, sigma_x: 0.0023, sigma_y: 0.035}
    sp5: {shape: disk, volume_id: 14, layer_id: 10, sigma_x: 0.0023, sigma_y: 0.035}
    sp6: {shape: disk, volume_id: 14, layer_id: 12, sigma_x: 0.0023, sigma_y: 0.035}
    sn1: {shape: disk, volume_id: 12, layer_id: 12, sigma_x: 0.0023, sigma_y: 0.035}
    sn2: {shape: disk, volume_id: 12, layer_id: 10, sigma_x: 0.0023, sigma_y: 0.035}
    sn3: {shape: disk, volume_id: 12, layer_id: 8, sigma_x: 0.0023, sigma_y: 0.035}
    sn4: {shape: disk, volume_id: 12, layer_id: 6, sigma_x: 0.0023, sigma_y: 0.035}
    sn5: {shape: disk, volume_id: 12, layer_id: 4, sigma_x: 0.0023, sigma_y: 0.035}
    sn6: {shape: disk, volume_id: 12, layer_id: 2, sigma_x: 0.0023, sigma_y: 0.035}
    lb1: {shape: barrel, volume_id: 17, layer_id: 2, sigma_x: 0.0035, sigma_y: 0.31}
    lb2: {shape: barrel, volume_id: 17, layer_id: 4, sigma_x: 0.0035, sigma_y: 0.31}
    lp1: {shape: disk, volume_id: 18, layer_id: 2, sigma_x: 0.0035, sigma_y: 0.3}
    lp2: {shape: disk, volume_id: 18, layer_id: 4, sigma_x: 0.0035, sigma_y: 0.3}
    lp3: {shape: disk, volume_id: 18, layer_id: 6, sigma_x: 0.0035, sigma_y: 0.3}
    lp4: {shape: disk, volume_id: 18, layer_id: 8, sigma_x: 0.0035, sigma_y: 0.3}
    lp5: {shape: disk, volume_id: 18, layer_id: 10, sigma_x: 0.0035, sigma_y: 0.3}
    lp6: {shape: disk, volume_id: 18, layer_id: 12, sigma_x: 0.0035, sigma_y: 0.3}
    ln1: {shape: disk, volume_id: 16, layer_id: 12, sigma_x: 0.0035, sigma_y: 0.3}
    ln2: {shape: disk, volume_id: 16, layer_id: 10, sigma_x: 0.0035, sigma_y: 0.3}
    ln3: {shape: disk, volume_id: 16, layer_id: 8, sigma_x: 0.0035, sigma_y: 0.3}
    ln4: {shape: disk, volume_id: 16, layer_id: 6, sigma_x: 0.0035, sigma_y: 0.3}
    ln5: {shape: disk, volume_id: 16, layer_id: 4, sigma_x: 0.0035, sigma_y: 0.3}
    ln6: {shape: disk, volume_id: 16, layer_id: 2, sigma_x: 0.0035, sigma_y: 0.3}
  surfaces: # cm and radiation lengths
    b1: {r: [3.13, 3.45], z: [-49.1, 49.1], material: 0.0172}
    b2: {r: [7.1, 7.4], z: [-49.1, 49.1], material: 0.0172}
    b3: {r: [11.48, 11.78], z: [-49.1, 49.1], material: 0.0172}
    b4: {r: [17.07, 17.37], z: [-49.1, 49.1], material: 0.0172}
    p1: {r: [3, 17.6], z: [59.75, 60.25], material: 0.0172}
    p2: {r: [3, 17.6], z: [69.75, 70.25], material: 0.0172}
    p3: {r: [3, 17.6], z: [81.75, 82.25], material: 0.0172}
    p4: {r: [3, 17.6], z: [95.75, 96.25], material: 0.0172}
    p5: {r: [3, 17.6], z: [109.75, 110.25], material: 0.0172}
    p6: {r: [3, 17.6], z: [129.75, 130.25], material: 0.0172}
    p7: {r: [3, 17.6], z: [149.75, 150.25], material: 0.0172}
    n1: {r: [3, 17.6], z: [-60.25, -59.75], material: 0.0172}
    n2: {r: [3, 17.6], z: [-70.25, -69.75], material: 0.0172}
    n3: {r: [3, 17.6], z: [-82.25, -81.75], material: 0.0172}
    n4: {r: [3, 17.6], z: [-96.25, -95.75], material: 0.0172}
    n5: {r: [3, 17.6], z: [-110.25, -109.75], material: 0.0172}
    n6: {r: [3, 17.6], z: [-130.25, -129.75], material: 0.0172}
    n7: {r: [3, 17.6], z: [-150.25, -149.75], material: 0.0172}
    sb1: {r: [25.5, 26.6], z: [-108.4, 108.4], material: 0.0235}
    sb2: {r: [35.5, 36.6], z: [-108.4, 108.4], material: 0.0235}
    sb3: {r: [49.5, 50.6], z: [-108.4, 108.4], material: 0.0235}
    sb4: {r: [65.5, 66.6], z: [-108.4, 108.4], material: 0.0235}
    sp1: {r: [24, 70.1], z: [121.55, 122.45], material: 0.0287}
    sp2: {r: [24, 70.1], z: [149.55, 150.45], material: 0.0287}
    sp3: {r: [24, 70.1], z: [179.55, 180.45], material: 0.0287}
    sp4: {r: [24, 70.1], z: [214.55, 215.45], material: 0.0287}
    sp5: {r: [24, 70.1], z: [254.55, 255.45], material: 0.0287}
    sp6: {r: [24, 70.1], z: [294.55, 295.45], material: 0.0287}
    sn1: {r: [24, 70.1], z: [-122.45, -121.55], material: 0.0287}
    sn2: {r: [24, 70.1], z: [-150.45, -149.55], material: 0.0287}
    sn3: {r: [24, 70.1], z: [-180.45, -179.55], material: 0.0287}
    sn4: {r: [24, 70.1], z: [-215.45, -214.55], material: 0.0287}
    sn5: {r: [24, 70.1], z: [-255.45, -254.55], material: 0.0287}
    sn6: {r: [24, 70.1], z: [-295.45, -294.55], material: 0.0287}
    lb1: {r: [81.5, 82.6], z: [-108.4, 108.4], material: 0.0298}
    lb2: {r: [101.5, 102.6], z: [-108.4, 108.4], material: 0.0298}
    lp1: {r: [75.1, 101.9], z: [121.45, 122.55], material: 0.0402}
    lp2: {r: [75.1, 101.9], z: [149.45, 150.55], material: 0.0402}
    lp3: {r: [75.1, 101.9], z: [179.45, 180.55], material: 0.0402}
    lp4: {r: [75.1, 101.9], z: [214.45, 215.55], material: 0.0402}
    lp5: {r: [75.1, 101.9], z: [254.45, 255.55], material: 0.0402}
    lp6: {r: [75.1, 101.9], z: [294.45, 295.55], material: 0.0402}
    ln1: {r: [75.1, 101.9], z: [-122.55, -121.45], material: 0.0402}
    ln2: {r: [75.1, 101.9], z: [-150.55, -149.45], material: 0.0402}
    ln3: {r: [75.1, 101.9], z: [-180.55, -179.45], material: 0.0402}
    ln4: {r: [75.1, 101.9], z: [-215.55, -214.45], material: 0.0402}
    ln5: {r: [75.1, 101.9], z: [-255.55, -254.45], material: 0.0402}
    ln6: {r: [75.1, 101.9], z: [-295.55, -294.45], material: 0.0402}
    beam_pipe: {r: 1.9, z: [-300, 300], material: 0.0023, passive: true}
    pixel_support: {r: 20, z: [-280, 280], material: 0.0051, passive: true}
nodes:
  hits:
    tables:
      hits:
        where: null
