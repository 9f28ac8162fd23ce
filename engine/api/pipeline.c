#include "engine/api/pipeline.h"

#include "engine/api/call.h"
#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"

typedef struct {
  const RfContext *context;
  const char *name;
  const char *const *settings;
} Opening;

static void *open_pipeline(RfPool *pool, const void *given) {
  const Opening *opening = given;
  RfPipeline *pipeline = NEW(pool, RfPipeline, 1);
  *pipeline = (RfPipeline){
      .pool = pool, .context = opening->context, .name = rf_text(pool, "%s", opening->name)};
  pipeline->yaml = load_pipeline(pool, pipeline->name);
  for (const char *const *setting = opening->settings; setting && *setting; setting++)
    rf_add_name(pool, &pipeline->settings, rf_text(pool, "%s", *setting));

  use_log((Log){0}); // each run builds the graph again, and warns then
  RfPool *trial = rf_pool_new(pool);
  graph_build(trial, &pipeline->context->registry, pipeline->yaml, pipeline->settings);
  rf_pool_free(trial);
  return pipeline;
}

RfStatus rf_pipeline_open(RfContext *context, const char *name_or_path, const char *const *settings,
                          RfPipeline **pipeline) {
  if (pipeline) *pipeline = NULL;
  if (!context || !name_or_path || !pipeline) return refuse_null(__func__);
  return library_create(context, open_pipeline, &(Opening){context, name_or_path, settings},
                        pipeline);
}

void rf_pipeline_free(RfPipeline *pipeline) {
  if (pipeline) rf_pool_free(pipeline->pool);
}
