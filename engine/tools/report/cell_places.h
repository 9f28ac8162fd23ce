// Where a calorimeter's cells are, which no run stores.
#pragma once

#include "engine/graph/graph.h"
#include "engine/store/sql.h"

// Adds the table cell_places(node, cell, layer, eta, phi, eta_width, phi_width), for each node
// whose calo_readout or pf_rechits the graph stores. The graph must be prepared for the CPU.
void store_cell_places(RfPool *pool, sqlite3 *db, const Graph *graph);
