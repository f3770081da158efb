// The ops that make handles. A handle is two words: its view, and the ResourceKind that the shader declares.
//
// Where the index is a constant, the view is found and checked before the shader starts.
#include "exec/decoder.h"

// Gives a handle for an index, or says why there is none.
typedef const char *Finder(Machine *machine, uint32_t first, uint32_t second, uint32_t index,
                           uint32_t *handle);

static const char *find_at_register(Machine *machine, uint32_t resource_class, uint32_t position,
                                    uint32_t index, uint32_t *handle) {
  const ModelResource *resource = &machine->model->resources[resource_class].items[position];
  return views_find(&machine->views, machine->model, resource, index, handle);
}

static const char *find_in_heap(Machine *machine, uint32_t, uint32_t, uint32_t index, uint32_t *handle) {
  return views_find_in_heap(&machine->views, index, handle);
}

static const char *find_annotated(Machine *machine, uint32_t basic, uint32_t detail, uint32_t given,
                                  uint32_t *handle) {
  *handle = given < machine->views.count ? given : 0;
  const char *problem = views_adopt(&machine->views, *handle, (ResourceProperties){basic, detail});
  return problem ? arena_format(&machine->context->arena, "cannot use its resource: %s", problem).data
                 : nullptr;
}

static const Step *find_for_lanes(Wave *wave, const Step *step, Finder *find) {
  const uint32_t *indices = step_input(wave, step, 0);
  uint32_t *handles = step_output(wave, step, 0), index = 0, handle = 0;
  EACH_ACTIVE_LANE(lane, wave) {
    if (!handle || indices[lane] != index) {
      index = indices[lane];
      const char *problem = find(wave->machine, step->detail, step->other, index, &handle);
      if (problem)
        return exec_fault(wave, step, lane, DXK_INVALID, "%s", problem);
    }
    handles[lane] = handle;
  }
  return step + 1;
}

static const Step *handles_at_registers(Wave *wave, const Step *step) {
  return find_for_lanes(wave, step, find_at_register);
}

static const Step *handles_in_heap(Wave *wave, const Step *step) {
  return find_for_lanes(wave, step, find_in_heap);
}

static const Step *annotated_handles(Wave *wave, const Step *step) {
  return find_for_lanes(wave, step, find_annotated);
}

static void put_view(Decoder *decoder, Finder *find, Handler *run, uint32_t first, uint32_t second,
                     Register index) {
  uint32_t known, handle = 0;
  if (!decoder_is_constant(decoder, index, &known)) {
    decoder_put(decoder, word_at(decoder_step(decoder, run, WORDS(index), 1, first, second), 0));
    return;
  }
  const char *problem = find(decoder->machine, first, second, known, &handle);

  // An op that cannot run says more than the binding that it would have needed, so this waits its turn.
  if (problem && !decoder->binding_problem)
    decoder->binding_problem = problem;
  decoder_put(decoder, decoder_constant(decoder, problem ? 0 : handle));
}

// No op that runs takes these, so they need no view.
static bool is_viewless(uint32_t kind) {
  return kind == RESOURCE_SAMPLER || kind == RESOURCE_ACCELERATION_STRUCTURE || resource_is_feedback(kind);
}

// A range goes by its id, or from shader model 6.6 by its space and first register.
static void decode_bound_handle(Decoder *decoder, bool by_id) {
  uint32_t binding[4] = {};
  for (uint32_t i = 0; i < COUNT_OF(binding) && !by_id; i++)
    decoder_is_constant(decoder, word_at(decoder_operand(decoder, 1), i), &binding[i]);
  uint32_t resource_class = by_id ? decoder_immediate(decoder, 1) : binding[3];
  uint64_t key = by_id ? decoder_immediate(decoder, 2) : key_of_pair(binding[2], binding[0]);
  if (resource_class == CLASS_SAMPLER)
    return;
  if (resource_class < CLASS_SAMPLER) {
    const ModelResources *resources = &decoder->machine->model->resources[resource_class];
    NumberMap *positions = &decoder->ranges[resource_class][by_id];
    for (uint32_t i = positions->entries.count ? resources->count : 0; i < resources->count; i++) {
      const ModelResource *resource = &resources->items[i];
      number_map_set(decoder->context, positions,
                     by_id ? resource->id : key_of_pair(resource->space, resource->lower_bound), i + 1);
    }
    uint32_t found = number_map_get(positions, key);
    if (found && !is_viewless(resources->items[found - 1].kind)) {
      put_view(decoder, find_at_register, handles_at_registers, resource_class, found - 1,
               decoder_word(decoder, by_id ? 3 : 2));
      decoder_put(decoder, decoder_constant(decoder, resources->items[found - 1].kind));
    }
    if (found)
      return;
  }
  decoder_fail(decoder, DXK_INVALID, "the handle is for a resource that the shader does not declare");
}

static void decode_annotation(Decoder *decoder) {
  ResourceProperties properties;
  if (!model_properties_from_constant(decoder->module, decoder->operands[2], &properties))
    decoder_fail(decoder, DXK_UNSUPPORTED, "the resource's properties have to be a constant");
  if (is_viewless(properties_kind(properties)))
    return;

  // A handle that has a kind comes from a declared range, and was checked against that.
  Scalar handle = decoder_scalar(decoder, 1, 0);
  uint32_t kind;
  if (decoder_is_constant(decoder, handle.high, &kind) && kind)
    decoder_put(decoder, handle.low);
  else
    put_view(decoder, find_annotated, annotated_handles, properties.basic, properties.detail, handle.low);
  decoder_put(decoder, decoder_constant(decoder, properties_kind(properties)));
}

bool exec_decode_handle_op(Decoder *decoder, Op op) {
  switch (op) {
  case OP_CREATE_HANDLE: decode_bound_handle(decoder, true); break;
  case OP_CREATE_HANDLE_FROM_BINDING: decode_bound_handle(decoder, false); break;
  case OP_CREATE_HANDLE_FROM_HEAP:
    if (!decoder_immediate(decoder, 2))
      put_view(decoder, find_in_heap, handles_in_heap, 0, 0, decoder_word(decoder, 1));
    break;
  case OP_ANNOTATE_HANDLE: decode_annotation(decoder); break;
  default: return false;
  }
  return true;
}
