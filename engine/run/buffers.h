// Memory for batches, beside the arenas. It is kept for reuse, so the driver is not asked in the
// steady state.
#pragma once

#include "engine/backend/backend.h"

typedef struct Buffers Buffers;

// The back end copies to and from pinned memory at full speed, but pinning is slow.
typedef enum { BUFFER_PLAIN, BUFFER_PINNED, BUFFER_ON_DEVICE, N_BUFFER_KINDS } BufferKind;

// Buffers that are still out when the pool goes stay valid: a host may hold results for longer.
Buffers *buffers_new(RfPool *pool, const Backend *backend, bool poison);

// Memory until `pool` goes. Any thread may call this.
void *take_buffer(RfPool *pool, Buffers *buffers, BufferKind kind, size_t bytes);
