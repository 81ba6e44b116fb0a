#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/profiler/recorder.hpp>

#include <algorithm>

namespace lathe {
namespace {

std::vector<float> values_of(const SharedTensor& tensor) {
    const auto host = tensor.read<float>();
    return {host.begin(), host.end()};
}

TEST(SharedTensor, RefusesMisuse) {
    SharedTensor blank(ElementType::f32, {2});
    EXPECT_REFUSED(blank.read<float>(), "before anything has written it");
    EXPECT_REFUSED(blank.read_write<float>(), "before anything has written it");
    EXPECT_REFUSED(SharedTensor::from<float>({3}, {1, 2}), "holds 3 elements, but 2");
    auto tensor = SharedTensor::from<float>({2}, {1, 2});
    EXPECT_REFUSED(tensor.read<double>(), "cannot be accessed as f64");
    {
        const auto first = tensor.read<float>();
        const auto second = tensor.read<float>();
        EXPECT_REFUSED(tensor.write_only<float>(), "is being read");
        EXPECT_REFUSED(tensor.resize({1}), "is being read");
    }
    const auto writer = tensor.read_write<float>();
    EXPECT_REFUSED(tensor.read<float>(), "is being written");
}

TEST(SharedTensor, ReshapeKeepsDataAndResizeDiscardsIt) {
    auto tensor = SharedTensor::from<float>({2, 2}, {1, 2, 3, 4});
    tensor.reshape({4});
    EXPECT_EQ(values_of(tensor), (std::vector<float>{1, 2, 3, 4}));
    EXPECT_REFUSED(tensor.reshape({5}), "number of elements differs");
    tensor.resize({5});
    EXPECT_REFUSED(tensor.read<float>(), "before anything");
}

using TensorOnDevice = test::DeviceTest;

TEST_P(TensorOnDevice, TracksItsCurrentCopies) {
    const Device device = backend().device();
    auto tensor = SharedTensor::from<float>({3}, {1, 2, 3});
    static_cast<void>(tensor.read(device));
    EXPECT_EQ(tensor.current_devices().size(), 2U);
    device.queue().fill(tensor.write_only(device).buffer(), 7.0F);
    EXPECT_EQ(tensor.current_devices(), std::vector{device.id()});
    EXPECT_REFUSED(tensor.drop(device), "only current copy");
    EXPECT_EQ(values_of(tensor), (std::vector<float>{7, 7, 7}));
    tensor.drop(device);
    EXPECT_FALSE(tensor.is_current_on(device));
}

TEST_P(TensorOnDevice, AWriteThatThrowsDoesNotCount) {
    const Device device = backend().device();
    auto tensor = SharedTensor::from<float>({2}, {1, 2});
    const auto fail = [&] {
        const TensorGuard guard = tensor.write_only(device);
        device.queue().fill(guard.buffer(), 0.0F);
        throw Error(ErrorCategory::plugin, "refused");
    };
    EXPECT_REFUSED(fail(), "refused");
    EXPECT_FALSE(tensor.is_current_on(device));
    EXPECT_EQ(values_of(tensor), (std::vector<float>{1, 2}));
}

TEST_P(TensorOnDevice, MovesBetweenTwoContextsAndIsRecorded) {
    const Device first = backend().device();
    const Device second = backend().framework().open({&hardware(), 1});
    SharedTensor tensor(ElementType::f32, {9'000'011}); // More than one piece of staging.
    tensor.set_name("t");
    first.queue().fill(tensor.write_only(first).buffer(), 3.0F);
    Recorder recorder;
    static_cast<void>(tensor.read_write(second));
    const std::vector<TraceEvent> events = recorder.stop().events;
    EXPECT_EQ(std::count_if(events.begin(), events.end(),
                            [&](const TraceEvent& event) {
                                return event.activity == Activity::transfer && event.bytes == tensor.spec().bytes() &&
                                       event.detail.starts_with("t, read by");
                            }),
              1);
    const std::vector<float> values = values_of(tensor);
    EXPECT_EQ(std::count(values.begin(), values.end(), 3.0F), 9'000'011);
}

LATHE_ON_DEVICES(TensorOnDevice, "pocl", "cuda", "opencl_gpu");

} // namespace
} // namespace lathe
