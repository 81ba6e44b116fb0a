// The Report mode's state: what there is to report on, what is ticked, and the pages that come of it.
#pragma once

#include "../state/lane.hpp"
#include "../state/stored_results.hpp"
#include "composing.hpp"

#include <QTimer>

namespace lathe {
enum class Status : std::uint8_t;
} // namespace lathe

namespace lathe::ui {

class Tuning;
class Workspace;

class ReportDraft : public QObject {
    Q_OBJECT
public:
    struct Offer {
        QString key; ///< "run:12", "file:/home/a.json" or "tuning".
        QString group;
        QString name;
        QString detail;
        QString label; ///< What the report calls it; empty for its file's name.
        std::optional<Status> status;

        bool operator==(const Offer&) const = default;
    };

    ReportDraft(Workspace& workspace, Tuning& tuning);

    /// Nothing is listed or laid out while no view shows it.
    void setWatched(bool watched);
    /// Newest first within each group.
    [[nodiscard]] const std::vector<Offer>& offers() const { return offers_; }
    [[nodiscard]] bool ticked(const QString& key) const { return ticked_.contains(key); }
    void tick(const QString& key, bool on);
    /// Offers a result file or a tuning file, and ticks it.
    void addFile(const std::filesystem::path& file);
    /// Adds a benchmark's result and asks for the Report mode, or for any other file calls `otherwise`.
    void offer(const std::filesystem::path& file, const std::function<void()>& otherwise);

    /// All but the sources. The title, the notes, the sections and the paper are kept between starts.
    [[nodiscard]] const Material& settings() const { return settings_; }
    void setSettings(const Material& settings);

    /// Null while nothing is ticked.
    [[nodiscard]] const std::shared_ptr<const Pages>& pages() const { return pages_; }
    void exportTo(const std::filesystem::path& file, ReportFormat format);
    [[nodiscard]] bool idle() const { return lane_.idle() && !pause_.isActive(); }

signals:
    void offersChanged();
    void pagesChanged();
    void wanted();

private:
    using Gatherer = std::function<Material()>;

    void listOffers();
    /// For the lane: it reads what is ticked now. What cannot be read is unticked, with a notice.
    [[nodiscard]] Gatherer gatherer();
    [[nodiscard]] ReportSource load(const QString& key);
    void layOut();

    Workspace& workspace_;
    Tuning& tuning_;
    bool watched_ = false;
    bool chosen_ = false; ///< Until the user ticks something, the newest result is ticked for them.
    std::vector<StoredResult> stored_;
    std::vector<std::filesystem::path> added_;
    std::vector<Offer> offers_;
    std::set<QString> ticked_;
    Material settings_;
    std::shared_ptr<const Pages> pages_;
    QTimer pause_;
    /// Only the lane uses it. A file's entry holds for one time of writing.
    std::map<QString, std::pair<std::filesystem::file_time_type, ReportSource>> loaded_;
    Lane lane_;
};

} // namespace lathe::ui
