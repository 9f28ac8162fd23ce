// Finds which cells of a layer adjoin, where they form a grid of rows and columns. It may have
// gaps, an uneven pitch and a tilt, and may close around the beam.
#pragma once
#include "recoflow/text.h"

// In the order of the particle-flow chain's kinds of neighbour.
enum { U_UP, U_DOWN, V_DOWN, V_UP, N_SIDES, N_AROUND = 8 };

typedef struct {
  int64_t identifier;
  int32_t row; // in the geometry
  double position[3];
  double place[2];          // u and v, in the layer
  double reach[2];          // half its pitch in each
  int32_t around[N_AROUND]; // among the layer's cells; -1 where there is none
} GridCell;

typedef enum { BY_INDICES, IN_XY, IN_YZ, IN_XZ, IN_PHI_ETA, N_FRAMES } Frame;

typedef struct {
  int32_t count;
  GridCell *cells;
  Frame frame;
  double greatest_reach; // in v
  double period;         // of u; 0 if it does not wrap
} Layer;

// With `by_indices` the cells' places are given. Otherwise it takes the frame that links the most.
// Reorders the cells, and returns the number of links between sides.
int64_t link_layer(RfPool *pool, Layer *layer, bool by_indices);

// Calls found(context, other) for the cells of a linked layer that overlap this one of another.
void find_overlaps(const Layer *layer, const GridCell *cell,
                   void (*found)(void *context, const GridCell *other), void *context);
