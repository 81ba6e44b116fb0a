#include "simulation.hpp"

#include "bitcode.hpp"

#include <lathe/base/error.hpp>
#include <lathe/compute/cuda_launch.hpp>

#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/Program.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>

namespace lathe::oclgrind_device {
namespace {

namespace ocl = ::oclgrind;

/// Oclgrind's local addresses are like its global ones, so the observer gets them with this added.
constexpr std::uint64_t local_base = std::uint64_t{1} << 62U;
// What things cost here, in the observer's unit: the time that an access takes to inspect on the emulator.
constexpr std::uint32_t instruction_effort = 2;
constexpr std::uint32_t item_effort = 40;
constexpr std::uint32_t complaint_effort = 4000;

/// Leaves the interpreter before it makes an access.
struct ItemEnded {};

/// A function or an instruction, of which LLVM's Value is the first base.
const llvm::Value* value_of(const void* object) {
    return static_cast<const llvm::Value*>(object);
}

ocl::Size3 size3(const std::array<std::size_t, 3>& axes) {
    return {axes[0], axes[1], axes[2]};
}

/// The only plugin of its context. It also owns the launch, which it runs group by group.
class Simulation final : public ocl::Plugin {
public:
    Simulation(ocl::Context& context, ocl::Kernel& kernel, const driver::Launch& launch, AccessObserver& observer)
        : Plugin(&context), context_(context), kernel_(kernel), observer_(observer),
          fences_(fences_beside(value_of(kernel.getFunction()))) {
        CudaLaunch chooser;
        constexpr std::size_t usual_group = 256;
        chooser.prepare({.items = launch.items, .group_size = launch.group_size, .rank = launch.rank}, usual_group);
        shape_ = {chooser.groups, chooser.group_size};
        // It would list all of its groups, so it is made for one.
        invocation_ = new ocl::KernelInvocation(&context, &kernel, launch.rank, size3(launch.offset),
                                                size3(shape_.group_size), size3(shape_.group_size));
        invocation_->m_workGroups.clear();
        invocation_->m_globalSize = size3(launch.items);
        invocation_->m_numGroups = size3(shape_.groups);
        context.unloadPlugins();
        context.registerPlugin(this);
    }
    ~Simulation() override {
        context_.unregisterPlugin(this);
        delete invocation_;
    }
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    void bind(std::span<const driver::Argument> arguments) {
        ocl::Memory& global = *context_.getGlobalMemory();
        std::map<const driver::Memory*, std::size_t> addresses{{nullptr, 0}};
        for (unsigned index = 0; index < arguments.size(); ++index) {
            const driver::Argument& argument = arguments[index];
            if (argument.kind != ParameterKind::buffer) {
                auto* value = static_cast<unsigned char*>(const_cast<void*>(argument.value));
                kernel_.setArgument(index, {static_cast<unsigned>(argument.bytes), 1, value});
                continue;
            }
            const auto [known, fresh] = addresses.try_emplace(argument.memory);
            if (fresh) {
                // Only the observer knows how long it is.
                known->second = global.createHostBuffer(global.getMaxAllocSize() / 2, argument.memory->handle(),
                                                        CL_MEM_USE_HOST_PTR);
                const bool constant = kernel_.getArgumentAddressQualifier(index) == CL_KERNEL_ARG_ADDRESS_CONSTANT;
                shape_.regions.push_back({.space = constant ? MemorySpace::constant : MemorySpace::global,
                                          .base = known->second,
                                          .argument = static_cast<int>(index)});
            }
            kernel_.setArgument(index, {sizeof(std::size_t), 1, reinterpret_cast<unsigned char*>(&known->second)});
        }
    }

    void run() {
        add_variables();
        context_.notifyKernelBegin(invocation_);
        observer_.begin_launch(shape_);
        const std::uint64_t groups = shape_.groups[0] * shape_.groups[1] * shape_.groups[2];
        for (std::uint64_t group = observer_.next_group(0); group < groups; group = observer_.next_group(group + 1)) {
            if (observer_.begin_group(group)) {
                run_group(group);
                observer_.end_group();
            }
        }
        context_.notifyKernelEnd(invocation_);
        observer_.end_launch([](const std::vector<Site>& sites) {
            std::vector<Place> places(sites.size());
            std::transform(sites.begin(), sites.end(), places.begin(),
                           [](Site site) { return place_of(reinterpret_cast<const llvm::Value*>(site)); });
            return places;
        });
    }

private:
    void add_variables() {
        // Every group has its local memory at the same addresses.
        const ocl::WorkGroup sample(invocation_, {0, 0, 0}, {1, 1, 1});
        for (auto value = kernel_.values_begin(); value != kernel_.values_end(); ++value) {
            if (sample.m_localAddresses.contains(value->first)) {
                Region& region = shape_.regions.emplace_back(describe_memory(value->first));
                region.base = local_base + sample.getLocalMemoryAddress(value->first);
                if (region.bytes == 0) {
                    region.bytes = value->second.size;
                    region.shape = {region.bytes / std::max<std::size_t>(region.element_bytes, 1)};
                }
            } else if (kernel_.getProgram()->m_programScopeVars.contains(value->first)) {
                shape_.regions.emplace_back(describe_memory(value->first)).base = value->second.getPointer();
            }
        }
    }

