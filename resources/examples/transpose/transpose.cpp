// Reads along the rows of x, so each write lands on another cache line of y.
extern "C" void naive(const float* x, float* y, long rows, long columns) {
    for (long row = 0; row < rows; ++row) {
        for (long column = 0; column < columns; ++column) {
            y[column * rows + row] = x[row * columns + column];
        }
    }
}

#define TILE 16 // the experiment's parameter replaces this value

// Turns one small square over at a time, in a buffer, so that both x and y are walked along their rows.
extern "C" void tiled(const float* x, float* y, long rows, long columns) {
    float tile[TILE][TILE];
    for (long left = 0; left < columns; left += TILE) {
        for (long top = 0; top < rows; top += TILE) {
            const long width = left + TILE <= columns ? TILE : columns - left;
            const long height = top + TILE <= rows ? TILE : rows - top;
            for (long down = 0; down < height; ++down) {
                for (long across = 0; across < width; ++across) {
                    tile[across][down] = x[(top + down) * columns + left + across];
                }
            }
            for (long across = 0; across < width; ++across) {
                for (long down = 0; down < height; ++down) {
                    y[(left + across) * rows + top + down] = tile[across][down];
                }
            }
        }
    }
}
