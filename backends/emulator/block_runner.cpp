#include "block_runner.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

// Boost's fiber class ends an unfinished fiber by throwing through it. A kernel's thread owns nothing, so the bare
// contexts beneath that class are used, and a stack is simply used again.
namespace context = boost::context::detail;

namespace lathe::emulator {
namespace {

/// A GPU gives a thread at most 512 KiB. Only the pages that are touched take memory.
constexpr std::size_t stack_bytes = std::size_t{640} << 10U;

thread_local BlockRunner* active_runner = nullptr;

Site site_of(const void* return_address) {
    return reinterpret_cast<Site>(return_address);
}

template <typename Lanes, typename Test>
unsigned lanes_where(const Lanes& lanes, Test test) {
    unsigned found = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        found |= static_cast<unsigned>(test(lanes[lane])) << lane;
    }
    return found;
}

} // namespace

BlockRunner& BlockRunner::of_this_thread() {
    thread_local BlockRunner runner;
    return runner;
}

unsigned BlockRunner::on_barrier(int vote) {
    BlockRunner& self = *active_runner;
    self.running_->value = vote != 0 ? 1 : 0;
    self.suspend(State::at_barrier, site_of(__builtin_return_address(0)));
    return self.votes_;
}

lathe_meeting BlockRunner::on_meeting(unsigned lanes, unsigned long long value) {
    return active_runner->meet(lanes, value, site_of(__builtin_return_address(0)));
}

lathe_runtime_calls BlockRunner::calls() {
    return {.barrier = on_barrier,
            .meet = on_meeting,
            .fence =
                [] {
                    __atomic_thread_fence(__ATOMIC_SEQ_CST);
                    if (AccessObserver* observer = active_runner->job_->observer) {
                        observer->fence();
                    }
                },
            .access =
                [](const void* address, unsigned long bytes, int kind, const void* site) {
                    if (active_runner != nullptr && active_runner->job_->observer != nullptr) {
                        active_runner->observe(address, bytes, static_cast<AccessKind>(kind), site_of(site));
                    }
                },
            .overrun =
                [](const char* type, long index, const void* site) {
                    if (active_runner != nullptr && active_runner->job_->observer != nullptr) {
                        active_runner->overrun(type, index, site_of(site));
                    }
                },
            .work =
                [](const void* site) {
                    if (active_runner != nullptr && active_runner->job_->observer != nullptr) {
                        active_runner->work(site_of(site));
                    }
                }};
}

BlockRunner::~BlockRunner() {
    for (boost::context::stack_context& stack : stacks_) {
        boost::context::protected_fixedsize_stack(stack_bytes).deallocate(stack);
    }
}

void BlockRunner::enter(context::transfer_t from) {
    BlockRunner& self = *active_runner;
    self.scheduler_ = from.fctx;
    try {
        self.job_->kernel(self.job_->arguments);
    } catch (...) {
        self.failure_ = std::current_exception();
    }
    self.suspend(State::done, 0);
}

void BlockRunner::resume(Thread& thread) {
    if (thread.state == State::fresh) {
        if (free_stacks_.empty()) {
            free_stacks_.push_back(
                stacks_.emplace_back(boost::context::protected_fixedsize_stack(stack_bytes).allocate()));
            // Stacks that all began at a page's start would fight over the same few lines of the cache.
            const std::size_t stagger = stacks_.size() * 320 % 16384;
            free_stacks_.back().sp = static_cast<std::byte*>(free_stacks_.back().sp) - stagger;
            free_stacks_.back().size -= stagger;
        }
        thread.stack = free_stacks_.back();
        free_stacks_.pop_back();
#ifdef __SANITIZE_ADDRESS__
        ASAN_UNPOISON_MEMORY_REGION(static_cast<std::byte*>(thread.stack.sp) - 32768, 32768);
#endif
        thread.context = context::make_fcontext(thread.stack.sp, thread.stack.size, enter);
    }
    running_ = &thread;
    *job_->thread_index = thread.index;
    thread.context = context::jump_fcontext(thread.context, nullptr).fctx;
    if (thread.state == State::done) {
        free_stacks_.push_back(thread.stack);
    }
}

void BlockRunner::suspend(State state, Site site) {
    running_->state = state;
    running_->site = site;
    scheduler_ = context::jump_fcontext(scheduler_, nullptr).fctx;
}

void BlockRunner::observe(const void* address, std::size_t bytes, AccessKind kind, Site site) {
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    const AddressRange stack{reinterpret_cast<std::uintptr_t>(running_->stack.sp) - running_->stack.size,
                             running_->stack.size};
    const AddressRange shown{reinterpret_cast<std::uintptr_t>(shown_.data()), sizeof shown_};
    if (stack.holds(at) || shown.holds(at) || job_->is_internal(at)) {
        return;
    }
    const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(bytes, ~0U));
    if (!job_->observer->access({running_thread(), kind, size, at, static_cast<const std::byte*>(address), site})) {
        suspend(State::done, 0);
    }
}

