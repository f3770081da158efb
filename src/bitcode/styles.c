#include "bitcode/styles.h"

// clang-format off
// A field is its encoding, width and literal, then the bits that define it and their number. Literals are below
// 128 and widths below 16, so each takes one chunk.
#define IS(value) (FIELD_LITERAL, 0, value, 1 | (value) << 1, 9)
#define SIZED(encoding, width) (encoding, width, 0, (encoding) << 1 | ((width) < 16 ? (width) : 0) << 4, 9)
#define FIXED(width) SIZED(FIELD_FIXED, width)
#define VBR(width) SIZED(FIELD_VBR, width)
#define CHAR6 (FIELD_CHAR6, 6, 0, FIELD_CHAR6 << 1, 4)
#define TYPE FIXED(WIDTH_OF_TYPES)
#define ARRAY_OF(element) (FIELD_ARRAY, 0, 0, FIELD_ARRAY << 1, 4), element
#define NONE (0, 0, 0, 0, 0)

#define FIELD_OF(encoding, width, literal, bits, size) {encoding, width, literal}
#define BITS(encoding, width, literal, bits, size) (uint64_t)(bits)
#define SIZE(encoding, width, literal, bits, size) (size)
#define IS_THERE(encoding, width, literal, bits, size) ((size) != 0)
#define IS_OPEN(encoding, width, literal, bits, size) (uint64_t)((width) >= WIDTH_OF_TYPES)
#define SUM(of, a, b, c, d, e) (of a + of b + of c + of d + of e)
#define JOIN(of, a, b, c, d, e) (of a | (of b | (of c | (of d | of e << SIZE d) << SIZE c) << SIZE b) << SIZE a)
#define FORM_OF_FIVE(a, b, c, d, e, ...)                                                                     \
  {SUM(IS_THERE, a, b, c, d, e), {FIELD_OF a, FIELD_OF b, FIELD_OF c, FIELD_OF d, FIELD_OF e},               \
   SUM(IS_THERE, a, b, c, d, e) | JOIN(BITS, a, b, c, d, e) << 5, JOIN(IS_OPEN, a, b, c, d, e) << (5 + 4),   \
   5 + SUM(SIZE, a, b, c, d, e), IS_OPEN b + 2 * IS_OPEN c + 3 * IS_OPEN d + 4 * IS_OPEN e}
#define EXPANDED(macro, ...) macro(__VA_ARGS__)
#define FORM(...) EXPANDED(FORM_OF_FIVE, __VA_ARGS__, NONE, NONE, NONE, NONE)
// clang-format on

static const Form name_forms[] = {
    FORM(FIXED(3), VBR(8), ARRAY_OF(FIXED(8))),
    FORM(IS(NAMES_VALUE), VBR(8), ARRAY_OF(FIXED(7))),
    FORM(IS(NAMES_VALUE), VBR(8), ARRAY_OF(CHAR6)),
    FORM(IS(NAMES_BLOCK), VBR(8), ARRAY_OF(CHAR6)),
};

enum { LOCAL_CONSTANT_FORMS = 4 };

static const Form constant_forms[] = {
    FORM(IS(CONSTANTS_SET_TYPE), TYPE),
    FORM(IS(CONSTANTS_INTEGER), VBR(8)),
    FORM(IS(CONSTANTS_CAST), FIXED(4), TYPE, VBR(8)),
    FORM(IS(CONSTANTS_NULL)),
    FORM(IS(CONSTANTS_AGGREGATE), ARRAY_OF(FIXED(WIDTH_OF_VALUES))),
    FORM(IS(CONSTANTS_STRING), ARRAY_OF(FIXED(8))),
    FORM(IS(CONSTANTS_C_STRING), ARRAY_OF(FIXED(7))),
    FORM(IS(CONSTANTS_C_STRING), ARRAY_OF(CHAR6)),
};

static const Form code_forms[] = {
    FORM(IS(CODE_LOAD), VBR(6), TYPE, VBR(4), FIXED(1)),
    FORM(IS(CODE_BINARY), VBR(6), VBR(6), FIXED(4)),
    FORM(IS(CODE_BINARY), VBR(6), VBR(6), FIXED(4), FIXED(7)),
    FORM(IS(CODE_CAST), VBR(6), TYPE, FIXED(4)),
    FORM(IS(CODE_RET)),
    FORM(IS(CODE_RET), VBR(6)),
    FORM(IS(CODE_UNREACHABLE)),
    FORM(IS(CODE_GEP), FIXED(1), TYPE, ARRAY_OF(VBR(6))),
};

static const Form type_forms[] = {
    FORM(IS(TYPES_POINTER), TYPE, IS(0)),
    FORM(IS(TYPES_FUNCTION), FIXED(1), ARRAY_OF(TYPE)),
    FORM(IS(TYPES_STRUCT), FIXED(1), ARRAY_OF(TYPE)),
    FORM(IS(TYPES_STRUCT_NAME), ARRAY_OF(CHAR6)),
    FORM(IS(TYPES_NAMED_STRUCT), FIXED(1), ARRAY_OF(TYPE)),
    FORM(IS(TYPES_ARRAY), VBR(8), TYPE),
};

static const Form metadata_forms[] = {
    FORM(IS(METADATA_STRING), ARRAY_OF(FIXED(8))),
    FORM(IS(METADATA_NAME), ARRAY_OF(FIXED(8))),
};

const BlockStyle bitcode_styles[STYLE_COUNT] = {
    [STYLE_MODULE] = {BLOCK_MODULE, 3},
    [STYLE_GROUPS] = {BLOCK_GROUPS, 3},
    [STYLE_ATTRIBUTES] = {BLOCK_ATTRIBUTES, 3},
    [STYLE_TYPES] = {BLOCK_TYPES, 4, 0, COUNT_OF(type_forms), type_forms},
    [STYLE_CONSTANTS] = {BLOCK_CONSTANTS, 4, LOCAL_CONSTANT_FORMS, COUNT_OF(constant_forms), constant_forms},
    [STYLE_METADATA] = {BLOCK_METADATA, 3, 0, COUNT_OF(metadata_forms), metadata_forms},
    [STYLE_PLAIN_METADATA] = {BLOCK_METADATA, 3},
    [STYLE_NAMES] = {BLOCK_NAMES, 4, COUNT_OF(name_forms), COUNT_OF(name_forms), name_forms},
    [STYLE_CODE] = {BLOCK_CODE, 4, COUNT_OF(code_forms), COUNT_OF(code_forms), code_forms},
    [STYLE_LOCAL_CONSTANTS] = {BLOCK_CONSTANTS, 4, LOCAL_CONSTANT_FORMS, LOCAL_CONSTANT_FORMS,
                               constant_forms},
    [STYLE_ATTACHMENTS] = {BLOCK_ATTACHMENTS, 3},
    [STYLE_USES] = {BLOCK_USES, 3},
};
