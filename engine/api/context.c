#include "engine/api/call.h"
#include "engine/api/plugins.h"
#include "engine/source/files/formats.h"

static void *create(RfPool *pool, const void *nothing) {
  (void)nothing;
  RfContext *context = NEW(pool, RfContext, 1);
  context->pool = pool;
  load_builtin_modules(pool, &context->registry);
  return context;
}

RfStatus rf_context_new(RfContext **context) {
  return context ? library_create(NULL, create, NULL, context) : refuse_null(__func__);
}

void rf_context_free(RfContext *context) {
  if (context) rf_pool_free(context->pool);
}

typedef struct {
  RfContext *context;
  const char *path;
} PluginToLoad;

static RfStatus load(void *arguments) {
  const PluginToLoad *plugin = arguments;
  load_plugin(plugin->context->pool, &plugin->context->registry, plugin->path);
  return RF_OK;
}

RfStatus rf_context_load(RfContext *context, const char *plugin_path) {
  if (!context || !plugin_path) return refuse_null(__func__);
  return library_call(context, load, &(PluginToLoad){context, plugin_path});
}

static void check_ending(const char *ending) {
  if (ending[0] != '.' || !ending[1])
    rf_fail(RF_USAGE, "'%s' is no ending of a file's name, as .parquet is", ending);
}

typedef struct {
  RfContext *context;
  Reader reader;
} ReaderToAdd;

static RfStatus add_reader(void *arguments) {
  ReaderToAdd *given = arguments;
  RfContext *context = given->context;
  const char *ending = given->reader.ending;
  check_ending(ending);
  if (find_reader(context->readers, ending) || is_builtin_format(ending))
    rf_fail(RF_USAGE, "%s files have a reader already", ending);
  given->reader.ending = rf_text(context->pool, "%s", ending);
  *APPEND(context->pool, context->readers.items, context->readers.count) = given->reader;
  return RF_OK;
}

RfStatus rf_context_reader(RfContext *context, const char *ending, RfReader *reader, void *user) {
  if (!context || !ending || !reader) return refuse_null(__func__);
  return library_call(context, add_reader, &(ReaderToAdd){context, {ending, reader, user}});
}

typedef struct {
  RfContext *context;
  Writer writer;
} WriterToAdd;

static RfStatus add_writer(void *arguments) {
  WriterToAdd *given = arguments;
  RfContext *context = given->context;
  check_ending(given->writer.ending);
  given->writer.ending = rf_text(context->pool, "%s", given->writer.ending);
  *APPEND(context->pool, context->writers.items, context->writers.count) = given->writer;
  return RF_OK;
}

RfStatus rf_context_writer(RfContext *context, const char *ending, RfWriter *writer, void *user) {
  if (!context || !ending || !writer) return refuse_null(__func__);
  return library_call(context, add_writer, &(WriterToAdd){context, {ending, writer, user}});
}

void rf_context_log(RfContext *context, RfLog *log, void *user) { context->log = (Log){log, user}; }

void rf_context_progress(RfContext *context, RfProgress *progress, void *user) {
  context->progress = progress;
  context->progress_user = user;
}
