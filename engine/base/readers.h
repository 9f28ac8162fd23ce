// The readers and writers of further file formats that the host has registered.
#pragma once

#include <stdbool.h>

#include "recoflow.h"

typedef struct {
  const char *ending;
  RfReader *open;
  void *user;
} Reader;

typedef struct {
  int count;
  Reader *items;
  bool binary; // the table that is looked for may be NAME.bin
} Readers;

typedef struct {
  const char *ending;
  RfWriter *write;
  void *user;
} Writer;

typedef struct {
  int count;
  Writer *items;
} Writers;
