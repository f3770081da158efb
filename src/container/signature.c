#include "container/signature.h"

#include <stdlib.h>

static NAMES(system_value_name, "Undefined", "Position", "ClipDistance", "CullDistance",
             "RenderTargetArrayIndex", "ViewPortArrayIndex", "VertexID", "PrimitiveID", "InstanceID",
             "IsFrontFace", "SampleIndex", "FinalQuadEdgeTessfactor", "FinalQuadInsideTessfactor",
             "FinalTriEdgeTessfactor", "FinalTriInsideTessfactor", "FinalLineDetailTessfactor",
             "FinalLineDensityTessfactor", [23] = "Barycentrics", "ShadingRate",
             "CullPrimitive", [64] = "Target", "Depth", "Coverage", "DepthGE", "DepthLE", "StencilRef",
             "InnerCoverage");

static NAMES(precision_name, "Default", "Float16", "Float2_8", "Reserved", "SInt16",
             "UInt16", [0xF0] = "Any16", "Any10");

NAMES(signature_component_name, "Unknown", "UInt32", "SInt32", "Float32", "UInt16", "SInt16", "Float16",
      "UInt64", "SInt64", "Float64");

#define PARAMETER(...) FIELD(SignatureParameter, __VA_ARGS__)
const Field SIGNATURE_PARAMETER_FIELDS[] = {
    PARAMETER(stream, "Stream", 0, 4, FIELD_NUMBER),
    PARAMETER(name_offset, "NameOffset", 4, 4, FIELD_DERIVED),
    PARAMETER(semantic_index, "Index", 8, 4, FIELD_NUMBER),
    PARAMETER(system_value, "SystemValue", 12, 4, FIELD_ENUM, 0, system_value_name),
    PARAMETER(component_type, "CompType", 16, 4, FIELD_ENUM, 0, signature_component_name),
    PARAMETER(row, "Register", 20, 4, FIELD_NUMBER),
    PARAMETER(mask, "Mask", 24, 1, FIELD_NUMBER),
    PARAMETER(exclusive_mask, "ExclusiveMask", 25, 1, FIELD_NUMBER),
    PARAMETER(min_precision, "MinPrecision", 28, 4, FIELD_ENUM, 0, precision_name),
    {0}};

static const Shape SHAPE = {SIGNATURE_PARAMETER_FIELDS, SIGNATURE_PARAMETER_SIZE, 0};

bool signature_decode(Context *context, const Part *part, Signature *signature, Problem *problem) {
  *signature = (Signature){};
  Bytes bytes = part->data;
  PartName name = part_name(part->name);
  if (bytes.size < SIGNATURE_HEADER_SIZE)
    return container_problem(context, problem, name.text, 0,
                             "the part is too short for a signature's header");
  uint32_t count = load_u32(bytes.data), start = load_u32(bytes.data + 4);
  if (!bytes_hold(bytes, start, (uint64_t)count * SIGNATURE_PARAMETER_SIZE))
    return container_problem(context, problem, name.text, 0,
                             "%u parameters at offset %u do not fit in %u bytes", count, start,
                             (unsigned)bytes.size);
  uint32_t end = start + count * SIGNATURE_PARAMETER_SIZE;
  SignatureParameter *parameters = NEW(context, SignatureParameter, count);
  if (!parameters)
    return false;
  size_t name_bytes = 0;
  for (uint32_t index = 0; index < count; index++) {
    SignatureParameter *parameter = &parameters[index];
    uint32_t at = start + index * SIGNATURE_PARAMETER_SIZE;
    RECORD_DECODE(SIGNATURE_PARAMETER_FIELDS, SIGNATURE_PARAMETER_SIZE, 0, bytes.data + at, parameter);
    parameter->name = pool_string(bytes, parameter->name_offset);
    if (!parameter->name.data)
      return container_problem(context, problem, name.text, at + 4,
                               "the name of parameter %u, at offset %u, does not end inside the part", index,
                               parameter->name_offset);
    name_bytes += parameter->name.size;
    if (name_bytes / DXK_MOST_SHARING > bytes.size)
      return container_problem(context, problem, name.text, at + 4,
                               "the parameters repeat names %d times the size of the part", DXK_MOST_SHARING);
    parameter->name_offset -= end;
  }
  *signature = (Signature){parameters, count, {bytes.data + end, bytes.size - end}};
  return true;
}

bool signature_precedes(const SignatureParameter *a, const SignatureParameter *b) {
  if (a->stream != b->stream)
    return a->stream < b->stream;
  return a->row != b->row ? a->row < b->row : a->name_offset < b->name_offset;
}

static void swap(SignatureParameter *a, SignatureParameter *b) {
  SignatureParameter kept = *a;
  *a = *b;
  *b = kept;
}

