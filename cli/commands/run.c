// dxilkit run: executes a compute shader on the CPU and checks its results.
#include "cli.h"
#include "run/pipeline.h"

static int run_shader(const Arguments *arguments, const Pipeline *pipeline, dxk_run_options options) {
  const char *path = arguments->operands[1], *output = cli_value(arguments, "output");
  dxk_bytes container;
  int status = cli_read(path, &container);
  if (status)
    return status;
  options.views = pipeline->views;
  options.view_count = pipeline->view_count;
  dxk_result result =
      dxk_run(container, pipeline->groups[0], pipeline->groups[1], pipeline->groups[2], &options);
  status = cli_report(path, &result);
  dxk_result_free(&result);
  cli_release(&container);
  if (!status && (output || cli_switch(arguments, "dump")))
    status = pipeline_dump(pipeline, output);
  return status ? status : pipeline_check(pipeline);
}

static int run(const Arguments *arguments) {
  uint64_t wave_size = 0, step_limit = 0;
  if (!cli_number(arguments, "wave-size", 4, 128, &wave_size) ||
      !cli_number(arguments, "step-limit", 1, UINT64_MAX, &step_limit))
    return EXIT_USAGE;
  if (wave_size & (wave_size - 1))
    return cli_error("--wave-size takes 4, 8, 16, 32, 64 or 128");
  Pipeline pipeline;
  int status = pipeline_read(arguments->operands[0], &pipeline);
  if (!status)
    status = run_shader(arguments, &pipeline,
                        (dxk_run_options){.wave_size = (uint32_t)wave_size, .step_limit = step_limit});
  pipeline_free(&pipeline);
  return status;
}

static const Option options[] = {
    {"wave-size", 0, "N", "lanes in a wave, from 4 to 128 (default: the shader's choice, or 32)"},
    {"step-limit", 0, "N", "stop a thread group after this many wave instructions (default: 200000000)"},
    {"dump", 0, nullptr, "print the buffers as YAML after the run"},
    {"output", 'o', "FILE", "write the buffers there instead"},
    {nullptr},
};

const Command command_run = {
    .name = "run",
    .operands = "PIPELINE SHADER",
    .summary = "Execute a compute shader on the CPU and check its results",
    .details =
        "PIPELINE is a YAML file in the format of LLVM's offload test suite, with buffers, bindings and\n"
        "expected results. SHADER is a container. The status is 0 if every result holds.",
    .fewest_operands = 2,
    .most_operands = 2,
    .options = options,
    .run = run,
};
