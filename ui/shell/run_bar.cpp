#include "run_bar.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/activity.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"

#include <lathe/compute/device_host.hpp>

#include <QAction>
#include <QComboBox>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QStandardItemModel>
#include <QToolButton>

namespace lathe::ui {
namespace {

QString shortened(const QString& text, int longest) {
    return text.size() > longest ? text.left(longest - 1).trimmed() + "…" : text;
}

/// Twins are told apart by their numbers.
QString captionOf(const Hardware& device, const std::vector<Hardware>& all) {
    const bool hasTwin = std::any_of(all.begin(), all.end(), [&](const Hardware& other) {
        return other.index != device.index && host_of(other) == host_of(device) && alike(other, device);
    });
    const QString host = shortened(toQt(host_of(device)), 16);
    return (host.isEmpty() ? "" : host + " · ") + frameworkName(device.framework) +
           (hasTwin ? QString(" %1").arg(device.index) : "") + " · " +
           shortened(toQt(device.name), 34 - static_cast<int>(host.size()));
}

void listChoices(QMenu& menu, QComboBox& picker) {
    menu.clear();
    for (int index = 0; index < picker.count(); ++index) {
        QAction* action = menu.addAction(plainCaption(picker.itemText(index)));
        action->setCheckable(true);
        action->setChecked(index == picker.currentIndex());
        action->setEnabled(picker.model()->index(index, 0).flags().testFlag(Qt::ItemIsEnabled));
        // By its data, since devices may come and go while the menu is open.
        QObject::connect(action, &QAction::triggered, &picker, [&picker, data = picker.itemData(index)] {
            if (const int found = picker.findData(data); found >= 0) {
                picker.setCurrentIndex(found);
                emit picker.activated(found);
            }
        });
    }
}

} // namespace

RunBar::RunBar(Workspace& workspace, Tuning& tuning)
    : workspace_(workspace), tuning_(tuning),
      experiment_(makeCommand({}, themedIcon("gallery"), Tr::tr("Examples, a blank kernel and recent files (Ctrl+N)"),
                              "experiment")),
      devices_(makePicker(Tr::tr("Device"))), variants_(makePicker(Tr::tr("Variant"))),
      stop_(makeCommand(Tr::tr("Stop"), themedIcon("stop", Tone::bad), "Shift+F5")),
      activity_(makeElidedLabel({}, "muted")), progress_(new QProgressBar) {
    withRole(this, "toolbar");
    QPushButton* run = makeCommand(Tr::tr("Run"), themedIcon("run", Tone::onAccent), Tr::tr("Ctrl+R or F5"), "primary");
    QPushButton* runAll = makeCommand(Tr::tr("Run on all devices"), themedIcon("run-all", Tone::text), "Ctrl+F5");
    QToolButton* commands = makeIconButton("search", Tr::tr("Search commands (Ctrl+K)"));
    devices_->setPlaceholderText(Tr::tr("Looking for devices…"));
    progress_->setTextVisible(false);
    progress_->setFixedWidth(56);
    activity_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    // Its size does not follow what it says, so that no button moves when work starts.
    auto* status = new QWidget;
    status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    status->setMinimumWidth(140);
    makeRow(status)->addWidget(activity_, 1);
    status->layout()->addWidget(progress_);
    devices_->setMinimumWidth(200);
    setMinimumWidth(640); // In place of the layout's, which would widen the window before anything could shrink.
    letShrink(runAll);
    letShrink(stop_);

    QHBoxLayout* layout = makeRow(this, {10, 5, 10, 8});
    layout->addWidget(experiment_);
    layout->addWidget(devices_);
    layout->addWidget(variants_);
    layout->addSpacing(8);
    layout->addWidget(run);
    layout->addWidget(runAll);
    layout->addWidget(stop_);
    layout->addWidget(status, 1);
    layout->addWidget(commands);

    connect(experiment_, &QPushButton::clicked, this, &RunBar::galleryRequested);
    connect(commands, &QToolButton::clicked, this, &RunBar::commandsRequested);
    connect(run, &QPushButton::clicked, &workspace, &Workspace::run);
    connect(runAll, &QPushButton::clicked, &workspace, &Workspace::runOnAllDevices);
    connect(stop_, &QPushButton::clicked, this, &RunBar::stopRequested);
    connect(&tuning, &Tuning::progressed, this, &RunBar::showActivity);
    connect(devices_, &QComboBox::activated, this,
            [this] { workspace_.chooseDevice(devices_->currentData().toString().toStdString()); });
    connect(variants_, &QComboBox::activated, this,
            [this] { workspace_.chooseVariant(variants_->currentData().toString().toStdString()); });
    connect(&workspace, &Workspace::setupChanged, this, &RunBar::showSetup);
    connect(&workspace.runner(), &Runner::busyChanged, this, &RunBar::showActivity);
    connect(&workspace.runner(), &Runner::hardwareChanged, this, &RunBar::showActivity);
    connect(&workspace.runner(), &Runner::hardwareChanged, this, [this] {
        // Its host has been removed.
        if (!host_of(workspace_.choices().device).empty() && !workspace_.device()) {
            workspace_.chooseDevice({});
        }
    });
    connect(&workspace.runner(), &Runner::progressed, this, [this](const QString& text, double fraction) {
        activity_->setText(text + "…");
        progress_->setMaximum(fraction < 0 ? 0 : 100);
        progress_->setValue(static_cast<int>(100 * fraction));
    });
    connect(&Theme::instance(), &Theme::changed, this, &RunBar::fit, Qt::QueuedConnection);
    variants_->hide();
    showActivity();
}

void RunBar::addButton(QAction& action, const QString& icon) {
    QPushButton* button = makeCommand(action.objectName(), themedIcon(icon, Tone::text), action.shortcut().toString());
    connect(button, &QPushButton::clicked, &action, &QAction::trigger);
    auto* row = static_cast<QBoxLayout*>(layout());
    row->insertWidget(row->indexOf(stop_), button);
    letShrink(button);
}

void RunBar::letShrink(QPushButton* button) {
    button->setAccessibleName(button->text().trimmed());
    button->setToolTip(QString("%1 (%2)").arg(button->accessibleName(), button->toolTip()));
    shrinkable_.push_back(button);
}

void RunBar::fit() {
    for (QPushButton* button : shrinkable_) {
        button->setText(" " + button->accessibleName());
    }
    for (QPushButton* button : shrinkable_) {
        if (layout()->minimumSize().width() > width()) {
            button->setText({});
        }
    }
}

void RunBar::resizeEvent(QResizeEvent* /*event*/) {
    fit();
}

void RunBar::addChoicesTo(QMenu& menu) {
    for (QComboBox* picker : {devices_, variants_}) {
        QMenu* choices = menu.addMenu(picker->accessibleName());
        connect(choices, &QMenu::aboutToShow, this, [choices, picker] { listChoices(*choices, *picker); });
    }
}

void RunBar::follow(Activity& activity) {
    activities_.push_back(&activity);
    connect(&activity, &Activity::progressed, this, &RunBar::showActivity);
}

void RunBar::showSetup() {
    experiment_->setText(" " + plainCaption(shortened(workspace_.title(), 32)));

    // The entries are changed in place, so the open list of a user who is choosing one stays as it is.
    const std::vector<Hardware>& devices = workspace_.runner().hardware().devices;
    const std::vector<std::string>& runnable = workspace_.outline().runnable;
    for (int row = devices_->count() - 1; row >= 0; --row) {
        const std::string id = devices_->itemData(row).toString().toStdString();
        if (std::none_of(devices.begin(), devices.end(), [&](const Hardware& device) { return device.id() == id; })) {
            devices_->removeItem(row);
        }
    }
    int place = 0;
    for (const Hardware& device : devices) {
        if (devices_->findData(toQt(device.id())) < 0) {
            devices_->insertItem(place, deviceIcon(device.id()), captionOf(device, devices), toQt(device.id()));
        }
        ++place;
        QStandardItem* item =
            static_cast<QStandardItemModel*>(devices_->model())->item(devices_->findData(toQt(device.id())));
        item->setEnabled(runnable.empty() ||
                         std::find(runnable.begin(), runnable.end(), device.framework) != runnable.end());
        item->setToolTip(plainToolTip(toQt(device.id() + ": " + device.name) +
                                      (item->isEnabled() ? "" : '\n' + Tr::tr("It cannot run this source."))));
    }
    const std::optional<Hardware> chosen = workspace_.device();
    const bool nowhere = workspace_.outline().sources && runnable.empty() && workspace_.choices().device.empty();
    devices_->setCurrentIndex(chosen && !nowhere ? devices_->findData(toQt(chosen->id())) : -1);
    devices_->setPlaceholderText(workspace_.runner().hardwareComplete() ? Tr::tr("No device runs this source")
                                                                        : Tr::tr("Looking for devices…"));

    std::vector<std::string> variants = workspace_.experiment().variants();
    variants.emplace(variants.begin(), default_variant);
    for (int index = 0; index < static_cast<int>(variants.size()); ++index) {
        if (index == variants_->count()) {
            variants_->addItem({});
        }
        variants_->setItemText(index, Tr::tr("Variant: %1").arg(shortened(toQt(variants[index]), 24)));
        variants_->setItemData(index, toQt(variants[index]));
    }
    while (variants_->count() > static_cast<int>(variants.size())) {
        variants_->removeItem(variants_->count() - 1);
    }
    variants_->setCurrentIndex(std::max(variants_->findData(toQt(workspace_.choices().variant)), 0));
    variants_->setVisible(variants.size() > 1);
    fit();
}

void RunBar::showActivity() {
    for (const Activity* activity : activities_) {
        if (const QString doing = activity->doing(); !doing.isEmpty()) {
            stop_->setEnabled(true);
            activity_->setText(doing);
            progress_->setRange(0, activity->fraction() < 0 ? 0 : 100);
            progress_->setValue(static_cast<int>(100 * activity->fraction()));
            progress_->show();
            return;
        }
    }
    const Runner& runner = workspace_.runner();
    const QString doing = runner.running()            ? Tr::tr("Running…")
                          : runner.measuring()        ? runner.occupation()
                          : tuning_.running()         ? Tr::tr("Tuning…")
                          : runner.compiling()        ? Tr::tr("Compiling…")
                          : runner.hardwareComplete() ? ""
                                                      : Tr::tr("Looking for devices…");
    stop_->setEnabled(runner.running() || runner.compiling() || runner.measuring() || tuning_.running());
    activity_->setText(doing);
    // A bar that only says "busy" redraws all the time, on a CPU that tuning may be timing.
    progress_->setRange(0, tuning_.running() ? 100 : 0);
    progress_->setValue(static_cast<int>(100 * std::max(tuning_.progress().fraction, 0.0)));
    progress_->setVisible(!doing.isEmpty());
}

} // namespace lathe::ui
