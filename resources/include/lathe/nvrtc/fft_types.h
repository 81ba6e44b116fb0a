// Stands in for cuFFT's headers: the types of the data that kernels prepare for it.
#pragma once

#include "c_library.h"

#include <cuComplex.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
