// Shows notices as strips across the top of the window, until they are answered, closed or withdrawn.
#pragma once

#include "../state/notice.hpp"

#include <QMap>
#include <QWidget>

namespace lathe::ui {

class NoticeBar : public QWidget {
    Q_OBJECT
public:
    NoticeBar();

    void post(const Notice& notice);
    /// Withdraws every notice but those on `kept` topics.
    void clearExcept(const QStringList& kept);

private:
    QMap<QString, QWidget*> strips_;
};

} // namespace lathe::ui
