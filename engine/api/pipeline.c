#include "engine/api/pipeline.h"

#include "engine/api/call.h"
#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"

typedef struct {
  RfPipeline opened;
  const char *const *settings;
  RfPipeline *handle;
} Opening;

static RfStatus open_pipeline(void *arguments) {
  Opening *opening = arguments;
  RfPipeline *pipeline = &opening->opened;
  RfPool *pool = pipeline->pool = rf_pool_new(NULL);
  pipeline->name = rf_text(pool, "%s", pipeline->name);
  pipeline->yaml = load_pipeline(pool, pipeline->name);
  for (const char *const *setting = opening->settings; setting && *setting; setting++)
    rf_add_name(pool, &pipeline->settings, rf_text(pool, "%s", *setting));

  use_log((Log){0}); // each run builds the graph again, and warns then
  RfPool *trial = rf_pool_new(pool);
  graph_build(trial, &pipeline->context->registry, pipeline->yaml, pipeline->settings);
  rf_pool_free(trial);
  opening->handle = rf_pool_copy(pool, pipeline, sizeof *pipeline);
  return RF_OK;
}

RfStatus rf_pipeline_open(RfContext *context, const char *name_or_path, const char *const *settings,
                          RfPipeline **pipeline) {
  if (pipeline) *pipeline = NULL;
  if (!context || !name_or_path || !pipeline) return refuse_null(__func__);
  Opening opening = {{.context = context, .name = name_or_path}, settings, NULL};
  const RfStatus status = library_call(context, open_pipeline, &opening);
  if (status != RF_OK) rf_pool_free(opening.opened.pool);
  *pipeline = opening.handle;
  return status;
}

void rf_pipeline_free(RfPipeline *pipeline) {
  if (pipeline) rf_pool_free(pipeline->pool);
}
