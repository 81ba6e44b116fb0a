// The trace on show: the selected run's, or a file's. Reading and arranging happen off the interface thread.
#pragma once

#include "../state/lane.hpp"
#include "../state/record.hpp"

namespace lathe {
class Timeline;
}

namespace lathe::ui {

class Workspace;

class Traces : public QObject {
    Q_OBJECT
public:
    explicit Traces(Workspace& workspace);
    ~Traces() override;

    /// Opens the file if it holds a trace, and calls `otherwise` if it may be a tuning file.
    void offer(const std::filesystem::path& path, const std::function<void()>& otherwise);
    /// It stays on show, whatever runs, until closeFile() or profile().
    void open(const std::filesystem::path& path);
    void closeFile();
    /// Ends the reading of a file, and keeps what was on show.
    void stop();
    void profile();
    /// Writes the run's trace.
    void save(const std::filesystem::path& path);
    /// A run's trace is arranged only while it is watched.
    void setWatched(bool watched);

    /// Null when there is nothing to show.
    [[nodiscard]] const std::shared_ptr<const Timeline>& timeline() const { return timeline_; }
    /// The run that the timeline is of. Null for a file.
    [[nodiscard]] const SharedRecord& record() const { return record_; }
    /// Empty for a run.
    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    /// Empty unless a file is being read.
    [[nodiscard]] const std::filesystem::path& reading() const { return reading_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    void changed();
    /// `secondsLeft` is negative until it can be estimated.
    void progressed(double fraction, double secondsLeft);
    /// The user has asked for something that the Timeline mode shows.
    void wanted();

private:
    void follow();
    void setReading(const std::filesystem::path& path);

    Workspace& workspace_;
    bool watched_ = false;
    std::shared_ptr<const Timeline> timeline_;
    SharedRecord record_;
    std::filesystem::path file_;
    std::filesystem::path reading_;
    Lane lane_;
};

} // namespace lathe::ui
