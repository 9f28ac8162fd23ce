// The front faces of a calorimeter, for center_lambda.
#pragma once

#include "kernels/calo/entrance.h"
#include "modules/calo/geometry.h"

// prepare() only. `samplings` lists records of the geometry's; one without cells has no face.
Entrances find_entrances(RfSetup *setup, const CaloGeometry *geometry, RfInts samplings);