    void run_group(std::uint64_t number) {
        const std::uint64_t row = number / shape_.groups[0];
        auto group = std::make_unique<ocl::WorkGroup>(
            invocation_, ocl::Size3(number % shape_.groups[0], row % shape_.groups[1], row / shape_.groups[1]));
        waits_.assign(group->m_workItems.size(), 0);
        copied_ = 0;
        if (!observer_.work(0, 0, item_effort * static_cast<std::uint32_t>(waits_.size()))) {
            return;
        }
        for (;;) {
            ocl::WorkGroup* running = group.release();
            try {
                if (running->getNextWorkItem() == nullptr && running->hasBarrier()) {
                    running->clearBarrier();
                }
                // This deletes the group, unless an exception of ours passes through it.
                invocation_->m_runningGroups.push_back(running);
                invocation_->runWorker(0);
                break;
            } catch (const ItemEnded&) {
                group.reset(running);
                ocl::WorkItem* item = group->getNextWorkItem();
                if (item == nullptr || invocation_->getCurrentWorkItem() == nullptr) {
                    break; // It was the whole group's copy.
                }
                group->notifyFinished(item);
            }
        }
        if (!failure_.empty()) {
            throw Error(ErrorCategory::program, "Oclgrind cannot run this kernel: " + failure_);
        }
    }

    [[nodiscard]] std::uint32_t thread_of(const ocl::WorkItem* item) const {
        const ocl::Size3& id = item->m_localID;
        return static_cast<std::uint32_t>(id.x + shape_.group_size[0] * (id.y + shape_.group_size[1] * id.z));
    }

    void tell(const ocl::Memory* memory, MemoryAccess access) {
        access.contents = static_cast<const std::byte*>(memory->getPointer(access.address));
        access.address += memory->getAddressSpace() == ocl::AddrSpaceLocal ? local_base : 0;
        if (!observer_.access(access)) {
            throw ItemEnded{};
        }
    }

    void touch(const ocl::Memory* memory, const ocl::WorkItem* item, AccessKind kind, std::size_t address,
               std::size_t bytes) {
        const llvm::Value* instruction = value_of(item->getCurrentInstruction());
        const auto site = reinterpret_cast<Site>(instruction);
        const auto [known, fresh] = forms_.try_emplace(site);
        const AccessForm& form = fresh ? known->second = form_of(instruction) : known->second;
        for (const AccessForm::Subscript& subscript : form.subscripts) {
            if (const std::int64_t index = item->getOperand(subscript.index).getSInt();
                static_cast<std::size_t>(index) >= subscript.length) {
                observer_.bad_index(thread_of(item), site, index, subscript.length);
                throw ItemEnded{};
            }
        }
        if (memory->getAddressSpace() != ocl::AddrSpacePrivate) {
            tell(memory, {thread_of(item), kind, form.bytes != 0 ? form.bytes : static_cast<std::uint32_t>(bytes),
                          address + form.offset, nullptr, site});
        } else if (!memory->isAddressValid(address, bytes)) {
            observer_.bad_index(thread_of(item), site, 0, 0);
            throw ItemEnded{};
        }
    }

    /// An async_work_group_copy is made at its wait, after all that came before, with the elements dealt out in turn.
    void copy(const ocl::Memory* memory, const ocl::WorkGroup* group, AccessKind kind, std::size_t address,
              std::size_t bytes) {
        const auto site = reinterpret_cast<Site>(group->getCurrentBarrier());
        if (copied_ == 0) {
            observer_.barrier_at(site);
        }
        const auto thread = static_cast<std::uint32_t>(copied_++ / 2 % waits_.size());
        tell(memory, {thread, kind, static_cast<std::uint32_t>(bytes), address, nullptr, site});
    }

