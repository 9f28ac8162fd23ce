description: cms-pixel-11_2 from raw buffers, as pixeltrack-standalone reads them
extends: cms-pixel-digis
shared:
  vcal_gain: {default: 47, b1: 50}
  vcal_offset: {default: -60, b1: -670}
nodes:
  digis: null
  raw: {}
  unpacking:
    inputs: {buffers: raw}
  calibration:
    inputs: {pixels: unpacking}
  pixel_clusters:
    inputs: {pixels: calibration}
store: [tracks, track_hits, vertices, unpacking_errors]
