// The layouts of constant, texture and structured buffers.
#include "reflect/reflector.h"

enum { ROW_SIZE = 16 };

typedef struct Describer {
  Reflector *reflector;
  const IrModule *module;
  bool in_rows; // packed into a constant buffer's rows; otherwise as the data layout says
  unsigned depth;
} Describer;

// A struct's name in HLSL, without what compilers put in front of it.
static String source_name(String name) {
  static const char *const prefixes[] = {"dx.alignment.legacy.", "hostlayout.", "struct.", "class."};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_starts_with(name, string_from(prefixes[i])))
      name = string_skip(name, strlen(prefixes[i]));
  return name;
}

// HLSL's own object types are templates, but for a few. A user's struct may start with the same letters.
static bool is_object(String name) {
  static const char *const plain[] = {"SamplerState", "SamplerComparisonState", "ByteAddressBuffer",
                                      "RaytracingAccelerationStructure"};
  static const char *const templates[] = {
      "Buffer",         "StructuredBuffer", "ConstantBuffer",  "TextureBuffer", "Texture1D",
      "Texture1DArray", "Texture2D",        "Texture2DArray",  "Texture2DMS",   "Texture2DMSArray",
      "Texture3D",      "TextureCube",      "TextureCubeArray"};
  static const char *const prefixes[] = {"RW", "RasterizerOrdered", "Append", "Consume", "Feedback"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_starts_with(name, string_from(prefixes[i])))
      name = string_skip(name, strlen(prefixes[i]));
  const char *bracket = name.size ? memchr(name.data, '<', name.size) : nullptr;
  String base = {name.data, bracket ? (size_t)(bracket - name.data) : name.size};
  for (size_t i = 0; i < (bracket ? COUNT_OF(templates) : COUNT_OF(plain)); i++)
    if (string_is(base, bracket ? templates[i] : plain[i]))
      return true;
  return false;
}

static const char *scalar_name(uint32_t component, bool minimum) {
  switch (component) {
  case COMPONENT_I1: return "bool";
  case COMPONENT_I16: return minimum ? "min16int" : "int16_t";
  case COMPONENT_U16: return minimum ? "min16uint" : "uint16_t";
  case COMPONENT_I32: return "int";
  case COMPONENT_U32: return "uint";
  case COMPONENT_I64: return "int64_t";
  case COMPONENT_U64: return "uint64_t";
  case COMPONENT_PACKED_S8X32: return "int8_t4_packed";
  case COMPONENT_PACKED_U8X32: return "uint8_t4_packed";
  default: break;
  }
  unsigned bits = component_is_float(component) ? component_bits(component) : 0;
  return bits == 64   ? "double"
         : bits == 32 ? "float"
         : bits != 16 ? "unknown"
         : minimum    ? "min16float"
                      : "float16_t";
}

static const char *numeric_name(Reflector *reflector, const dxk_variable *variable) {
  const char *scalar = scalar_name(variable->component.value, model_uses_min_precision(&reflector->model));
  if (variable->shape == DXK_SHAPE_SCALAR)
    return scalar;
  Buffer *name = &reflector->scratch;
  name->size = 0;
  buffer_text(name, scalar);
  if (variable->shape == DXK_SHAPE_MATRIX) {
    buffer_unsigned(name, variable->rows);
    buffer_char(name, 'x');
  }
  buffer_unsigned(name, variable->columns);
  return reflect_text(reflector, buffer_as_string(name));
}

// Whether the type is a whole vector or matrix of `count` scalars, which may be stored as arrays.
static bool holds_exactly(const IrModule *module, IrType type, uint64_t count, unsigned levels) {
  for (; ir_type_kind(module, type) == IR_TYPE_ARRAY || ir_type_kind(module, type) == IR_TYPE_VECTOR;
       levels--) {
    uint64_t length = ir_type(module, type)->count;
    if (!levels || !length || count % length)
      return false;
    count /= length;
    type = ir_type(module, type)->element;
  }
  return count == 1 && ir_type_kind(module, type) != IR_TYPE_STRUCT;
}

