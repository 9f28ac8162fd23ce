description: The toy detector's tracking, on files in its experiment's own format
extends: tracking.yaml # written by `recoflow propose`
nodes:
  hits:
    tables:
      hits:
        file: clusters
        columns:
          event: trigger
          x: {from: X_mm, scale: 0.1}
          y: {from: Y_mm, scale: 0.1}
          z: {from: Z_mm, scale: 0.1}
          layer_id: station
        where: {masked: 0}
