description: cms-pixel-11_2 from a table of calibrated pixels
extends: [cms-pixel-11_2, chains/pixel-hits]
shared:
  big_pixels: true
  cluster_charge_cut: {default: 4000, b1: 2000}
  position: edges
