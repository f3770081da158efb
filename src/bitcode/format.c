#include "bitcode/format.h"

#include "ir/debug_info.h"

const uint8_t bitcode_binary_opcodes[BINARY_CODE_COUNT][2] = {{IR_ADD, IR_FADD},
                                                              {IR_SUB, IR_FSUB},
                                                              {IR_MUL, IR_FMUL},
                                                              {IR_UDIV},
                                                              {IR_SDIV, IR_FDIV},
                                                              {IR_UREM},
                                                              {IR_SREM, IR_FREM},
                                                              {IR_SHL},
                                                              {IR_LSHR},
                                                              {IR_ASHR},
                                                              {IR_AND},
                                                              {IR_OR},
                                                              {IR_XOR}};

const uint8_t bitcode_linkage_codes[IR_LINKAGE_COUNT] = {[IR_EXTERNAL] = 0,
                                                         [IR_APPENDING] = 2,
                                                         [IR_INTERNAL] = 3,
                                                         [IR_EXTERN_WEAK] = 7,
                                                         [IR_COMMON] = 8,
                                                         [IR_PRIVATE] = 9,
                                                         [IR_AVAILABLE_EXTERNALLY] = 12,
                                                         [IR_WEAK_ANY] = 16,
                                                         [IR_WEAK_ODR] = 17,
                                                         [IR_LINKONCE] = 18,
                                                         [IR_LINKONCE_ODR] = 19};

const char *bitcode_foreign_type_name(uint64_t code) {
  switch (code) {
  case TYPES_X86_FP80: return "x86_fp80";
  case TYPES_FP128: return "fp128";
  case TYPES_PPC_FP128: return "ppc_fp128";
  case TYPES_X86_MMX: return "x86_mmx";
  case TYPES_TOKEN: return "token";
  case TYPES_BFLOAT: return "bfloat";
  case TYPES_X86_AMX: return "x86_amx";
  default: return nullptr;
  }
}

const char *bitcode_block_name(uint64_t block) {
  static const char *const names[BLOCK_ID_LIMIT] = {
#define BLOCK(name, id, text) [id] = text,
#define RECORD(block, name, code)
#include "bitcode/records.def"
#undef BLOCK
#undef RECORD
  };
  return block < BLOCK_ID_LIMIT ? names[block] : nullptr;
}

const char *bitcode_record_name(uint64_t block, uint64_t code) {
  static const struct {
    uint8_t block, code;
    char name[22];
  } records[] = {
#define BLOCK(name, id, text)
#define RECORD(block, name, code) {BLOCK_##block, code, #name},
#include "bitcode/records.def"
#undef BLOCK
#undef RECORD
  };
  for (size_t index = 0; index < COUNT_OF(records); index++)
    if (records[index].block == block && records[index].code == code)
      return records[index].name;
  const IrDebugLayout *layout = block == BLOCK_METADATA ? ir_debug_layout(code) : nullptr;
  return layout ? layout->name : nullptr;
}
