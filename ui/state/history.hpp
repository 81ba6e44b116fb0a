// The stored runs of the open experiment.
#pragma once

#include "lane.hpp"
#include "record.hpp"

namespace lathe::ui {

class History : public QObject {
    Q_OBJECT
public:
    History();

    [[nodiscard]] static std::filesystem::path directory();

    void follow(const std::filesystem::path& experiment);
    void move(const std::filesystem::path& from, const std::filesystem::path& to);
    void refresh();
    /// Answers with loaded().
    void load(std::int64_t id);
    /// Answers with rivalLoaded(): for id 0, with null.
    void loadRival(std::int64_t id);
    void setPinned(std::int64_t id, bool pinned);

    /// Newest first.
    [[nodiscard]] const std::vector<RunSummary>& runs() const { return runs_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    void changed();
    void loaded(const lathe::ui::SharedRecord& record);
    void rivalLoaded(const lathe::ui::SharedRecord& record);
    void failed(const QString& cause);

private:
    RunStore& store();
    [[nodiscard]] SharedRecord read(std::int64_t id);

    std::string experiment_;
    std::vector<RunSummary> runs_;
    std::optional<RunStore> store_; ///< Only the lane uses it.
    Lane lane_;
};

} // namespace lathe::ui