void BlockRunner::overrun(std::string_view type, std::int64_t index, Site site) {
    // A thread that ends never comes back here, so nothing may be left to free.
    const std::optional<std::size_t> length = [&] {
        std::vector<std::size_t> axes;
        for (std::size_t at = type.find('['); at != std::string_view::npos; at = type.find('[', at + 1)) {
            std::from_chars(type.begin() + at + 1, type.end(), axes.emplace_back());
        }
        // An array of one may stand for any length.
        return axes.empty() || axes[0] == 1 || job_->is_known_array(axes) ? std::nullopt : std::optional(axes[0]);
    }();
    if (length) {
        job_->observer->bad_index(running_thread(), site, index, *length);
        suspend(State::done, 0);
    }
}

void BlockRunner::work(Site site) {
    constexpr std::uint32_t runs_per_access = 8;
    if (!job_->observer->work(running_thread(), site, lathe_batch_of_runs / runs_per_access)) {
        suspend(State::done, 0);
    }
}

lathe_meeting BlockRunner::meet(unsigned lanes, unsigned long long value, Site site) {
    running_->lanes = lanes;
    running_->value = value;
    suspend(State::at_meeting, site);
    return {running_->lanes, shown_.data()};
}

void BlockRunner::hold_meeting(std::uint32_t warp, std::span<Thread> lanes, unsigned present, bool orders) {
    for (unsigned left = present; left != 0; left &= left - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(left));
        shown_[lane] = lanes[lane].value;
        lanes[lane].lanes = present;
        lanes[lane].state = State::ready;
    }
    if (orders && job_->observer != nullptr) {
        job_->observer->warp_barrier(warp, present);
    }
}

bool BlockRunner::hold_meetings(std::uint32_t warp, std::span<Thread> lanes) {
    const unsigned waiting = lanes_where(lanes, [](const Thread& lane) { return lane.state == State::at_meeting; });
    if (waiting == 0) {
        return false;
    }
    const unsigned alive = lanes_where(lanes, [](const Thread& lane) { return lane.state != State::done; });
    bool held = false;
    for (unsigned left = waiting; left != 0;) {
        const unsigned wanted = lanes[std::countr_zero(left)].lanes;
        const unsigned alike = left & lanes_where(lanes, [&](const Thread& lane) { return lane.lanes == wanted; });
        left &= ~alike;
        if (wanted != 0 && (wanted & alive & ~alike) == 0) {
            hold_meeting(warp, lanes, alike, true);
            held = true;
        }
    }
    if (held) {
        return true;
    }

    // Lanes that only ask who else is there go on next. Failing those, a GPU would hang, and the first go on alone.
    const unsigned asking = waiting & lanes_where(lanes, [](const Thread& lane) { return lane.lanes == 0; });
    const Thread& first = lanes[std::countr_zero(asking != 0 ? asking : waiting)];
    const unsigned there = waiting & lanes_where(lanes, [&](const Thread& lane) {
                               return lane.site == first.site && lane.lanes == first.lanes;
                           });
    if (asking == 0 && job_->observer != nullptr) {
        job_->observer->divergence(first.site, std::popcount(there),
                                   warp * warp_lanes + std::countr_zero(first.lanes & alive & ~there), true);
    }
    hold_meeting(warp, lanes, there, asking == 0);
    return true;
}

void BlockRunner::run_warp(std::uint32_t warp) {
    const std::size_t first = std::size_t{warp} * warp_lanes;
    const std::span<Thread> lanes =
        std::span(threads_).subspan(first, std::min<std::size_t>(warp_lanes, threads_.size() - first));
    do {
        for (Thread& lane : lanes) {
            if (lane.state == State::fresh || lane.state == State::ready) {
                resume(lane);
            }
        }
    } while (hold_meetings(warp, lanes));
}

bool BlockRunner::pass_barrier() {
    const auto waits = [](const Thread& thread) { return thread.state == State::at_barrier; };
    const auto first = std::find_if(threads_.begin(), threads_.end(), waits);
    if (first == threads_.end()) {
        return false;
    }
    if (job_->observer != nullptr) {
        const auto is_there = [&](const Thread& thread) { return waits(thread) && thread.site == first->site; };
        if (const auto absent = std::find_if_not(threads_.begin(), threads_.end(), is_there);
            absent != threads_.end()) {
            job_->observer->divergence(
                first->site, static_cast<std::uint32_t>(std::count_if(threads_.begin(), threads_.end(), is_there)),
                static_cast<std::uint32_t>(absent - threads_.begin()), false);
        }
        job_->observer->barrier_at(first->site);
    }
    votes_ = 0;
    for (Thread& thread : threads_) {
        if (waits(thread)) {
            votes_ += static_cast<unsigned>(thread.value);
            thread.state = State::ready;
        }
    }
    return true;
}

void BlockRunner::run(const BlockJob& job) {
    job_ = &job;
    threads_.clear();
    for (unsigned z = 0; z < job.size.z; ++z) {
        for (unsigned y = 0; y < job.size.y; ++y) {
            for (unsigned x = 0; x < job.size.x; ++x) {
                threads_.push_back({.index = {x, y, z}});
            }
        }
    }
    const auto deactivate = [](BlockRunner* /*runner*/) { active_runner = nullptr; };
    const std::unique_ptr<BlockRunner, decltype(deactivate)> activated(active_runner = this, deactivate);
    do {
        for (std::uint32_t warp = 0; std::size_t{warp} * warp_lanes < threads_.size(); ++warp) {
            run_warp(warp);
        }
    } while (pass_barrier());
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

} // namespace lathe::emulator
