// The "Buffer Definitions" of a listing: the layouts of constant and structured buffers.
#include "ir/layout.h"
#include "listing/comments.h"

enum { FIRST_INDENT = 3, INDENT = 4, OFFSET_COLUMN = 53 };

typedef struct Buffers {
  Buffer *out;
  const IrModule *module;
  const Model *model;
  IrLayout layout;
  bool natural; // offsets follow the data layout, not a constant buffer's rules
} Buffers;

// A variable to list.
typedef struct Variable {
  String name;
  uint32_t elements; // 0 unless it is an array
  bool in_array;     // of structs, which DXC ends with two semicolons
  uint32_t offset;
  uint32_t size; // 0 to leave it out
  int indent;
} Variable;

static bool is_matrix(const IrModule *module, IrType type) {
  return string_starts_with(ir_type(module, type)->name, STRING("class.matrix."));
}

static const char *component_name(const Model *model, uint32_t type) {
  static const char *const names[] = {"unknown",      "bool",          "int16_t",       "uint16_t",
                                      "int",          "uint",          "int64_t",       "uint64_t",
                                      "half",         "float",         "double",        "snorm_half",
                                      "unorm_half",   "snorm_float",   "unorm_float",   "snorm_double",
                                      "unorm_double", "int8_t_packed", "uint8_t_packed"};
  static const char *const minimum_names[] = {[COMPONENT_I16] = "min16i",
                                              [COMPONENT_U16] = "min16ui",
                                              [COMPONENT_F16] = "min16float",
                                              [COMPONENT_SNORM_F16] = "snorm_min16f",
                                              [COMPONENT_UNORM_F16] = "unorm_min16f"};
  const char *name = WORD_OR(names, type, "unknown");
  return model_uses_min_precision(model) ? WORD_OR(minimum_names, type, name) : name;
}

// Ends a declaration that began at `line`.
static void list_name_and_offset(Buffer *out, size_t line, const Variable *variable) {
  listing_format(out, " %.*s", WHOLE(variable->name));
  if (variable->elements)
    listing_format(out, "[%u]", variable->elements);
  buffer_text(out, variable->in_array ? ";;" : ";");
  listing_justify(out, line, -(OFFSET_COLUMN + 1));
  listing_format(out, "; Offset:%5u", variable->offset);
  if (variable->size)
    listing_format(out, " Size: %5u", variable->size);
  buffer_char(out, '\n');
}

static void list_field(Buffers *buffers, IrType type, const ModelField *field, Variable variable);

static void list_struct(Buffers *buffers, IrType type, Variable variable) {
  Buffer *out = buffers->out;
  Context *context = out->context;
  if (!context_ok(context) || !WITHIN_LIMIT(context, NESTING, variable.indent / INDENT) ||
      !WITHIN_LIMIT(context, PRINTED_TEXT, out->size))
    return;
  const IrTypeInfo *info = ir_type(buffers->module, type);
  const ModelStruct *annotation = model_struct(&buffers->model->annotations, type);
  int indent = variable.indent;
  listing_format(out, ";%*sstruct %.*s\n;%*s{\n;\n", indent, "", WHOLE(info->name), indent, "");
  if (!annotation && !variable.size)
    listing_format(out, ";%*s/* empty struct */\n", indent + INDENT, "");
  else if (!annotation)
    listing_format(out, ";%*s[%u x i8] (type annotation not present)\n", indent + INDENT, "", variable.size);
  for (uint32_t i = 0; annotation && i < annotation->field_count && i < info->count; i++) {
    const ModelField *field = &annotation->fields[i];
    uint32_t offset = buffers->natural ? (uint32_t)ir_offset_of(&buffers->layout, type, i) : field->offset;
    list_field(
        buffers, info->members[i], field,
        (Variable){.name = field->name, .offset = variable.offset + offset, .indent = indent + INDENT});
  }
  listing_format(out, ";%*s\n", indent, "");
  size_t line = out->size;
  listing_format(out, ";%*s}", indent, "");
  list_name_and_offset(out, line, &variable);
  buffer_text(out, ";\n");
}

