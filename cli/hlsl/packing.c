// Packs the members of a constant buffer as HLSL does.
#include "hlsl/packing.h"

#include "cli.h"
#include "hlsl/text.h"

#include <stdlib.h>
#include <string.h>

enum { ROW = 16 };

#define PADDING "target(\"dx.Padding\", "

typedef struct Packer {
  Struct *layouts;
  unsigned depth;
  const char *problem;
} Packer;

typedef struct Shape {
  unsigned long long size, clang_size;
  unsigned alignment, clang_alignment;
} Shape;

static void settle(Packer *packer, Struct *layout);
static Shape shape_of(Packer *packer, const char *type);

static unsigned scalar_size(const char *type) {
  return *type == 'i'   ? (unsigned)strtoul(type + 1, nullptr, 10) / 8
         : *type == 'h' ? 2
         : *type == 'd' ? 8
                        : 4;
}

// The stride of an array's element is spelled out wherever it is indexed, so it has to stay as it is.
static unsigned long long element_size(Packer *packer, const char *type) {
  Shape shape = shape_of(packer, type);
  if (shape.size != shape.clang_size)
    packer->problem =
        "clang 22 misplaces a vector of two or four that follows a smaller member, which cannot be "
        "repaired in an array of structs; reorder the members or fill the gap";
  return shape.size;
}

// A matrix shows as a bare array of scalars, without its shape. A real array of them has padding.
static unsigned long long array_size(Packer *packer, unsigned long long count, const char *element) {
  if (count > 1 && strchr("fdhi", *element) && (count != 16 || scalar_size(element) < 4))
    packer->problem =
        "clang 22 lays out a matrix in a cbuffer wrongly unless it is 4x4 with 32 or 64 bits; use "
        "that, or vectors";
  return count * element_size(packer, element);
}

static Shape aggregate_shape(Packer *packer, const char *type) {
  Struct *named = *type == '%' ? structs_find(packer->layouts, type) : nullptr;
  unsigned long long size = 0;
  if (named) {
    settle(packer, named);
    return (Shape){named->size, named->clang_size, ROW, ROW};
  }
  if (*type == '[') {
    char *rest;
    size = strtoull(type + 1, &rest, 10);
    size = array_size(packer, size, rest + strspn(rest, " x"));
  }
  for (const char *at = *type == '<' ? type + 1 : nullptr; at && (*at == '{' || *at == ',');
       at = structs_item_end(at + 1))
    size += at[1] == ' ' ? element_size(packer, at + 2) : 0;
  return (Shape){size, size, ROW, ROW};
}

static Shape shape_of(Packer *packer, const char *type) {
  if (starts_with(type, PADDING)) {
    unsigned long long size = strtoull(type + strlen(PADDING), nullptr, 10);
    return (Shape){size, size, 1, 1};
  }
  if (*type == '%' || *type == '[' || !strncmp(type, "<{", 2)) {
    if (++packer->depth > DXK_MOST_NESTING)
      packer->problem = "its types are nested too deeply";
    Shape shape = packer->problem ? (Shape){0, 0, ROW, ROW} : aggregate_shape(packer, type);
    packer->depth--;
    return shape;
  }
  char *rest = (char *)type;
  unsigned lanes = *type == '<' ? (unsigned)strtoul(type + 1, &rest, 10) : 1;
  unsigned scalar = scalar_size(rest + strspn(rest, " x")), size = lanes * scalar;
  return (Shape){size, size, scalar, lanes == 2 || lanes == 4 ? size : scalar};
}

static unsigned long long place(unsigned long long end, unsigned long long size, unsigned alignment) {
  unsigned step = alignment && alignment < ROW ? alignment : ROW;
  unsigned long long offset = (end + step - 1) / step * step;
  return offset % ROW + size > ROW ? (offset + ROW - 1) / ROW * ROW : offset;
}

// Members that are not where clang would put them unasked have explicit offsets, and stay there.
static void settle(Packer *packer, Struct *layout) {
  if (layout->is_settled)
    return;
  layout->is_settled = true;
  for (Member *member = layout->members; member < layout->members + layout->member_count; member++) {
    Shape shape = shape_of(packer, member->type);
    member->offset = layout->clang_size + (member->padding ? shape_of(packer, member->padding).size : 0);
    member->size = shape.size;
    layout->has_explicit_offsets |=
        member->offset != place(layout->clang_size, shape.clang_size, shape.clang_alignment);
    layout->clang_size = member->offset + shape.clang_size;
  }
  unsigned long index = 0;
  for (Member *member = layout->members; member < layout->members + layout->member_count; member++) {
    if (!layout->has_explicit_offsets)
      member->offset = place(layout->size, member->size, shape_of(packer, member->type).alignment);
    index += member->offset > layout->size;
    member->index = index++;
    layout->size = member->offset + member->size;
  }
}

const char *packing_settle(Struct *layout, Struct *layouts) {
  Packer packer = {.layouts = layouts};
  settle(&packer, layout);
  return packer.problem;
}

void packing_write(const Struct *layout, FILE *out) {
  unsigned long long end = 0;
  fprintf(out, "%s = type <{", layout->name);
  for (const Member *member = layout->members; member < layout->members + layout->member_count; member++) {
    fputs(member == layout->members ? " " : ", ", out);
    if (member->offset > end)
      fprintf(out, PADDING "%llu), ", member->offset - end);
    fputs(member->type, out);
    end = member->offset + member->size;
  }
  fputs(" }>\n", out);
}
