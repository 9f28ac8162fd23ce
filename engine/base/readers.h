// The readers of further file formats that the host has registered.
#pragma once

#include "recoflow.h"

typedef struct {
  const char *ending;
  RfReader *open;
  void *user;
} Reader;

typedef struct {
  int count;
  Reader *items;
} Readers;
