// What gemv, gbmv, syrk and trsm do around a BLAS library's call, whichever library it is.
#pragma once

#include "matrix_calls.hpp"

#include <lathe/compute/module.hpp>

namespace lathe::blas {

/// A library in one type. Each routine updates its last buffer in place, and no dimension is 0 or over INT_MAX.
class Routines : public driver::Object {
public:
    virtual void scal(const Queue& queue, int size, double alpha, const Buffer& x) const = 0;
    virtual void gemv(const Queue& queue, const MatrixVector& call, const Buffer& a, const Buffer& x,
                      const Buffer& y) const = 0;
    virtual void gbmv(const Queue& queue, const MatrixVector& call, const Buffer& a, const Buffer& x,
                      const Buffer& y) const = 0;
    /// Here k may be 0.
    virtual void syrk(const Queue& queue, const RankUpdate& call, const Buffer& a, const Buffer& c) const = 0;
    virtual void trsm(const Queue& queue, const Solve& call, const Buffer& a, const Buffer& b) const = 0;
};

/// Adds the library as an implementation of the four. Both objects live as long as the module.
void add_routines(Contribution& contribution, const std::string& name, const std::string& framework,
                  const Routines& f32, const Routines& f64);

/// A dimension, as the libraries take it.
[[nodiscard]] constexpr int narrowed(std::size_t dimension) {
    return static_cast<int>(dimension);
}

} // namespace lathe::blas
