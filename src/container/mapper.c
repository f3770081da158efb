// The structure of a tree: its maps and lists, and the checks of their keys.
#include "container/mapper_nodes.h"

Mapper mapper_for_writing(Context *context, Arena *arena, Detail detail) {
  return (Mapper){.context = context, .detail = detail, .arena = arena, .frames[0].kind = DXK_TREE_LIST};
}

Mapper mapper_for_reading(Context *context, const dxk_tree_node *root) {
  dxk_tree_node list = {.kind = DXK_TREE_LIST, .size = 1, .items = root};
  return (Mapper){
      .context = context,
      .reading = true,
      .detail = DETAIL_EXPLICIT,
      .frames[0] = {.node = arena_copy(&context->arena, &list, 1, sizeof list), .kind = DXK_TREE_LIST}};
}

const dxk_tree_node *mapper_finish(Mapper *mapper) {
  const dxk_tree_node *root =
      mapper->pending.count ? arena_copy(mapper->arena, mapper->pending.items, 1, sizeof *root) : nullptr;
  VECTOR_FREE(mapper->context, &mapper->pending);
  return context_ok(mapper->context) ? root : nullptr;
}

static Place place_of(const Mapper *mapper, const dxk_tree_node *node) {
  node = node ? node : mapper->frames[mapper->depth].node;
  return (Place){.line = node ? node->line : 0, .column = node ? node->column : 0};
}

bool mapper_fail(Mapper *mapper, const dxk_tree_node *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  context_fail_list(mapper->context, DXK_MALFORMED, place_of(mapper, node), format, arguments);
  va_end(arguments);
  return false;
}

bool mapper_may_build(Mapper *mapper, uint64_t size) {
  return size <= DXK_MOST_YAML_CONTAINER ||
         context_fail_limit_at(mapper->context, place_of(mapper, nullptr), LIMIT_ID_YAML_CONTAINER);
}

void mapper_put(Mapper *mapper, const char *key, dxk_tree_node node) {
  if (key)
    VECTOR_PUSH(mapper->context, &mapper->pending,
                (dxk_tree_node){.size = (uint32_t)strlen(key), .text = key});
  VECTOR_PUSH(mapper->context, &mapper->pending, node);
}

// No map has as many keys as `used` has bits, so one with more is refused when it is closed.
static uint32_t find_pair(const dxk_tree_node *map, const char *key) {
  String wanted = string_from(key);
  for (uint32_t pair = 0; pair < MINIMUM(map->size, 64); pair++)
    if (string_equal(node_text(&map->items[2 * pair]), wanted))
      return pair;
  return UINT32_MAX;
}

const dxk_tree_node *mapper_peek(const Mapper *mapper, const char *key) {
  const Frame *frame = &mapper->frames[mapper->depth];
  if (!mapper->reading || !context_ok(mapper->context))
    return nullptr;
  if (!key)
    return frame->used < frame->node->size ? &frame->node->items[frame->used] : nullptr;
  uint32_t pair = find_pair(frame->node, key);
  return pair == UINT32_MAX ? nullptr : &frame->node->items[2 * pair + 1];
}

const dxk_tree_node *mapper_take(Mapper *mapper, const char *key, Use use) {
  Frame *frame = &mapper->frames[mapper->depth];
  const dxk_tree_node *node = mapper_peek(mapper, key);
  if (!node && use == REQUIRED && !frame->missing)
    frame->missing = key;
  if (!node)
    return nullptr;
  frame->used = key ? frame->used | UINT64_C(1) << (node - frame->node->items) / 2 : frame->used + 1;
  return mapper->last = node;
}

void map_skip(Mapper *mapper, const char *key) {
  mapper_take(mapper, key, OPTIONAL);
}

bool mapper_expected(Mapper *mapper, const char *key, const char *expected) {
  const dxk_tree_node *node = mapper->last;
  const char *subject = key ? key : "the item";
  if (node->kind > DXK_TREE_TEXT)
    return mapper_fail(mapper, node, "%s must be %s, not %s", subject, expected,
                       node->kind == DXK_TREE_MAP    ? "a map"
                       : node->kind == DXK_TREE_LIST ? "a list"
                                                     : "bytes");
  return mapper_fail(mapper, node, "%s must be %s, not '%.*s'", subject, expected, SHOW(node_text(node)));
}

static bool open_node(Mapper *mapper, const char *key, Use use, dxk_tree_kind kind) {
  const dxk_tree_node *node = nullptr;
  if (mapper->reading) {
    node = mapper_take(mapper, key, use);
    if (!node)
      return false;
    // A key with no value counts as an empty map or list.
    if (node->kind != kind && (node->kind != DXK_TREE_WORD || node->size))
      return mapper_expected(mapper, key, kind == DXK_TREE_MAP ? "a map" : "a list");
  } else if (use == UNWRITTEN || !context_ok(mapper->context)) {
    return false;
  } else {
    mapper_put(mapper, key, (dxk_tree_node){.kind = kind});
  }
  mapper->frames[++mapper->depth] = (Frame){.node = node, .start = mapper->pending.count, .kind = kind};
  return true;
}

bool map_open(Mapper *mapper, const char *key, Use use) {
  return open_node(mapper, key, use, DXK_TREE_MAP);
}

bool map_open_list(Mapper *mapper, const char *key, Use use, uint32_t *count) {
  if (!open_node(mapper, key, use, DXK_TREE_LIST))
    return false;
  if (mapper->reading)
    *count = mapper->last->size;
  return true;
}

bool map_open_array(Mapper *mapper, const char *key, Use use, void *items, uint32_t *count, size_t size) {
  if (!map_open_list(mapper, key, use, count))
    return false;
  if (mapper->reading) {
    void *array = arena_zeroed(&mapper->context->arena, *count, size);
    memcpy(items, (const void *)&array, sizeof array);
    *count = array ? *count : 0;
  }
  return true;
}

static void check_keys(Mapper *mapper, const Frame *frame) {
  const dxk_tree_node *map = frame->node;
  uint32_t pair = ~frame->used ? trailing_zeros(~frame->used) : 64;
  if (pair >= map->size) {
    if (frame->missing)
      mapper_fail(mapper, map, "the key %s is missing", frame->missing);
    return;
  }
  const dxk_tree_node *key = &map->items[2 * pair];
  for (uint32_t earlier = 0; earlier < pair; earlier++)
    if (string_equal(node_text(key), node_text(&map->items[2 * earlier])))
      mapper_fail(mapper, key, "the key '%.*s' is repeated", SHOW(node_text(key)));
  if (frame->missing)
    mapper_fail(mapper, key, "the key '%.*s' is unknown here, and %s is missing", SHOW(node_text(key)),
                frame->missing);
  mapper_fail(mapper, key, "the key '%.*s' is unknown here", SHOW(node_text(key)));
}

void map_close(Mapper *mapper) {
  const Frame *frame = &mapper->frames[mapper->depth];
  if (mapper->reading && frame->kind == DXK_TREE_MAP)
    check_keys(mapper, frame);
  mapper->depth--;
  if (mapper->reading || !context_ok(mapper->context))
    return;
  uint32_t count = mapper->pending.count - frame->start;
  dxk_tree_node *node = &mapper->pending.items[frame->start - 1];
  node->items = arena_copy(mapper->arena, node + 1, count, sizeof *node);
  node->size = frame->kind == DXK_TREE_MAP ? count / 2 : count;
  mapper->pending.count = frame->start;
}
