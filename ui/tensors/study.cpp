#include "study.hpp"

#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

#include <QStringList>

#include <cmath>

namespace lathe::ui {

QString shortNumber(double value) {
    if (!std::isfinite(value)) {
        return toQt(format_scalar(value));
    }
    return std::abs(value) < 1e6 && value == std::trunc(value) ? QString::number(value + 0.0, 'f', 0)
                                                               : toQt(format_number(value));
}

bool Study::has(Aspect aspect) const {
    return evidence.value && plane.tiles > 0 && (aspect == outputAspect || evidence.reference);
}

const Statistics& Study::figures(Aspect aspect) const {
    return aspect == outputAspect ? statistics : aspect == referenceAspect ? expected : errors;
}

std::optional<std::size_t> Study::notable() const {
    for (const auto& offset : {errors.worst, errors.extreme, statistics.worst, statistics.extreme}) {
        if (offset && statistics.exact) {
            return offset;
        }
    }
    return std::nullopt;
}

namespace {

/// The reference sets the scale of the output too, so that one wild output does not flatten the picture.
const Statistics& rangeOf(const Study& study) {
    return study.has(referenceAspect) && study.expected.finite > 0 ? study.expected : study.statistics;
}

} // namespace

Ramp Study::ramp(Aspect aspect) const {
    const Statistics& range = rangeOf(*this);
    return aspect == errorAspect ? Ramp::error
           : plane.channels > 1
               ? Ramp::grey
               : style.ramp.value_or(range.min < 0 && range.max > 0 ? Ramp::diverging : Ramp::sequential);
}

Shading Study::shading(Aspect aspect) const {
    if (aspect == errorAspect) {
        return {0, errors.largestUnmarked, style.logarithmic ? errors.knee : 0};
    }
    const Statistics& range = rangeOf(*this);
    const double knee = style.logarithmic ? range.knee : 0;
    if (plane.channels > 1 && evidence.spec.type == ElementType::u8) {
        return {0, 255, knee};
    }
    const double low = style.clips ? range.lowClip : range.min;
    const double high = style.clips ? range.highClip : range.max;
    const double reach = std::max(std::abs(low), std::abs(high));
    return ramp(aspect) == Ramp::diverging ? Shading(-reach, reach, knee) : Shading(low, high, knee);
}

Shading Study::wrongShading() const {
    const bool clips = style.clips && errors.highClip > errors.largestUnmarked;
    // With no finite error there is still a scale, so that the infinite ones reach its top.
    return {0, clips ? errors.highClip : errors.max > 0 ? errors.max : 1, style.logarithmic ? errors.knee : 0};
}

QString Study::title(Aspect aspect) const {
    if (aspect == outputAspect) {
        return evidence.written                                  ? Tr::tr("Output")
               : evidence.initial || !evidence.currentOn.empty() ? Tr::tr("Input")
                                                                 : Tr::tr("Values");
    }
    if (aspect == referenceAspect) {
        return evidence.rival.empty() ? Tr::tr("Reference") : toQt(evidence.rival);
    }
    if (style.measure == Measure::relative) {
        return evidence.rival.empty() ? Tr::tr("Relative error") : Tr::tr("Relative difference");
    }
    const QString noun = evidence.rival.empty() ? Tr::tr("Error") : Tr::tr("Difference");
    return style.measure == Measure::ulp ? Tr::tr("%1 in ULP").arg(noun) : noun;
}

QString Study::summary(Aspect aspect) const {
    if (!has(aspect)) {
        return {};
    }
    const Statistics& shown = figures(aspect);
    QStringList parts;
    if (!shown.exact) {
        parts << Tr::tr("of a sample:");
    } else if (aspect == errorAspect) {
        parts << (evidence.rival.empty() ? Tr::tr("wrong %1") : Tr::tr("past the tolerance %1"))
                     .arg(toQt(format_count(shown.marked)));
    }
    const auto add = [&](const QString& name, double value) {
        if (shown.finite > 0 && std::isfinite(value)) {
            parts << name.arg(shortNumber(value));
        }
    };
    if (aspect != errorAspect) {
        add(Tr::tr("min %1"), shown.min);
    }
    add(Tr::tr("max %1"), shown.max);
    add(Tr::tr("mean %1"), shown.mean);
    if (aspect != errorAspect) {
        add(Tr::tr("sd %1", "Standard deviation"), shown.deviation);
    }
    if (shown.zeros > 0 && shown.exact) {
        parts << (aspect == errorAspect ? Tr::tr("equal %1") : Tr::tr("zeros %1")).arg(toQt(format_count(shown.zeros)));
    }
    return parts.join("   ");
}

QString Study::exactText(Aspect aspect, std::size_t offset) const {
    Reader one = reader(aspect);
    const Reader::Batch batch = one.run(offset, 1, 1);
    if (batch.marks.front() == Mark::unwritten) {
        return Tr::tr("never written");
    }
    if (aspect == errorAspect) {
        return shortNumber(batch.values.front());
    }
    // A reference in f64 is given in the output's digits, unless that would hide how it differs.
    const HostTensor& tensor = aspect == outputAspect ? *evidence.value : *evidence.reference;
    const bool rounds = is_floating(evidence.value->type()) && is_floating(tensor.type()) && evidence.rival.empty() &&
                        style.measure != Measure::ulp && std::abs(batch.values.front()) < 1e38;
    return toQt(format_scalar(tensor.at(offset), rounds ? evidence.value->type() : tensor.type()));
}

QString Study::describe(std::size_t offset) const {
    const auto texts = [&](Aspect aspect) {
        QStringList channels;
        for (std::size_t channel = 0; channel < plane.channels; ++channel) {
            channels << exactText(aspect, offset + channel * plane.channelStride);
        }
        return channels.join(", ");
    };
    const Shape index = unravel(offset, plane.shape);
    QStringList numbers;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        numbers << (static_cast<int>(axis) == plane.arrangement.colours ? ":" : QString::number(index[axis]));
    }
    const QString value = texts(outputAspect);
    const QString element = toQt(evidence.name) + '[' + numbers.join(", ") + ']';
    const QString unwritten = Tr::tr("never written");
    QString text = value == unwritten ? Tr::tr("%1 was never written").arg(element) : element + " = " + value;
    if (has(referenceAspect)) {
        text += "   " + (evidence.rival.empty() ? Tr::tr("expected %1").arg(texts(referenceAspect))
                                                : toQt(evidence.rival) + ": " + texts(referenceAspect));
        if (const QString error = texts(errorAspect); !error.contains(unwritten)) {
            const std::array phrases{Tr::tr("off by %1"), Tr::tr("off by %1 of it"), Tr::tr("off by %1 ULP")};
            text += "   " + phrases.at(static_cast<std::size_t>(style.measure)).arg(error);
        }
    }
    if (const auto grid = style.showsGroups ? GroupGrid::of(evidence) : std::nullopt) {
        text += "   " + grid->describe(offset, plane.shape);
    }
    return text;
}

} // namespace lathe::ui
