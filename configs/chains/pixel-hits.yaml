description: Hits from a table of fired pixels, for a pipeline that has chains/pixel-tracking
nodes:
  digis: {module: pixels} # so that `store: [pixels]` means the table with its clusters
  pixel_clusters:
    inputs: {pixels: digis}
  hits: # no longer a source
    module: hit_positions
    inputs: {clusters: pixel_clusters}
