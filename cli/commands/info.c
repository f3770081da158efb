#include "cli.h"
#include "dxilkit/edit.h"
#include "dxilkit/reflect.h"

#include <stdlib.h>
#include <string.h>

// Prints a name from the shader, and pads it to `width` columns.
static void print_name(FILE *out, const char *name, int width) {
  size_t size = strlen(name);
  cli_print_escaped(out, name, size);
  fprintf(out, "%*s", size < (size_t)width ? width - (int)size : 0, "");
}

static void print_fact(FILE *out, const char *label, const char *text) {
  if (!*text)
    return;
  fprintf(out, "%-14s", label);
  print_name(out, text, 0);
  fputc('\n', out);
}

static const char *digest_meaning(const char *state) {
  static const char *const meanings[][2] = {
      {"matches", "right"},
      {"zero", "zero: the container is not signed"},
      {"bypass", "the value that makes Direct3D skip the check"},
      {"preview", "the value for experimental shader models"},
      {"mismatch", "WRONG: the container was changed after it was signed"}};
  for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
    if (strcmp(state, meanings[i][0]) == 0)
      return meanings[i][1];
  return state;
}

static void print_identity(FILE *out, const dxk_reflection *shader) {
  if (shader->missing & DXK_MISSING_PROGRAM)
    print_fact(out, "Shader", "none: the container holds no DXIL");
  else
    fprintf(out, "%-14s%s (%s), DXIL %u.%u, validator %u.%u\n", "Shader", shader->profile, shader->stage.name,
            shader->dxil_version.major, shader->dxil_version.minor, shader->validator_version.major,
            shader->validator_version.minor);
  print_fact(out, "Producer", shader->producer);
  print_fact(out, "Digest", digest_meaning(shader->digest));
  print_fact(out, "Hash", shader->hash);
  print_fact(out, "Debug name", shader->debug_name);
  if (shader->group_shared_size)
    fprintf(out, "%-14s%u bytes\n", "Group-shared", shader->group_shared_size);
  bool names = shader->missing & DXK_MISSING_NAMES, layouts = shader->missing & DXK_MISSING_LAYOUTS;
  print_fact(out, "Stripped of",
             names && layouts ? "resource names and buffer layouts"
             : names          ? "resource names"
             : layouts        ? "buffer layouts"
                              : "");
}

static void print_parts(FILE *out, dxk_bytes input) {
  const dxk_part *parts = nullptr;
  size_t count = 0;
  dxk_result result = dxk_list_parts(input, nullptr, &parts, &count);
  // Bare bitcode has none.
  for (size_t i = 0; result.status == DXK_OK && i < count; i++) {
    fputs(i ? "  " : "\nParts\n  ", out);
    print_name(out, parts[i].name, 4);
    fprintf(out, " %9zu  %s\n", parts[i].data.size, dxk_part_description(parts[i].name));
  }
  dxk_result_free(&result);
}

static void print_flags(FILE *out, const char *title, dxk_reflected_flags flags) {
  if (flags.count)
    fprintf(out, "\n%s (0x%llx)\n", title, (unsigned long long)flags.mask);
  for (size_t i = 0; i < flags.count; i++) {
    if (*flags.items[i].name)
      fprintf(out, "  %s: %s\n", flags.items[i].name, flags.items[i].description);
    else
      fprintf(out, "  bit %u, which means nothing\n", flags.items[i].bit);
  }
}

static void print_mask(FILE *out, uint32_t mask) {
  for (unsigned i = 0; i < 4; i++)
    fputc(mask >> i & 1 ? "xyzw"[i] : '-', out);
}

static void print_signature(FILE *out, const char *title, dxk_reflected_signature signature) {
  for (size_t i = 0; i < signature.count; i++) {
    const dxk_reflected_element *element = &signature.elements[i];
    fprintf(out, "    %-6s ", i ? "" : title);
    print_name(out, element->name, 24);
    fprintf(out, " %2u  %-4s ", element->rows ? element->indices[0] : 0, element->component.name);
    if (element->first_register < 0) {
      fputs("no register", out);
    } else {
      fprintf(out, "register %d.", element->first_register);
      print_mask(out, element->mask);
    }
    fputs(", uses ", out);
    print_mask(out, element->used_mask);
    if (element->rows > 1)
      fprintf(out, ", %zu rows", element->rows);
    if (element->stream)
      fprintf(out, ", stream %u", element->stream);
    fputc('\n', out);
  }
}

