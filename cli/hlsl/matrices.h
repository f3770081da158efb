// Finds the uses of matrices that clang 22 miscompiles and that only its syntax tree shows.
#ifndef DXK_CLI_HLSL_MATRICES_H
#define DXK_CLI_HLSL_MATRICES_H

// `tree` is a file of clang's -ast-dump of `source`. Returns an exit status, after printing the first fault.
int matrices_check(const char *tree, const char *source);

#endif
