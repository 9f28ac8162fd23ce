// A document that a tool writes: to a file, or as the text of its result.
#pragma once

#include "engine/tools/tool.h"

typedef struct {
  FILE *to;
  RfResult *result;
  const char *path; // NULL for the result's text
  char *text;
  size_t size;
} Document;

// NULL and "-" stand for the result's text.
Document *document_open(const Request *request, const char *path);
// Reports write errors. A file is named in the table `files`.
void document_finish(Document *document);