static void list_field(Buffers *buffers, IrType type, const ModelField *field, Variable variable) {
  const IrModule *module = buffers->module;
  bool matrix = model_field_has(field, TAG_FIELD_MATRIX) && field->orientation != MATRIX_UNDEFINED;
  unsigned levels = 0;
  for (; ir_type_kind(module, type) == IR_TYPE_ARRAY; type = ir_type(module, type)->element)
    variable.elements = (levels++ ? variable.elements : 1) * (uint32_t)ir_type(module, type)->count;
  if (!matrix && ir_type_kind(module, type) == IR_TYPE_STRUCT && (!levels || !is_matrix(module, type))) {
    variable.in_array = levels != 0;
    variable.size = 0;
    list_struct(buffers, type, variable);
    return;
  }
  Buffer *out = buffers->out;
  size_t line = out->size;
  const char *component = component_name(buffers->model, field->component_type);
  listing_format(out, ";%*s", variable.indent, "");
  if (matrix) {
    // The innermost array is the matrix's own rows or columns.
    bool by_row = field->orientation == MATRIX_ROW_MAJOR;
    variable.elements =
        levels == 1 ? 0 : variable.elements / MAXIMUM(by_row ? field->rows : field->columns, 1);
    listing_format(out, "%s_major %s%ux%u", by_row ? "row" : "column", component, field->rows,
                   field->columns);
  } else if (ir_type_kind(module, type) == IR_TYPE_VECTOR) {
    listing_format(out, "%s%u", component, ir_lane_count(module, type));
  } else {
    buffer_text(out, component);
  }
  list_name_and_offset(out, line, &variable);
}

static void list_constant_buffer(Buffers *buffers, const ModelResource *resource) {
  IrType type = model_resource_struct(buffers->module, resource);
  const ModelStruct *annotation = model_struct(&buffers->model->annotations, type);
  bool texture = resource->resource_class == CLASS_SRV;
  listing_format(buffers->out, "; %s %.*s\n; {\n;\n", texture ? "tbuffer" : "cbuffer", WHOLE(resource->name));
  buffers->natural = false;
  if (annotation)
    list_struct(buffers, type,
                (Variable){.name = resource->name,
                           .size = texture ? annotation->size : resource->size,
                           .indent = FIRST_INDENT});
  else if (texture)
    buffer_text(buffers->out, ";   (type annotation not present)\n;\n");
  else
    listing_format(buffers->out, ";   [%u x i8] (type annotation not present)\n;\n", resource->size);
  buffer_text(buffers->out, "; }\n;\n");
}

static void list_structured_buffer(Buffers *buffers, const ModelResource *resource) {
  const IrModule *module = buffers->module;
  IrType holder = model_resource_struct(module, resource), element = ir_member_type(module, holder, 0);
  buffers->natural = ir_type_kind(module, element) == IR_TYPE_STRUCT && !is_matrix(module, element);
  IrType described = buffers->natural ? element : holder;
  const ModelStruct *annotation = model_struct(&buffers->model->annotations, described);
  Variable variable = {.name = STRING("$Element"),
                       .size = (uint32_t)ir_layout_of(&buffers->layout, described).size,
                       .indent = FIRST_INDENT};
  listing_format(buffers->out, "; Resource bind info for %.*s\n; {\n;\n", WHOLE(resource->name));
  if (annotation && buffers->natural)
    list_struct(buffers, element, variable);
  else if (annotation && annotation->field_count)
    list_field(buffers, element, &annotation->fields[0], variable);
  else
    listing_format(buffers->out, ";   [%u x i8] (type annotation not present)\n", variable.size);
  buffer_text(buffers->out, buffers->natural ? "; }\n;\n" : ";\n; }\n;\n");
}

void listing_buffers(const Model *model, Buffer *out) {
  Buffers buffers = {.out = out, .module = model->module, .model = model};
  buffer_text(out, ";\n; Buffer Definitions:\n;\n");
  for (uint32_t i = 0; i < model->resources[CLASS_CBUFFER].count; i++)
    list_constant_buffer(&buffers, &model->resources[CLASS_CBUFFER].items[i]);
  for (unsigned resource_class = CLASS_SRV; resource_class <= CLASS_UAV; resource_class++) {
    for (uint32_t i = 0; i < model->resources[resource_class].count; i++) {
      const ModelResource *resource = &model->resources[resource_class].items[i];
      if (resource->kind == RESOURCE_STRUCTURED_BUFFER && !buffers.layout.module)
        ir_layout_begin(&buffers.layout, model->module, model->module->data_layout);
      if (resource->kind == RESOURCE_STRUCTURED_BUFFER)
        list_structured_buffer(&buffers, resource);
      else if (resource->kind == RESOURCE_TBUFFER && resource_class == CLASS_SRV)
        list_constant_buffer(&buffers, resource);
    }
  }
}
