// Long work that the toolbar shows, and that Stop ends.
#pragma once

#include <QObject>

namespace lathe::ui {

class Activity : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;

    /// "Inspecting…". Empty while nothing is under way.
    [[nodiscard]] virtual QString doing() const = 0;
    /// Negative when unknown.
    [[nodiscard]] virtual double fraction() const { return -1; }
    virtual void stop() = 0;

signals:
    void progressed();
};

} // namespace lathe::ui
