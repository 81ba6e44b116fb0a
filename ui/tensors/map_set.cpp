#include "map_set.hpp"

#include "../look/theme.hpp"

#include <QGridLayout>

namespace lathe::ui {

MapSet::MapSet() : grid_(new QGridLayout(this)) {
    for (const Aspect aspect : allAspects) {
        auto* heatMap = maps_.at(aspect) = new HeatMap(aspect);
        connect(heatMap, &HeatMap::clicked, this, [this, aspect] { emit aspectChosen(aspect); });
        connect(heatMap, &HeatMap::viewpointMoved, this, &MapSet::setViewpoint);
        connect(heatMap, &HeatMap::pointed, this, &MapSet::pointed);
    }
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(14);
    grid_->setVerticalSpacing(2);
    arrange();
}

void MapSet::present(const Study& study, Aspect large) {
    const bool resized = study.plane.rows() != plane_.rows() || study.plane.columns() != plane_.columns();
    plane_ = study.plane;
    if (resized || compared_ != study.has(referenceAspect) || large_ != large) {
        compared_ = study.has(referenceAspect);
        large_ = large;
        arrange();
    }
    for (HeatMap* heatMap : maps_) {
        heatMap->setStudy(study, resized);
    }
}

void MapSet::arrange() {
    // Two small ones stand in a row with the large one, or under it, where that costs it none of its size. Otherwise
    // they stack beside it.
    constexpr int largeShare = 3;
    constexpr int smallShare = 2;
    const double natural = (height() - scaled(47)) * plane_.aspect();
    const bool inRow = compared_ && natural * (largeShare + 2 * smallShare) <= largeShare * width();
    const bool under = compared_ && natural * largeShare >= (largeShare + smallShare) * width();
    int place = 0;
    for (const Aspect aspect : allAspects) {
        grid_->removeWidget(&map(aspect));
        grid_->setColumnStretch(aspect, !inRow ? 0 : aspect == large_ ? largeShare : smallShare);
        if (inRow) {
            grid_->addWidget(&map(aspect), 0, aspect, 2, 1);
        } else if (aspect == large_) {
            grid_->addWidget(&map(aspect), 0, 0, under ? 1 : 2, under ? 2 : 1);
        } else {
            grid_->addWidget(&map(aspect), under ? 1 : place, under ? place : 1);
            ++place;
        }
        map(aspect).setVisible(compared_ || aspect == large_);
    }
    grid_->setRowStretch(0, under ? largeShare : smallShare);
    grid_->setRowStretch(1, smallShare);
    if (!inRow) {
        grid_->setColumnStretch(0, under ? 1 : 2);
        grid_->setColumnStretch(1, compared_ ? 1 : 0);
    }
    grid_->activate();
}

void MapSet::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    arrange();
}

void MapSet::setViewpoint(const Viewpoint& viewpoint) {
    for (HeatMap* heatMap : maps_) {
        heatMap->setViewpoint(viewpoint);
    }
}

void MapSet::setPointed(std::optional<std::size_t> offset) {
    for (HeatMap* heatMap : maps_) {
        heatMap->setPointed(offset);
    }
}

void MapSet::closeIn(Place place) {
    setViewpoint({{(real(place.column) + 0.5) / real(plane_.columns()), (real(place.row) + 0.5) / real(plane_.rows())},
                  map(large_).zoomForCells(scaled(60))});
}

bool MapSet::idle() const {
    return std::all_of(maps_.begin(), maps_.end(), [](const HeatMap* heatMap) { return heatMap->idle(); });
}

} // namespace lathe::ui
