// A window for a tensor file by itself, or for pasted numbers. It needs no experiment and no worker.
#pragma once

#include "../state/lane.hpp"
#include "../state/tensor_source.hpp"

#include <lathe/formats/tensor_file.hpp>

#include <QFileSystemWatcher>
#include <QMainWindow>
#include <QTimer>

class QLabel;
class QPushButton;
class QStackedWidget;

namespace lathe::ui {

class EntryList;
class NoticeBar;
class QuestionPage;
class TensorView;

class TensorWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit TensorWindow(QWidget* parent = nullptr);

    /// Shows a new one, which deletes itself when it is closed.
    static void openNew(const TensorSource& source);
    void open(const TensorSource& source);
    /// Opens `source` for a tensor of an experiment, and answers with chosen(). The window shows itself only when there
    /// is something to ask or to say, and then closes.
    void chooseFor(const std::string& tensor, const std::optional<TensorSpec>& spec, TensorSource source);
    /// Compares each tensor with that of its name in another file, or with that file's only one.
    void compareWith(const std::filesystem::path& file);

    [[nodiscard]] TensorView& view() const { return *view_; }
    [[nodiscard]] bool idle() const;

signals:
    void chosen(const lathe::ui::TensorSource& source, const lathe::HostTensor& tensor);

protected:
    bool focusNextPrevChild(bool next) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addMenus();
    void askForFile(const QString& title, const std::function<void(const std::filesystem::path&)>& chosen);
    void followDisk();
    void askLayout(const QString& problem);
    /// Runs a job, and shows what it throws.
    void attempt(const std::function<Lane::Reply()>& job);
    void showQuestion();
    void showFile(const TensorFile& file);
    void read(std::size_t entry);
    void showTensor(const std::string& name, const HostTensor& tensor, const std::optional<HostTensor>& rival);
    void dropRival();
    void listRivals();
    void use();

    TensorSource source_;
    std::optional<TensorFile> file_;
    std::size_t entry_ = 0;
    std::optional<HostTensor> tensor_;
    std::optional<TensorFile> rival_;
    std::filesystem::path rivalFile_;
    std::optional<TensorSpec> suggested_; ///< For a raw file.
    bool choosing_ = false;

    QLabel* title_;
    QLabel* details_;
    QPushButton* layout_;
    QPushButton* use_;
    NoticeBar* notices_;
    EntryList* entries_;
    QStackedWidget* pages_;
    TensorView* view_;
    QuestionPage* question_;
    QFileSystemWatcher watcher_;
    QTimer diskPause_;
    Lane lane_;
};

} // namespace lathe::ui
