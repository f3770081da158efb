// Changes one record of a bitstream. The copy has no abbreviations, so any value fits any field.
#include "bitcode/sink.h"
#include "bitcode/stream.h"
#include "file_variants.h"

enum { CODE_LIMIT = 64, KIND_COUNT = BLOCK_ID_LIMIT * CODE_LIMIT };

typedef struct Copy {
  Random *random;
  Stream stream;
  Sink sink;
  BlockStyle styles[BLOCK_ID_LIMIT];
  uint32_t counts[KIND_COUNT]; // the records so far, by block and code
  uint32_t kind, number;       // of the record to change, counted from 1
  const char *change;
} Copy;

static void add_operands(Copy *copy) {
  for (uint32_t index = 0; index < copy->stream.count; index++)
    sink_add(&copy->sink, copy->stream.operands[index]);
  sink_add_text(&copy->sink, copy->stream.text.data ? copy->stream.text : STRING(""));
}

static void change_current(Copy *copy) {
  Sink *sink = &copy->sink;
  uint32_t code = copy->stream.code, count = sink->operands.count, at = random_below(copy->random, count);
  uint32_t choice = random_below(copy->random, count ? 20 : 4);
  Arena *arena = &sink->out->context->arena;
  const char *what = "dropped";
  if (choice == 1) {
    sink_record(sink, code);
    add_operands(copy);
    what = "repeated";
  } else if (choice == 2) {
    code = random_below(copy->random, random_below(copy->random, 2) ? 12 : 48);
    what = arena_format(arena, "given code %u", (unsigned)code).data;
  } else if (choice == 3) {
    sink_add(sink, random_number(copy->random, 0));
    what = "lengthened";
  } else if (choice == 4) {
    sink->operands.count--;
    what = "shortened";
  } else if (choice) {
    unsigned long long old = sink->operands.items[at], value = random_number(copy->random, old);
    sink->operands.items[at] = value;
    what = arena_format(arena, "operand %u from %llu to %llu", (unsigned)at, old, value).data;
  }
  if (choice)
    sink_record(sink, code);
  sink->operands.count = 0;
  copy->change = arena_format(arena, "block %u, code %u (%s)", (unsigned)copy->stream.scope.block,
                              (unsigned)copy->stream.code, what)
                     .data;
}

static void copy_block(Copy *copy) {
  Stream *stream = &copy->stream;
  BlockStyle *style = &copy->styles[stream->block % BLOCK_ID_LIMIT];
  *style = (BlockStyle){.block = (uint8_t)stream->block, .width = 3};
  if (!stream_enter(stream))
    return;
  sink_enter(&copy->sink, style);
  for (Entry entry; (entry = stream_next(stream)) == AT_BLOCK || entry == AT_RECORD;) {
    if (entry == AT_RECORD) {
      uint32_t kind = style->block % BLOCK_ID_LIMIT * CODE_LIMIT + stream->code % CODE_LIMIT;
      add_operands(copy);
      if (++copy->counts[kind] == copy->number && kind == copy->kind)
        change_current(copy);
      else
        sink_record(&copy->sink, stream->code);
    } else if (stream->block == BLOCK_INFO) {
      stream_read_information(stream);
    } else {
      copy_block(copy);
    }
  }
  sink_leave(&copy->sink);
}

static void copy_stream(Copy *copy, Bytes bitcode, Buffer *out) {
  copy->stream = (Stream){.context = out->context};
  memset(copy->counts, 0, sizeof copy->counts);
  stream_begin(&copy->stream, bitcode);
  sink_begin(&copy->sink, out);
  if (stream_next(&copy->stream) == AT_BLOCK)
    copy_block(copy);
}

// Each kind of record is equally likely, however rare.
const char *change_record(Random *random, Bytes bitcode, Buffer *out) {
  Copy copy = {.random = random};
  if (bitcode.size < 4)
    return nullptr;
  copy_stream(&copy, bitcode, out);
  for (uint32_t kind = 0, kinds = 0; kind < KIND_COUNT; kind++)
    if (copy.counts[kind] && !random_below(random, ++kinds))
      copy.kind = kind;
  copy.number = 1 + random_below(random, copy.counts[copy.kind]);
  out->size = 0;
  copy_stream(&copy, bitcode, out);
  return copy.change;
}
