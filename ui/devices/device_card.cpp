#include "device_card.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/hosts.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

#include <QButtonGroup>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

namespace lathe::ui {
namespace {

/// A card with an icon, and gives the column beside that.
QVBoxLayout* startCard(QFrame* card, const QIcon& icon, const QString& title) {
    auto* picture = new QToolButton;
    picture->setIcon(icon);
    picture->setAttribute(Qt::WA_TransparentForMouseEvents);
    picture->setFocusPolicy(Qt::NoFocus);
    QHBoxLayout* row = makeRow(card, {10, 14, 16, 16}, 6);
    row->addWidget(withRole(picture, "emblem"), 0, Qt::AlignTop);
    QVBoxLayout* column = makeColumn(nullptr, {}, 6);
    row->addLayout(column, 1);
    column->addWidget(makeParagraph(title, "strong"));
    return column;
}

} // namespace

std::vector<std::vector<std::size_t>> groupByProcessor(const std::vector<Hardware>& devices) {
    std::vector<std::vector<std::size_t>> groups;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& views) {
            return same_processor(devices[views.front()], devices[index]);
        });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(index);
    }
    return groups;
}

QWidget* makeProcessorCard(const std::vector<Hardware>& devices, const std::vector<std::size_t>& views,
                           QButtonGroup& badges) {
    const Hardware& hardware = devices[views.front()];
    QFrame* card = makeFrame("card");
    QVBoxLayout* column = startCard(
        card, themedIcon(hardware.kind == HardwareKind::gpu ? "gpu" : "devices", Tone::accent), toQt(hardware.name));
    const QString kind = hardware.kind == HardwareKind::other ? QString() : toQt(to_string(hardware.kind)).toUpper();
    QStringList identity{kind, toQt(hardware.vendor), toQt(hardware.architecture), toQt(hardware.pci_address)};
    column->addWidget(makeParagraph(joinFilled(identity), "muted"));

    auto* figures = new QGridLayout;
    figures->setContentsMargins(0, 6, 0, 8);
    figures->setVerticalSpacing(1);
    figures->setHorizontalSpacing(16);
    int place = 0;
    const auto figure = [&](const std::string& value, const QString& name) {
        figures->addWidget(makeLabel(toQt(value), "strong"), 0, place);
        figures->addWidget(makeLabel(name, "heading"), 1, place++);
    };
    figure(format_count(hardware.compute_units), Tr::tr("COMPUTE UNITS"));
    figure(format_bytes(hardware.memory_bytes), Tr::tr("MEMORY"));
    figure(hardware.has_f64 ? Tr::tr("Yes").toStdString() : Tr::tr("No").toStdString(), "F64");
    column->addLayout(figures);

    QHBoxLayout* row = makeRow(nullptr, {}, 6);
    for (const std::size_t index : views) {
        QToolButton* badge = makeChip(frameworkName(devices[index].framework));
        badge->setObjectName(toQt(devices[index].id()));
        badge->setIcon(deviceIcon(devices[index].id()));
        badge->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        badge->setToolTip(plainToolTip(toQt(devices[index].id() + ": " + devices[index].driver)));
        badges.addButton(badge, static_cast<int>(index));
        row->addWidget(badge);
    }
    row->addStretch();
    column->addLayout(row);
    return card;
}

QWidget* makeUnavailableCard(const Unavailable& framework) {
    QFrame* card = makeFrame("card");
    // One of a framework's drivers is named after a space.
    const std::string_view name = framework.framework;
    const std::size_t space = std::min(name.find(' '), name.size());
    QVBoxLayout* column =
        startCard(card, themedIcon("warning", Tone::warning),
                  Tr::tr("%1 is unavailable").arg(frameworkName(name.substr(0, space)) + toQt(name.substr(space))));
    column->addWidget(makeParagraph(toSentence(framework.reason), "muted"));
    if (!framework.fix.empty()) {
        column->addWidget(makeParagraph(toSentence(framework.fix), ""));
    }
    return card;
}

QWidget* makeHostHeader(Hosts& hosts, const std::string& name) {
    const Hosts::Host& host = hosts.named(name);
    auto* header = new QWidget;
    QVBoxLayout* column = makeColumn(header, {0, 8, 0, 0}, 8);
    QPushButton* reconnect = makeButton(Tr::tr("Reconnect"));
    reconnect->setObjectName("reconnect " + toQt(name));
    reconnect->setAccessibleName(Tr::tr("Reconnect to %1").arg(toQt(name)));
    QToolButton* remove = makeIconButton("close", plainToolTip(Tr::tr("Remove %1").arg(toQt(name))));
    remove->setObjectName("remove " + toQt(name));
    remove->setAccessibleName(Tr::tr("Remove %1").arg(toQt(name)));
    remove->setFocusPolicy(Qt::TabFocus);
    QHBoxLayout* title = makeRow(nullptr, {}, 6);
    title->addWidget(makeElidedLabel(toQt(name), "strong"), 1);
    title->addWidget(reconnect);
    title->addWidget(remove);
    column->addLayout(title);
    QObject::connect(reconnect, &QPushButton::clicked, &hosts, [&hosts, name] { hosts.reconnect(name); });
    QObject::connect(remove, &QToolButton::clicked, &hosts, [&hosts, name] { hosts.remove(name); });

    if (host.busy) {
        reconnect->setEnabled(false);
        QLabel* doing = makeElidedLabel(host.message, "muted");
        auto* progress = new QProgressBar;
        progress->setTextVisible(false);
        progress->setRange(0, 0);
        column->addWidget(doing);
        column->addWidget(progress);
        QObject::connect(&hosts, &Hosts::progressed, header,
                         [name, doing, progress](const std::string& of, const QString& text, double fraction) {
                             if (of == name) {
                                 doing->setText(text);
                                 progress->setMaximum(fraction < 0 ? 0 : 100);
                                 progress->setValue(static_cast<int>(100 * fraction));
                             }
                         });
    } else if (host.failed) {
        QFrame* card = makeFrame("card");
        QVBoxLayout* body = startCard(card, themedIcon("warning", Tone::warning),
                                      host.needsCopy ? Tr::tr("It needs Lathe's worker") : Tr::tr("Not connected"));
        body->addWidget(makeParagraph(host.message, "muted"));
        if (host.needsCopy) {
            QPushButton* copy = makeButton(Tr::tr("Copy Lathe's worker there"), "primary");
            copy->setToolTip(Tr::tr("Into ~/.local/share/lathe/worker, with the libraries that it needs"));
            body->addWidget(copy, 0, Qt::AlignLeft);
            QObject::connect(copy, &QPushButton::clicked, &hosts, [&hosts, name] { hosts.copyWorker(name); });
        }
        column->addWidget(card);
    } else if (!host.message.isEmpty()) {
        column->addWidget(makeParagraph(host.message, "muted"));
    }
    return header;
}

} // namespace lathe::ui
