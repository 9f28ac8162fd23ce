#include <stdlib.h>
#include <yaml.h>

#include "engine/config/value.h"

// The depth of a parameter's value: nodes, the node, params, the parameter.
enum { PARAMETER_DEPTH = 4 };

static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialised) {
  if (!initialised || !yaml_emitter_emit(emitter, event))
    rf_fail(RF_USAGE, "cannot write YAML: %s",
            emitter->problem ? emitter->problem : "out of memory, or a name or path is not UTF-8");
}

static void emit_scalar(yaml_emitter_t *emitter, const char *content, bool quoted) {
  yaml_event_t event;
  emit(emitter, &event,
       yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)content, -1, !quoted, 1,
                                    YAML_ANY_SCALAR_STYLE));
}

// Lists without maps, and the innermost maps of a parameter, are written in brackets.
static bool is_inline(const Value *value, int depth) {
  for (int i = 0; i < value->count; i++)
    if (value->members[i].value->kind == VALUE_MAP) return false;
  return value->kind == VALUE_LIST || depth >= PARAMETER_DEPTH;
}

static void emit_value(yaml_emitter_t *emitter, const Value *value, int depth) {
  yaml_event_t event;
  if (value->kind == VALUE_NULL) {
    emit_scalar(emitter, "null", false);
  } else if (value->kind == VALUE_SCALAR) {
    emit_scalar(emitter, value->text, value->quoted);
  } else if (value->kind == VALUE_LIST) {
    const yaml_sequence_style_t style =
        is_inline(value, depth) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
    emit(emitter, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style));
    for (int i = 0; i < value->count; i++)
      emit_value(emitter, value->members[i].value, PARAMETER_DEPTH);
    emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
  } else {
    const yaml_mapping_style_t style =
        is_inline(value, depth) ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
    emit(emitter, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style));
    for (int i = 0; i < value->count; i++) {
      const char *key = value->members[i].key;
      emit_scalar(emitter, key, rf_same_text(key, "<<"));
      emit_value(emitter, value->members[i].value,
                 rf_same_text(key, "shared") ? PARAMETER_DEPTH - 1 : depth + 1);
    }
    emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
  }
}

typedef struct {
  yaml_emitter_t emitter;
  FILE *stream;
  char *bytes;
  size_t size;
} Writer;

static void close_writer(void *context) {
  Writer *writer = context;
  yaml_emitter_delete(&writer->emitter);
  if (writer->stream) fclose(writer->stream);
  free(writer->bytes);
}

char *yaml_text(RfPool *pool, const Value *value) {
  RfPool *scratch = rf_pool_new(pool);
  Writer *writer = NEW(scratch, Writer, 1);
  yaml_emitter_t *emitter = &writer->emitter;
  rf_pool_defer(scratch, close_writer, writer);
  writer->stream = open_memstream(&writer->bytes, &writer->size);
  if (!writer->stream || !yaml_emitter_initialize(emitter))
    rf_fail(RF_FAILED, "out of host memory");
  yaml_emitter_set_output_file(emitter, writer->stream);
  yaml_emitter_set_unicode(emitter, 1);
  yaml_emitter_set_width(emitter, 100);
  yaml_event_t event;
  emit(emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
  emit(emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1));
  emit_value(emitter, value, 0);
  emit(emitter, &event, yaml_document_end_event_initialize(&event, 1));
  emit(emitter, &event, yaml_stream_end_event_initialize(&event));
  if (fflush(writer->stream) != 0) rf_fail(RF_FAILED, "out of host memory");
  char *result = rf_pool_copy(pool, writer->bytes, writer->size + 1);
  rf_pool_free(scratch);
  return result;
}
