// Records and databases in memory, for the files of this folder.
#pragma once
#include "engine/sink/keeping.h"

RfRecord *record_new(Keeper *keeper);
