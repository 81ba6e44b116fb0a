// Runs benchmarks off the interface thread, keeps their results, and holds the one on show.
#pragma once

#include "../state/activity.hpp"
#include "../state/lane.hpp"
#include "../state/stored_results.hpp"

#include <filesystem>

namespace lathe {
class CaseMeasurer;
struct BenchmarkResult;
struct Sweep;
} // namespace lathe

namespace lathe::ui {

class Workspace;

class Benchmarks : public Activity {
    Q_OBJECT
public:
    Benchmarks(Workspace& workspace, QObject* parent);
    ~Benchmarks() override;

    /// `suite` is a built-in suite, whose experiments replace the sweep's; empty for none. With `spread`, like
    /// devices share the cases.
    void start(const Sweep& sweep, const std::string& suite, bool spread = false);
    /// Measures what is pending in the result on show.
    void resume();
    void stop() override { stop_.request_stop(); }
    /// Answers with counted().
    void count(const Sweep& sweep, const std::string& suite);

    /// Lists the stored results, and shows the newest if none is on show.
    void refresh();
    void show(const std::filesystem::path& path);
    /// An empty path compares with nothing.
    void compareWith(const std::filesystem::path& path);

    /// Null when there is none, like baseline().
    [[nodiscard]] const BenchmarkResult* result() const { return result_.get(); }
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const BenchmarkResult* baseline() const { return baseline_.get(); }
    [[nodiscard]] const std::filesystem::path& baselinePath() const { return baselinePath_; }
    /// Newest first.
    [[nodiscard]] const std::vector<StoredResult>& stored() const { return stored_; }

    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] bool idle() const { return desk_.idle() && measuring_.idle(); }
    [[nodiscard]] QString doing() const override;
    [[nodiscard]] double fraction() const override;

signals:
    void started();
    void changed();
    /// How many cases a sweep has, or else why it has none.
    void counted(std::size_t cases, const QString& problem);

private:
    using Planner = std::function<BenchmarkResult(CaseMeasurer&, const std::stop_token&)>;

    /// An empty path makes a new stored result.
    void measure(const Planner& plan, const std::filesystem::path& target);
    void setRunning(bool now);

    Workspace& workspace_;
    std::shared_ptr<BenchmarkResult> result_;
    std::shared_ptr<const BenchmarkResult> baseline_;
    std::filesystem::path path_;
    std::filesystem::path baselinePath_;
    std::vector<StoredResult> stored_;
    bool running_ = false;
    bool spread_ = false;
    std::stop_source stop_;
    Lane desk_;
    Lane measuring_;
};

} // namespace lathe::ui
