// The heat maps of an output, its reference and its error, which zoom and pan together. One is larger than the others.
#pragma once

#include "heat_map.hpp"

class QGridLayout;

namespace lathe::ui {

class MapSet : public QWidget {
    Q_OBJECT
public:
    MapSet();

    /// Fits the whole plane into the view when its size is new.
    void present(const Study& study, Aspect large);
    void setViewpoint(const Viewpoint& viewpoint);
    void setPointed(std::optional<std::size_t> offset);
    /// Zooms in on a cell of the plane, until numbers show.
    void closeIn(Place place);

    [[nodiscard]] HeatMap& map(Aspect aspect) const { return *maps_.at(aspect); }
    [[nodiscard]] bool idle() const;

signals:
    void pointed(std::optional<std::size_t> offset);
    void aspectChosen(lathe::ui::Aspect aspect);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();

    Plane plane_;
    bool compared_ = false;
    Aspect large_ = outputAspect;
    std::array<HeatMap*, aspectCount> maps_{};
    QGridLayout* grid_;
};

} // namespace lathe::ui
