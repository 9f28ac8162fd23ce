// The simulators that stop before the hits: pixels.c fires pixels, and raw.c reads them out.
#pragma once

#include "modules/pixels/geometry.h"
#include "modules/simulation/tracker/simulator.h"

extern const RfSimulator fired_pixel_simulator, raw_simulator;

typedef struct {
  PixelAxis x, y;
  double thickness;
} PixelGrid;

// Their state.
typedef struct {
  SimulatedDetector detector;
  PixelModuleFile modules;
  PixelGrid *grids; // by sensor
} PixelDetector;

// `given` holds over the simulator's values, since the source will read the pixels by it.
void build_pixel_detector(RfSimulation *simulation, ChipSize chip, LayerSensors given);

typedef struct {
  int32_t sensor, column, row;
  int32_t particle; // that gave the most of its charge
  double charge;
} FiredPixel;

// By sensor, column and row.
const FiredPixel *fire_pixels(const RfSimulation *simulation, const SimulatedEvent *event,
                              int32_t *count);