static SignatureParameter *median(SignatureParameter *a, SignatureParameter *b, SignatureParameter *c) {
  if (signature_precedes(a, b))
    return signature_precedes(b, c) ? b : signature_precedes(a, c) ? c : a;
  return signature_precedes(a, c) ? a : signature_precedes(b, c) ? c : b;
}

static int compare_content(const void *left, const void *right) {
  for (const Field *field = SIGNATURE_PARAMETER_FIELDS; field->name; field++)
    if (field->style != FIELD_DERIVED && field_get(field, left) != field_get(field, right))
      return field_get(field, left) < field_get(field, right) ? -1 : 1;
  return string_compare(((const SignatureParameter *)left)->name, ((const SignatureParameter *)right)->name);
}

static int compare_fully(const void *left, const void *right) {
  return signature_precedes(left, right)   ? -1
         : signature_precedes(right, left) ? 1
                                           : compare_content(left, right);
}

// Quicksort around a median of three, down to runs of 16.
static void partition(SignatureParameter *first, SignatureParameter *end, unsigned depth) {
  while (end - first > 16) {
    if (!depth--) {
      qsort(first, (size_t)(end - first), sizeof *first, compare_fully);
      return;
    }
    swap(first, median(first + 1, first + (end - first) / 2, end - 1));
    SignatureParameter *low = first, *high = end;
    for (;;) {
      while (signature_precedes(++low, first)) {
      }
      while (signature_precedes(first, --high)) {
      }
      if (low >= high)
        break;
      swap(low, high);
    }
    partition(low, end, depth);
    end = low;
  }
}

// Parameters that share a register and a name tie, and DXC leaves their order to an unstable sort. This one
// moves ties as DXC's does on Linux; with up to 16 parameters they keep their order everywhere.
void signature_sort(Signature *signature) {
  SignatureParameter *parameters = signature->parameters;
  if (signature->count < 2)
    return;
  partition(parameters, parameters + signature->count, 2 * (bit_length(signature->count) - 1));
  for (uint32_t index = 1; index < signature->count; index++)
    for (uint32_t at = index; at && signature_precedes(&parameters[at], &parameters[at - 1]); at--)
      swap(&parameters[at], &parameters[at - 1]);
}

void signature_encode(const Signature *signature, bool padded, Buffer *output) {
  buffer_u32(output, signature->count);
  buffer_u32(output, SIGNATURE_HEADER_SIZE);
  for (uint32_t index = 0; index < signature->count; index++) {
    SignatureParameter parameter = signature->parameters[index];
    parameter.name_offset += SIGNATURE_HEADER_SIZE + signature->count * SIGNATURE_PARAMETER_SIZE;
    RECORD_ENCODE(SIGNATURE_PARAMETER_FIELDS, SIGNATURE_PARAMETER_SIZE, 0, &parameter, output);
  }
  buffer_append(output, signature->names.data, signature->names.size);
  buffer_fill(output, 0, padded ? (0 - signature->names.size) % 4 : 0);
}

static void compare_parameters(Differences *differences, const Signature *expected, const Signature *found) {
  if (!number_compare(differences, "number of Parameters", expected->count, found->count))
    return;
  for (uint32_t index = 0; index < found->count; index++) {
    const SignatureParameter *wanted = &expected->parameters[index], *actual = &found->parameters[index];
    name_compare(differences, "Parameters", index, "Name", wanted->name, actual->name);
    record_compare(differences, SHAPE, "Parameters", index, wanted, actual);
  }
}

bool signature_compare(Differences *differences, Bytes expected, Bytes found) {
  if (bytes_equal(expected, found))
    return true;
  uint32_t known = differences->total;
  Signature wanted, actual;
  Problem problem;
  if (signature_decode(differences->context, &(Part){.data = expected}, &wanted, &problem) &&
      signature_decode(differences->context, &(Part){.data = found}, &actual, &problem)) {
    compare_parameters(differences, &wanted, &actual);
    if (differences->total == known)
      bytes_compare(differences, "the table of names", wanted.names, actual.names);
  }
  return differences->total == known && bytes_compare(differences, "the part", expected, found);
}

bool signature_same_parameters(Context *context, Bytes first, Bytes second) {
  Signature a, b;
  Problem problem;
  if (!signature_decode(context, &(Part){.data = first}, &a, &problem) ||
      !signature_decode(context, &(Part){.data = second}, &b, &problem) || a.count != b.count)
    return false;
  if (!a.count)
    return true;
  qsort(a.parameters, a.count, sizeof *a.parameters, compare_content);
  qsort(b.parameters, b.count, sizeof *b.parameters, compare_content);
  for (uint32_t index = 0; index < a.count; index++)
    if (compare_content(&a.parameters[index], &b.parameters[index]))
      return false;
  return true;
}
