// Corrects what clang 22 says of arrays of three-element vectors. It takes each vector to be as large and as
// aligned as one of four, while the IR packs them.
#ifndef DXK_CLI_HLSL_TRIPLES_H
#define DXK_CLI_HLSL_TRIPLES_H

// The names of the values that point to such arrays. Starts zeroed.
typedef struct Triples {
  void *globals, *locals;
} Triples;

// Takes each line of a module in turn, and changes it in place. False if memory runs out.
bool triples_correct(Triples *triples, char *line);
void triples_free(Triples *triples);

#endif
