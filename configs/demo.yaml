description: All three chains on simulated events; needs no option
extends: all-chains
simulate: 20
