#include "lower/rows.h"

Spot row_locate(Translator *translator, Offset offset, IrType type, uint32_t row_size) {
  uint32_t step = offset.index ? common_divisor(offset.scale, row_size) : row_size;
  // An offset that nothing is known of is taken to be aligned for its value.
  bool unknown = offset.index && offset.scale == 1;
  step = unknown ? common_divisor(lower_leaf_size(translator->module, type), row_size) : step;
  Spot spot = {0, unknown ? 0 : (uint32_t)offset.constant % step, step, row_size};
  if (step < row_size)
    spot.position =
        emit_binary_with(translator, IR_AND, offset_in_units(translator, offset, 1), row_size - 1);
  return spot;
}

Row row_from_result(Translator *translator, IrValue result, IrType type, uint32_t count) {
  Row row = {.count = count};
  for (uint32_t index = 0; index < count; index++)
    row.cells[index] = (Piece){ir_extract_value(&translator->builder, result, index), type,
                               index * ir_bit_width(translator->module, type)};
  return row;
}

IrValue row_read(Translator *translator, const Row *row, Spot spot, IrType type) {
  IrValue value = gather_bits(translator, row->cells, row->count, 8 * spot.first, type);
  for (uint32_t at = spot.first + spot.step; at < spot.row_size; at += spot.step) {
    IrValue other = gather_bits(translator, row->cells, row->count, 8 * at, type);
    value =
        emit_select(translator, emit_compare_with(translator, IR_ICMP_EQ, spot.position, at), other, value);
  }
  return value;
}

void row_write(Translator *translator, Row *row, Spot spot, IrType type, IrValue value) {
  for (uint32_t at = spot.first; at < spot.row_size; at += spot.step) {
    IrValue here = spot.position ? emit_compare_with(translator, IR_ICMP_EQ, spot.position, at)
                                 : ir_bool(translator->module, true);
    for (Piece *cell = row->cells; cell < row->cells + row->count; cell++)
      cell->value = emit_select(translator, here,
                                overlay_bits(translator, *cell, (Piece){value, type, 8 * at}), cell->value);
  }
}
