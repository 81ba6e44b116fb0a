// Compiled before every C++ and CUDA source. Naming lathe_probe::described<F> makes the compiler spell out the
// parameters of the function pointer F, with typedefs and macros resolved, in a symbol that Lathe demangles.
template <typename Element>
struct lathe_local;

namespace lathe_probe {

/// Size is that of the value, or of what a pointer points to; 0 for void and for incomplete types.
template <typename Type, unsigned long Size>
struct lathe_parameter {};

template <typename... Parameters>
struct list {};

template <typename Type, typename = void>
struct size_of {
    static constexpr unsigned long value = 0;
};
template <typename Type>
struct size_of<Type, decltype(void(sizeof(Type)))> {
    static constexpr unsigned long value = sizeof(Type);
};

template <typename Type, bool = __is_enum(Type)>
struct describe {
    using type = lathe_parameter<Type, sizeof(Type)>;
};
template <typename Type>
struct describe<Type, true> : describe<__underlying_type(Type)> {};
template <typename Type>
struct describe<Type*, false> {
    using type = lathe_parameter<Type*, size_of<Type>::value>;
};
template <>
struct describe<void*, false> {
    using type = lathe_parameter<void*, 0>;
};
template <>
struct describe<const void*, false> {
    using type = lathe_parameter<const void*, 0>;
};
template <typename Type>
struct describe<lathe_local<Type>, false> {
    using type = lathe_parameter<lathe_local<Type>, sizeof(Type)>;
};

template <typename Function>
struct function;
template <typename Result, typename... Parameters>
struct function<Result (*)(Parameters...)> {
    using type = list<typename describe<Parameters>::type...>;
};
#ifdef __cpp_noexcept_function_type
template <typename Result, typename... Parameters>
struct function<Result (*)(Parameters...) noexcept> : function<Result (*)(Parameters...)> {};
#endif

template <typename Function>
using described = typename function<Function>::type;

#ifdef __CUDACC_RTC__

template <typename List>
__device__ char marker;

#else

template <unsigned... Indices>
struct indices {};
template <unsigned Count, unsigned... Indices>
struct count_to : count_to<Count - 1, Count - 1, Indices...> {};
template <unsigned... Indices>
struct count_to<0, Indices...> : indices<Indices...> {};

// Unpacking is no part of the kernel, so the emulator's inspector is not told of it.
#define LATHE_UNWATCHED __attribute__((no_sanitize("thread")))

/// A copy, since an argument's bytes need not be aligned for a vector.
template <typename Type>
struct stored {
    alignas(Type) unsigned char bytes[sizeof(Type)];
    LATHE_UNWATCHED explicit stored(const void* value) { __builtin_memcpy(bytes, value, sizeof bytes); }
    Type& get() { return *static_cast<Type*>(static_cast<void*>(bytes)); }
};
template <typename Type>
struct stored<Type&> : stored<Type> {
    using stored<Type>::stored;
};

template <typename Result, typename... Parameters, unsigned... Indices>
LATHE_UNWATCHED inline void unpack(Result (*kernel)(Parameters...), [[maybe_unused]] void** values,
                                   indices<Indices...>) {
    kernel(stored<Parameters>(values[Indices]).get()...);
}
template <typename Result, typename... Parameters>
inline void unpack(Result (*kernel)(Parameters...), void** values) {
    unpack(kernel, values, count_to<sizeof...(Parameters)>());
}

/// Calls kernel number Index of the source with an array of pointers to its arguments.
template <int Index, typename List>
void call(void** values);

#endif

} // namespace lathe_probe

#ifndef __CUDACC_RTC__
/// For a C++ kernel that is launched with a geometry: how many items there are in a dimension, and the first's id.
/// The function is called once, and loops over them itself.
extern "C" {
unsigned long lathe_launch_geometry[6];
}
inline unsigned long lathe_items(int dimension) {
    return lathe_launch_geometry[dimension];
}
inline unsigned long lathe_offset(int dimension) {
    return lathe_launch_geometry[3 + dimension];
}
#endif
