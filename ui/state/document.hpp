// The open experiment: its texts as the user edits them, kept in step with the disk and with a draft.
#pragma once

#include "drafts.hpp"
#include "lane.hpp"
#include "notice.hpp"

#include <QTimer>

class QFileSystemWatcher;

namespace lathe::ui {

class Document : public QObject {
    Q_OBJECT
public:
    Document();
    ~Document() override;

    /// Opens a file, with any edits that were left unsaved in it. On failure the present one stays open.
    /// For a lesson, or a folder of lessons, it opens the user's own copy.
    void open(const std::filesystem::path& path);
    /// The same once a save that is under way has ended, so that no draft of the saved text is left behind.
    void openAfterSaving(const std::filesystem::path& path);
    /// Opens what was open last, or else the first example.
    void openLatest();
    void openBlank() { openUnsaved(Manuscript::blank()); }
    void openUnsaved(const Manuscript& manuscript);
    /// Where its path has an experiment or a draft already, that opens, and a notice offers the new text.
    void openImported(const Manuscript& manuscript);
    /// Asks for saveAs() through needsPath() when the experiment cannot be saved in place.
    void save();
    void saveAs(const std::filesystem::path& target);
    /// Discards the unsaved edits.
    void revert();

    [[nodiscard]] bool isOpen() const { return !manuscript_.files.empty(); }
    [[nodiscard]] const Manuscript& manuscript() const { return manuscript_; }
    [[nodiscard]] const TextFile& experimentFile() const { return manuscript_.files.front(); }
    /// Whether Lathe wrote all of the experiment's text, so that nothing is lost by guessing it afresh.
    [[nodiscard]] bool isGuessed() const;
    /// Where file dialogs start.
    [[nodiscard]] std::filesystem::path workingFolder() const;
    [[nodiscard]] bool idle() const { return lane_.idle() && !draftPause_.isActive(); }

    void setText(const std::string& name, std::string text);
    /// An edit of the experiment that Lathe made by itself. It leaves isGuessed() as it was.
    void setGuess(std::string text);
    /// `stem`, or `stem` with a suffix, such that no open file has that name with `extension`.
    [[nodiscard]] std::string freeName(std::string stem, const std::string& extension);
    /// Adds a source that is written only when the experiment is saved.
    void addSource(const std::string& name, std::string text);
    /// Renames a source that is not on the disk.
    void rename(const std::string& from, const std::string& to);
    /// Opens the sources that are not open yet, and closes the unmodified ones that are not among them.
    void setSources(const std::map<std::string, std::string>& sources);

signals:
    void opened();
    /// The list of files, their names or their need of saving changed.
    void filesChanged();
    void edited(const std::string& name);
    void moved(const std::filesystem::path& from, const std::filesystem::path& to);
    void needsPath();
    void noticed(const lathe::ui::Notice& notice);

private:
    [[nodiscard]] Lane::Reply load(const std::filesystem::path& path);
    [[nodiscard]] Lane::Reply saved(const Manuscript& before, const Manuscript& after);
    void show(Manuscript manuscript);
    void write(bool overwrite);
    void keepDraft();
    void compareWithDisk();
    void takeFromDisk(const std::string& name, const std::string& text);

    Manuscript manuscript_;
    QTimer draftPause_;
    QTimer diskPause_;
    QFileSystemWatcher* watcher_;
    Drafts drafts_; ///< Only the lane uses it.
    Lane lane_;
};

} // namespace lathe::ui
