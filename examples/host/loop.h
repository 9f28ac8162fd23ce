// The heart of a host: push what fits, and pull what is ready.
#pragma once

#include "events.h"

// Sends all events through the run, in batches of 1, 2, 3, ... events, and prints the results.
RfStatus push_and_pull(RfRun *run, const Events *events, FILE *to);
