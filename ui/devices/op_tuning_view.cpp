#include "op_tuning_view.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/runner.hpp"
#include "../state/strings.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/engine/op_tuning.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <QComboBox>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeView>

#include <algorithm>

namespace lathe::ui {
namespace {

class OpTuningView final : public QWidget {
public:
    explicit OpTuningView(Runner& runner)
        : runner_(runner), device_(makePicker(Tr::tr("Device to tune for"))), op_(makePicker(Tr::tr("Ops to tune"))),
          tune_(makeCommand(Tr::tr("Tune for this device"), themedIcon("tune", Tone::onAccent),
                            Tr::tr("Tries each implementation and its knobs on typical shapes, and keeps the fastest. "
                                   "All ops take many minutes, in which the device should be idle"),
                            "primary")),
          stop_(makeCommand(Tr::tr("Stop"), themedIcon("stop", Tone::bad),
                            Tr::tr("What is done is kept, and tuning again goes on from there"))),
          forget_(
              makeCommand(Tr::tr("Forget"), themedIcon("close"), Tr::tr("Go back to the choices that Lathe ships"))),
          restore_(makeCommand(Tr::tr("Use Lathe's kernels"), themedIcon("left"),
                               Tr::tr("Stop using the kernels that you adopted for the chosen op"))),
          progress_(new QProgressBar), status_(makeElidedLabel({}, "muted")),
          model_(new TableModel({{Tr::tr("OP")},
                                 {Tr::tr("TYPE")},
                                 {Tr::tr("GAIN"), true},
                                 {.title = Tr::tr("RUN BY"), .code = true},
                                 {Tr::tr("CALLS")}},
                                this)) {
        device_->setObjectName("tuned device");
        op_->setObjectName("tuned ops");
        stop_->setObjectName("stop tuning ops");
        progress_->setTextVisible(false);
        progress_->setFixedWidth(140);
        QTreeView* table = makeTable(model_, Tr::tr("Ops run as Lathe ships them. Tuning finds the fastest way here."));
        table->setObjectName("op choices");
        table->setAccessibleName(Tr::tr("How each op is run"));
        QHBoxLayout* header = makeRow(nullptr, {14, 12, 16, 8}, 10);
        for (QWidget* widget : std::initializer_list<QWidget*>{device_, op_, tune_, stop_}) {
            header->addWidget(widget);
        }
        header->addStretch();
        header->addWidget(restore_);
        header->addWidget(forget_);
        QHBoxLayout* news = makeRow(nullptr, {14, 0, 16, 8}, 10);
        news->addWidget(progress_);
        news->addWidget(status_, 1);
        QVBoxLayout* column = makeColumn(this);
        column->addLayout(header);
        column->addLayout(news);
        column->addWidget(table, 1);

        connect(tune_, &QPushButton::clicked, this, &OpTuningView::tune);
        connect(stop_, &QPushButton::clicked, &runner, &Runner::stop);
        connect(forget_, &QPushButton::clicked, this,
                [this] { load([device = device(), op = op()] { forget_op_choices(device, op); }); });
        connect(restore_, &QPushButton::clicked, this,
                [this] { load([device = device(), op = op()] { drop_adopted_kernels(device, op); }); });
        connect(table, &QTreeView::activated, this,
                [this](const QModelIndex& index) { op_->setCurrentText(index.siblingAtColumn(0).data().toString()); });
        connect(device_, &QComboBox::currentIndexChanged, this, [this] { load(); });
        connect(op_, &QComboBox::currentIndexChanged, this, &OpTuningView::refresh);
        connect(&runner, &Runner::hardwareChanged, this, &OpTuningView::listChoices);
        connect(&runner, &Runner::opsListed, this, &OpTuningView::listChoices);
        connect(&runner, &Runner::busyChanged, this, &OpTuningView::refresh);
        connect(&runner, &Runner::progressed, this, [this](const QString& text, double fraction) {
            if (runner_.measuring()) {
                status_->setText(text + "…");
                progress_->setValue(static_cast<int>(100 * fraction));
            }
        });
        connect(&lane_, &Lane::failed, this, [this](const QString& cause) { showNews(cause); });
    }

protected:
    void showEvent(QShowEvent* event) override {
        QWidget::showEvent(event);
        listChoices();
        load();
    }

private:
    [[nodiscard]] std::string device() const { return device_->currentData().toString().toStdString(); }
    /// Empty for all.
    [[nodiscard]] std::string op() const { return op_->currentIndex() > 0 ? op_->currentText().toStdString() : ""; }

