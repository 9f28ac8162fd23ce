// A source's key `tables`, which adapts it to other people's files.
#pragma once
#include "engine/graph/graph.h"

// Fills the node's requests: one for each of the source's tables, then one for each link.
void read_table_requests(Node *node, const RfFileTable *const *files);
