description: CMS pixel tracks with their isolation, and a trigger on a hard, isolated one
extends: cms-pixel
nodes:
  isolation:
    inputs: {tracks: vertices}
    params: {radius: 0.3}
  isolated_track:
    module: filter
    inputs: {rows: isolation}
    params: {ranges: {pt: {min: 5}, isolation: {max: 1}}}
