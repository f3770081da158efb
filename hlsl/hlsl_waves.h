// The intrinsics that work across the lanes of a wave or a quad.
namespace hlsl {

// clang-format off
bool WaveIsFirstLane() __DXK_OP(WaveIsFirstLane, void);
uint WaveGetLaneIndex() __DXK_OP(WaveGetLaneIndex, void);
uint WaveGetLaneCount() __DXK_OP(WaveGetLaneCount, void);
bool WaveActiveAnyTrue(bool) __DXK_OP(WaveAnyTrue, bool);
bool WaveActiveAllTrue(bool) __DXK_OP(WaveAllTrue, bool);
uint4 WaveActiveBallot(bool) __DXK_OP(WaveActiveBallot, bool);
uint WaveActiveCountBits(bool) __DXK_OP(WaveAllBitCount, bool);
uint WavePrefixCountBits(bool) __DXK_OP(WavePrefixBitCount, bool);
#if __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE
inline bool IsHelperLane() { return false; }
#else
bool IsHelperLane() __DXK_OP(IsHelperLane, bool);
#endif

namespace __dxk {
#define __DXK_LANE_OPS(T, ...) \
  bool all_equal(T) __DXK_OP(WaveActiveAllEqual, T); \
  T read_lane(T, uint) __DXK_OP(WaveReadLaneAt, T); \
  T read_first(T) __DXK_OP(WaveReadLaneFirst, T); \
  T read_quad_lane(T, uint) __DXK_OP(QuadReadLaneAt, T);
#define __DXK_NUMBER_OPS(T, ...) \
  T reduce(T, int kind, int is_unsigned) __DXK_OP(WaveActiveOp, T); \
  T scan(T, int kind, int is_unsigned) __DXK_OP(WavePrefixOp, T); \
  T scan_partitions(T, uint, uint, uint, uint, int kind, int is_unsigned) __DXK_OP(WaveMultiPrefixOp, T); \
  T read_across(T, int direction) __DXK_OP(QuadOp, T); \
  uint4 match(T) __DXK_OP(WaveMatch, T);
#define __DXK_INTEGER_OPS(T, ...) T reduce_bits(T, int kind) __DXK_OP(WaveActiveBit, T);
__DXK_LANE_OPS(bool)
__DXK_NUMBERS(__DXK_LANE_OPS)
__DXK_NUMBERS(__DXK_NUMBER_OPS)
__DXK_INTEGERS(__DXK_INTEGER_OPS)
uint count_partitions(bool, uint, uint, uint, uint) __DXK_OP(WaveMultiPrefixBitCount, bool);
} // namespace __dxk

#define __DXK_WAVE(name, Result, ...) \
  template <typename T> Result name(T x) { return (Result)__dxk::__VA_ARGS__; } \
  __DXK_OVER_SHAPES(name)
__DXK_WAVE(WaveActiveAllEqual, bool, all_equal(x))
__DXK_WAVE(WaveReadLaneFirst, T, read_first(x))
__DXK_WAVE(WaveActiveSum, __dxk::number<T>, reduce((__dxk::number<T>)x, 0, __is_unsigned(T)))
__DXK_WAVE(WaveActiveProduct, __dxk::number<T>, reduce((__dxk::number<T>)x, 1, __is_unsigned(T)))
__DXK_WAVE(WaveActiveMin, T, reduce((__dxk::number<T>)x, 2, __is_unsigned(T)))
__DXK_WAVE(WaveActiveMax, T, reduce((__dxk::number<T>)x, 3, __is_unsigned(T)))
__DXK_WAVE(WaveActiveBitAnd, T, reduce_bits(x, 0))
__DXK_WAVE(WaveActiveBitOr, T, reduce_bits(x, 1))
__DXK_WAVE(WaveActiveBitXor, T, reduce_bits(x, 2))
__DXK_WAVE(WavePrefixSum, __dxk::number<T>, scan((__dxk::number<T>)x, 0, __is_unsigned(T)))
__DXK_WAVE(WavePrefixProduct, __dxk::number<T>, scan((__dxk::number<T>)x, 1, __is_unsigned(T)))
__DXK_WAVE(QuadReadAcrossX, T, read_across((__dxk::number<T>)x, 0))
__DXK_WAVE(QuadReadAcrossY, T, read_across((__dxk::number<T>)x, 1))
__DXK_WAVE(QuadReadAcrossDiagonal, T, read_across((__dxk::number<T>)x, 2))

#define __DXK_FROM_LANE(name, op) \
  template <typename T, typename L, typename = __dxk::if_scalar<T> > \
  T name(T x, L lane) { return __dxk::op(x, (uint)lane); } \
  __DXK_OVER_SHAPES(name)
__DXK_FROM_LANE(WaveReadLaneAt, read_lane)
__DXK_FROM_LANE(QuadReadLaneAt, read_quad_lane)

#define __DXK_PARTITIONED(name, kind) \
  template <typename T, typename M, typename = __dxk::if_scalar<T> > T name(T x, M lanes) { \
    uint4 mask = (uint4)lanes; \
    return __dxk::scan_partitions(x, mask.x, mask.y, mask.z, mask.w, kind, __is_unsigned(T)); \
  } \
  __DXK_OVER_SHAPES(name)
__DXK_PARTITIONED(WaveMultiPrefixSum, 0)
__DXK_PARTITIONED(WaveMultiPrefixBitAnd, 1)
__DXK_PARTITIONED(WaveMultiPrefixBitOr, 2)
__DXK_PARTITIONED(WaveMultiPrefixBitXor, 3)
__DXK_PARTITIONED(WaveMultiPrefixProduct, 4)
// clang-format on

inline uint WaveMultiPrefixCountBits(bool x, uint4 mask) {
  return __dxk::count_partitions(x, mask.x, mask.y, mask.z, mask.w);
}

template <typename T> uint4 WaveMatch(T x) { return __dxk::match((__dxk::number<T>)x); }

template <typename T, int N> uint4 WaveMatch(vector<T, N> v) {
  uint4 lanes = ~0u;
  __DXK_EACH(i, N) lanes &= WaveMatch(v[i]);
  return lanes;
}

template <typename T, int R, int C> uint4 WaveMatch(matrix<T, R, C> m) {
  uint4 lanes = ~0u;
  __DXK_EACH(i, R) lanes &= WaveMatch(__dxk::row(m, i));
  return lanes;
}

#if __SHADER_TARGET_MINOR >= 7
namespace __dxk {
bool vote(bool, int unanimous) __DXK_OP(QuadVote, bool);
}
inline bool QuadAny(bool x) { return __dxk::vote(x, 0); }
inline bool QuadAll(bool x) { return __dxk::vote(x, 1); }
#else
inline bool QuadAny(bool x) {
  return x | QuadReadAcrossX(x) | QuadReadAcrossY(x) | QuadReadAcrossDiagonal(x);
}
inline bool QuadAll(bool x) { return !QuadAny(!x); }
#endif

} // namespace hlsl
