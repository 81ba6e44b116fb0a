// The contract that a backend implements. The core validates every call first (ranges, limits, argument types),
// never passes an empty range or launch, and expects a failure as a lathe::Error.
#pragma once

#include "compilation.hpp"
#include "geometry.hpp"
#include "hardware.hpp"

#include <lathe/source/source.hpp>

#include <memory>
#include <span>

namespace lathe {

/// What kernels may do with a buffer. The host may always read and write it.
enum class KernelAccess : std::uint8_t { read_write, read_only, write_only };

enum class QueueOrder : std::uint8_t { in_order, out_of_order };

namespace driver {

/// A backend's objects are owned through pointers and never copied.
class Object {
public:
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object() = default;
};

class Memory : public Object {
public:
    /// A window on this memory, which the caller keeps alive. `offset` is a multiple of slice_alignment.
    [[nodiscard]] virtual std::unique_ptr<Memory> slice(std::size_t offset, std::size_t bytes) const = 0;
    /// The framework's own handle: a host pointer, a cl_mem or a CUdeviceptr.
    [[nodiscard]] virtual void* handle() const = 0;
};

inline constexpr std::size_t slice_alignment = 4096;

class Event : public Object {
public:
    virtual void wait() const = 0;
    [[nodiscard]] virtual bool done() const = 0;
    /// On the device's clock, from the start of `first` to the end of this. Both are done, and of one device.
    [[nodiscard]] virtual std::int64_t nanoseconds_since(const Event& first) const = 0;
};

/// How one command is ordered among others.
struct Ordering {
    std::span<const Event* const> after;      ///< Events of the same device.
    std::shared_ptr<Event>* signal = nullptr; ///< Receives the command's event, when one is wanted.
};

struct Argument {
    const Memory* memory = nullptr; ///< For a buffer; null for an empty one.
    const void* value = nullptr;    ///< For a value.
    std::size_t bytes = 0;          ///< Of the value, or of local memory.
    ParameterKind kind = ParameterKind::value;
};

struct Launch {
    std::array<std::size_t, 3> items{1, 1, 1};      ///< A multiple of group_size.
    std::array<std::size_t, 3> group_size{0, 0, 0}; ///< Zeros leave the choice to the backend.
    std::array<std::size_t, 3> offset{};
    unsigned rank = 1;
    std::size_t shared_bytes = 0;
    std::span<const Argument> arguments;
};

class Kernel : public Object {
public:
    /// Adds what only the loaded kernel knows, such as its largest group.
    virtual void describe(KernelInfo& /*info*/) const {}
};

class Program : public Object {
public:
    [[nodiscard]] virtual std::unique_ptr<Kernel> kernel(const KernelInfo& info) const = 0;
    /// Called only when Compilation::binaries is empty.
    [[nodiscard]] virtual std::vector<std::string> binaries() const { return {}; }
    /// The memory behind one of Compilation::symbols.
    [[nodiscard]] virtual std::unique_ptr<Memory> symbol(const SymbolInfo& info) const;
};

/// Commands are asynchronous: host memory given to one stays valid until it is done.
class Queue : public Object {
public:
    virtual void write(Memory& to, std::size_t offset, std::span<const std::byte> from, const Ordering& ordering) = 0;
    virtual void read(const Memory& from, std::size_t offset, std::span<std::byte> to, const Ordering& ordering) = 0;
    virtual void copy(const Memory& from, std::size_t from_offset, Memory& to, std::size_t to_offset, std::size_t bytes,
                      const Ordering& ordering) = 0;
    /// `pattern` has 1, 2, 4 or 8 bytes, and its size divides `offset` and `bytes`.
    virtual void fill(Memory& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
                      const Ordering& ordering) = 0;
    virtual void launch(Kernel& kernel, const Launch& launch, const Ordering& ordering) = 0;
    /// A command that does nothing, ends after all earlier ones and holds back all later ones.
    virtual void barrier(const Ordering& ordering) = 0;
    virtual void finish() = 0;
    /// The framework's own handle: null, a cl_command_queue or a CUstream.
    [[nodiscard]] virtual void* handle() const = 0;
};

/// A source with its headers and defines in place: all that a compiler's result depends on.
struct Unit {
    Language language = Language::cpp;
    std::string name;
    std::string text;
    std::vector<std::string> flags;
    std::vector<std::string> kernels;
};

struct Built {
    Compilation compilation;
    std::unique_ptr<Program> program; ///< When building also loaded it.
};

class Compiler : public Object {
public:
    /// Changes whenever the same Unit could give another result: compiler, version, target.
    [[nodiscard]] virtual std::string identity() const = 0;
    /// Throws CompileError.
    [[nodiscard]] virtual Built build(const Unit& unit) const = 0;
    /// `compilation` has its binaries.
    [[nodiscard]] virtual std::vector<Assembly> disassemble(const Compilation& compilation) const = 0;
};

class Device : public Object {
public:
    [[nodiscard]] virtual std::unique_ptr<Memory> allocate(std::size_t bytes, KernelAccess access) = 0;
    /// Host memory that this device transfers to and from at full speed.
    [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) = 0;
    /// `processor` counts the hardware that the device was opened over. A backend may run an out-of-order queue
    /// in order.
    [[nodiscard]] virtual std::unique_ptr<Queue> create_queue(std::size_t processor, QueueOrder order) = 0;
    [[nodiscard]] virtual const Compiler& compiler(Language language) = 0;
    [[nodiscard]] virtual std::unique_ptr<Program> load(const Compilation& compilation) = 0;
    /// Whether Memory::handle() is a host pointer and commands are done on return.
    [[nodiscard]] virtual bool is_host() const { return false; }
    /// Makes the device current on this thread, for a vendor library that is about to be called.
    virtual void activate() const {}
    /// The framework's own handle: null, a cl_context or a CUcontext.
    [[nodiscard]] virtual void* handle() const = 0;
    /// Whether the core may give a released Memory out again. Not for a device that knows which bytes are unwritten.
    [[nodiscard]] virtual bool pools_memory() const { return false; }
};

class Framework : public Object {
public:
    /// Throws a framework Error that says why when there is none. The core sets `framework` and `index`.
    [[nodiscard]] virtual std::vector<Hardware> hardware() = 0;
    [[nodiscard]] virtual std::unique_ptr<Device> open(std::span<const Hardware> hardware) = 0;
};

} // namespace driver
} // namespace lathe
