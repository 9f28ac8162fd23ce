// The named queries: the files NAME.sql in results/queries.
#pragma once

#include "engine/base/system.h"

enum { MAX_QUERY_BYTES = 1 << 20 };

static inline RfNames query_names(RfPool *pool) {
  return list_folder(pool, shipped_path(pool, "results/queries"), ".sql");
}

static inline const char *named_query(RfPool *pool, const char *name) {
  const char *path = shipped_path(pool, rf_text(pool, "results/queries/%s.sql", name));
  return read_text_file(pool, path, MAX_QUERY_BYTES);
}
