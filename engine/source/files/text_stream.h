// The text in a file that is plain or gzipped.
#pragma once

#include "engine/source/files/file_cache.h"

typedef struct TextStream TextStream;

TextStream *text_open(RfPool *pool, FileCache *cache, const FileStamp *file);
// Returns less than `size` only at the end. But for padding, every byte of a gzip file must belong
// to a sound member.
size_t text_read(TextStream *stream, char *text, size_t size);
void text_rewind(TextStream *stream);
