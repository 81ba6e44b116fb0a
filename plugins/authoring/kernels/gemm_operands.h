// The parameters of a matrix product, and how its elements are read and written. Define REAL and STORAGE first.
#pragma once

#if STORAGE == 0
#define STORED REAL
#define LOAD(p, i) (p)[i]
#define STORE(p, i, value) (p)[i] = (value)
#elif STORAGE == 1 && defined(LATHE_EMULATOR)
#define STORED _Float16
#define LOAD(p, i) (float)(p)[i]
#define STORE(p, i, value) (p)[i] = (_Float16)(value)
#elif STORAGE == 1 && defined(LATHE_CUDA)
#include <cuda_fp16.h>
#define STORED __half
#define LOAD(p, i) __half2float((p)[i])
#define STORE(p, i, value) (p)[i] = __float2half_rn(value)
#elif STORAGE == 1
#define STORED half
#define LOAD(p, i) vload_half(i, p)
#define STORE(p, i, value) vstore_half_rte(value, i, p)
#else
// bf16 is the upper half of an f32. Storing rounds to the nearest, ties to even.
#define STORED ushort
typedef union {
    float value;
    uint bits;
} Float;
DEVICE float from_bf16(ushort stored) {
    Float number;
    number.bits = (uint)stored << 16;
    return number.value;
}
DEVICE ushort to_bf16(float value) {
    Float number;
    number.value = value;
    return isnan(value) ? 0x7FC0 : (number.bits + 0x7FFF + (number.bits >> 16 & 1)) >> 16;
}
#define LOAD(p, i) from_bf16((p)[i])
#define STORE(p, i, value) (p)[i] = to_bf16(value)
#endif

// Each matrix is given by its first element's offset, and the strides between rows, columns and matrices of the batch.
// c may be y, and is not read when beta is 0. With a `part` of 1 or 2, only the lower or upper triangle is written.
#define OPERANDS                                                                          \
    ulong m, ulong n, ulong k, REAL alpha, REAL beta, uint part,                          \
    GLOBAL const STORED* a, ulong a_first, ulong a_rows, ulong a_columns, ulong a_batch,  \
    GLOBAL const STORED* b, ulong b_first, ulong b_rows, ulong b_columns, ulong b_batch,  \
    GLOBAL const STORED* c, ulong c_first, ulong c_rows, ulong c_columns, ulong c_batch,  \
    GLOBAL STORED* y, ulong y_first, ulong y_rows, ulong y_columns, ulong y_batch

#define IS_WRITTEN(row, column) (!(part == 1 && (column) > (row)) && !(part == 2 && (column) < (row)))
#define ADDEND(row, column) \
    (beta == 0 ? 0 : beta * LOAD(c, c_first + matrix * c_batch + (row) * c_rows + (column) * c_columns))
#define WRITE(row, column, sum) \
    STORE(y, y_first + matrix * y_batch + (row) * y_rows + (column) * y_columns, alpha * (sum) + ADDEND(row, column))
