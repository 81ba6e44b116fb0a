#include "history.hpp"

#include <lathe/base/directories.hpp>

namespace lathe::ui {
namespace {

enum HistoryTopic { listingRuns, loadingRun, comparingRuns };

} // namespace

History::History() {
    connect(&lane_, &Lane::failed, this, &History::failed);
}

std::filesystem::path History::directory() {
    return data_directory();
}

RunStore& History::store() {
    return store_ ? *store_ : store_.emplace(directory());
}

void History::follow(const std::filesystem::path& experiment) {
    experiment_ = experiment;
    runs_.clear();
    lane_.forget(loadingRun);
    lane_.forget(comparingRuns);
    emit changed();
    refresh();
}

void History::move(const std::filesystem::path& from, const std::filesystem::path& to) {
    experiment_ = to;
    lane_.post([this, from, to](const auto&) {
        store().move_history(from, to);
        return Lane::Reply();
    });
    refresh();
}

void History::refresh() {
    lane_.postLatest(listingRuns, [this, experiment = experiment_](const auto&) -> Lane::Reply {
        return [this, listed = store().list(experiment)] {
            runs_ = listed;
            emit changed();
        };
    });
}

SharedRecord History::read(std::int64_t id) {
    const Run run = store().load(id);
    return makeRecord(run, store().baseline_for(run),
                      [this](const StoredTensor& tensor) { return store().blobs().tensor(tensor); });
}

void History::load(std::int64_t id) {
    lane_.postLatest(loadingRun, [this, id](const auto&) -> Lane::Reply {
        return [this, record = read(id)] { emit loaded(record); };
    });
}

void History::loadRival(std::int64_t id) {
    lane_.postLatest(comparingRuns, [this, id](const auto&) -> Lane::Reply {
        return [this, record = id == 0 ? nullptr : read(id)] { emit rivalLoaded(record); };
    });
}

void History::setPinned(std::int64_t id, bool pinned) {
    lane_.post([this, id, pinned](const auto&) {
        store().set_pinned(id, pinned);
        return Lane::Reply();
    });
    refresh();
}

} // namespace lathe::ui
