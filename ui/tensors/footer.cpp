#include "footer.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "map_trim.hpp"

#include <QProgressBar>

namespace lathe::ui {

Footer::Footer()
    : summary_(makeElidedLabel({}, "caption")), readout_(makeElidedLabel({}, "code")), legend_(makeLabel()),
      progress_(new QProgressBar), devices_(new QWidget) {
    summary_->setObjectName("statistics");
    readout_->setObjectName("readout");
    devices_->setObjectName("current on");
    // Neither may widen the window, nor move the other as its text changes.
    for (QWidget* widget : {summary_, readout_}) {
        widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    legend_->setMinimumWidth(1);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(scaled(70));
    progress_->setToolTip(Tr::tr("Reading every element"));
    makeRow(devices_, {}, 4);
    QHBoxLayout* row = makeRow(this, {}, 12);
    row->addWidget(legend_);
    row->addWidget(summary_, 1);
    row->addWidget(readout_, 1);
    row->addWidget(progress_);
    row->addWidget(devices_);
    connect(&Theme::instance(), &Theme::changed, this, [this] { present(study_, aspect_); });
    setProgress(1);
    point(std::nullopt);
}

void Footer::present(const Study& study, Aspect aspect) {
    const bool moved = study.evidence.currentOn != study_.evidence.currentOn;
    study_ = study;
    aspect_ = aspect;
    summary_->setText(study_.summary(aspect));
    summary_->setToolTip(plainToolTip(summary_->text().replace("   ", "\n")));
    legend_->setPixmap(legendOf(study_.figures(aspect == errorAspect ? outputAspect : aspect), devicePixelRatioF()));
    legend_->setVisible(readout_->isHidden() && !legend_->pixmap().isNull());
    if (moved) {
        showDevices();
    }
}

void Footer::showDevices() {
    clearLayout(devices_->layout());
    QStringList ids;
    for (const std::string& id : study_.evidence.currentOn) {
        QLabel* dot = makeLabel();
        dot->setPixmap(deviceIcon(id).pixmap(scaled(12)));
        if (ids.empty()) {
            devices_->layout()->addWidget(
                makeLabel(Tr::tr("on", "Before the devices that hold a tensor's values"), "remark"));
        }
        devices_->layout()->addWidget(dot);
        devices_->layout()->addWidget(makeLabel(
            id.ends_with(":0") || id.find(':') == std::string::npos ? frameworkName(id) : toQt(id), "remark"));
        ids << toQt(id);
    }
    devices_->setToolTip(plainToolTip(
        Tr::tr("When the run ended, its values were current on %1.").arg(ids.join(' ' + Tr::tr("and") + ' '))));
}

void Footer::point(std::optional<std::size_t> offset) {
    const auto say = [this](const QString& text) {
        readout_->setText(text);
        readout_->setVisible(!text.isEmpty());
        summary_->setVisible(text.isEmpty());
        devices_->setVisible(text.isEmpty());
        legend_->setVisible(text.isEmpty() && !legend_->pixmap().isNull());
    };
    if (!offset || !study_.has(outputAspect)) {
        lane_.forget(0);
        say({});
        return;
    }
    lane_.postLatest(0, [say, offset, study = study_](const auto&) -> Lane::Reply {
        return [say, text = study.describe(*offset)] { say(text); };
    });
}

void Footer::setProgress(double share) {
    progress_->setValue(static_cast<int>(share * 100));
    progress_->setVisible(share < 1);
}

} // namespace lathe::ui
