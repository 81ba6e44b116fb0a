// With -fsanitize=thread the compiler calls one of these before every access to memory. They stand in for the
// sanitizer's runtime, which is not linked. So do those of -fsanitize=bounds and -fsanitize-coverage=trace-pc.
#pragma once

// clang-format off
#define LATHE_STAND_IN                                                                                                 \
    extern "C" LATHE_UNWATCHED __attribute__((visibility("hidden"), noinline, no_sanitize_coverage, optimize("O2")))
#define LATHE_HOOK(name, kind, bytes, ...)                                                                             \
    LATHE_STAND_IN void __tsan_##name(void* address __VA_OPT__(,) __VA_ARGS__) noexcept {                              \
        lathe_runtime.access(address, bytes, kind, __builtin_return_address(0));                                       \
    }
#define LATHE_HOOKS(bytes) LATHE_HOOK(read##bytes, 0, bytes) LATHE_HOOK(write##bytes, 1, bytes)

LATHE_HOOKS(1) LATHE_HOOKS(2) LATHE_HOOKS(4) LATHE_HOOKS(8) LATHE_HOOKS(16)
LATHE_HOOK(read_range, 0, size, long size) LATHE_HOOK(write_range, 1, size, long size)
extern "C" LATHE_UNWATCHED void __tsan_init() noexcept {}
extern "C" LATHE_UNWATCHED void __tsan_vptr_update(void*, void*) noexcept {}
// clang-format on

LATHE_STAND_IN void __sanitizer_cov_trace_pc() noexcept {
    if (++lathe_runtime.runs % lathe_batch_of_runs == 0 && lathe_runtime.work != nullptr) {
        lathe_runtime.work(__builtin_return_address(0));
    }
}

LATHE_STAND_IN void __ubsan_handle_out_of_bounds(void* facts, void* index) noexcept {
    struct Type {
        unsigned short kind;
        unsigned short form; ///< For an integer, twice the logarithm of its bits, and 1 more when it has a sign.
    };
    struct Facts {
        const char* file;
        unsigned line, column;
        const Type* array; ///< Its name follows it.
        const Type* index;
    };
    const Facts& known = *static_cast<Facts*>(facts);
    const int spare = known.index->form % 2 == 1 && known.index->form < 12 ? 64 - (1 << known.index->form / 2) : 0;
    lathe_runtime.overrun(reinterpret_cast<const char*>(known.array + 1),
                          reinterpret_cast<long>(index) << spare >> spare, __builtin_return_address(0));
}

// The compiler leaves the C library's functions to the sanitizer's runtime, so these two get names of ours.
extern "C" void* memcpy(void*, const void*, size_t) noexcept __asm__("lathe_memcpy");
extern "C" void* memset(void*, int, size_t) noexcept __asm__("lathe_memset");
LATHE_STAND_IN void* lathe_memcpy(void* to, const void* from, size_t bytes) noexcept {
    if (bytes > 0) {
        lathe_runtime.access(from, bytes, 0, __builtin_return_address(0));
        lathe_runtime.access(to, bytes, 1, __builtin_return_address(0));
    }
    return __builtin_memmove(to, from, bytes);
}
LATHE_STAND_IN void* lathe_memset(void* to, int value, size_t bytes) noexcept {
    if (bytes > 0) {
        lathe_runtime.access(to, bytes, 1, __builtin_return_address(0));
    }
    for (size_t done = 0; done < bytes; ++done) {
        static_cast<volatile unsigned char*>(to)[done] = value;
    }
    return to;
}
