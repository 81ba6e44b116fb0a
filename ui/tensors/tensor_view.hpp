// The tensor viewer: one of a set of tensors in one of six views, beside its reference and its error if it has them.
#pragma once

#include "../state/notice.hpp"
#include "map_set.hpp"
#include "surveyor.hpp"

#include <QIcon>

#include <filesystem>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QMenu;
class QPushButton;
class QStackedWidget;
class QToolButton;

namespace lathe::ui {

class AxisBar;
class CellTable;
class Footer;
class Plot;
class TensorMenu;

class TensorView : public QWidget {
    Q_OBJECT
public:
    /// For files, outliers are clipped at first, a vector is a line, and there is nothing of runs or checks.
    enum class Setting : std::uint8_t { bench, file };
    /// Something to compare with. Id 0 stands for none, which leaves a tensor's own reference.
    struct Rival {
        std::int64_t id = 0;
        QString name;
        QIcon icon;
    };

    explicit TensorView(Setting setting = Setting::bench);

    /// Keeps the user's choice of tensor if it is among them, and otherwise picks the one that tells most.
    void setTensors(std::vector<Evidence> tensors);
    /// Shows this tensor, now or once it is among them.
    void choose(const std::string& name);
    void setRivals(std::vector<Rival> rivals, std::int64_t chosen);
    /// Forgets the user's choices, for another experiment.
    void reset();
    /// Dims all but inputs as they stand.
    void setDimmed(bool dimmed);
    /// Hands over what the user is still typing.
    void commitTyping();

    /// The view as it shows, without its controls.
    [[nodiscard]] QImage picture();
    /// These two write on a lane, and answer with noticed().
    void savePicture(const std::filesystem::path& file);
    void saveSlice(const std::filesystem::path& file);

    /// For the window's menu bar, where its keys start to work.
    [[nodiscard]] QMenu* menu() const;
    [[nodiscard]] const Study& study() const { return surveyor_.study(); }
    [[nodiscard]] HeatMap& map(Aspect aspect) const { return maps_->map(aspect); }
    [[nodiscard]] bool idle() const;

signals:
    void referenceRequested(const std::string& tensor);
    void rivalChosen(std::int64_t id);
    void edited(const std::string& name, const lathe::HostTensor& values);
    /// Asks for the tensor so many places on, when it has only one itself.
    void stepped(int places);
    void noticed(const lathe::ui::Notice& notice);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    // In tensor_view_controls.cpp.
    [[nodiscard]] QHBoxLayout* makeToolbar();
    [[nodiscard]] QWidget* makeComparisonBar();
    void connectMenu();
    void updateControls();
    void askToSave(bool picture);

    [[nodiscard]] const Evidence* chosen() const;
    [[nodiscard]] Aspect aspect() const;
    void select();
    void examine();
    void present();
    void point(std::optional<std::size_t> offset);
    /// Moves the sliders so that an element is in the slice.
    void turnTo(std::size_t offset);
    void goToWorst();
    void applyEdit(const HostTensor& values);

    Setting setting_;
    std::vector<Evidence> tensors_;
    std::vector<Rival> rivals_;
    std::string chosenName_; ///< With a prime after it for a tensor at the start.
    std::optional<View> chosenView_;
    Aspect chosenAspect_ = outputAspect;
    View view_ = View::map;
    Shape shape_;
    Arrangement arrangement_;
    bool seeksWorst_ = false; ///< Whether the sliders go to the worst element once it is known.
    bool dimmed_ = false;
    std::optional<std::size_t> pointed_;

    TensorMenu* menu_;
    QComboBox* picker_;
    QWidget* comparison_ = nullptr;
    std::array<QToolButton*, aspectCount> chips_{};
    QComboBox* measure_;
    QComboBox* rivalPicker_;
    QLabel* remark_;
    QPushButton* worst_;
    QToolButton* groups_ = nullptr;
    QPushButton* adopt_;
    AxisBar* axes_;
    QStackedWidget* pages_;
    MapSet* maps_;
    Plot* plot_;
    CellTable* table_;
    QWidget* veil_;
    Footer* footer_;
    Surveyor surveyor_;
    Lane writer_;
};

} // namespace lathe::ui
