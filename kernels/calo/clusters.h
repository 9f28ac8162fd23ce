// Clusters and their cells, and the steps that every node takes to make them: gather the members
// of proto-clusters, measure, cut and order those, and write the two tables.
#pragma once

#include "kernels/calo/numbers.h"
#include "recoflow/calo.h"
#include "recoflow/launch.h"

VIEW(CaloClusters, CALO_CLUSTER_COLUMNS);
VIEW(CaloMembers, CALO_MEMBER_COLUMNS);

// What is known of clusters without the energies of their cells.
#define CLUSTER_RANGE_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster) \
  COLUMN(int32_t, seed_cell) \
  COLUMN(int32_t, n_cells) \
  COLUMN(int32_t, first_member)
VIEW(ClusterRanges, CLUSTER_RANGE_COLUMNS);

#define READ_MEMBER_COLUMNS(COLUMN) \
  COLUMN(const int32_t, cell) \
  COLUMN(const float, weight) \
  COLUMN(const uint8_t, owned) \
  COLUMN(const int32_t, slot) \
  COLUMN(const int32_t, cluster_row)
VIEW(ClusterMembers, READ_MEMBER_COLUMNS);

// The rows of calo_cells that belong to a cluster.
typedef struct {
  int32_t begin, end;
} MemberRange;

FORMULA MemberRange members_of(const ClusterRanges *clusters, int32_t row) {
  const int32_t first = clusters->first_member[row];
  const MemberRange range = {first, first + clusters->n_cells[row]};
  return range;
}

FORMULA bool in_range(MemberRange range, int32_t row) {
  return (uint32_t)row - (uint32_t)range.begin < (uint32_t)(range.end - range.begin);
}

// ---- Gathering ----

// An item that belongs to a proto-cluster, or to none if `proto` is negative.
typedef struct {
  int32_t proto, place, item;
} Entry;

typedef struct {
  Entry *entries;
  int32_t *first; // of each: its size while entries are added, then where its items start
  uint64_t *unsorted;
  int32_t *items; // by proto-cluster, then rising
} Gathering;

STEP void add_entry(const Gathering *gathering, int32_t number, int32_t proto, int32_t item) {
  const Entry entry = {proto, proto < 0 ? 0 : atomic_count(&gathering->first[proto]), item};
  gathering->entries[number] = entry;
}

KERNEL_SIGNATURE(place_entries, Gathering); // entry
KERNEL_SIGNATURE(sort_items, Gathering);    // proto-cluster

// ---- Sizes ----

// Each event's numbers of clusters and of members become n_events + 1 starts.
typedef struct {
  int32_t n_events;
  int32_t *clusters, *members;
  int32_t *totals; // the last start of each, side by side for a single read-back
} EventSizes;

KERNEL_SIGNATURE(scan_event_sizes, EventSizes); // only 1

// ---- From proto-clusters to tables ----

// Clusters before they are cut and numbered, in no particular order within their events. No two of
// an event have the same seed cell.
typedef struct {
  Rows rows;
  int32_t n_members;
  int32_t *seed_cell;
  int32_t *first; // count + 1 starts in the following
  int32_t *cell;
  float *weight;  // NULL if all are 1
  uint8_t *owned; // likewise
} ProtoClusters;

typedef struct {
  float et;
  bool absolute;
  bool applies;
} ClusterCut;

// A cluster whose cells all have energy 0 has no direction, and never passes.
FORMULA bool passes_cluster_cut(ClusterCut cut, double absolute_energy, float et) {
  return absolute_energy > 0 && (cut.absolute ? fabsf(et) : et) > cut.et;
}

// Over a cluster's members, with a = w |E|: of w E, a, a eta and a phi.
typedef struct {
  double energy, size, eta, phi;
} KinematicSums;

typedef struct {
  float energy, et, eta, phi;
} Kinematics;

typedef struct {
  CaloReadout readout;
  ProtoClusters protos;
  ClusterCut cut;
  // By proto-cluster.
  KinematicSums *sums;
  Kinematics *kinematics;
  uint64_t *keys, *sorted_keys;
  int32_t *rank;         // its number in the event, or -1 if it is cut
  int32_t *member_start; // by the event's first proto-cluster plus rank: within the event
  EventSizes kept;
  int64_t *counters; // of each event: the members kept, then the proto-clusters that were cut
  int32_t n_counters;
  CaloClusters clusters;
  CaloMembers members;
} PublishArgs;

enum { COUNT_MEMBERS, COUNT_CUT_CLUSTERS };

KERNEL_SIGNATURE(measure_protos, PublishArgs); // proto-cluster
KERNEL_SIGNATURE(rank_protos, PublishArgs);    // event
KERNEL_SIGNATURE(write_clusters, PublishArgs); // proto-cluster

// ---- Finished tables ----

typedef struct {
  CaloReadout readout;
  ClusterRanges clusters;
  ClusterMembers members;
  int32_t *owners; // by slot: the row of calo_cells that owns the cell, or NO_OWNER
} ClusteredEvents;

enum { NO_OWNER = -1 };

KERNEL_SIGNATURE(mark_owners, ClusteredEvents); // member

// For clusters that the user brings: fills in the kinematics, and any seed cell that is missing.
typedef struct {
  ClusteredEvents events; // a missing seed cell is -1
  CaloClusters adopted;
} AdoptArgs;

KERNEL_SIGNATURE(adopt_clusters, AdoptArgs); // cluster
