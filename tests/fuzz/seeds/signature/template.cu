#include "a.h"
#define N 8
#define KERNEL __global__
namespace a { typedef float real; struct P { int n; };
template <typename T, int S = 2> __global__ void k(const T* __restrict__ x, T (*y)[4], P p) { x[0] = R"(a)"[0]; }
}
extern "C" { KERNEL void plain(int, float v[]) {} }
constexpr int side = 4 * N;
template <class U> void go(U* u) { a::k<U, side><<<1, 2>>>(u, 0, {}); }
int main() { using F = a::real; F* d; go<F>(d); a::k<<<1, 1>>>(d, 0, {}); /* c */ } // \
