// A run with all that the views need to show it.
#pragma once

#include <lathe/experiment/run_store.hpp>

#include <functional>

namespace lathe::ui {

/// One tensor, with its reference if it has a check.
struct Evidence {
    std::string name;
    TensorSpec spec;
    std::optional<HostTensor> value; ///< Nothing when it was not kept, or has no values yet.
    std::optional<HostTensor> reference;
    Tolerance tolerance;
    std::optional<unsigned> poison;
    bool written = false;
    bool wrong = false;

    std::string blob;                   ///< The content_id() of its elements, when that is known.
    std::vector<std::string> currentOn; ///< The ids of the devices that held its values when the run ended.
    std::vector<std::size_t> items;     ///< Of the last launch that took it, like `groupSize`. Empty when unknown.
    std::vector<std::size_t> groupSize;
    bool initial = false; ///< Whether these are the values that the next run starts with.

    bool atStart = false; ///< Whether they stand beside the same tensor as a run left it.

    std::string rival; ///< Names where `reference` is from, when that is not a check: "Run 3".
    std::optional<unsigned> rivalPoison;
    bool needsTolerance = false; ///< Whether `tolerance` is still to be worked out from `reference`.
};

struct Record {
    Run run;
    std::optional<RunSummary> baseline;
    std::vector<Evidence> tensors;
};

using SharedRecord = std::shared_ptr<const Record>;
using TensorLoader = std::function<std::optional<HostTensor>(const StoredTensor&)>;

[[nodiscard]] SharedRecord makeRecord(Run run, std::optional<RunSummary> baseline, const TensorLoader& load);

} // namespace lathe::ui
