#include <cmath>

// Rings around the middle of an n by n picture.
extern "C" void ripples(float* picture, int n) {
#pragma omp parallel for
    for (int row = 0; row < n; ++row) {
        for (int column = 0; column < n; ++column) {
            const float x = static_cast<float>(column - n / 2);
            const float y = static_cast<float>(row - n / 2);
            picture[row * n + column] = std::cos(std::sqrt(x * x + y * y) / 16);
        }
    }
}
