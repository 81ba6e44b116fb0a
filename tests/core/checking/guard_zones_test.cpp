#include "support/devices.hpp"

#include <lathe/checking/guard_zones.hpp>

namespace lathe {
namespace {

class Zones : public test::DeviceTest {
protected:
    /// Runs y[i] = x[i] or y[i] = 0 for i in [first, end), and lists what the zones noticed.
    std::vector<std::string> overruns_of(int first, int end, bool copy, ElementType type = ElementType::u8) {
        const std::string body = "{ for (int i = first; i < end; ++i) y[i] = copy ? x[i] : 0; }";
        const std::string text = backend().device().is_host()
                                     ? "extern \"C\" void f(const T* x, T* y, int first, int end, int copy)" + body
                                     : "#include <lathe/portable.h>\nKERNEL void f(GLOBAL const T* x, GLOBAL T* y, int "
                                       "first, int end, int copy)" +
                                           body;
        GuardZones zones;
        SharedTensor x = zones.make_tensor("x", {type, {93}});
        SharedTensor y = zones.make_tensor("y", {type, {93}});
        backend().queue().fill(x.write_only(backend().device()).buffer(), std::uint8_t{1});
        backend()
            .compile(text, {.defines = {{"T", type == ElementType::u8 ? "unsigned char" : "float"}}})
            .kernel("f")
            .launch(Items{1}, GroupSize{1}, read(x), write_only(y), first, end, copy ? 1 : 0);
        std::vector<std::string> found;
        for (const Overrun& overrun : zones.inspect()) {
            found.push_back(to_string(overrun));
        }
        return found;
    }
};

using Texts = std::vector<std::string>;

TEST_P(Zones, WritingEveryElementIsNoOverrun) {
    EXPECT_EQ(overruns_of(0, 93, true), Texts{});
}

TEST_P(Zones, OneBytePastAnOddEndShows) {
    EXPECT_EQ(overruns_of(0, 94, false), Texts{"wrote 1 element past the end of y, at y[93]"});
}

TEST_P(Zones, BothSidesAreCountedInElements) {
    EXPECT_EQ(overruns_of(-2, 154, false, ElementType::f32),
              (Texts{"wrote 2 elements before the start of y, nearest y[-1]",
                     "wrote 61 elements past the end of y, first y[93]"}));
}

TEST_P(Zones, CopyingOneZoneIntoAnotherShows) {
    for (const ElementType type : {ElementType::u8, ElementType::f32}) {
        EXPECT_EQ(overruns_of(100, 103, true, type), Texts{"wrote 3 elements past the end of y, first y[100]"});
    }
}

LATHE_ON_ALL_DEVICES(Zones);

} // namespace
} // namespace lathe
