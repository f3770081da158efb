// dxilkit rebind: moves resources to other registers and spaces.
#include "dxilkit/rebind.h"

#include "editing.h"

#include <stdlib.h>
#include <string.h>

// Splits each operand in place, at its last '='.
static int read_moves(char **operands, size_t count, dxk_move *moves) {
  for (size_t index = 0; index < count; index++) {
    char *equals = strrchr(operands[index], '=');
    if (!equals)
      return cli_error("'%s' is not a move like albedo=t5 or t0,space1=t5,space2", operands[index]);
    *equals = '\0';
    moves[index] = (dxk_move){operands[index], equals + 1};
  }
  return EXIT_OK;
}

static int run(const Arguments *arguments) {
  const char *path = arguments->operands[0];
  const char *output = nullptr;
  size_t count = (size_t)arguments->operand_count - 1;
  dxk_move *moves = calloc(count, sizeof *moves);
  dxk_bytes input = {};
  int status = moves ? read_moves(arguments->operands + 1, count, moves) : cli_error("out of memory");
  if (status == EXIT_OK)
    status = cli_edit_target(arguments, path, &output);
  if (status == EXIT_OK)
    status = cli_read(path, &input);
  if (status == EXIT_OK) {
    dxk_result result = dxk_rebind(
        input, &(dxk_rebind_options){
                   .moves = moves, .move_count = count, .no_validate = cli_switch(arguments, "no-validate")});
    status = cli_finish(path, &result, output);
  }
  cli_release(&input);
  free(moves);
  return status;
}

static const Option options[] = {
    EDITING_OPTIONS, {"no-validate", 0, nullptr, "write an unsigned container, valid or not"}, {0}};

const Command command_rebind = {
    .name = "rebind",
    .operands = "IN FROM=TO...",
    .summary = "Move resources to other registers or spaces",
    .details = "FROM is a resource's name, or its first register: t3 (in space 0) or t3,space1.\n"
               "TO is t5, space2 or t5,space2; what is left out stays. All moves happen at once.",
    .fewest_operands = 2,
    .most_operands = -1,
    .options = options,
    .run = run};
