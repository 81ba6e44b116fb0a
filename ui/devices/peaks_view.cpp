#include "peaks_view.hpp"

#include "../charts/chart_view.hpp"
#include "../limits/limit_charts.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/runner.hpp"
#include "../state/strings.hpp"

#include <lathe/experiment/explanation.hpp>

#include <QDateTime>
#include <QHeaderView>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

TableCell cellFor(Peak peak, const Peaks* peaks) {
    if (peaks == nullptr || !peaks->figures.contains(peak)) {
        return {Tr::tr("not measured"), Tone::muted};
    }
    const Figure& figure = peaks->figures.at(peak);
    return {toQt(format_peak(peak, *peaks)),
            figure.value    ? Tone::text
            : figure.failed ? Tone::warning
                            : Tone::muted,
            figure.failed ? themedIcon("warning", Tone::warning) : QIcon(), toQt(figure.note)};
}

class PeaksView final : public QWidget {
public:
    explicit PeaksView(Runner& runner)
        : runner_(runner),
          measure_(makeCommand(Tr::tr("Measure peaks"), themedIcon("run", Tone::onAccent),
                               Tr::tr("Takes a few seconds for each device, which should be idle"), "primary")),
          stop_(makeCommand(Tr::tr("Stop"), themedIcon("stop", Tone::bad),
                            Tr::tr("Devices that are done keep their peaks"))),
          progress_(new QProgressBar), status_(makeElidedLabel({}, "muted")),
          model_(new TableModel({{Tr::tr("PEAK")}}, this)), table_(makeTable(model_, {})), roofs_(new ChartView),
          bandwidths_(new ChartView) {
        stop_->setObjectName("stop measuring");
        table_->setObjectName("peaks");
        table_->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
        table_->header()->setStretchLastSection(false); // That would never make it narrower than its text.
        table_->setSelectionMode(QAbstractItemView::NoSelection);
        progress_->setTextVisible(false);
        progress_->setFixedWidth(140);
        QHBoxLayout* header = makeRow(nullptr, {14, 12, 16, 8}, 10);
        header->addWidget(measure_);
        header->addWidget(stop_);
        header->addWidget(progress_);
        header->addWidget(status_, 1);
        QHBoxLayout* charts = makeRow(nullptr, {14, 10, 14, 10}, 20);
        charts->addWidget(roofs_);
        charts->addWidget(bandwidths_);
        QVBoxLayout* column = makeColumn(this);
        column->addLayout(header);
        column->addWidget(table_);
        column->addLayout(charts, 1);

        connect(measure_, &QPushButton::clicked, this, [this] {
            progress_->setValue(0);
            runner_.measurePeaks(devices());
        });
        connect(stop_, &QPushButton::clicked, &runner, &Runner::stop);
        for (const auto signal : {&Runner::hardwareChanged, &Runner::peaksChanged, &Runner::busyChanged}) {
            connect(&runner, signal, this, &PeaksView::refresh);
        }
        connect(&runner, &Runner::progressed, this, [this](const QString& text, double fraction) {
            if (runner_.measuring()) {
                status_->setText(text + "…");
                progress_->setValue(static_cast<int>(100 * fraction));
            }
        });
    }

protected:
    void showEvent(QShowEvent* event) override {
        QWidget::showEvent(event);
        refresh();
    }

private:
    [[nodiscard]] std::vector<Hardware> devices() const {
        std::vector<Hardware> all = runner_.hardware().devices;
        std::erase_if(all, [](const Hardware& device) { return !has_peaks(device); });
        return all;
    }

    void refresh() {
        if (!isVisible()) {
            return;
        }
        std::vector<TableColumn> columns{{Tr::tr("PEAK")}};
        std::vector<TableRow> rows;
        for (const PeakInfo& info : peak_table()) {
            rows.push_back({{.text = toQt(info.label), .tip = toQt(info.meaning)}});
        }
        std::vector<DeviceRoofs> measured;
        QString problem;
        bool crowded = false;
        std::int64_t oldest = 0;
        for (const Hardware& device : devices()) {
            const Peaks* peaks = runner_.peaks().find(device);
            columns.push_back({toQt(device.id()).toUpper(), true});
            for (const PeakInfo& info : peak_table()) {
                rows[static_cast<std::size_t>(info.peak)].push_back(cellFor(info.peak, peaks));
            }
            if (peaks != nullptr) {
                oldest = measured.empty() ? peaks->measured_at : std::min(oldest, peaks->measured_at);
                crowded = crowded || peaks->crowded;
                measured.push_back({device.id(), *peaks});
            }
            problem += toSentence(runner_.peaks().problem(device));
        }
        columns.push_back({Tr::tr("MEANING")});
        for (const PeakInfo& info : peak_table()) {
            rows[static_cast<std::size_t>(info.peak)].push_back({toQt(info.meaning), Tone::muted});
        }
        model_->setTable(std::move(columns), std::move(rows));
        table_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        table_->header()->setSectionResizeMode(model_->columnCount() - 1, QHeaderView::Stretch);
        roofs_->setChart(rooflineChart(measured), Tr::tr("Each device's roofline appears here."));
        bandwidths_->setChart(bandwidthChart(measured), Tr::tr("Its bandwidth for data of each size appears here."));

        const bool busy = runner_.measuring();
        measure_->setEnabled(!busy && runner_.hardwareComplete());
        stop_->setVisible(busy);
        progress_->setVisible(busy);
        status_->setText(
            busy                 ? runner_.occupation()
            : !problem.isEmpty() ? problem
            : measured.empty()
                ? Tr::tr("Once they are measured, each verdict says what limits the kernel.")
                : QDateTime::fromMSecsSinceEpoch(oldest).toString(Tr::tr("'Measured on' yyyy-MM-dd 'at' HH:mm.")) +
                      ' ' + toSentence(crowded ? crowded_warning : ""));
        status_->setToolTip(plainToolTip(status_->text()));
    }

    Runner& runner_;
    QPushButton* measure_;
    QPushButton* stop_;
    QProgressBar* progress_;
    QLabel* status_;
    TableModel* model_;
    QTreeView* table_;
    ChartView* roofs_;
    ChartView* bandwidths_;
};

} // namespace

QWidget* makePeaksView(Runner& runner) {
    return new PeaksView(runner);
}

} // namespace lathe::ui
