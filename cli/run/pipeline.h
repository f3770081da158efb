// A pipeline file in the format of LLVM's offload test suite: buffers, their bindings, and results to check.
#ifndef DXK_CLI_RUN_PIPELINE_H
#define DXK_CLI_RUN_PIPELINE_H

#include "run/formats.h"
#include "yaml/document.h"

typedef struct PipelineBuffer {
  const dxk_tree_node *name;
  const Format *format;
  uint32_t channels, stride, array_size;
  uint32_t width, height, depth, mip_levels, layers;
  size_t size;        // of each of the array's elements
  uint8_t *data;      // the elements, one after the other
  uint32_t *counters; // one for each element, or NULL
} PipelineBuffer;

typedef enum Rule { RULE_EXACT, RULE_ULP, RULE_EPSILON } Rule;

typedef struct PipelineResult {
  const dxk_tree_node *name;
  Rule rule;
  const PipelineBuffer *actual, *expected;
  uint32_t ulps;
  double epsilon, zero_tolerance;
  bool may_flush; // zero passes for a denormal
} PipelineResult;

typedef struct Pipeline {
  const char *path;
  Document document;
  uint32_t groups[3];
  PipelineBuffer *buffers;
  PipelineBuffer **buffers_by_name;
  PipelineResult *results;
  dxk_view *views;
  size_t buffer_count, result_count, view_count;
} Pipeline;

// Returns an exit status, after printing what is wrong. Call pipeline_free() whatever it is.
int pipeline_read(const char *path, Pipeline *pipeline);
void pipeline_free(Pipeline *pipeline);

// Prints the values that differ from what the results expect. Returns an exit status.
int pipeline_check(const Pipeline *pipeline);

// Writes the buffers as YAML; `path` is as for cli_write(). Returns an exit status.
int pipeline_dump(const Pipeline *pipeline, const char *path);

#endif
