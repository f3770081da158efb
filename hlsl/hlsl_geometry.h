// The intrinsics on whole vectors and matrices.
namespace hlsl {

namespace __dxk {
template <typename T> T dot(T a, T b) { return a * b; }

// DXIL's dot ops take neither doubles nor one element.
template <bool has_op> struct products {
  template <typename T, int N> static T sum(vector<T, N> a, vector<T, N> b) {
    return __builtin_hlsl_dot(a, b);
  }
};

template <> struct products<false> {
  template <typename T, int N> static T sum(vector<T, N> a, vector<T, N> b) {
    T total = a[0] * b[0];
    __DXK_EACH(i, N - 1) total = mad(a[i + 1], b[i + 1], total);
    return total;
  }
};

template <typename T, int N> T dot(vector<T, N> a, vector<T, N> b) {
  return products<(N >= 2 && N <= 4 && !__is_same(T, double))>::sum(a, b);
}

template <typename T, int R, int C> vector<T, C> row(matrix<T, R, C> m, int index) {
  vector<T, C> result;
  __DXK_EACH(j, C) result[j] = m[index][j];
  return result;
}
} // namespace __dxk

template <typename A, typename B, typename T = __dxk::number<__dxk::common<A, B> > >
__dxk::scalar<T> dot(A a, B b) {
  return __dxk::dot((T)a, (T)b);
}

inline float dot2add(half2 a, half2 b, float sum) {
#ifdef __HLSL_ENABLE_16_BIT
  return __builtin_dx_dot2add(a, b, sum);
#else
  return dot(a, b) + sum;
#endif
}

template <typename T> __dxk::real<T> length(T x) { return abs((__dxk::real<T>)x); }

template <typename T, int N> __dxk::real<T> length(vector<T, N> v) {
  vector<__dxk::real<T>, N> x = v;
  return N == 1 ? abs(x[0]) : sqrt(dot(x, x));
}

template <typename A, typename B, typename T = __dxk::real<__dxk::common<A, B> > >
__dxk::scalar<T> distance(A a, B b) {
  return length((T)a - (T)b);
}

template <typename A, typename T = __dxk::real<A> > T normalize(A a) { return (T)a * rsqrt(dot((T)a, (T)a)); }

template <typename A, typename B, typename T = vector<__dxk::scalar<__dxk::real<__dxk::common<A, B> > >, 3> >
T cross(A a, B b) {
  T x = (T)a, y = (T)b;
  return x.yzx * y.zxy - x.zxy * y.yzx;
}

template <typename A, typename B, typename T = __dxk::real<__dxk::common<A, B> > >
T reflect(A ray, B normal) {
  __dxk::scalar<T> along = dot((T)ray, (T)normal);
  return (T)ray - (T)normal * (along + along);
}

template <typename A, typename B, typename T = __dxk::real<__dxk::common<A, B> > >
T refract(A ray, B normal, __dxk::scalar<T> ratio) {
  __dxk::scalar<T> cosine = dot((T)ray, (T)normal), rest = 1 - ratio * ratio * (1 - cosine * cosine);
  return select(rest >= 0, (T)ray * ratio - (T)normal * (ratio * cosine + sqrt(rest)), (T)0);
}

template <typename A, typename B, typename C, typename T = __dxk::real<__dxk::common<A, B, C> > >
T faceforward(A normal, B ray, C surface_normal) {
  return select(dot((T)ray, (T)surface_normal) < 0, (T)normal, -(T)normal);
}

template <typename A, typename B, typename T = vector<__dxk::scalar<__dxk::common<A, B> >, 4> >
T dst(A first, B second) {
  T a = (T)first, b = (T)second;
  return T(1, a.y * b.y, a.z, b.w);
}

template <typename A, typename B, typename C, typename T = __dxk::real<__dxk::common<A, B, C> > >
vector<T, 4> lit(A n_dot_l, B n_dot_h, C shininess) {
  T specular = n_dot_l < 0 || n_dot_h < 0 ? (T)0 : pow((T)n_dot_h, (T)shininess);
  return vector<T, 4>(1, n_dot_l < 0 ? (T)0 : (T)n_dot_l, specular, 1);
}

template <typename T, int R, int C> matrix<T, C, R> transpose(matrix<T, R, C> m) {
  matrix<T, C, R> result;
  __DXK_EACH(i, R) __DXK_EACH(j, C) result[j][i] = m[i][j];
  return result;
}

// With a scalar on either side, mul() multiplies element by element.
template <typename A, typename B, typename = __dxk::if_scalar<A> >
__dxk::like<B, __dxk::common<A, __dxk::scalar<B> > > mul(A a, B b) {
  return a * b;
}

template <typename A, int N, typename B, typename = __dxk::if_scalar<B> >
vector<__dxk::common<A, B>, N> mul(vector<A, N> a, B b) {
  return a * b;
}

template <typename A, int R, int C, typename B, typename = __dxk::if_scalar<B> >
matrix<__dxk::common<A, B>, R, C> mul(matrix<A, R, C> a, B b) {
  return a * b;
}

template <typename A, typename B, int N, int M> __dxk::common<A, B> mul(vector<A, N> a, vector<B, M> b) {
  return dot(a, b);
}

template <typename A, typename B, int N, int R, int C, typename T = __dxk::common<A, B> >
vector<T, C> mul(vector<A, N> v, matrix<B, R, C> m) {
  _Static_assert(N == R, "mul() needs as many elements as the matrix has rows");
  vector<T, C> result = (T)v[0] * (vector<T, C>)__dxk::row(m, 0);
  __DXK_EACH(i, R - 1) result = mad((T)v[i + 1], __dxk::row(m, i + 1), result);
  return result;
}

template <typename A, typename B, int R, int C, int N>
vector<__dxk::common<A, B>, R> mul(matrix<A, R, C> m, vector<B, N> v) {
  _Static_assert(N == C, "mul() needs as many elements as the matrix has columns");
  return mul(v, transpose(m));
}

template <typename A, typename B, int R, int K, int L, int C, typename T = __dxk::common<A, B> >
matrix<T, R, C> mul(matrix<A, R, K> a, matrix<B, L, C> b) {
  matrix<T, R, C> result;
  __DXK_EACH(i, R) {
    vector<T, C> row = mul(__dxk::row(a, i), b);
    __DXK_EACH(j, C) result[i][j] = row[j];
  }
  return result;
}

template <typename T> T determinant(matrix<T, 1, 1> m) { return m[0][0]; }

// Expands along the first row.
template <typename T, int N> T determinant(matrix<T, N, N> m) {
  T total = 0;
  __DXK_EACH(column, N) {
    matrix<T, N - 1, N - 1> rest;
    __DXK_EACH(i, N - 1) __DXK_EACH(j, N - 1) rest[i][j] = m[i + 1][j < column ? j : j + 1];
    total += (column % 2 ? -m[0][column] : m[0][column]) * determinant(rest);
  }
  return total;
}

} // namespace hlsl
