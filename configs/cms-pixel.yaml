description: CMS pixel tracks of four or more layers, and vertices, as in CMSSW 13
extends: [detectors/cms-phase1, chains/pixel-tracking, chains/cmssw-quirks]
shared:
  min_hits: 4
