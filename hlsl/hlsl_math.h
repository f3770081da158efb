// The arithmetic intrinsics that work element by element.
namespace hlsl {

// clang-format off
#define __DXK_REAL(name, builtin) __DXK_UNARY(name, real, T, __builtin_##builtin(x))
__DXK_REAL(acos, elementwise_acos)
__DXK_REAL(asin, elementwise_asin)
__DXK_REAL(atan, elementwise_atan)
__DXK_REAL(ceil, elementwise_ceil)
__DXK_REAL(cos, elementwise_cos)
__DXK_REAL(cosh, elementwise_cosh)
__DXK_REAL(ddx, hlsl_elementwise_ddx_coarse)
__DXK_REAL(ddx_coarse, hlsl_elementwise_ddx_coarse)
__DXK_REAL(ddx_fine, hlsl_elementwise_ddx_fine)
__DXK_REAL(ddy, hlsl_elementwise_ddy_coarse)
__DXK_REAL(ddy_coarse, hlsl_elementwise_ddy_coarse)
__DXK_REAL(ddy_fine, hlsl_elementwise_ddy_fine)
__DXK_REAL(degrees, hlsl_elementwise_degrees)
__DXK_REAL(exp, elementwise_exp)
__DXK_REAL(exp2, elementwise_exp2)
__DXK_REAL(floor, elementwise_floor)
__DXK_REAL(frac, hlsl_elementwise_frac)
__DXK_REAL(log, elementwise_log)
__DXK_REAL(log10, elementwise_log10)
__DXK_REAL(log2, elementwise_log2)
__DXK_REAL(radians, hlsl_elementwise_radians)
__DXK_REAL(round, elementwise_roundeven)
__DXK_REAL(rsqrt, hlsl_elementwise_rsqrt)
__DXK_REAL(sin, elementwise_sin)
__DXK_REAL(sinh, elementwise_sinh)
__DXK_REAL(sqrt, elementwise_sqrt)
__DXK_REAL(tan, elementwise_tan)
__DXK_REAL(tanh, elementwise_tanh)
__DXK_REAL(trunc, elementwise_trunc)

namespace __dxk {
template <bool is_signed> struct magnitude {
  template <typename T> static T of(T x) { return __builtin_elementwise_abs(x); }
};
template <> struct magnitude<false> {
  template <typename T> static T of(T x) { return x; }
};
#define __DXK_TEST(T, name, op) bool name(T) __DXK_OP(op, T);
__DXK_TEST(float, is_nan, IsNaN)
__DXK_TEST(float, is_infinite, IsInf)
__DXK_TEST(float, is_finite, IsFinite)
double fused(double, double, double) __DXK_OP(Fma, double);
} // namespace __dxk

__DXK_UNARY(abs, number, T, __dxk::magnitude<__is_signed(__dxk::scalar<T>)>::of(x))
__DXK_UNARY(sign, number, __dxk::integer<T>, __builtin_hlsl_elementwise_sign(x))
__DXK_UNARY(saturate, floating, T, __builtin_hlsl_elementwise_saturate(x))
__DXK_UNARY(rcp, floating, T, (T)1 / x)
__DXK_UNARY(fwidth, real, T, abs(ddx(x)) + abs(ddy(x)))
__DXK_BINARY(min, number, __builtin_elementwise_min(x, y))
__DXK_BINARY(max, number, __builtin_elementwise_max(x, y))
__DXK_BINARY(pow, real, __builtin_elementwise_pow(x, y))
__DXK_BINARY(atan2, real, __builtin_elementwise_atan2(x, y))
__DXK_BINARY(step, real, select(y < x, (T)0, (T)1))
__DXK_BINARY(ldexp, real, x * exp2(y))
__DXK_BINARY(fmod, real, select(x / y >= (T)0, frac(abs(x / y)), -frac(abs(x / y))) * y)
__DXK_TERNARY(clamp, number, __builtin_hlsl_elementwise_clamp(x, y, z))
__DXK_TERNARY(mad, number, __builtin_hlsl_mad(x, y, z))
__DXK_TERNARY(lerp, real, __builtin_hlsl_lerp(x, y, z))

namespace __dxk {
template <typename T> T hermite(T t) { return t * (t * ((T)3 - (T)2 * t)); }
}
__DXK_TERNARY(smoothstep, real, __dxk::hermite(saturate((z - x) / (y - x))))

inline bool isnan(float x) { return __dxk::is_nan(x); }
inline bool isinf(float x) { return __dxk::is_infinite(x); }
inline bool isfinite(float x) { return __dxk::is_finite(x); }
template <typename T> bool isnormal(T x) {
  return isfinite(x) && abs(x) >= (sizeof(T) == 2 ? 0x1p-14f : 0x1p-126f);
}
__DXK_OVER_SHAPES(isnan)
__DXK_OVER_SHAPES(isinf)
__DXK_OVER_SHAPES(isfinite)
__DXK_OVER_SHAPES(isnormal)

inline double fma(double a, double b, double c) { return __dxk::fused(a, b, c); }
template <int N> vector<double, N> fma(vector<double, N> a, vector<double, N> b, vector<double, N> c) {
  __DXK_EACH(i, N) c[i] = fma(a[i], b[i], c[i]);
  return c;
}
__DXK_OVER_MATRICES(fma)
// clang-format on

template <typename T> void sincos(T x, out __dxk::real<T> sine, out __dxk::real<T> cosine) {
  sine = sin(x);
  cosine = cos(x);
}

template <typename T> __dxk::real<T> modf(T x, out __dxk::real<T> whole) {
  whole = trunc(x);
  return x - whole;
}

// As in DXC, the mantissa has no sign.
template <typename T, typename F = __dxk::like<T, float> > F frexp(T x, out __dxk::like<T, float> exponent) {
  __dxk::integer<T> bits = asint((F)x);
  exponent = select(x != 0, (F)(((bits & 0x7F800000) - 0x3F000000) >> 23), 0);
  return select(x != 0, asfloat((bits & 0x007FFFFF) | 0x3F000000), 0);
}

template <typename T> void clip(T x) { __builtin_hlsl_elementwise_clip((__dxk::like<T, float>)x); }

} // namespace hlsl
