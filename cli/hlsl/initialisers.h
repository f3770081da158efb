// Finds a matrix inside an initialiser list. clang 22 takes its elements by columns, where HLSL takes them by
// rows, and folds the result so early that only the syntax tree shows it.
#ifndef DXK_CLI_HLSL_INITIALISERS_H
#define DXK_CLI_HLSL_INITIALISERS_H

// `tree` is a file of clang's -ast-dump of `source`. Returns an exit status, after printing the first fault.
int initialisers_check(const char *tree, const char *source);

#endif
