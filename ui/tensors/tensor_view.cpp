#include "tensor_view.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "axis_bar.hpp"
#include "cell_table.hpp"
#include "footer.hpp"
#include "plot.hpp"
#include "slice.hpp"
#include "tensor_menu.hpp"

#include <lathe/base/files.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <QBuffer>
#include <QComboBox>
#include <QPainter>
#include <QPushButton>
#include <QStackedWidget>

namespace lathe::ui {
namespace {

/// Fades what lies under it.
class Veil : public QWidget {
public:
    explicit Veil(QWidget* parent) : QWidget(parent) { setAttribute(Qt::WA_TransparentForMouseEvents); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setOpacity(0.6);
        painter.fillRect(rect(), colour(Tone::panel));
    }
};

int interest(const Evidence& tensor) {
    return (tensor.value ? 8 : 0) + (tensor.wrong ? 4 : 0) + (tensor.reference ? 2 : 0) + (tensor.written ? 1 : 0);
}

View usualView(const TensorSpec& spec, bool linesVectors) {
    const Shape& shape = spec.shape;
    const std::vector<int> axes = longAxes(shape);
    if (const auto image = Arrangement::of(View::image, shape)) {
        // Four floats at the end are more often a float4 than a colour.
        const bool integers = spec.type == ElementType::u8 || spec.type == ElementType::u16;
        if (std::min(shape[image->rows], shape[image->columns]) >= 7 && (integers || shape[image->colours] == 3)) {
            return View::image;
        }
    }
    if (const auto grid = Arrangement::of(View::grid, shape)) {
        return shape[grid->rows] * shape[grid->columns] <= 16'384 ? View::grid : View::map;
    }
    return linesVectors && axes.size() == 1 ? View::line : View::map;
}

} // namespace

TensorView::TensorView(Setting setting)
    : setting_(setting), menu_(new TensorMenu(this)), picker_(makePicker(Tr::tr("Tensor"), "field")),
      measure_(makePicker(Tr::tr("Measure"), "small")), rivalPicker_(makePicker(Tr::tr("Compare with"), "small")),
      remark_(makeElidedLabel({}, "remark")), worst_(makeButton(Tr::tr("Go to worst"), "small")),
      adopt_(makeButton(Tr::tr("Use as reference"), "small")), axes_(new AxisBar), pages_(new QStackedWidget),
      maps_(new MapSet), plot_(new Plot), table_(new CellTable), veil_(new Veil(pages_)), footer_(new Footer) {
    menu_->clip->setChecked(setting == Setting::file);
    menu_->adopt->setVisible(setting == Setting::bench);
    menu_->groups->setVisible(setting == Setting::bench);
    pages_->addWidget(maps_);
    pages_->addWidget(plot_);
    pages_->addWidget(table_);
    QVBoxLayout* layout = makeColumn(this, {16, 8, 16, 8}, 5);
    layout->addLayout(makeToolbar());
    layout->addWidget(comparison_ = makeComparisonBar());
    layout->addWidget(axes_);
    layout->addWidget(pages_, 1);
    layout->addWidget(footer_);
    connectMenu();

    connect(&surveyor_, &Surveyor::changed, this, &TensorView::present);
    connect(&surveyor_, &Surveyor::progressed, footer_, &Footer::setProgress);
    connect(axes_, &AxisBar::arranged, this, [this](const Arrangement& arrangement) {
        arrangement_ = arrangement;
        seeksWorst_ = false;
        examine();
    });
    connect(maps_, &MapSet::pointed, this, &TensorView::point);
    connect(maps_, &MapSet::aspectChosen, this, [this](Aspect chosen) { menu_->aspects.at(chosen)->trigger(); });
    connect(plot_, &Plot::pointed, this, &TensorView::point);
    connect(table_, &CellTable::pointed, this, &TensorView::point);
    connect(table_, &CellTable::edited, this, &TensorView::applyEdit);
    connect(table_, &CellTable::noticed, this, &TensorView::noticed);
    connect(&writer_, &Lane::failed, this, [this](const QString& cause) { emit noticed({"export", cause}); });
    select();
}

QMenu* TensorView::menu() const {
    return menu_;
}

bool TensorView::idle() const {
    return surveyor_.idle() && maps_->idle() && plot_->idle() && table_->idle() && footer_->idle() && writer_.idle();
}

void TensorView::setTensors(std::vector<Evidence> tensors) {
    tensors_ = std::move(tensors);
    picker_->clear();
    for (const Evidence& tensor : tensors_) {
        picker_->addItem((tensor.atStart ? Tr::tr("%1 at the start").arg(toQt(tensor.name)) : toQt(tensor.name)) +
                         "  " + toQt(to_string(tensor.spec)));
    }
    const auto rank = [this](const Evidence& tensor) {
        return std::pair(tensor.name + (tensor.atStart ? "'" : "") == chosenName_, interest(tensor));
    };
    const auto best = std::max_element(tensors_.begin(), tensors_.end(),
                                       [&](const Evidence& a, const Evidence& b) { return rank(a) < rank(b); });
    picker_->setCurrentIndex(static_cast<int>(best - tensors_.begin()));
    select();
}

void TensorView::choose(const std::string& name) {
    chosenName_ = name;
    setTensors(tensors_);
}

void TensorView::reset() {
    chosenName_.clear();
    chosenView_.reset();
    chosenAspect_ = outputAspect;
    setTensors({});
}

void TensorView::setDimmed(bool dimmed) {
    dimmed_ = dimmed;
    veil_->setGeometry(0, 0, QWIDGETSIZE_MAX, QWIDGETSIZE_MAX);
    veil_->setVisible(dimmed && !study().evidence.initial);
    veil_->raise();
}

void TensorView::commitTyping() {
    table_->commitTyping();
}

const Evidence* TensorView::chosen() const {
    return tensors_.empty() ? nullptr : &tensors_.at(picker_->currentIndex());
}

Aspect TensorView::aspect() const {
    return study().has(chosenAspect_) ? chosenAspect_ : outputAspect;
}

void TensorView::select() {
    const TensorSpec spec = chosen() != nullptr ? chosen()->spec : TensorSpec();
    const View view = chosenView_ && Arrangement::of(*chosenView_, spec.shape)
                          ? *chosenView_
                          : usualView(spec, setting_ == Setting::file);
    const bool reshaped = spec.shape != shape_ || arrangement_.index.size() != spec.shape.size();
    if (reshaped || view != view_) {
        const Shape index = arrangement_.index;
        arrangement_ = Arrangement::of(view, spec.shape).value();
        arrangement_.index = reshaped ? arrangement_.index : index;
        seeksWorst_ = seeksWorst_ || reshaped;
        shape_ = spec.shape;
        view_ = view;
    }
    examine();
}

void TensorView::examine() {
    axes_->present(view_, shape_, arrangement_);
    if (const Evidence* evidence = chosen()) {
        surveyor_.examine(*evidence, Plane::of(shape_, arrangement_), menu_->chosenStyle());
    } else {
        surveyor_.showNothing(
            setting_ == Setting::bench ? Tr::tr("Tensors appear here as pictures. Press Ctrl+R to run.") : "");
    }
}

void TensorView::present() {
    const Study& now = study();
    // Otherwise a result could look right only because its mistakes lie in another slice.
    if (seeksWorst_ && now.worst && !now.plane.placeOf(*now.worst) && view_ != View::histogram) {
        turnTo(*now.worst);
        return;
    }
    const bool shown = now.has(outputAspect);
    const bool plots = shown && (view_ == View::line || view_ == View::histogram);
    const bool lists = shown && view_ == View::table;
    pages_->setCurrentWidget(plots ? plot_ : lists ? static_cast<QWidget*>(table_) : maps_);
    maps_->present(plots || lists ? Study() : now, plots || lists ? outputAspect : aspect());
    plot_->present(plots ? now : Study(), aspect(), view_);
    table_->present(lists ? now : Study(), aspect());
    footer_->present(now, aspect());
    updateControls();
    setDimmed(dimmed_);
    const std::optional<Place> place = pointed_ ? now.plane.placeOf(*pointed_) : std::nullopt;
    point(place ? now.plane.offsetAt(*place) : std::nullopt);
}

void TensorView::point(std::optional<std::size_t> offset) {
    pointed_ = offset;
    maps_->setPointed(offset);
    footer_->point(offset);
}

void TensorView::turnTo(std::size_t offset) {
    arrangement_.index = unravel(offset, shape_);
    examine();
}

void TensorView::goToWorst() {
    const std::optional<std::size_t> offset = study().notable();
    if (!offset || study().plane.shape != shape_) {
        return;
    }
    if (view_ == View::histogram) {
        menu_->views.front()->trigger();
    }
    seeksWorst_ = false;
    turnTo(*offset);
    const std::optional<Place> place = study().plane.placeOf(*offset);
    if (!place) {
        return;
    }
    if (view_ == View::table) {
        table_->reveal(*place);
    } else if (view_ == View::line) {
        plot_->frame(real(place->column), 48);
    } else {
        maps_->closeIn(*place);
    }
    point(study().plane.offsetAt(*place));
}

void TensorView::applyEdit(const HostTensor& values) {
    if (chosen() == nullptr || chosen()->name != study().evidence.name || chosen()->spec != values.spec()) {
        return;
    }
    Evidence& evidence = tensors_.at(picker_->currentIndex());
    const std::string name = evidence.name;
    chosenName_ = name + (evidence.atStart ? "'" : "");
    evidence.value = values;
    examine();
    emit edited(name, values);
}

void TensorView::savePicture(const std::filesystem::path& file) {
    writer_.post([this, file, picture = this->picture()](const auto&) -> Lane::Reply {
        QBuffer png;
        if (!picture.save(&png, "PNG")) {
            throw Error(ErrorCategory::storage, Tr::tr("the picture could not be encoded").toStdString());
        }
        write_file(file, {{png.data().constData(), static_cast<std::size_t>(png.size())}});
        return [this, file] {
            emit noticed({"export", Tr::tr("The picture was saved as %1.").arg(toQt(file.string())), false});
        };
    });
}

QImage TensorView::picture() {
    point(std::nullopt);
    QWidget* page = pages_->currentWidget();
    constexpr int margin = 12;
    QImage image((page->size() + QSize(2 * margin, 2 * margin)) * devicePixelRatioF(), QImage::Format_RGB32);
    image.setDevicePixelRatio(devicePixelRatioF());
    image.fill(colour(Tone::panel));
    page->render(&image, {margin, margin}, {}, QWidget::DrawChildren);
    return image;
}

void TensorView::saveSlice(const std::filesystem::path& file) {
    Study part = study();
    if (view_ == View::histogram) {
        // A histogram is of the whole tensor.
        part.plane = Plane::of({element_count(shape_)}, {.columns = 0, .index = {0}});
    }
    writer_.post([this, file, part, aspect = aspect(), whole = view_ == View::histogram](const auto&) -> Lane::Reply {
        const HostTensor slice = sliceOf(part, aspect);
        const HostTensor written = whole ? slice.reshaped(part.evidence.spec.shape) : slice;
        write_tensor(file, written);
        return [this, file, spec = written.spec()] {
            emit noticed(
                {"export", Tr::tr("%1 was saved as %2.").arg(toQt(to_string(spec)), toQt(file.string())), false});
        };
    });
}

} // namespace lathe::ui
