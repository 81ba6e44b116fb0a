#include "icons.hpp"

#include "../state/strings.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/run.hpp>

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace lathe::ui {
namespace {

class ThemedEngine : public QIconEngine {
public:
    ThemedEngine(QString name, Tone tone) : name_(std::move(name)), tone_(tone) {}

    [[nodiscard]] QIconEngine* clone() const override { return new ThemedEngine(name_, tone_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        const int side = std::min(rect.width(), rect.height());
        QRect square(0, 0, side, side);
        square.moveCenter(rect.center());
        painter->drawPixmap(square, pixmap(square.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        const QColor ink =
            mode == QIcon::Disabled ? tint(Tone::muted, 0.5F) : colour(state == QIcon::On ? Tone::accent : tone_);
        const QString key = QString("%1 %2 %3").arg(name_, ink.name()).arg(size.width());
        QPixmap result;
        if (!QPixmapCache::find(key, &result)) {
            QFile file(":/lathe/icons/" + name_ + ".svg");
            file.open(QIODevice::ReadOnly);
            result = QPixmap(size);
            result.fill(Qt::transparent);
            QPainter painter(&result);
            QSvgRenderer(file.readAll().replace("currentColor", ink.name().toLatin1())).render(&painter);
            painter.end();
            QPixmapCache::insert(key, result);
        }
        return result;
    }

private:
    QString name_;
    Tone tone_;
};

} // namespace

QIcon themedIcon(const QString& name, Tone tone) {
    return QIcon(new ThemedEngine(name, tone));
}

QIcon deviceIcon(std::string_view id) {
    QPixmap dot(64, 64);
    dot.fill(Qt::transparent);
    QPainter painter(&dot);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(deviceColour(id));
    painter.drawEllipse(13, 13, 38, 38);
    painter.end();
    QIcon result(dot);
    result.addPixmap(dot, QIcon::Selected);
    return result;
}

QString frameworkName(std::string_view id) {
    const QString name = QString::fromStdString(framework_of(id));
    const QString host = QString::fromStdString(host_of(id));
    return (host.isEmpty() ? "" : host + " · ") + (name == "opencl" ? "OpenCL"
                                                   : name == "cuda" ? "CUDA"
                                                                    : capitalized(name));
}

Tone toneOf(Status status) {
    switch (status) {
    case Status::correct:
        return Tone::good;
    case Status::unchecked:
    case Status::compiled:
        return Tone::accent;
    case Status::stopped:
        return Tone::muted;
    case Status::timeout:
    case Status::invalid:
        return Tone::warning;
    default:
        return Tone::bad;
    }
}

Tone toneOf(Severity severity) {
    return severity == Severity::error ? Tone::bad : severity == Severity::warning ? Tone::warning : Tone::muted;
}

QIcon iconOf(Status status) {
    static const std::map<Status, const char*> names{
        {Status::correct, "correct"}, {Status::unchecked, "unchecked"}, {Status::compiled, "correct"},
        {Status::wrong, "wrong"},     {Status::compile_error, "wrong"}, {Status::crashed, "crashed"},
        {Status::timeout, "timeout"}, {Status::invalid, "warning"},     {Status::stopped, "stop"}};
    return themedIcon(names.at(status), toneOf(status));
}

QIcon iconOf(Severity severity) {
    return themedIcon(severity == Severity::error     ? "wrong"
                      : severity == Severity::warning ? "warning"
                                                      : "info",
                      toneOf(severity));
}

} // namespace lathe::ui
