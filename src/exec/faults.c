// Words what went wrong in a running shader.
#include "exec/machine.h"
#include "text/print.h"

Place exec_place(const Machine *machine, const IrFunction *function, IrValue instruction) {
  TextExcerpts excerpts = {.module = machine->model->module};
  return (Place){.name = function->symbol.name,
                 .excerpt = instruction ? text_instruction(&excerpts, function, instruction) : STRING("")};
}

const Step *exec_fault(const Wave *wave, const Step *step, uint32_t lane, dxk_status status,
                       const char *format, ...) {
  const Machine *machine = wave->machine;
  va_list arguments;
  va_start(arguments, format);
  String text = arena_format_list(&machine->context->arena, format, arguments);
  va_end(arguments);
  uint32_t *const *ids = machine->thread_ids, position = wave->first + lane;
  context_fail_at(machine->context, status, exec_place(machine, step->function, step->instruction),
                  "thread (%u, %u, %u) of group (%u, %u, %u) %s", ids[0][position], ids[1][position],
                  ids[2][position], machine->group[0], machine->group[1], machine->group[2], text.data);
  return nullptr;
}

const Step *exec_miss_barrier(const Wave *wave, const Step *barrier, uint32_t lane) {
  return exec_fault(wave, barrier, lane, DXK_INVALID,
                    "does not reach a barrier at which others of its group wait");
}
