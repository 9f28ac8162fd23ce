// Host memory for batches. It is kept for reuse, so the driver is not asked in the steady state.
#pragma once

#include "engine/backend/backend.h"

typedef struct HostBuffers HostBuffers;

// The back end copies to and from pinned memory at full speed, but pinning is slow.
typedef enum { HOST_PLAIN, HOST_PINNED, N_HOST_KINDS } HostKind;

// Buffers that are still out when the pool goes stay valid: a host may hold results for longer.
HostBuffers *host_buffers_new(RfPool *pool, const Backend *backend, bool poison);

// Memory until `pool` goes. Any thread may call this.
void *host_buffer(RfPool *pool, HostBuffers *buffers, HostKind kind, size_t bytes);
