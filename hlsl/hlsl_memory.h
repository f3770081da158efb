// Barriers, atomics, and byte-address buffers.
namespace hlsl {

// An `inout` parameter is a copy, on which an atomic would be a racy store. HLSL cannot spell a reference,
// but it can name the type of an expression that is one.
namespace __dxk {
template <typename T> using device = __decltype(value_of<RWStructuredBuffer<T> >()[0]);
void barrier(int mode) __DXK_OP(Barrier, void);
} // namespace __dxk

inline void GroupMemoryBarrier() { __dxk::barrier(8); }
inline void GroupMemoryBarrierWithGroupSync() { __dxk::barrier(9); }
inline void DeviceMemoryBarrier() { __dxk::barrier(2); }
inline void DeviceMemoryBarrierWithGroupSync() { __dxk::barrier(3); }
inline void AllMemoryBarrier() { __dxk::barrier(10); }
inline void AllMemoryBarrierWithGroupSync() { __dxk::barrier(11); }

#if __SHADER_TARGET_MINOR >= 8
enum MEMORY_TYPE_FLAG {
  UAV_MEMORY = 1,
  GROUP_SHARED_MEMORY = 2,
  NODE_INPUT_MEMORY = 4,
  NODE_OUTPUT_MEMORY = 8,
  ALL_MEMORY = 15
};
enum BARRIER_SEMANTIC_FLAG { GROUP_SYNC = 1, GROUP_SCOPE = 2, DEVICE_SCOPE = 4 };
void Barrier(uint memory, uint semantics) __DXK_OP(BarrierByMemoryType, void);

// The barrier for all UAVs covers the one for a single resource.
template <typename T> void Barrier(RWBuffer<T> buffer, uint semantics) { Barrier(UAV_MEMORY, semantics); }
template <typename T> void Barrier(RWStructuredBuffer<T> buffer, uint semantics) { Barrier(UAV_MEMORY, semantics); }
inline void Barrier(RWByteAddressBuffer buffer, uint semantics) { Barrier(UAV_MEMORY, semantics); }
#endif

// dxilkit packs a cbuffer anew, since clang does it wrongly, unless it finds this mark on a member.
#define packoffset(...) packoffset(__VA_ARGS__) __attribute__((weak))

// clang's loads have already turned the status into a truth value.
inline bool CheckAccessFullyMapped(uint status) { return status != 0; }

inline uint NonUniformResourceIndex(uint index) { return __builtin_hlsl_resource_nonuniformindex(index); }

// clang-format off
#define __DXK_ATOMIC(name, operation, T, space) \
  namespace __dxk { T atomic_##name(space##_##T, T) __asm__("dxk.atomic." #operation "." #space "." #T); } \
  inline void Interlocked##name(__dxk::space##_##T at, T value) { __dxk::atomic_##name(at, value); } \
  inline void Interlocked##name(__dxk::space##_##T at, T value, out T old) { \
    old = __dxk::atomic_##name(at, value); \
  }
#define __DXK_ATOMICS_IN(space, T, minimum, maximum) \
  __DXK_ATOMIC(Add, add, T, space) __DXK_ATOMIC(And, and, T, space) \
  __DXK_ATOMIC(Or, or, T, space) __DXK_ATOMIC(Xor, xor, T, space) \
  __DXK_ATOMIC(Min, minimum, T, space) __DXK_ATOMIC(Max, maximum, T, space) \
  __DXK_ATOMIC(Exchange, xchg, T, space) \
  namespace __dxk { T atomic_compare(space##_##T, T, T) __asm__("dxk.atomic.cmpxchg." #space "." #T); } \
  inline void InterlockedCompareStore(__dxk::space##_##T at, T expected, T value) { \
    __dxk::atomic_compare(at, expected, value); \
  } \
  inline void InterlockedCompareExchange(__dxk::space##_##T at, T expected, T value, out T old) { \
    old = __dxk::atomic_compare(at, expected, value); \
  }
#define __DXK_DESTINATIONS(T) \
  namespace __dxk { \
  extern groupshared T some_##T[1]; \
  typedef __decltype(some_##T[0]) shared_##T; \
  typedef device<T> device_##T; \
  }
#define __DXK_ATOMICS(T, ...) \
  __DXK_DESTINATIONS(T) __DXK_ATOMICS_IN(device, T, __VA_ARGS__) __DXK_ATOMICS_IN(shared, T, __VA_ARGS__)
__DXK_ATOMICS(int, min, max)
__DXK_ATOMICS(uint, umin, umax)
__DXK_ATOMICS(int64_t, min, max)
__DXK_ATOMICS(uint64_t, umin, umax)

#define __DXK_FLOAT_ATOMICS(space) \
  inline void InterlockedExchange(__dxk::space##_float at, float value, out float old) { \
    old = asfloat(__dxk::atomic_Exchange((__dxk::space##_uint)at, asuint(value))); \
  } \
  inline void InterlockedCompareStoreFloatBitwise(__dxk::space##_float at, float expected, float value) { \
    __dxk::atomic_compare((__dxk::space##_uint)at, asuint(expected), asuint(value)); \
  } \
  inline void InterlockedCompareExchangeFloatBitwise(__dxk::space##_float at, float expected, float value, \
                                                     out float old) { \
    old = asfloat(__dxk::atomic_compare((__dxk::space##_uint)at, asuint(expected), asuint(value))); \
  }
__DXK_DESTINATIONS(float)
__DXK_FLOAT_ATOMICS(device)
__DXK_FLOAT_ATOMICS(shared)

// clang's own byte-address buffers have no loads or stores. It treats any struct that starts with a handle
// as a resource, and binds it through the two __create functions, so these take their place.
#define __DXK_AT(T, offset) ((__dxk::device<T>)__builtin_hlsl_resource_getpointer(__handle, offset)[0])
#define __DXK_CREATE(Self, name, builtin) \
  static Self name(uint first, uint space, int range, uint index, __decltype(+"") variable) { \
    Self buffer; \
    buffer.__handle = builtin(buffer.__handle, first, space, range, index, variable); \
    return buffer; \
  }
#define __DXK_READABLE(Self, attributes) \
  __hlsl_resource_t attributes [[hlsl::raw_buffer]] [[hlsl::contained_type(char)]] __handle; \
  Self() { __handle = __builtin_hlsl_resource_uninitializedhandle(__handle); } \
  static auto __lvalue(const Self x) -> __decltype((x)); \
  typedef __dxk::result<__decltype(__lvalue)>::type __reference; \
  Self(__reference other) { __handle = other.__handle; } \
  void operator=(__reference other) { __handle = other.__handle; } \
  __DXK_CREATE(Self, __createFromBinding, __builtin_hlsl_resource_handlefrombinding) \
  __DXK_CREATE(Self, __createFromImplicitBinding, __builtin_hlsl_resource_handlefromimplicitbinding) \
  void GetDimensions(out uint bytes) const { __builtin_hlsl_resource_getdimensions_x(__handle, bytes); } \
  template <typename T = uint> T Load(uint offset) const { \
    __dxk::check_layout<T>(); \
    return __DXK_AT(T, offset); \
  } \
  uint2 Load2(uint offset) const { return Load<uint2>(offset); } \
  uint3 Load3(uint offset) const { return Load<uint3>(offset); } \
  uint4 Load4(uint offset) const { return Load<uint4>(offset); }
#define __DXK_METHOD(name, operation, T) \
  template <typename V> void name(uint offset, V value) const { \
    __dxk::atomic_##operation(__DXK_AT(T, offset), (T)value); \
  } \
  template <typename V, typename O> void name(uint offset, V value, out O old) const { \
    old = (O)__dxk::atomic_##operation(__DXK_AT(T, offset), (T)value); \
  }
#define __DXK_METHODS(suffix, Unsigned, Either) \
  __DXK_METHOD(InterlockedAdd##suffix, Add, Unsigned) __DXK_METHOD(InterlockedAnd##suffix, And, Unsigned) \
  __DXK_METHOD(InterlockedOr##suffix, Or, Unsigned) __DXK_METHOD(InterlockedXor##suffix, Xor, Unsigned) \
  __DXK_METHOD(InterlockedMin##suffix, Min, Either) __DXK_METHOD(InterlockedMax##suffix, Max, Either) \
  __DXK_METHOD(InterlockedExchange##suffix, Exchange, Unsigned) \
  void InterlockedCompareStore##suffix(uint offset, Unsigned expected, Unsigned value) const { \
    __dxk::atomic_compare(__DXK_AT(Unsigned, offset), expected, value); \
  } \
  void InterlockedCompareExchange##suffix(uint offset, Unsigned expected, Unsigned value, \
                                          out Unsigned old) const { \
    old = __dxk::atomic_compare(__DXK_AT(Unsigned, offset), expected, value); \
  }
#define __DXK_WRITABLE \
  template <typename T> void Store(uint offset, T value) const { \
    __dxk::check_layout<T>(); \
    __DXK_AT(T, offset) = value; \
  } \
  void Store2(uint offset, uint2 value) const { Store(offset, value); } \
  void Store3(uint offset, uint3 value) const { Store(offset, value); } \
  void Store4(uint offset, uint4 value) const { Store(offset, value); } \
  __DXK_METHODS(, uint, __dxk::signed_like_32<V>) \
  __DXK_METHODS(64, uint64_t, __dxk::signed_like_64<V>) \
  void InterlockedExchangeFloat(uint offset, float value, out float old) const { \
    hlsl::InterlockedExchange(__DXK_AT(float, offset), value, old); \
  } \
  void InterlockedCompareStoreFloatBitwise(uint offset, float expected, float value) const { \
    hlsl::InterlockedCompareStoreFloatBitwise(__DXK_AT(float, offset), expected, value); \
  } \
  void InterlockedCompareExchangeFloatBitwise(uint offset, float expected, float value, \
                                              out float old) const { \
    hlsl::InterlockedCompareExchangeFloatBitwise(__DXK_AT(float, offset), expected, value, old); \
  }

namespace __dxk {
// An initialiser list takes exactly as many scalars as its type has, which is a way to count them.
template <int count> struct scalars { float items[count]; };
template <typename T, int count, typename = __decltype(scalars<count>{value_of<T>()})> char has_scalars(int);
template <typename T, int count> int has_scalars(float);
#define __DXK_ALL_OF_SIZE(bytes) (sizeof(has_scalars<T, sizeof(T) / bytes>(0)) == 1 && sizeof(T) % bytes == 0)

template <typename T> void check_layout() {
  const bool is_dense = !__is_class(T) || __DXK_ALL_OF_SIZE(2) || __DXK_ALL_OF_SIZE(4) || __DXK_ALL_OF_SIZE(8);
  _Static_assert(is_dense,
                 "clang 22 misplaces the members of a struct that has a vector of three or scalars of "
                 "several widths; move them one by one");
}

template <typename F> struct result;
template <typename R, typename A> struct result<R(A)> { typedef R type; };
template <typename V> using signed_like_32 = typename choice<__is_signed(V), int, uint>::type;
template <typename V> using signed_like_64 = typename choice<__is_signed(V), int64_t, uint64_t>::type;
} // namespace __dxk

#define ByteAddressBuffer __ByteAddressBuffer
#define RWByteAddressBuffer __RWByteAddressBuffer
#define RasterizerOrderedByteAddressBuffer __RasterizerOrderedByteAddressBuffer

struct ByteAddressBuffer {
  __DXK_READABLE(ByteAddressBuffer, [[hlsl::resource_class(SRV)]])
};

struct RWByteAddressBuffer {
  __DXK_READABLE(RWByteAddressBuffer, [[hlsl::resource_class(UAV)]])
  __DXK_WRITABLE
};

struct RasterizerOrderedByteAddressBuffer {
  __DXK_READABLE(RasterizerOrderedByteAddressBuffer, [[hlsl::resource_class(UAV)]] [[hlsl::is_rov]])
  __DXK_WRITABLE
};
// clang-format on

} // namespace hlsl
