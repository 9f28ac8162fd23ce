// Plug-ins built as their authors build them: outside the checkout, against an installed tree.
#pragma once

#include "tests/support/support.h"

// A group's set-up: its tests share one scratch folder, with this build installed in it. $RECOFLOW
// is then the installed program, and $TEMPLATE the installed template's folder.
int enter_installed(void **state);

// Compiles sources to a library, for the plain CPU only.
Outcome compile_plugin(const char *library, const char *arguments);
void build_plugin(const char *library, const char *arguments); // which must succeed

// Expects a failure with this status, and a message with each of the pieces that '|' separates.
void assert_failed(Outcome outcome, int status, const char *pieces);

#define FEW_EVENTS "--simulate 4 --set hits.simulation.pileup=3"
