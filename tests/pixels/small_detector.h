// Three modules in two layers, whose identifiers do not follow the layers, and a pipeline that
// stops at the hits.
#pragma once

#include "tests/tracking/toy.h"

enum { N_MODULES = 3, N_ROWS = 40, N_COLUMNS = 70 };
static const int small_modules[N_MODULES] = {7, 900, 3}; // in the order of their hits

#define SMALL "small.yaml -g geometry -i in"

static inline void write_small_detector(void) {
  write_file("small.yaml", "shared: {layers: {a: {}, b: {}}}\n"
                           "extends: chains/pixel-hits\n"
                           "store: [pixels, pixel_clusters, hits]\n");
  write_file("geometry/modules.csv",
             "module,layer,x,y,z,r_xx,r_xy,r_xz,r_yx,r_yy,r_yz,half_x,half_y,pitch_x,pitch_y,"
             "thickness\n"
             "900,0,4,0,0,0,1,0,0,0,1,0.2,0.7,0.01,0.02,0.03\n"
             "3,1,8,0,0,0,1,0,0,0,1,0.2,0.7,0.01,0.02,0.03\n"
             "7,0,0,4,1,-1,0,0,0,0,1,0.2,0.7,0.01,0.02,0.03\n");
}