    void listChoices() {
        if (!isVisible()) {
            return;
        }
        for (int index = device_->count() - 1; runner_.hardwareComplete() && index >= 0; --index) {
            if (std::ranges::count(runner_.hardware().devices, device_->itemData(index).toString().toStdString(),
                                   &Hardware::id) == 0) {
                device_->removeItem(index);
            }
        }
        for (const Hardware& hardware : runner_.hardware().devices) {
            if (const QString id = toQt(hardware.id()); has_peaks(hardware) && device_->findData(id) < 0) {
                device_->addItem(id, id);
                device_->setItemData(device_->count() - 1, plainToolTip(toQt(hardware.name)), Qt::ToolTipRole);
                if (hardware.kind == HardwareKind::gpu && !std::exchange(hasGpu_, true)) {
                    device_->setCurrentIndex(device_->count() - 1);
                }
            }
        }
        if (op_->count() == 0) {
            op_->addItem(Tr::tr("All ops"));
        }
        if (op_->count() == 1 && runner_.catalog()) {
            for (const OpInfo& info : runner_.catalog()->ops) {
                op_->addItem(toQt(info.name));
            }
        }
        refresh();
    }

    /// Asks the device's machine what it has stored, after making a change there.
    void load(const std::function<void()>& change = {}) {
        if (device().empty()) {
            return;
        }
        lane_.post([this, change, id = device()](const std::stop_token& stop) -> Lane::Reply {
            if (change) {
                change();
            }
            return [this, found = ask_choices(id, {stop})] {
                stored_ = found;
                showNews(found.problems.empty() ? QString() : toSentence(found.problems.front()));
            };
        });
    }

    void tune() {
        OpTuningRequest request{.choices = {device()}, .store = data_directory()};
        if (!op().empty()) {
            request.ops = {op()};
        }
        progress_->setValue(0);
        showNews({});
        runner_.occupy(Tr::tr("Tuning ops…"), [this, request](const Control& control, const Runner::Tell& tell) {
            const std::vector<OpOutcome> outcomes =
                tune_ops(request, control, [&](const OpOutcome& outcome) { tell([this, outcome] { take(outcome); }); });
            return [this, none = outcomes.empty()] {
                if (none) {
                    showNews(
                        Tr::tr("There is nothing to choose: no call to tune can be run in more than one way here."));
                }
            };
        });
    }

    void take(const OpOutcome& outcome) {
        const OpChoice& fresh = outcome.choice;
        if (fresh.implementation.empty()) {
            showNews(Tr::tr("Nothing was kept for %1: %2").arg(toQt(fresh.op), toQt(outcome.message)));
            return;
        }
        std::erase_if(stored_.choices, [&](const OpChoice& old) {
            return old.op == fresh.op && old.type == fresh.type && old.shape_class == fresh.shape_class;
        });
        stored_.choices.push_back(fresh);
        refresh();
    }

    void showNews(const QString& text) {
        news_ = text;
        refresh();
    }

    void refresh() {
        const auto shows = [chosen = op()](const std::string& name) { return chosen.empty() || name == chosen; };
        std::vector<TableRow> rows;
        for (const std::string& name : stored_.adopted_ops) {
            if (shows(name)) {
                rows.push_back({{toQt(name)}, {}, {}, {Tr::tr("your adopted kernels")}, {Tr::tr("all")}});
            }
        }
        const std::size_t adopted = rows.size();
        for (const OpChoice& choice : stored_.choices) {
            if (shows(choice.op)) {
                rows.push_back(
                    {{toQt(choice.op)},
                     {toQt(to_string(choice.type)), Tone::muted},
                     {QString("%1×").arg(choice.gain, 0, 'f', 2), choice.gain > 1 ? Tone::good : Tone::muted},
                     {toQt(describe_way(choice))},
                     {toQt(choice.shape_class)}});
            }
        }
        const bool busy = runner_.measuring();
        forget_->setEnabled(!busy && rows.size() > adopted);
        restore_->setVisible(adopted > 0);
        restore_->setEnabled(!busy && !op().empty());
        model_->setRows(std::move(rows));
        tune_->setEnabled(!busy && !device().empty());
        device_->setEnabled(!busy);
        stop_->setVisible(busy);
        progress_->setVisible(busy);
        status_->setText(!news_.isEmpty() ? news_
                         : busy           ? runner_.occupation()
                                          : Tr::tr("A gain is over the usual implementation with its usual knobs."));
        status_->setToolTip(plainToolTip(status_->text()));
    }

    Runner& runner_;
    QComboBox* device_;
    QComboBox* op_;
    QPushButton* tune_;
    QPushButton* stop_;
    QPushButton* forget_;
    QPushButton* restore_;
    QProgressBar* progress_;
    QLabel* status_;
    TableModel* model_;
    DeviceChoices stored_;
    QString news_;
    bool hasGpu_ = false; ///< The first one is chosen as it appears.
    Lane lane_;
};

} // namespace

QWidget* makeOpTuningView(Runner& runner) {
    return new OpTuningView(runner);
}

} // namespace lathe::ui
