// Stands in for <assert.h> in OpenCL C. A kernel cannot stop there, so a failed assertion is printed.
#ifndef LATHE_OPENCL_ASSERTIONS_H
#define LATHE_OPENCL_ASSERTIONS_H

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : (void)printf("assertion failed: %s\n", #condition))
#endif

#endif
