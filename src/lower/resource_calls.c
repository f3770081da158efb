// Lowers the intrinsics that take a handle.
#include "lower/translator.h"

// The arguments are a handle, an element and, if `has_offset`, a byte offset.
static Address address_from_arguments(Translator *translator, const IrValue *old_arguments, bool has_offset) {
  Address address = address_of(translator, old_arguments[0]);
  address.element = scalar_of(translator, old_arguments[1]);
  if (has_offset)
    address.offset = offset_add(translator, address.offset, scalar_of(translator, old_arguments[2]), 1);
  return address;
}

// Asking whether an access was mapped makes a shader need tiled resources; if nothing uses the answer, the
// question goes with the dead code.
void expand_buffer_load(Translator *translator, const IrValue *old_arguments, IrValue *results,
                        uint32_t has_offset) {
  IrType type = ir_member_type(translator->module, translator->instruction->type, 0);
  Leaves leaves = lower_leaves(translator->lowering, type);
  access_each(translator, address_from_arguments(translator, old_arguments, has_offset), access_load,
              &(Access){leaves, type, nullptr, leaves.count + 1}, results);
}

void expand_buffer_store(Translator *translator, const IrValue *old_arguments, IrValue *results,
                         uint32_t has_offset) {
  IrValue value = old_arguments[2 + has_offset];
  Access access = {lower_leaves(translator->lowering, old_type(translator, value)),
                   old_type(translator, value), lanes_of(translator, value).items};
  if (context_ok(translator->module->context))
    access_each(translator, address_from_arguments(translator, old_arguments, has_offset), access_store,
                &access, results);
}

void expand_row_load(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Address address = address_of(translator, old_arguments[0]);
  Leaves leaves = lower_leaves(translator->lowering, translator->instruction->type);
  address.offset = offset_add(translator, address.offset, scalar_of(translator, old_arguments[1]), 16);
  access_each(translator, address, access_load, &(Access){leaves, 0, nullptr, leaves.count, true}, results);
}

static void update_counter(Translator *translator, const Address *address, const Access *access,
                           IrValue *results) {
  results[0] = EMIT_OP(translator, OP_BUFFER_UPDATE_COUNTER, IR_VOID, handle_of(translator, address),
                       access->values[0]);
}

void expand_counter(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  IrValue step = scalar_of(translator, old_arguments[1]);
  if (!ir_is_constant(step))
    lower_fail(translator->lowering, "a counter's step must be the constant 1 or -1");
  access_each(translator, address_of(translator, old_arguments[0]), update_counter,
              &(Access){.values = &step, .result_count = 1}, results);
}

static void measure(Translator *translator, const Address *address, const Access *, IrValue *results) {
  results[0] =
      ir_extract_value(&translator->builder,
                       EMIT_OP(translator, OP_GET_DIMENSIONS, IR_VOID, handle_of(translator, address), 0), 0);
}

static void give_stride(Translator *translator, const Address *address, const Access *, IrValue *results) {
  results[0] = ir_i32(translator->module,
                      lower_object(translator->lowering, address->objects)->resource->record.stride);
}

void expand_dimensions(Translator *translator, const IrValue *old_arguments, IrValue *results,
                       uint32_t of_element) {
  access_each(translator, address_of(translator, old_arguments[0]), of_element ? give_stride : measure,
              &(Access){.result_count = 1}, results);
}

void expand_cast_handle(Translator *translator, const IrValue *old_arguments, IrValue *results, uint32_t) {
  Address handle = address_of(translator, old_arguments[0]);
  if (!handle.objects || (handle.objects & OBJECT_LIST) ||
      translator->instruction->type != op_letter_type(&translator->lowering->ops, 'H', IR_VOID))
    lower_fail(translator->lowering,
               "only a handle of one known resource can be cast, and only to %%dx.types.Handle");
  else
    results[0] = handle_of(translator, &handle);
}
