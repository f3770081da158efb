// The printer's state, and what its files share.
//
// Most of a listing is the same few types and constants, so each is spelled once and then copied.
#ifndef DXK_TEXT_PRINTER_H
#define DXK_TEXT_PRINTER_H

#include "ir/attributes.h"
#include "ir/debug_info.h"
#include "text/print.h"

// Short text is copied in pieces of this size, so sources and output keep that much slack.
enum { PRINT_PIECE = 32 };

// Text in the printer's `spellings`. The size is 0 until it has been printed once.
typedef struct Spelling {
  uint32_t offset, size;
} Spelling;

typedef struct ConstantSpellings {
  Spelling bare, typed;
} ConstantSpellings;

// "%12", or a short name. The size is 0 for a longer name, and for an instruction without a value.
typedef struct Label {
  char text[15];
  uint8_t size;
} Label;

typedef struct MetadataVisit {
  IrMetadata node;
  uint32_t next_operand;
} MetadataVisit;

// Numbers given out in order of first use.
typedef struct Numbering {
  IdVector numbers; // by id: its number plus one, or 0
  IdVector order;   // by number: its id
} Numbering;

typedef struct Printer {
  Buffer out;
  Context *context;
  const IrModule *module;
  TextOptions options;
  bool modern;  // the syntax to write; `options.modern` also makes every pointer opaque
  bool excerpt; // printing for a message

  Buffer spellings;
  VECTOR(Spelling) types;
  VECTOR(ConstantSpellings) constants;
  Numbering metadata, attribute_groups;
  NumberMap unnamed_structs, unnamed_symbols; // by type and by value: the number plus one
  VECTOR(MetadataVisit) visits;
  bool module_numbered;

  // The function being printed.
  const IrFunction *function;
  const IrBody *body;
  IrBody labelled; // the body as it was when it got its labels
  VECTOR(Label) locals, blocks;
  uint32_t next_attachment;

  // Modern debug information.
  IrMetadata unit, subprogram;
  NumberMap owners; // by location or scope: the subprogram that it lies in, plus one
} Printer;

bool print_grow(Printer *printer, size_t size);

// Makes room for `size` bytes and a piece more.
static ALWAYS_INLINE bool print_reserve(Printer *printer, size_t size) {
  return LIKELY(size + PRINT_PIECE < printer->out.capacity - printer->out.size) || print_grow(printer, size);
}

static ALWAYS_INLINE void print_bytes(Printer *printer, const void *data, size_t size) {
  if (print_reserve(printer, size)) {
    uint8_t *at = printer->out.data + printer->out.size;
    printer->out.size += size;
    memcpy(at, data, size);
  }
}

#define PRINT(printer, literal) print_bytes(printer, "" literal, sizeof(literal) - 1)

static ALWAYS_INLINE void print_spelling(Printer *printer, Spelling spelling) {
  if (!print_reserve(printer, spelling.size))
    return;
  uint8_t *at = printer->out.data + printer->out.size;
  const uint8_t *text = printer->spellings.data + spelling.offset;
  printer->out.size += spelling.size;
  if (LIKELY(spelling.size <= PRINT_PIECE))
    memcpy(at, text, PRINT_PIECE);
  else
    memcpy(at, text, spelling.size);
}

static ALWAYS_INLINE void print_label(Printer *printer, const Label *label) {
  if (print_reserve(printer, 0)) {
    uint8_t *at = printer->out.data + printer->out.size;
    printer->out.size += label->size;
    memcpy(at, label, sizeof *label);
  }
}

// print_values.c

// Sizes the tables to the module, which may have grown since the last call. False if memory ran out.
bool print_prepare(Printer *printer);
void print_release(Printer *printer);

// NULL, for a number that has no word, prints as "<unknown>".
void print_word(Printer *printer, const char *word);
void print_number(Printer *printer, uint64_t number);
void print_quoted(Printer *printer, String text);
void print_alignment(Printer *printer, const char *lead, unsigned alignment);
void print_convention(Printer *printer, uint32_t convention);
void print_operation_flags(Printer *printer, unsigned opcode, unsigned flags);
void print_struct_body(Printer *printer, const IrTypeInfo *type, unsigned depth);
void print_symbol_name(Printer *printer, const IrSymbol *symbol);

// Keeps what was printed from `start` on, unless it is long.
Spelling print_remember(Printer *printer, size_t start);

