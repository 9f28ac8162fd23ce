// Loads the library that its argument names, leaves the folder, and opens a shipped pipeline.
#include <dlfcn.h>
#include <recoflow.h>
#include <stdio.h>
#include <unistd.h>

#define LOADED(function) (__extension__(__typeof__(function) *) dlsym(library, #function))

int main(int argc, char **argv) {
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library || chdir("/") != 0) return 1;
  RfContext *context = NULL;
  RfPipeline *pipeline = NULL;
  RfStatus status = LOADED(rf_context_new)(&context);
  if (status == RF_OK) status = LOADED(rf_pipeline_open)(context, "demo", NULL, &pipeline);
  fputs(LOADED(rf_error)(), stderr);
  LOADED(rf_pipeline_free)(pipeline);
  LOADED(rf_context_free)(context);
  return (int)status;
}
