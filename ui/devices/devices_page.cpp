#include "devices_page.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/hosts.hpp"
#include "../state/runner.hpp"
#include "../state/strings.hpp"
#include "device_card.hpp"
#include "op_tuning_view.hpp"
#include "peaks_view.hpp"
#include "support_table.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>

#include <QAbstractButton>
#include <QButtonGroup>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSortFilterProxyModel>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeView>

namespace lathe::ui {
namespace {

enum Tab { peaksTab, propertiesTab, supportTab, opTuningTab };

std::vector<TableRow> propertyRows(const Hardware& hardware) {
    std::vector<TableRow> rows;
    const auto add = [&](const QString& name, const std::string& value) {
        if (!value.empty()) {
            rows.push_back({{name, Tone::muted}, {toQt(value).simplified()}});
        }
    };
    const Limits& limits = hardware.limits;
    add(Tr::tr("Selector"), hardware.id());
    add(Tr::tr("Driver"), hardware.driver);
    add("UUID", hardware.uuid);
    add(Tr::tr("PCI address"), hardware.pci_address);
    add(Tr::tr("Largest group"),
        limits.max_group_size > 0 ? Tr::plural("%1 item(s)", limits.max_group_size).toStdString() : "");
    add(Tr::tr("Local memory for a group"),
        limits.local_memory_bytes > 0 ? format_bytes(limits.local_memory_bytes) : "");
    add(Tr::tr("Largest allocation"), limits.max_allocation_bytes > 0 ? format_bytes(limits.max_allocation_bytes) : "");
    for (const Property& property : hardware.properties) {
        rows.push_back({{toQt(property.name), Tone::muted}, {toQt(property.value).simplified()}});
    }
    return rows;
}

QWidget* makeHostAdder(Hosts& hosts) {
    auto* adder = new QWidget;
    auto* name = new QLineEdit;
    name->setObjectName("host");
    name->setAccessibleName(Tr::tr("A host to add"));
    name->setPlaceholderText(Tr::tr("user@host, or a name from your ssh configuration"));
    QPushButton* add = makeCommand(Tr::tr("Add host"), themedIcon("plus", Tone::text),
                                   Tr::tr("Its devices then work like this machine's"));
    QLabel* problem = makeLabel({}, "muted");
    problem->setWordWrap(true);
    problem->hide();
    QHBoxLayout* row = makeRow();
    row->addWidget(name, 1);
    row->addWidget(add);
    QVBoxLayout* column = makeColumn(adder, {0, 10, 0, 0}, 8);
    column->addWidget(makeLabel(Tr::tr("OTHER MACHINES"), "heading"));
    column->addLayout(row);
    column->addWidget(problem);
    const auto submit = [&hosts, name] {
        if (name->text().trimmed().isEmpty()) {
            name->setFocus();
        } else if (hosts.add(name->text().trimmed().toStdString())) {
            name->clear();
        }
    };
    QObject::connect(add, &QPushButton::clicked, adder, submit);
    QObject::connect(name, &QLineEdit::returnPressed, adder, submit);
    QObject::connect(&hosts, &Hosts::changed, adder, [&hosts, problem] {
        problem->setText(hosts.problem());
        problem->setVisible(!hosts.problem().isEmpty());
    });
    return adder;
}

} // namespace

DevicesPage::DevicesPage(Runner& runner)
    : runner_(runner), cards_(makeColumn(nullptr, {}, 12)), hostCards_(makeColumn(nullptr, {}, 12)),
      badges_(new QButtonGroup(this)), title_(makeElidedLabel({}, "title")), search_(new QLineEdit),
      tabs_(new QTabWidget),
      properties_(new TableModel({{Tr::tr("PROPERTY")}, {.title = Tr::tr("VALUE"), .code = true}}, this)),
      ops_(new TableModel({{Tr::tr("OP")}}, this)) {
    QFrame* list = makeFrame("backdrop");
    QVBoxLayout* listLayout = makeColumn(list, {18, 18, 18, 18}, 12);
    listLayout->addWidget(makeLabel(Tr::tr("THIS MACHINE"), "heading"));
    listLayout->addLayout(cards_);
    listLayout->addWidget(makeHostAdder(Hosts::of(runner)));
    listLayout->addLayout(hostCards_);
    listLayout->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(list);
    scroller->setWidgetResizable(true);

    search_->setPlaceholderText(Tr::tr("Search properties and ops"));
    search_->setFixedWidth(260);
    search_->addAction(themedIcon("search"), QLineEdit::LeadingPosition);
    QHBoxLayout* header = makeRow(nullptr, {14, 16, 16, 6}, 16);
    header->addWidget(title_, 1);
    header->addWidget(search_);
    tabs_->addTab(makePeaksView(runner), Tr::tr("Peaks"));
    tabs_->addTab(makeSearchedTable(properties_, "properties"), Tr::tr("Properties"));
    tabs_->addTab(makeSearchedTable(ops_, "ops"), Tr::tr("Op support"));
    tabs_->addTab(makeOpTuningView(runner), Tr::tr("Op tuning"));
    QFrame* details = makeFrame("panel");
    QVBoxLayout* detailLayout = makeColumn(details);
    detailLayout->addLayout(header);
    detailLayout->addWidget(tabs_, 1);
    makeColumn(this)->addWidget(makeSplitter(Qt::Horizontal, scroller, details, 33));
    setFocusProxy(search_);

    const auto relist = [this] {
        if (isVisible()) {
            listCards();
        }
    };
    connect(&runner, &Runner::hardwareChanged, this, relist);
    connect(&Hosts::of(runner), &Hosts::changed, this, relist);
    connect(&runner, &Runner::opsListed, this,
            [this] { fillSupportTable(*ops_, *runner_.catalog(), runner_.hardware().devices); });
    connect(tabs_, &QTabWidget::currentChanged, this, &DevicesPage::listDetails);
    connect(badges_, &QButtonGroup::idClicked, this, [this] {
        tabs_->setCurrentIndex(propertiesTab);
        listDetails();
    });
    connect(search_, &QLineEdit::textEdited, this,
            [this] { tabs_->setCurrentIndex(std::clamp<int>(tabs_->currentIndex(), propertiesTab, supportTab)); });
}

QTreeView* DevicesPage::makeSearchedTable(TableModel* model, const QString& name) {
    auto* matching = new QSortFilterProxyModel(this);
    matching->setSourceModel(model);
    matching->setFilterKeyColumn(-1);
    matching->setFilterCaseSensitivity(Qt::CaseInsensitive);
    connect(search_, &QLineEdit::textChanged, matching, &QSortFilterProxyModel::setFilterFixedString);
    QTreeView* table =
        makeTable(matching, name == "ops" ? Tr::tr("No ops to show.") : Tr::tr("No properties to show."));
    table->setObjectName(name);
    return table;
}

void DevicesPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    listCards();
    runner_.listOps();
}

