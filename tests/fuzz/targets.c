// What is done with each kind of input. A crash, a sanitizer's report or a broken promise is a finding.
#include "cli.h"
#include "fuzz.h"
#include "run/pipeline.h"
#include "support/jobs.h"
#include "text/parse.h"

#include <stdlib.h>
#include <unistd.h>

static void require(bool holds, const char *promise) {
  if (holds)
    return;
  printf("broken promise: %s\n", promise);
  fflush(stdout);
  abort();
}

// Checks what holds for every result, frees it, and says whether the call succeeded.
static bool finish(dxk_result result) {
  bool has_error = false;
  for (size_t i = 0; i < result.message_count; i++) {
    const dxk_message *message = &result.messages[i];
    has_error |= message->severity == DXK_ERROR;
    require(*message->text && message->rule && message->place && message->excerpt, "a message is whole");
  }
  bool succeeded = result.status == DXK_OK;
  require(result.status != DXK_OUT_OF_MEMORY, "a small input needs little memory");
  require(succeeded != has_error || result.message_count >= DXK_MOST_MESSAGES, "just failures have errors");
  require(succeeded || !result.output.size, "a failure has no output");
  dxk_result_free(&result);
  return succeeded;
}

static void finish_signed(dxk_result result) {
  require(result.status || finish(dxk_validate(result.output, nullptr)), "what is signed is valid");
  finish(result);
}

static bool same_bytes(dxk_bytes first, dxk_bytes second) {
  return first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}

static void describe(dxk_bytes input) {
  for (dxk_listing_format format = DXK_LISTING_DXC; format <= DXK_LISTING_DOT; format++)
    finish(dxk_disassemble(input, &(dxk_disassemble_options){.format = format, .colour = format % 2}));
  const dxk_reflection *reflection;
  finish(dxk_reflect(input, &(dxk_reflect_options){.thorough = true}, &reflection));
}

static void fuzz_container(dxk_bytes input) {
  finish_signed(dxk_sign(input, nullptr));
  describe(input);
  finish(dxk_print_root_signature(input, nullptr));
  finish(dxk_check_root_signature(input, nullptr));
  finish(dxk_edit(input, &(dxk_edit_options){.strip = DXK_STRIP_DEBUG | DXK_STRIP_ROOT_SIGNATURE}));
  finish(dxk_rebind(input, &(dxk_rebind_options){.moves = &(dxk_move){"t0", "t9,space3"}, .move_count = 1}));
  const dxk_tree_node *root;
  finish(dxk_to_tree(input, &(dxk_to_tree_options){.llvm = true}, &root));
  dxk_result tree = dxk_to_tree(input, nullptr, &root);
  if (!tree.status) {
    dxk_result again = dxk_from_tree(root, nullptr);
    require(!again.status && same_bytes(again.output, input), "a container's tree gives the same bytes");
    finish(again);
  }
  finish(tree);
}

static void fuzz_bitcode(dxk_bytes input) {
  finish(dxk_validate(input, &(dxk_validate_options){.scope = DXK_VALIDATE_MODULE}));
  describe(input);
  finish_signed(dxk_assemble(input, nullptr));
  finish_signed(dxk_compile(input, nullptr));
}

static bool reads_as(dxk_bytes input, IrDialect dialect) {
  Context context;
  context_begin(&context, nullptr);
  bool reads = text_parse_with(&context, bytes_as_string(input), (TextParseOptions){dialect, true, true});
  context_end(&context);
  return reads;
}

static bool reads_as_dxil(dxk_bytes input) {
  return reads_as(input, IR_DIALECT_DXIL);
}

static bool reads_as_modern(dxk_bytes input) {
  return reads_as(input, IR_DIALECT_MODERN);
}

static void fuzz_text(dxk_bytes input) {
  finish(dxk_compile(input, &(dxk_compile_options){.stop_after = "read"}));
  finish(dxk_assemble(input, &(dxk_assemble_options){.no_validate = true}));
}

// The validator gets modules that are well-formed, and so do the tools that take invalid programs.
static void fuzz_validate(dxk_bytes input) {
  dxk_result built = dxk_assemble(input, &(dxk_assemble_options){.no_validate = true});
  if (!built.status) {
    finish(dxk_sign(built.output, nullptr));
    describe(built.output);
  }
  finish(built);
}

static void fuzz_compile(dxk_bytes input) {
  finish_signed(dxk_compile(input, &(dxk_compile_options){.debug = input.size % 4 == 0}));
}

static void fuzz_run(dxk_bytes input) {
  dxk_result built = dxk_assemble(input, nullptr);
  if (!built.status)
    job_run_shader(&(Subject){built.output}, nullptr);
  finish(built);
}

static void fuzz_root_signature(dxk_bytes input) {
  finish(dxk_compile_root_signature(input, &(dxk_root_signature_options){.macro = "ROOT"}));
  finish(dxk_check_root_signature(input, nullptr));
  dxk_result compiled = dxk_compile_root_signature(input, nullptr);
  if (!compiled.status) {
    dxk_result text = dxk_print_root_signature(compiled.output, nullptr);
    dxk_result again = dxk_compile_root_signature(text.output, nullptr);
    require(!again.status && same_bytes(again.output, compiled.output),
            "a printed root signature compiles to the same bytes");
    finish(again);
    finish(text);
  }
  finish(compiled);
}

static void fuzz_yaml(dxk_bytes input) {
  Document document;
  if (document_parse("input", input, &document) == EXIT_OK) {
    finish(dxk_from_tree(&document.root, nullptr));
    finish_signed(dxk_from_tree(&document.root, &(dxk_from_tree_options){.sign = true}));
  }
  document_free(&document);
}

static bool is_quick_to_print(const Pipeline *pipeline) {
  size_t bytes = 0;
  for (size_t i = 0; i < pipeline->buffer_count; i++)
    bytes += pipeline->buffers[i].size * pipeline->buffers[i].array_size;
  return bytes < 1 << 20;
}

// A pipeline is read from a file, so the input becomes standard input.
static void fuzz_pipeline(dxk_bytes input) {
  FILE *file = tmpfile();
  require(file && write(fileno(file), input.data, input.size) == (ssize_t)input.size &&
              lseek(fileno(file), 0, SEEK_SET) == 0 && dup2(fileno(file), STDIN_FILENO) >= 0,
          "there is room for a temporary file");
  Pipeline pipeline;
  if (pipeline_read("-", &pipeline) == EXIT_OK && pipeline_check(&pipeline) == EXIT_OK &&
      is_quick_to_print(&pipeline))
    pipeline_dump(&pipeline, "/dev/null");
  pipeline_free(&pipeline);
  fclose(file);
}

static const FuzzTarget targets[] = {
    {"container", fuzz_container},
    {"bitcode", fuzz_bitcode},
    {"text", fuzz_text, true},
    {"yaml", fuzz_yaml, true},
    {"root_signature", fuzz_root_signature, true},
    {"pipeline", fuzz_pipeline, true},
    {"validate", fuzz_validate, true, reads_as_dxil},
    {"compile", fuzz_compile, true, reads_as_modern},
    {"run", fuzz_run, true, reads_as_dxil},
};

const FuzzTarget *fuzz_find_target(const char *name) {
  for (size_t i = 0; name && i < COUNT_OF(targets); i++)
    if (strcmp(name, targets[i].name) == 0)
      return &targets[i];
  return nullptr;
}