static void print_function(FILE *out, const dxk_reflected_function *function) {
  fputs("  ", out);
  print_name(out, function->demangled_name, 0);
  fprintf(out, ": %s", function->stage.name);
  if (function->node)
    fprintf(out, ", %s launch", function->node->launch.name);
  if (function->threads[0])
    fprintf(out, ", %ux%ux%u threads", function->threads[0], function->threads[1], function->threads[2]);
  if (function->wave_size.minimum)
    fprintf(out, ", waves of %u to %u", function->wave_size.minimum, function->wave_size.maximum);
  if (function->payload_size)
    fprintf(out, ", %u-byte payload", function->payload_size);
  if (function->attribute_size)
    fprintf(out, ", %u bytes of attributes", function->attribute_size);
  if (function->mesh.topology.value)
    fprintf(out, ", up to %u vertices and %u %s primitives", function->mesh.max_vertices,
            function->mesh.max_primitives, function->mesh.topology.name);
  if (function->geometry.input_primitive.value)
    fprintf(out, ", %s to %s, up to %u vertices", function->geometry.input_primitive.name,
            function->geometry.output_topology.name, function->geometry.max_vertices);
  if (function->tessellation.domain.value)
    fprintf(out, ", %s domain, %u input control points", function->tessellation.domain.name,
            function->tessellation.input_control_points);
  fputc('\n', out);
  print_signature(out, "in", function->inputs);
  print_signature(out, "out", function->outputs);
  print_signature(out, function->mesh.topology.value ? "prim" : "patch", function->patch);
}

static void print_binding(FILE *out, const dxk_binding *binding) {
  char place[48] = "unbound";
  if (binding->first_register != UINT32_MAX)
    snprintf(place, sizeof place, "%c%u, space%u", "tubs"[binding->resource_class.value & 3],
             binding->first_register, binding->space);
  fprintf(out, "  %-14s ", place);
  print_name(out, *binding->name ? binding->name : "(no name)", 24);
  fprintf(out, " %s%s",
          binding->resource_class.value == DXK_BINDING_UAV && !*binding->feedback.name ? "RW" : "",
          binding->kind.name);
  if (binding->component.value)
    fprintf(out, "<%ux%s>", binding->component_count, binding->component.name);
  if (binding->count == DXK_UNBOUNDED)
    fputs("[]", out);
  else if (binding->count != 1)
    fprintf(out, "[%u]", binding->count);
  if (binding->size)
    fprintf(out, ", %u bytes", binding->size);
  if (binding->stride)
    fprintf(out, ", stride %u", binding->stride);
  fputs(binding->has_counter ? ", with a counter\n" : binding->comparison ? ", for comparison\n" : "\n", out);
}

static void print_statistics(FILE *out, const dxk_reflection *shader) {
  enum { WIDTH = 80 };
  int column = 0;
  for (size_t i = 0; i < shader->statistic_count; i++) {
    if (!shader->statistics[i].value)
      continue;
    fputs(!column ? "\nInstruction counts\n  " : column > WIDTH ? ",\n  " : ", ", out);
    column = (column > WIDTH ? 0 : column) + 2 +
             fprintf(out, "%s %u", shader->statistics[i].name, shader->statistics[i].value);
  }
  fputs(column ? "\n" : "", out);
}

static void print_summary(FILE *out, const dxk_reflection *shader, dxk_bytes input) {
  print_identity(out, shader);
  print_parts(out, input);
  print_flags(out, "Required features", shader->features);
  print_flags(out, "Module flags", shader->flags);
  for (size_t i = 0; i < shader->function_count; i++) {
    fputs(i ? "" : shader->functions->minimum_shader_model.major ? "\nFunctions\n" : "\nEntry point\n", out);
    print_function(out, &shader->functions[i]);
  }
  for (size_t i = 0; i < shader->binding_count; i++) {
    fputs(i ? "" : "\nBindings\n", out);
    print_binding(out, &shader->bindings[i]);
  }
  for (size_t i = 0; i < shader->subobject_count; i++) {
    fputs(i ? "  " : "\nSubobjects\n  ", out);
    print_name(out, shader->subobjects[i].name, 0);
    fprintf(out, ": %s\n", shader->subobjects[i].kind.name);
  }
  print_statistics(out, shader);
}

static int write_summary(const dxk_reflection *shader, dxk_bytes input, const char *path) {
  char *text = nullptr;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return cli_error("out of memory");
  print_summary(out, shader, input);
  bool failed = ferror(out);
  int status = fclose(out) != 0 || failed ? cli_error("out of memory")
                                          : cli_write(path, (dxk_bytes){(const uint8_t *)text, size});
  free(text);
  return status;
}

static int run(const Arguments *arguments) {
  dxk_bytes input;
  int status = cli_read(arguments->operands[0], &input);
  if (status != EXIT_OK)
    return status;
  const dxk_reflection *shader;
  dxk_result result =
      dxk_reflect(input, &(dxk_reflect_options){.thorough = true, .no_program = true}, &shader);
  status = cli_report(arguments->operands[0], &result);
  if (shader)
    status = write_summary(shader, input, cli_value(arguments, "output"));
  dxk_result_free(&result);
  cli_release(&input);
  return status;
}

static const Option options[] = {{"output", 'o', "FILE", "write to FILE instead of standard output"},
                                 {nullptr, 0, nullptr, nullptr}};

const Command command_info = {.name = "info",
                              .operands = "SHADER",
                              .summary =
                                  "Summarise a shader: stage, parts, digest, flags, signatures and bindings",
                              .fewest_operands = 1,
                              .most_operands = 1,
                              .options = options,
                              .run = run};
