// A backend whose driver aborts while it is loaded.
#include <lathe/compute/module.hpp>

#include <cstdlib>

LATHE_MODULE([](lathe::Contribution&) { std::abort(); })
