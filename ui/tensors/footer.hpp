// The line under the pictures: statistics or the element under the pointer, the marks, and where the tensor is current.
#pragma once

#include "../state/lane.hpp"
#include "study.hpp"

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QProgressBar;

namespace lathe::ui {

class Footer : public QWidget {
    Q_OBJECT
public:
    Footer();

    void present(const Study& study, Aspect aspect);
    /// With nothing, the statistics come back.
    void point(std::optional<std::size_t> offset);
    /// From 1 on, the bar is hidden.
    void setProgress(double share);

    [[nodiscard]] bool idle() const { return lane_.idle(); }

private:
    void showDevices();

    Study study_;
    Aspect aspect_ = outputAspect;
    QLabel* summary_;
    QLabel* readout_;
    QLabel* legend_;
    QProgressBar* progress_;
    QWidget* devices_;
    Lane lane_;
};

} // namespace lathe::ui
