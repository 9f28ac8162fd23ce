description: CMS pixel tracks from three layers on, and vertices, as in the trigger of CMSSW 13
extends: cms-pixel
shared:
  min_hits: 3
  jump_forward: true
  ideal_conditions: false
