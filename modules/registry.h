// The modules that come with recoflow. They register as a plug-in does.
#pragma once

#include "recoflow/plugin.h"

extern const RfPlugin builtin_modules;
