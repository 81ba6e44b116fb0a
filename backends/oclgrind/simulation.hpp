// Runs one launch in Oclgrind's interpreter, on the calling thread, and tells an observer what each work-item does.
#pragma once

#include <lathe/compute/access_observer.hpp>
#include <lathe/compute/driver.hpp>

namespace lathe::oclgrind_device {

/// Without optimisation. Adds the compiler's messages to `log`, and gives no bitcode when it fails.
[[nodiscard]] std::string compile(const std::string& text, const std::string& options, std::string& log);

/// The buffers among the launch's arguments are host memory. Throws a program Error for what Oclgrind cannot run.
void simulate(std::string_view bitcode, const std::string& kernel, const driver::Launch& launch,
              AccessObserver& observer);

} // namespace lathe::oclgrind_device
