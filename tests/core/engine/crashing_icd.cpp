// An OpenCL driver that aborts when the loader first calls it.
#include <cstdlib>

extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/) {
    std::abort();
}
