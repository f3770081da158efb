// Puts metadata tuples together for model_write().
#ifndef DXK_MODEL_WRITER_H
#define DXK_MODEL_WRITER_H

#include "model/model.h"

// The operands of a tuple in the making. Starts as {.module = module}.
typedef struct TupleMaker {
  IrModule *module;
  IdVector operands;
} TupleMaker;

static inline void maker_add(TupleMaker *maker, IrMetadata node) {
  VECTOR_PUSH(maker->module->context, &maker->operands, node);
}

static inline IrMetadata md_u32(IrModule *module, uint32_t value) {
  return ir_md_integer(module, IR_I32, value);
}

static inline void maker_u32(TupleMaker *maker, uint32_t value) {
  maker_add(maker, md_u32(maker->module, value));
}

static inline void maker_bool(TupleMaker *maker, bool value) {
  maker_add(maker, ir_md_integer(maker->module, IR_I1, value));
}

static inline void maker_string(TupleMaker *maker, String text) {
  maker_add(maker, ir_md_string(maker->module, text));
}

void maker_tag(TupleMaker *maker, uint32_t tag, IrMetadata value);
void maker_tag_u32(TupleMaker *maker, uint32_t tag, uint32_t value);

// Adds the tag with `true`, or nothing.
void maker_tag_if(TupleMaker *maker, uint32_t tag, bool value);

// These leave the maker empty. The second gives null instead of an empty tuple, and the third makes the
// operands those of named metadata, unless there are none.
IrMetadata maker_finish(TupleMaker *maker);
IrMetadata maker_finish_optional(TupleMaker *maker);
void maker_finish_named(TupleMaker *maker, String name);

// A tuple of i32.
IrMetadata md_numbers(IrModule *module, const uint32_t *numbers, uint32_t count);

#define MD_NUMBERS(module, ...)                                                                              \
  md_numbers(module, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

// A tuple whose one operand is a constant array of `element`, i8 or i32.
IrMetadata md_data(IrModule *module, IrType element, const void *data, size_t count);

// Whether every validator that can take the module's shader model knows what version 1.`minor` added. That
// decides what annotations may say.
static inline bool model_annotations_from(const Model *model, uint32_t minor) {
  return model->validator_version == VERSION(0, 0) || model->shader_model >= VERSION(6, minor);
}

// The parts of model_write().
void model_write_entries(const Model *model, IrMetadata resources);
void model_write_types(const Model *model);
void model_write_payloads(const Model *model);

#endif
