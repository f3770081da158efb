// The names of scalars, vectors and matrices, and the means to write one intrinsic for all of them.
namespace hlsl {

typedef unsigned int uint, dword, uint32_t, int8_t4_packed, uint8_t4_packed;
typedef int int32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef float float32_t;
typedef double float64_t;

// A minimum precision may always be exceeded, so without 16-bit types these have 32 bits.
#ifdef __HLSL_ENABLE_16_BIT
typedef short int16_t, min16int, min12int;
typedef unsigned short uint16_t, min16uint;
typedef half float16_t, min16float, min10float;
#define __DXK_16_BIT(...) __VA_ARGS__
#else
typedef int min16int, min12int;
typedef uint min16uint;
typedef float min16float, min10float;
#define __DXK_16_BIT(...)
#endif

// clang-format off
#define __DXK_ROWS(T, R) \
  typedef vector<T, R> T##R; \
  typedef matrix<T, R, 1> T##R##x1; typedef matrix<T, R, 2> T##R##x2; \
  typedef matrix<T, R, 3> T##R##x3; typedef matrix<T, R, 4> T##R##x4;
#define __DXK_SHAPES(T) __DXK_ROWS(T, 1) __DXK_ROWS(T, 2) __DXK_ROWS(T, 3) __DXK_ROWS(T, 4)
__DXK_SHAPES(bool) __DXK_SHAPES(int) __DXK_SHAPES(uint) __DXK_SHAPES(dword)
__DXK_SHAPES(half) __DXK_SHAPES(float) __DXK_SHAPES(double)
__DXK_SHAPES(int32_t) __DXK_SHAPES(uint32_t) __DXK_SHAPES(int64_t) __DXK_SHAPES(uint64_t)
__DXK_SHAPES(float32_t) __DXK_SHAPES(float64_t)
__DXK_SHAPES(min16int) __DXK_SHAPES(min12int) __DXK_SHAPES(min16uint)
__DXK_SHAPES(min16float) __DXK_SHAPES(min10float)
__DXK_16_BIT(__DXK_SHAPES(int16_t) __DXK_SHAPES(uint16_t) __DXK_SHAPES(float16_t))

// These apply a macro to each scalar type of a family.
#define __DXK_INTEGERS(M, ...) \
  M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(int64_t, __VA_ARGS__) M(uint64_t, __VA_ARGS__) \
  __DXK_16_BIT(M(int16_t, __VA_ARGS__) M(uint16_t, __VA_ARGS__))
#define __DXK_REALS(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__)
#define __DXK_NUMBERS(M, ...) __DXK_INTEGERS(M, __VA_ARGS__) __DXK_REALS(M, __VA_ARGS__) M(double, __VA_ARGS__)

// Ends the declaration of a function that stands for a DXIL op; the tag tells overloads apart.
#define __DXK_OP(name, tag) __asm__("dxk.op." #name "." #tag)

#define __DXK_EACH(index, count) [unroll] for (int index = 0; index < (count); index++)
// clang-format on

namespace __dxk {

template <typename T> T value_of();

template <bool condition, typename A, typename B> struct choice { typedef A type; };
template <typename A, typename B> struct choice<false, A, B> { typedef B type; };

template <typename T> struct shape {
  typedef T scalar;
  template <typename U> using of = U;
  typedef void is_scalar, is_no_matrix;
};

template <typename T, int N> struct shape<vector<T, N> > {
  typedef T scalar;
  template <typename U> using of = vector<U, N>;
  typedef void is_no_matrix;
};

template <typename T, int R, int C> struct shape<matrix<T, R, C> > {
  typedef T scalar;
  template <typename U> using of = matrix<U, R, C>;
};

template <typename T> using scalar = typename shape<T>::scalar;

// As a template's default argument, these keep it out of the way of the overloads for other shapes.
template <typename T> using if_scalar = typename shape<T>::is_scalar;
template <typename T> using unless_matrix = typename shape<T>::is_no_matrix;

// The shape of T with elements of type U.
template <typename T, typename U> using like = typename shape<T>::template of<U>;

// What an argument becomes for an intrinsic that takes any number, any floating-point one, or those that
// DXIL's transcendental ops take.
template <typename T>
using number = like<T, typename choice<__is_same(scalar<T>, bool), int, scalar<T> >::type>;
template <typename T>
using floating = like<T, typename choice<__is_floating_point(scalar<T>), scalar<T>, float>::type>;
template <typename T> using real = like<T, typename choice<__is_same(scalar<T>, half), half, float>::type>;

// The type at which arguments meet.
template <typename A, typename B> struct meeting {
  typedef like<__decltype(value_of<like<A, int> >() + value_of<like<B, int> >()),
               typename choice<__is_same(scalar<A>, scalar<B>), scalar<A>,
                               __decltype(value_of<scalar<A> >() + value_of<scalar<B> >())>::type>
      type;
};

template <typename A, typename B, typename C = B>
using common = typename meeting<typename meeting<A, B>::type, C>::type;

template <typename T> using truth = like<T, bool>;
template <typename T> using integer = like<T, int>;

template <typename T> T element(T value, int, int) { return value; }
template <typename T, int R, int C> T element(matrix<T, R, C> value, int row, int column) {
  return value[row][column];
}

} // namespace __dxk

// clang-format off

// Given `name` for scalars, these define it element by element. The arguments that follow the first are
// passed on whole to a vector's elements, and taken apart if they are matrices.
#define __DXK_OVER_VECTORS(name) \
  template <typename T, int N, typename... A> \
  vector<__decltype(name(__dxk::value_of<T>(), __dxk::value_of<A>()...)), N> name(vector<T, N> v, A... a) { \
    vector<__decltype(name(v[0], a...)), N> result; \
    __DXK_EACH(i, N) result[i] = name(v[i], a...); \
    return result; \
  }
#define __DXK_OVER_MATRICES(name) \
  template <typename T, int R, int C, typename... A> \
  matrix<__decltype(name(__dxk::value_of<T>(), __dxk::value_of<__dxk::scalar<A> >()...)), R, C> \
  name(matrix<T, R, C> m, A... a) { \
    matrix<__decltype(name(m[0][0], __dxk::element(a, 0, 0)...)), R, C> result; \
    __DXK_EACH(i, R) __DXK_EACH(j, C) result[i][j] = name(m[i][j], __dxk::element(a, i, j)...); \
    return result; \
  }
#define __DXK_OVER_SHAPES(name) __DXK_OVER_VECTORS(name) __DXK_OVER_MATRICES(name)

// These define an intrinsic for every shape. In the expression x, y and z are the arguments, converted to
// T, which is __dxk::kind of the type at which they meet.
#define __DXK_UNARY(name, kind, Result, ...) \
  template <typename A, typename T = __dxk::kind<A> > Result name(A a) { \
    T x = (T)a; \
    return (Result)(__VA_ARGS__); \
  } \
  __DXK_OVER_MATRICES(name)
#define __DXK_BINARY(name, kind, ...) \
  template <typename A, typename B, typename = __dxk::unless_matrix<A>, \
            typename T = __dxk::kind<__dxk::common<A, B> > > \
  T name(A a, B b) { \
    T x = (T)a, y = (T)b; \
    return __VA_ARGS__; \
  } \
  __DXK_OVER_MATRICES(name)
#define __DXK_TERNARY(name, kind, ...) \
  template <typename A, typename B, typename C, typename = __dxk::unless_matrix<A>, \
            typename T = __dxk::kind<__dxk::common<A, B, C> > > \
  T name(A a, B b, C c) { \
    T x = (T)a, y = (T)b, z = (T)c; \
    return __VA_ARGS__; \
  } \
  __DXK_OVER_MATRICES(name)
// clang-format on

} // namespace hlsl
