// The envelope that holds a shader's parts, its digest, and the header of the parts that hold bitcode.
#ifndef DXK_CONTAINER_CONTAINER_H
#define DXK_CONTAINER_CONTAINER_H

#include "base/buffer.h"
#include "base/md5.h"
#include "base/vector.h"

#define FOURCC(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum {
  CONTAINER_MAGIC = FOURCC('D', 'X', 'B', 'C'),
  PART_DXIL = FOURCC('D', 'X', 'I', 'L'), // the program
  PART_HASH = FOURCC('H', 'A', 'S', 'H'), // the shader hash
  PART_ILDB = FOURCC('I', 'L', 'D', 'B'), // the program with debug information
  PART_ILDN = FOURCC('I', 'L', 'D', 'N'), // the name of the debug file
  PART_ISG1 = FOURCC('I', 'S', 'G', '1'), // the input signature
  PART_OSG1 = FOURCC('O', 'S', 'G', '1'), // the output signature
  PART_PDBI = FOURCC('P', 'D', 'B', 'I'), // sources and arguments, newer form
  PART_PRIV = FOURCC('P', 'R', 'I', 'V'), // private data
  PART_PSG1 = FOURCC('P', 'S', 'G', '1'), // the patch constant or primitive signature
  PART_PSV0 = FOURCC('P', 'S', 'V', '0'), // pipeline state validation
  PART_RDAT = FOURCC('R', 'D', 'A', 'T'), // a library's runtime data
  PART_RDEF = FOURCC('R', 'D', 'E', 'F'), // legacy reflection
  PART_RTS0 = FOURCC('R', 'T', 'S', '0'), // the root signature
  PART_SFI0 = FOURCC('S', 'F', 'I', '0'), // feature flags
  PART_SHDR = FOURCC('S', 'H', 'D', 'R'), // shader model 4 code
  PART_SHEX = FOURCC('S', 'H', 'E', 'X'), // shader model 5 code
  PART_SRCI = FOURCC('S', 'R', 'C', 'I'), // sources and arguments
  PART_STAT = FOURCC('S', 'T', 'A', 'T'), // reflection: the program's declarations with their names
  PART_VERS = FOURCC('V', 'E', 'R', 'S')  // the compiler's version
};

enum {
  CONTAINER_HEADER_SIZE = 32,
  CONTAINER_DIGEST_OFFSET = 4,
  CONTAINER_SIZE_OFFSET = 24, // the number of parts follows
  PART_HEADER_SIZE = 8,
  PROGRAM_HEADER_SIZE = 24
};

// Why bytes do not decode. Every decoder ends in a `Problem *`. Given one, it fills that and leaves the
// context alone; given NULL, it fails the context with DXK_MALFORMED. Either way it returns false, as it does
// when memory runs out. What a decoder returns points into its input.
typedef struct Problem {
  uint32_t offset; // in the decoded bytes
  String text;
} Problem;

// For decoders. `what` is a part's name, or "container".
COLD bool container_problem(Context *context, Problem *problem, const char *what, uint64_t offset,
                            const char *format, ...) PRINTF_LIKE(5);

typedef struct Part {
  uint32_t name;
  Bytes data;
  uint32_t offset; // of its header, where it was read; writing ignores it
} Part;

// Starts as CONTAINER_EMPTY.
typedef struct Container {
  Bytes bytes; // as many of the bytes that were read as the header claims
  uint16_t major, minor;
  VECTOR(Part) parts;
} Container;

#define CONTAINER_EMPTY ((Container){.major = 1})

bool container_has_magic(Bytes bytes);

// Takes parts at any alignment and in any order, as long as they lie inside the container.
bool container_read(Context *context, Bytes bytes, Container *container, Problem *problem);

// What DXC demands besides: major version 1, and parts that follow each other and fill the container.
bool container_check_layout(Context *context, const Container *container, Problem *problem);

// The first part with this name, or NULL.
const Part *container_find(const Container *container, uint32_t name);

// Whether the container holds shader model 4 or 5 code and no DXIL.
bool container_is_legacy(const Container *container);

// Appends a part; `data` is not copied.
bool container_add(Context *context, Container *container, uint32_t name, Bytes data);

// Puts a part where DXC would: in place of one with its name, or else in DXC's order of parts.
bool container_set(Context *context, Container *container, uint32_t name, Bytes data);

// Removes every part with this name, and returns how many there were.
uint32_t container_remove(Container *container, uint32_t name);

// Appends the container to `output`: its parts back to back with no padding, and a digest of zeros.
bool container_write(const Container *container, Buffer *output);

// A part's name for messages, with '?' for what is not printable.
typedef struct PartName {
  char text[5];
} PartName;

PartName part_name(uint32_t name);

typedef enum DigestState {
  DIGEST_MATCHES,
  DIGEST_ZERO,    // unsigned
  DIGEST_BYPASS,  // sixteen bytes 01: Direct3D skips the check
  DIGEST_PREVIEW, // sixteen bytes 02: loads only with experimental shader models enabled
  DIGEST_MISMATCH
} DigestState;

// These take a whole container, such as Container.bytes.
void digest_compute(Bytes container, uint8_t digest[MD5_SIZE]);
DigestState digest_state(Bytes container);

// The state of the stored digest given the right one, for callers that need both.
DigestState digest_compare(Bytes container, const uint8_t right[MD5_SIZE]);

// "matches", "zero", "bypass", "preview" or "mismatch".
const char *digest_state_name(DigestState state);

// The content of DXIL, ILDB and STAT.
typedef struct Program {
  uint32_t kind;                   // the stage
  uint32_t major, minor;           // the shader model
  uint32_t dxil_major, dxil_minor; // the DXIL version
  Bytes bitcode;
  uint32_t size_in_words, bitcode_offset; // as decoded; encoding computes its own
} Program;

// Refuses what DXC refuses: a wrong magic number, sizes that exceed the part, and empty bitcode.
bool program_decode(Context *context, const Part *part, Program *program, Problem *problem);
void program_encode(const Program *program, Buffer *output);

#endif