// The number of `id`, which gets the next one if it has none.
uint32_t print_number_of(Printer *printer, Numbering *numbering, uint32_t id);

void print_new_type(Printer *printer, IrType type, unsigned depth);
void print_other_value(Printer *printer, IrValue value, bool typed, unsigned depth);

static ALWAYS_INLINE void print_type(Printer *printer, IrType type) {
  Spelling spelling = printer->types.items[type];
  if (LIKELY(spelling.size))
    print_spelling(printer, spelling);
  else
    print_new_type(printer, type, 0);
}

// Writes an operand whose text is known and short at `at`, and gives the end; NULL for any other.
static ALWAYS_INLINE uint8_t *print_short_operand(const Printer *printer, uint8_t *at, IrValue value,
                                                  bool typed) {
  const Label *label = value < printer->locals.count ? &printer->locals.items[value] : nullptr;
  Spelling spelling = {0, 0};
  if (label && typed) {
    spelling = printer->types.items[printer->body->instructions.items[value].type];
  } else if (ir_is_constant(value)) {
    const ConstantSpellings *spellings = &printer->constants.items[ir_index(value)];
    spelling = typed ? spellings->typed : spellings->bare;
  } else if (value - ir_tagged(IR_TAG_LITERAL, 0) < 10) {
    *at = (uint8_t)('0' + ir_index(value));
    return at + 1;
  }
  if (!label || typed) {
    if (UNLIKELY(spelling.size - 1 >= PRINT_PIECE))
      return nullptr;
    memcpy(at, printer->spellings.data + spelling.offset, PRINT_PIECE);
    at += spelling.size;
    if (!label)
      return at;
    *at++ = ' ';
  }
  size_t size = label->size;
  memcpy(at, label, sizeof *label);
  return LIKELY(size) ? at + size : nullptr;
}

// An operand after a few characters, which most of a listing consists of.
static ALWAYS_INLINE void print_after(Printer *printer, const char *lead, size_t lead_size, IrValue value,
                                      bool typed) {
  if (!print_reserve(printer, PRINT_PIECE))
    return;
  uint8_t *start = printer->out.data, *at = start + printer->out.size;
  memcpy(at, lead, lead_size);
  uint8_t *end = print_short_operand(printer, at + lead_size, value, typed);
  printer->out.size = (size_t)((end ? end : at + lead_size) - start);
  if (UNLIKELY(!end))
    print_other_value(printer, value, typed, 0);
}

#define PRINT_VALUE(printer, lead, value) print_after(printer, "" lead, sizeof(lead) - 1, value, false)
#define PRINT_TYPED(printer, lead, value) print_after(printer, "" lead, sizeof(lead) - 1, value, true)

// The same without a lead, for where speed matters less than size.
void print_value(Printer *printer, IrValue value);
void print_typed(Printer *printer, IrValue value);

// `type` is that of the parameter or result, for the attributes that name a pointee in modern IR.
void print_attributes(Printer *printer, IrAttributeSet set, IrType type);

// As in a group, or as in the comment above a function.
void print_function_attributes(Printer *printer, IrAttributeSet set, bool in_group);

// print_structs.c: appends the identified structs in use, in LLVM's order, and numbers those without a name.
void print_find_structs(Printer *printer, IdVector *structs);

// print_metadata.c

// The next operand in a depth-first walk over the nodes in `visits`, but for strings and numbers; 0 at the
// end.
IrMetadata print_next_metadata(Printer *printer);
void print_enter_metadata(Printer *printer, IrMetadata node);

// Numbers a node and all that it reaches.
void print_number_metadata(Printer *printer, IrMetadata node);
void print_number_named_metadata(Printer *printer);
void print_metadata_name(Printer *printer, String name);
void print_metadata_operand(Printer *printer, IrMetadata node);
void print_metadata_content(Printer *printer, IrMetadata node);

// Whether modern text keeps the node; and the subprogram that a location lies in, after inlining.
bool print_is_line_table(const Printer *printer, IrMetadata node);
IrMetadata print_owner(Printer *printer, IrMetadata location);

// print_instructions.c

// Makes the function the current one and labels its values. False if memory ran out.
bool print_enter_function(Printer *printer, const IrFunction *function);
void print_instruction(Printer *printer, IrValue value);
void print_attachments(Printer *printer, IrValue value);
void print_blocks(Printer *printer);

#endif