void DevicesPage::listCards() {
    const HardwareList& hardware = runner_.hardware();
    const QString chosen = badges_->checkedButton() != nullptr ? badges_->checkedButton()->objectName() : "";
    for (QAbstractButton* badge : badges_->buttons()) {
        badges_->removeButton(badge);
    }
    const auto addProcessors = [&](QVBoxLayout* column, const std::string& host) {
        for (const auto& views : groupByProcessor(hardware.devices)) {
            if (host_of(hardware.devices[views.front()]) == host) {
                column->addWidget(makeProcessorCard(hardware.devices, views, *badges_));
            }
        }
    };
    clearLayout(cards_);
    addProcessors(cards_, {});
    for (const Unavailable& framework : hardware.unavailable) {
        cards_->addWidget(makeUnavailableCard(framework));
    }
    if (!runner_.hardwareComplete()) {
        cards_->addWidget(makeLabel(Tr::tr("Looking for devices…"), "muted"));
    }
    clearLayout(hostCards_);
    Hosts& hosts = Hosts::of(runner_);
    for (const Hosts::Host& host : hosts.all()) {
        hostCards_->addWidget(makeHostHeader(hosts, host.name));
        addProcessors(hostCards_, host.name);
        for (const Unavailable& framework : host.hardware.unavailable) {
            hostCards_->addWidget(makeUnavailableCard(framework));
        }
    }
    for (QAbstractButton* badge : badges_->buttons()) {
        if (badge->objectName() == chosen || badges_->checkedButton() == nullptr) {
            badge->setChecked(true);
        }
    }
    listDetails();
}

void DevicesPage::listDetails() {
    const auto index = static_cast<std::size_t>(badges_->checkedId());
    if (index >= runner_.hardware().devices.size()) {
        return;
    }
    const Hardware& hardware = runner_.hardware().devices[index];
    title_->setText(tabs_->currentIndex() == peaksTab      ? Tr::tr("What each device can do at best")
                    : tabs_->currentIndex() == opTuningTab ? Tr::tr("The fastest way to run each op")
                    : tabs_->currentIndex() == propertiesTab
                        ? Tr::tr("%1 on %2").arg(frameworkName(hardware.id()), toQt(hardware.name))
                        : Tr::tr("Ops on each device"));
    properties_->setRows(propertyRows(hardware));
}

} // namespace lathe::ui
