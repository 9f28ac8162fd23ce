// The readers and writers of further file formats that the host has registered.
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

typedef struct {
  const char *ending;
  RfWriter *write;
  void *user;
} Writer;

typedef struct {
  int count;
  Writer *items;
} Writers;
