// A trial of a run's first events on the GPU, by which batches are sized and arenas reserved once.
#pragma once

#include "engine/run/session.h"

// Sets the machine's event_bytes. The session must have no job.
void run_pilot(const Session *session, EventList events);
