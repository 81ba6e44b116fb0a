// Stands in for <complex> and <thrust/complex.h>, with the toolkit's complex numbers for the device.
#pragma once

#include "c_library.h"

#include <cuda/std/complex>

namespace thrust {
using ::cuda::std::abs, ::cuda::std::arg, ::cuda::std::norm, ::cuda::std::conj, ::cuda::std::polar;
using ::cuda::std::complex;
using ::cuda::std::exp, ::cuda::std::log, ::cuda::std::pow, ::cuda::std::sqrt, ::cuda::std::sin, ::cuda::std::cos;
} // namespace thrust

// The toolkit's overloads for real numbers would clash with those that std has already, so these forward instead.
#define LATHE_FOR_COMPLEX(name) \
    template <typename LatheComplex, typename = typename LatheComplex::value_type, typename... LatheRest> \
    __host__ __device__ auto name(const LatheComplex& lathe_z, const LatheRest&... lathe_rest) { \
        return ::cuda::std::name(lathe_z, lathe_rest...); \
    }

namespace std {
using ::cuda::std::complex, ::cuda::std::arg, ::cuda::std::conj, ::cuda::std::polar, ::cuda::std::real, ::cuda::std::imag;
LATHE_FOR_COMPLEX(abs)
LATHE_FOR_COMPLEX(norm)
LATHE_FOR_COMPLEX(exp)
LATHE_FOR_COMPLEX(log)
LATHE_FOR_COMPLEX(pow)
LATHE_FOR_COMPLEX(sqrt)
LATHE_FOR_COMPLEX(sin)
LATHE_FOR_COMPLEX(cos)
} // namespace std

#undef LATHE_FOR_COMPLEX
