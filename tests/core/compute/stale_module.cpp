// A backend built for another version of Lathe.
#include <lathe/compute/module.hpp>

extern "C" const lathe::ModuleEntry* lathe_module() {
    static const lathe::ModuleEntry entry{lathe::module_abi_version + 1, nullptr};
    return &entry;
}
