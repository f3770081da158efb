// Puts text from a user's file into JSON.
#ifndef DXK_CLI_JSON_H
#define DXK_CLI_JSON_H

#include <jansson.h>

// JSON holds only UTF-8, so other text is spelled as it is on a terminal. NULL if memory ran out.
json_t *cli_json_text(const char *text);

#endif
