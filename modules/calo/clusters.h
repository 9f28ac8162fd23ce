// The host's part in making clusters.
#pragma once

#include "kernels/calo/clusters.h"
#include "modules/calo/geometry.h"

// The first outputs of a node that makes clusters, and the inputs of one that works on them.
enum { CLUSTERS, MEMBERS, SIGNALS };

extern const RfOutput cluster_outputs[];
extern const RfInput cluster_inputs[];

// The inputs of such a node, without owners.
ClusteredEvents clustered_events(RfWork *work, const CaloGeometry *geometry);
void find_owners(RfWork *work, ClusteredEvents *events);

// Zeroed room for a kernel to give each event's sizes.
EventSizes new_event_sizes(RfWork *work);

// Waits for that kernel. The proto-clusters get their numbers of rows and members, and room for
// seeds.
ProtoClusters start_protos(RfWork *work, const EventSizes *sizes);

// Room for a kernel to add this many entries; and then the items, grouped and in order.
Gathering start_gathering(RfWork *work, const ProtoClusters *protos, int32_t n_entries);
void finish_gathering(RfWork *work, const Gathering *gathering, const ProtoClusters *protos,
                      int32_t n_entries);

// Writes the proto-clusters that pass the cut to the outputs CLUSTERS and MEMBERS.
void publish_protos(RfWork *work, const CaloReadout *readout, const ProtoClusters *protos,
                    const EventSizes *sizes, ClusterCut cut, int32_t n_counters);
// After the kernel that writes clusters: those of a flat calorimeter have no et, eta or phi.
void blank_directions(RfWork *work, const CaloReadout *readout, const CaloClusters *clusters);
