// The tracking chain, for modules and kernels that join it.
#pragma once

#include "recoflow/tracking/constants.h"
#include "recoflow/tracking/detector.h"
#include "recoflow/tracking/layout.h"
#include "recoflow/tracking/tables.h"
#include "recoflow/tracking/validation.h"