    void memoryLoad(const ocl::Memory* memory, const ocl::WorkItem* item, size_t address, size_t size) override {
        touch(memory, item, AccessKind::read, address, size);
    }
    void memoryStore(const ocl::Memory* memory, const ocl::WorkItem* item, size_t address, size_t size,
                     const uint8_t* /*data*/) override {
        touch(memory, item, AccessKind::write, address, size);
    }
    /// Every atomic starts with this, but only some go on to store.
    void memoryAtomicLoad(const ocl::Memory* memory, const ocl::WorkItem* item, ocl::AtomicOp /*op*/, size_t address,
                          size_t size) override {
        touch(memory, item, AccessKind::atomic, address, size);
    }
    void memoryLoad(const ocl::Memory* memory, const ocl::WorkGroup* group, size_t address, size_t size) override {
        copy(memory, group, AccessKind::read, address, size);
    }
    void memoryStore(const ocl::Memory* memory, const ocl::WorkGroup* group, size_t address, size_t size,
                     const uint8_t* /*data*/) override {
        copy(memory, group, AccessKind::write, address, size);
    }

    void instructionExecuted(const ocl::WorkItem* item, const llvm::Instruction* instruction,
                             const ocl::TypedValue& /*result*/) override {
        constexpr std::uint32_t batch = 1024;
        const auto site = reinterpret_cast<Site>(instruction);
        ++instructions_;
        if (item->m_state == ocl::WorkItem::BARRIER) {
            waits_[thread_of(item)] = site;
        } else if (instructions_ >= batch && item->m_state == ocl::WorkItem::READY &&
                   place_of(value_of(instruction)).line != 0 &&
                   !observer_.work(thread_of(item), site, std::exchange(instructions_, 0) * instruction_effort)) {
            throw ItemEnded{};
        }
        if (std::find(fences_.begin(), fences_.end(), value_of(instruction)) != fences_.end()) {
            observer_.fence();
        }
    }

    void workGroupBarrier(const ocl::WorkGroup* group, uint32_t /*flags*/) override {
        const auto site = reinterpret_cast<Site>(group->getCurrentBarrier());
        const auto absent = std::find_if(waits_.begin(), waits_.end(), [&](Site wait) { return wait != site; });
        if (absent != waits_.end()) {
            observer_.divergence(site, static_cast<std::uint32_t>(std::count(waits_.begin(), waits_.end(), site)),
                                 static_cast<std::uint32_t>(absent - waits_.begin()), false);
        }
        observer_.barrier_at(site);
        std::fill(waits_.begin(), waits_.end(), 0);
        copied_ = 0;
    }

    /// Its complaints are of what the observer has found too, but composing them is slow.
    void log(ocl::MessageType /*type*/, const char* message) override {
        static_cast<void>(observer_.work(0, 0, complaint_effort));
        if (std::istringstream lines(message); lines.str().starts_with("OCLGRIND FATAL ERROR")) {
            std::getline(std::getline(lines, failure_), failure_);
        }
    }

    ocl::Context& context_;
    ocl::Kernel& kernel_;
    AccessObserver& observer_;
    std::vector<const llvm::Value*> fences_;
    ObservedLaunch shape_;
    ocl::KernelInvocation* invocation_ = nullptr; ///< Its destructor is private, and so out of a unique_ptr's reach.
    std::unordered_map<Site, AccessForm> forms_;
    std::vector<Site> waits_; ///< The barrier at which each item waits, or 0.
    std::size_t copied_ = 0;  ///< The reads and writes of the copies at this barrier.
    std::uint32_t instructions_ = 0;
    std::string failure_;
};

} // namespace

std::string compile(const std::string& text, const std::string& options, std::string& log) {
    const ocl::Context context;
    ocl::Program program(&context, text);
    const bool built = program.build(ocl::Program::BUILD, ("-O0 -disable-O0-optnone " + options).c_str());
    log += program.getBuildLog();
    std::string bitcode(built ? program.getBinarySize() : 0, '\0');
    if (built) {
        program.getBinary(reinterpret_cast<unsigned char*>(bitcode.data()));
    }
    return bitcode;
}

void simulate(std::string_view bitcode, const std::string& kernel, const driver::Launch& launch,
              AccessObserver& observer) {
    ocl::Context context;
    const std::unique_ptr<ocl::Program> program(ocl::Program::createFromBitcode(
        &context, reinterpret_cast<const unsigned char*>(bitcode.data()), bitcode.size()));
    // Oclgrind prints why it refuses a kernel.
    std::ostringstream complaint;
    std::streambuf* const errors = std::cerr.rdbuf(complaint.rdbuf());
    const std::unique_ptr<ocl::Kernel> loaded(program ? program->createKernel(kernel) : nullptr);
    std::cerr.rdbuf(errors);
    if (!loaded) {
        std::string cause;
        for (std::istringstream lines(complaint.str()); std::getline(lines, cause);) {
            if (!cause.empty() && !cause.starts_with("OCLGRIND")) {
                break;
            }
        }
        throw Error(ErrorCategory::program, "Oclgrind cannot run this kernel: " + cause);
    }
    Simulation simulation(context, *loaded, launch, observer);
    simulation.bind(launch.arguments);
    simulation.run();
}

} // namespace lathe::oclgrind_device
