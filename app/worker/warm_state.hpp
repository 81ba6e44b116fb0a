// What a worker keeps from one run to the next, so that an edit costs only what it changed.
#pragma once

#include <lathe/compute/program.hpp>

#include <map>
#include <memory>
#include <string>

namespace lathe::worker {

/// Values by key, forgotten once they have gone unused for some rounds.
template <typename T>
class Recent {
public:
    template <typename Make>
    T& get(const std::string& key, Make&& make) {
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            found = entries_.emplace(key, Entry{make(), 0}).first;
        }
        found->second.idle_rounds = 0;
        return found->second.value;
    }

    /// Ends a round. What was used in it, or in the `grace` rounds before it, stays.
    void sweep(unsigned grace) {
        for (auto entry = entries_.begin(); entry != entries_.end();) {
            entry = entry->second.idle_rounds++ > grace ? entries_.erase(entry) : std::next(entry);
        }
    }

private:
    struct Entry {
        T value;
        unsigned idle_rounds;
    };
    std::map<std::string, Entry> entries_;
};

/// A tensor with its content id, which takes a pass over it to find.
struct NamedTensor {
    explicit NamedTensor(HostTensor tensor) : values(std::move(tensor)), blob(content_id(values.bytes().view())) {}

    HostTensor values;
    std::string blob;
};

struct InitialTensor {
    NamedTensor host;
    /// A copy on each device that has needed it. Kernels never see these, so they restore a tensor whatever a
    /// kernel did, and without a transfer.
    std::map<std::string, Buffer> pristine;
};

struct WarmState {
    Recent<Bytes> files; ///< By content id.
    Recent<HostTensor> decoded;
    Recent<InitialTensor> initial;
    Recent<NamedTensor> references;
    Recent<Program> programs;
    std::vector<Program> uncached;        ///< The last request's programs, written to the disk when there is time.
    std::map<std::string, Bytes> results; ///< The last run's tensors, by content id.
};

} // namespace lathe::worker
