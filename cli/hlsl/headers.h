// dxilkit's HLSL headers, built into the program so that it works from any folder.
#ifndef DXK_CLI_HLSL_HEADERS_H
#define DXK_CLI_HLSL_HEADERS_H

typedef struct HlslHeader {
  const char *name; // starts with a slash, to follow a folder
  const char *text;
} HlslHeader;

// Ends with a null name.
extern const HlslHeader hlsl_headers[];

#endif