// A matrix lies in memory as one line for each row, or for each column.
static uint32_t line_count(const dxk_variable *variable) {
  return variable->shape == DXK_SHAPE_MATRIX && !variable->row_major ? variable->columns : variable->rows;
}

// Takes the array dimensions off the type.
static IrType describe_dimensions(Describer *describer, IrType type, dxk_variable *variable) {
  const IrModule *module = describer->module;
  IrType element = type;
  size_t count = 0;
  for (; ir_type_kind(module, element) == IR_TYPE_ARRAY && count < DXK_MOST_NESTING;
       element = ir_type(module, element)->element, count++)
    if (variable->shape != DXK_SHAPE_SCALAR &&
        holds_exactly(module, element, (uint64_t)variable->rows * variable->columns,
                      line_count(variable) == 1 ? 1 : 2))
      break;
  uint32_t *dimensions = count ? KEEP(describer->reflector, uint32_t, count) : nullptr;
  for (size_t i = 0; dimensions && i < count; i++, type = ir_type(module, type)->element)
    dimensions[i] = (uint32_t)ir_type(module, type)->count;
  variable->dimensions = dimensions;
  variable->dimension_count = dimensions ? count : 0;
  return element;
}

static uint32_t size_in_rows(const Describer *describer, const dxk_variable *variable) {
  uint32_t size = 0;
  for (size_t i = 0; i < variable->member_count; i++)
    if (variable->members[i].size)
      size = MAXIMUM(size, variable->members[i].offset + variable->members[i].size);
  if (variable->shape >= DXK_SHAPE_STRUCT)
    return size;
  uint32_t bits = component_bits(variable->component.value), lines = MAXIMUM(line_count(variable), 1);
  uint32_t scalar = bits == 64                                                              ? 8
                    : bits == 16 && !model_uses_min_precision(&describer->reflector->model) ? 2
                                                                                            : 4;
  uint32_t line = variable->rows * variable->columns / lines * scalar;
  return (uint32_t)align_up(line, ROW_SIZE) * (lines - 1) + line;
}

static void describe_members(Describer *describer, IrType type, dxk_variable *variable);

static void describe_variable(Describer *describer, IrType type, const ModelField *field,
                              dxk_variable *variable) {
  Reflector *reflector = describer->reflector;
  bool matrix = model_field_has(field, TAG_FIELD_MATRIX) && field->rows;
  *variable = (dxk_variable){.name = reflect_text(reflector, field->name),
                             .shape = matrix               ? DXK_SHAPE_MATRIX
                                      : field->vector_size ? DXK_SHAPE_VECTOR
                                                           : DXK_SHAPE_SCALAR,
                             .component = reflect_word(field->component_type, component_type_name),
                             .rows = matrix ? field->rows : 1,
                             .columns = matrix ? field->columns : MAXIMUM(field->vector_size, 1),
                             .row_major = matrix && field->orientation == MATRIX_ROW_MAJOR,
                             .used = true};
  type = describe_dimensions(describer, type, variable);
  const IrTypeInfo *info = ir_type(describer->module, type);
  if (variable->shape == DXK_SHAPE_SCALAR && info->kind == IR_TYPE_VECTOR) {
    variable->shape = DXK_SHAPE_VECTOR;
    variable->columns = (uint32_t)info->count;
  }
  if (variable->shape == DXK_SHAPE_SCALAR && info->kind == IR_TYPE_STRUCT) {
    variable->type_name = reflect_text(reflector, source_name(info->name));
    variable->shape = is_object(source_name(info->name)) ? DXK_SHAPE_OBJECT : DXK_SHAPE_STRUCT;
    variable->rows = variable->columns = 0;
    if (variable->shape == DXK_SHAPE_STRUCT)
      describe_members(describer, type, variable);
  } else {
    variable->type_name = numeric_name(reflector, variable);
  }
  variable->size = describer->in_rows ? size_in_rows(describer, variable)
                                      : (uint32_t)ir_layout_of(&reflector->layout, type).size;
  if (!variable->dimension_count)
    return;
  uint32_t elements = 1;
  for (size_t i = 0; i < variable->dimension_count; i++)
    elements *= variable->dimensions[i];
  variable->stride = describer->in_rows ? (uint32_t)align_up(variable->size, ROW_SIZE) : variable->size;
  variable->size += elements ? variable->stride * (elements - 1) : 0;
}

