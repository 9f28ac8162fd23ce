#include "engine/tools/document.h"

#include <errno.h>
#include <stdlib.h>

static void close_document(void *context) {
  Document *document = context;
  fclose(document->to);
  free(document->text);
}

Document *document_open(const Request *request, const char *path) {
  if (rf_same_text(path, "-")) path = NULL;
  // Elsewhere -o names a database, so a slip of habit must not destroy one.
  if (path && is_database(request->pool, path))
    rf_fail(RF_USAGE, "%s: a database, which -o would overwrite; name another file", path);
  Document *document = NEW(request->pool, Document, 1);
  *document = (Document){.result = request->result, .path = path};
  document->to = path ? fopen(path, "wbe") : open_memstream(&document->text, &document->size);
  if (!document->to && !path) rf_fail(RF_FAILED, "out of host memory");
  if (!document->to) rf_fail(RF_USAGE, "%s: cannot write: %s", path, strerror(errno));
  rf_pool_defer(request->pool, close_document, document);
  return document;
}

void document_finish(Document *document) {
  RfResult *result = document->result;
  const bool failed = fflush(document->to) != 0 || ferror(document->to);
  if (failed && !document->path) rf_fail(RF_FAILED, "out of host memory");
  if (failed) rf_fail(RF_FAILED, "%s: cannot write: %s", document->path, strerror(errno));
  if (document->path)
    ADD_FACTS(result, "files", {"path", SQL_TEXT(document->path)});
  else
    result->text = rf_pool_copy(result->pool, document->text, document->size + 1);
}
