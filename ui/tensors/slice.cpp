#include "slice.hpp"

#include <cstring>

namespace lathe::ui {

HostTensor sliceOf(const Study& study, Aspect aspect) {
    const Plane& plane = study.plane;
    const Shape allStrides = stridesOf(plane.shape);
    Shape shape;
    Shape strides;
    for (const std::size_t axis : plane.arrangement.freeAxes()) {
        shape.push_back(plane.shape[axis]);
        strides.push_back(allStrides[axis]);
    }
    const HostTensor& source =
        aspect == referenceAspect ? study.evidence.reference.value() : study.evidence.value.value();
    const TensorSpec spec{aspect == errorAspect ? ElementType::f64 : source.type(), shape};
    const std::size_t width = size_of(spec.type);
    if (aspect != errorAspect && strides == stridesOf(shape)) {
        return {spec, source.bytes().slice(plane.base * width, spec.bytes())};
    }
    const std::size_t length = shape.empty() ? 1 : shape.back();
    const std::size_t stride = shape.empty() ? 1 : strides.back();
    Reader reader = study.reader(aspect);
    const auto fill = [&](std::span<std::byte> to) {
        for (std::size_t done = 0; done < spec.size();) {
            const Shape index = unravel(done, shape);
            std::size_t offset = plane.base;
            for (std::size_t axis = 0; axis < index.size(); ++axis) {
                offset += index[axis] * strides[axis];
            }
            const std::size_t count = std::min(length - done % length, Reader::batchSize);
            if (aspect == errorAspect) {
                std::memcpy(&to[done * width], reader.run(offset, stride, count).values.data(), count * width);
            }
            for (std::size_t step = 0; step < count && aspect != errorAspect; ++step) {
                std::memcpy(&to[(done + step) * width], source.bytes().data() + (offset + step * stride) * width,
                            width);
            }
            done += count;
        }
    };
    return {spec, Bytes::build(spec.bytes(), fill)};
}

} // namespace lathe::ui
