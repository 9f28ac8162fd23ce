description: trackml-pixel from the challenge's cells files, which it clusters itself
extends: [trackml-pixel, detectors/trackml-cells]
