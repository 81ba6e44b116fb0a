#include "storage_panel.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/units.hpp>
#include <lathe/compute/program_cache.hpp>
#include <lathe/experiment/run_store.hpp>

#include <QDesktopServices>
#include <QDirIterator>
#include <QPushButton>
#include <QToolButton>
#include <QUrl>

namespace lathe::ui {
namespace {

std::uintmax_t bytesUnder(const std::filesystem::path& folder) {
    std::uintmax_t bytes = 0;
    for (QDirIterator files(toQt(folder.string()), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
         files.hasNext();) {
        bytes += files.nextFileInfo().size();
    }
    return bytes;
}

} // namespace

StoragePanel::StoragePanel() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(10);
    grid_->setVerticalSpacing(8);
    grid_->setColumnStretch(0, 1);
    addPlace(Tr::tr("Compiled programs"), Tr::tr("They are compiled again when they are needed."),
             cache_directory() / "programs", ProgramCache::default_quota);
    addPlace(Tr::tr("Tensors of stored runs"), Tr::tr("The runs keep their verdicts, times and sources."),
             data_directory() / "tensors", BlobStore::default_quota);
    addPlace(Tr::tr("All data: runs, tunings, benchmarks, lessons and drafts"), {}, data_directory(), std::nullopt);
}

void StoragePanel::addPlace(const QString& name, const QString& about, const std::filesystem::path& folder,
                            std::optional<std::uintmax_t> quota) {
    const int row = static_cast<int>(places_.size());
    const QString path = toQt(folder.string());
    QLabel* where = makeElidedLabel(path, "remark");
    where->setToolTip(plainToolTip(path));
    QVBoxLayout* words = makeColumn();
    words->addWidget(makeElidedLabel(name));
    words->addWidget(where);
    grid_->addLayout(words, row, 0);

    QLabel* size = places_.emplace_back(Place{folder, makeLabel()}).size;
    size->setObjectName("size of " + toQt(folder.filename().string()));
    grid_->addWidget(size, row, 1, Qt::AlignRight);
    if (quota) {
        grid_->addWidget(makeLabel(Tr::tr("of %1").arg(toQt(format_bytes(*quota))), "muted"), row, 2);
        QPushButton* clear = makeButton(Tr::tr("Clear"), "small");
        clear->setObjectName("clear " + toQt(folder.filename().string()));
        clear->setAccessibleName(Tr::tr("Clear: %1").arg(name));
        clear->setToolTip(about);
        grid_->addWidget(clear, row, 3);
        connect(clear, &QPushButton::clicked, this, [this, folder] {
            lane_.post([folder](const auto&) {
                trim_directory(folder, 0);
                return Lane::Reply();
            });
            measure();
        });
    }
    QToolButton* open = makeIconButton("folder", Tr::tr("Open the folder"));
    grid_->addWidget(open, row, 4);
    connect(open, &QToolButton::clicked, this, [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(path)); });
}

void StoragePanel::showEvent(QShowEvent* /*event*/) {
    measure();
}

void StoragePanel::measure() {
    for (const Place& place : places_) {
        lane_.post([place](const auto&) -> Lane::Reply {
            return [place, bytes = bytesUnder(place.folder)] { place.size->setText(toQt(format_bytes(bytes))); };
        });
    }
}

} // namespace lathe::ui
