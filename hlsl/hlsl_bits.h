// Intrinsics on truth values and bits: selection, reinterpretation, counting and packing.
namespace hlsl {

template <typename T> bool any(T x) { return __builtin_hlsl_any((__dxk::truth<T>)x); }
template <typename T> bool all(T x) { return __builtin_hlsl_all((__dxk::truth<T>)x); }

template <typename T, int R, int C> bool any(matrix<T, R, C> m) {
  bool result = false;
  __DXK_EACH(i, R) __DXK_EACH(j, C) result |= (bool)m[i][j];
  return result;
}

template <typename T, int R, int C> bool all(matrix<T, R, C> m) {
  bool result = true;
  __DXK_EACH(i, R) __DXK_EACH(j, C) result &= (bool)m[i][j];
  return result;
}

// clang gives a comparison of vectors the type of an integer vector, so conditions can be of any type.
// clang-format off
__DXK_BINARY(and, truth, __builtin_hlsl_and(x, y))
__DXK_BINARY(or, truth, __builtin_hlsl_or(x, y))
// clang-format on

template <typename C, typename A, typename B, typename = __dxk::unless_matrix<C>,
          typename T = __dxk::like<__dxk::common<C, A, B>, __dxk::scalar<__dxk::common<A, B> > > >
T select(C condition, A a, B b) {
  return __builtin_hlsl_select((__dxk::truth<T>)condition, (T)a, (T)b);
}

template <typename T, __decltype(sizeof(T)) = sizeof(char[__is_class(T) ? 1 : -1])>
T select(bool condition, T a, T b) {
  if (condition)
    return a;
  return b;
}

__DXK_OVER_MATRICES(select)

// clang-format off
#define __DXK_REINTERPRET(name, To) \
  template <typename T> __dxk::like<T, To> name(T x) { \
    _Static_assert(sizeof(__dxk::scalar<T>) == sizeof(To), #name " takes a type of the same width"); \
    return __builtin_bit_cast(__dxk::like<T, To>, x); \
  } \
  __DXK_OVER_MATRICES(name)
__DXK_REINTERPRET(asint, int)
__DXK_REINTERPRET(asuint, uint)
__DXK_REINTERPRET(asfloat, float)
#ifdef __HLSL_ENABLE_16_BIT
__DXK_REINTERPRET(asint16, int16_t)
__DXK_REINTERPRET(asuint16, uint16_t)
__DXK_REINTERPRET(asfloat16, half)
#endif

namespace __dxk {
uint2 split_double(double) __DXK_OP(SplitDouble, double);
#define __DXK_FIRST_BIT(T, ...) \
  uint first_bit_high(T) __DXK_OP(FirstbitHi, T); \
  uint first_bit_signed(T) __DXK_OP(FirstbitSHi, T);
__DXK_INTEGERS(__DXK_FIRST_BIT)
uint masked_differences(uint, uint, uint) __DXK_OP(Msad, uint);
int4 unpack(int mode, uint) __DXK_OP(Unpack4x8, int);
uint pack(int mode, int, int, int, int) __DXK_OP(Pack4x8, int);
} // namespace __dxk

template <typename A, typename B, typename = __dxk::unless_matrix<A>, typename T = __dxk::common<A, B> >
__dxk::like<T, double> asdouble(A low, B high) {
  return __builtin_hlsl_asdouble((__dxk::like<T, uint>)low, (__dxk::like<T, uint>)high);
}
__DXK_OVER_MATRICES(asdouble)
// clang-format on

inline void asuint(double x, out uint low, out uint high) {
  uint2 words = __dxk::split_double(x);
  low = words.x;
  high = words.y;
}

template <int N>
void asuint(vector<double, N> x, out __dxk::like<vector<double, N>, uint> low,
            out __dxk::like<vector<double, N>, uint> high) {
  __DXK_EACH(i, N) {
    uint2 words = __dxk::split_double(x[i]);
    low[i] = words.x;
    high[i] = words.y;
  }
}

template <int R, int C>
void asuint(matrix<double, R, C> x, out matrix<uint, R, C> low, out matrix<uint, R, C> high) {
  __DXK_EACH(i, R) __DXK_EACH(j, C) {
    uint2 words = __dxk::split_double(x[i][j]);
    low[i][j] = words.x;
    high[i][j] = words.y;
  }
}

// The ops count from the top bit, and HLSL from the bottom one.
template <typename T> uint firstbithigh(T x) {
  uint from_top = __is_signed(T) ? __dxk::first_bit_signed(x) : __dxk::first_bit_high(x);
  return from_top == ~0u ? from_top : (uint)sizeof(T) * 8 - 1 - from_top;
}

// clang-format off
namespace __dxk { template <typename T> using count = like<T, uint>; }
__DXK_OVER_SHAPES(firstbithigh)
__DXK_UNARY(firstbitlow, number, __dxk::count<T>, __builtin_hlsl_elementwise_firstbitlow(x))
__DXK_UNARY(countbits, number, __dxk::count<T>, __builtin_elementwise_popcount(x))
__DXK_UNARY(reversebits, number, T, __builtin_elementwise_bitreverse(x))

uint f32tof16(float) __DXK_OP(LegacyF32ToF16, float);
float f16tof32(uint) __DXK_OP(LegacyF16ToF32, uint);
__DXK_OVER_SHAPES(f32tof16)
__DXK_OVER_SHAPES(f16tof32)
// clang-format on

inline uint2 AddUint64(uint2 a, uint2 b) { return __builtin_hlsl_adduint64(a, b); }
inline uint4 AddUint64(uint4 a, uint4 b) { return __builtin_hlsl_adduint64(a, b); }
inline int dot4add_i8packed(uint a, uint b, int sum) { return __builtin_hlsl_dot4add_i8packed(a, b, sum); }
inline uint dot4add_u8packed(uint a, uint b, uint sum) { return __builtin_hlsl_dot4add_u8packed(a, b, sum); }

inline uint4 msad4(uint reference, uint2 source, uint4 sums) {
  __DXK_EACH(i, 4) {
    uint window = i ? source.x >> 8 * i | source.y << (32 - 8 * i) : source.x;
    sums[i] = __dxk::masked_differences(reference, window, sums[i]);
  }
  return sums;
}

// clang-format off
#define __DXK_PACK(name, mode) \
  template <typename T> uint name(vector<T, 4> v) { return __dxk::pack(mode, v.x, v.y, v.z, v.w); }
__DXK_PACK(pack_u8, 0)
__DXK_PACK(pack_s8, 0)
__DXK_PACK(pack_clamp_u8, 1)
__DXK_PACK(pack_clamp_s8, 2)
// clang-format on

inline uint4 unpack_u8u32(uint packed) { return (uint4)__dxk::unpack(0, packed); }
inline int4 unpack_s8s32(uint packed) { return __dxk::unpack(1, packed); }
#ifdef __HLSL_ENABLE_16_BIT
inline uint16_t4 unpack_u8u16(uint packed) { return (uint16_t4)unpack_u8u32(packed); }
inline int16_t4 unpack_s8s16(uint packed) { return (int16_t4)unpack_s8s32(packed); }
#endif

inline int4 D3DCOLORtoUBYTE4(float4 colour) { return (int4)(colour.zyxw * 255.001953f); }

} // namespace hlsl