// Makes a member for each bit-field out of `members[0]`, which describes the scalar that they share.
static void describe_bit_fields(Reflector *reflector, const ModelField *field, dxk_variable *members) {
  for (uint32_t i = 0, position = 0; i < field->bit_field_count; position += members[i++].bit_width) {
    const ModelField *bits = &field->bit_fields[i];
    members[i] = members[0];
    members[i].name = reflect_text(reflector, bits->name);
    members[i].bit_offset = position;
    members[i].bit_width = bits->bit_width;
    if (bits->component_type) {
      members[i].component = reflect_word(bits->component_type, component_type_name);
      members[i].type_name = numeric_name(reflector, &members[i]);
    }
  }
}

static void describe_members(Describer *describer, IrType type, dxk_variable *variable) {
  Reflector *reflector = describer->reflector;
  const ModelStruct *annotation = model_struct(&reflector->model.annotations, type);
  const IrTypeInfo *info = ir_type(describer->module, type);
  if (!annotation || !WITHIN_LIMIT(reflector->context, NESTING, describer->depth))
    return;
  uint32_t field_count = (uint32_t)MINIMUM(annotation->field_count, info->count);
  size_t count = 0;
  for (uint32_t i = 0; i < field_count; i++)
    count += MAXIMUM(annotation->fields[i].bit_field_count, 1);
  dxk_variable *member = KEEP(reflector, dxk_variable, count);
  if (!member)
    return;
  variable->members = member;
  variable->member_count = count;
  describer->depth++;
  for (uint32_t i = 0; i < field_count && context_ok(reflector->context); i++) {
    const ModelField *field = &annotation->fields[i];
    describe_variable(describer, info->members[i], field, member);
    member->offset = describer->in_rows ? field->offset : (uint32_t)ir_offset_of(&reflector->layout, type, i);
    // DXC does not mark the only variable of a buffer, which is used if the buffer is.
    if (describer->in_rows && describer->depth == 1)
      member->used = reflector->usage_from_code || field_count == 1 || field->used;
    describe_bit_fields(reflector, field, member);
    member += MAXIMUM(field->bit_field_count, 1);
  }
  describer->depth--;
}

void reflect_variables(Reflector *reflector, const ModelResource *resource, uint32_t position,
                       dxk_binding *binding) {
  const IrModule *module = reflector->model.module;
  Describer describer = {reflector, module, resource->kind != RESOURCE_STRUCTURED_BUFFER, 0};
  IrType type = model_resource_struct(module, resource);
  if (!model_struct(&reflector->model.annotations, type))
    reflector->result->missing |= DXK_MISSING_LAYOUTS;
  if (!describer.in_rows && !reflector->layout.module)
    ir_layout_begin(&reflector->layout, module, module->data_layout);
  dxk_variable whole = {.shape = DXK_SHAPE_STRUCT};
  describe_members(&describer, type, &whole);
  dxk_variable *variables = (dxk_variable *)whole.members;
  binding->variables = variables;
  binding->variable_count = whole.member_count;
  if (!describer.in_rows && whole.member_count) {
    variables[0].name = "$Element";
    binding->variable_count = 1;
  }
  if (resource->kind == RESOURCE_TBUFFER)
    binding->size = (uint32_t)align_up(size_in_rows(&describer, &whole), ROW_SIZE);
  for (size_t i = 0;
       resource->resource_class == CLASS_CBUFFER && reflector->usage_from_code && i < whole.member_count; i++)
    variables[i].used = reflect_is_read(reflector, position, variables[i].offset, variables[i].size);
}
