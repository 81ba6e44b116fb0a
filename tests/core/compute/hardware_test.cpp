#include "support/devices.hpp"
#include "support/errors.hpp"

namespace lathe {
namespace {

HardwareList workstation() {
    const Hardware card{.vendor = "NVIDIA Corporation",
                        .kind = HardwareKind::gpu,
                        .uuid = "0a1b2c3d-0000-1111-2222-333344445555",
                        .pci_address = "0000:3b:00.0"};
    HardwareList list{{{.framework = "native", .vendor = "Intel", .kind = HardwareKind::cpu}, card, card},
                      {{"other", "no driver", "Install one"}}};
    list.devices[1].framework = "opencl";
    list.devices[2].framework = "cuda";
    return list;
}

TEST(Hardware, IsFoundByIdUuidAddressAndVendor) {
    for (const char* selector :
         {"", "cuda", "CUDA:0", "GPU-0A1B2C3D-0000-1111-2222-333344445555", "0a1b2c3d000011112222333344445555",
          "0000:3b:00.0", "00000000:3B:00.0", "3b:00.0", "nvidia"}) {
        EXPECT_EQ(choose_hardware(workstation(), selector).id(), "cuda:0") << selector;
    }
    EXPECT_EQ(choose_hardware(workstation(), "3b:00.0", {"opencl"}).id(), "opencl:0");
    EXPECT_EQ(choose_hardware(workstation(), "intel").id(), "native:0");
    EXPECT_TRUE(same_processor(workstation().devices[1], workstation().devices[2]));
    EXPECT_FALSE(same_processor(workstation().devices[0], workstation().devices[2]));
}

TEST(Hardware, SaysWhyNoneFits) {
    EXPECT_REFUSED(choose_hardware(workstation(), "cuda:1"), "this machine has native:0, opencl:0, cuda:0");
    EXPECT_REFUSED(choose_hardware(workstation(), "other"), "no driver. Install one");
    EXPECT_REFUSED(choose_hardware(workstation(), "native", {"cuda"}), "native:0 cannot run this source");
    EXPECT_REFUSED(choose_hardware({{}, workstation().unavailable}, ""), "there is no device: no driver. Install one");
}

TEST(Hardware, TheEmulatorOpensOneProcessor) {
    const Framework emulator = Framework::load("emulator");
    const std::vector<Hardware> twice(2, emulator.hardware().at(0));
    EXPECT_REFUSED(emulator.open(twice), "cannot open one context over 2 processors");
}

using RealHardware = test::DeviceTest;

TEST_P(RealHardware, DescribesItself) {
    EXPECT_FALSE(hardware().name.empty() || hardware().vendor.empty());
    EXPECT_GT(hardware().compute_units, 0U);
    EXPECT_GT(hardware().memory_bytes, 1U << 20U);
    EXPECT_GT(hardware().properties.size(), 10U);
    EXPECT_EQ(Backend::open(hardware().id()).device(), backend().device());
    if (GetParam() == "cuda") {
        EXPECT_EQ(find_hardware(hardware().uuid).id(), hardware().id());
        EXPECT_EQ(find_hardware(hardware().pci_address).id(), hardware().id());
        const auto twin = test::hardware_of_kind("opencl_gpu");
        EXPECT_TRUE(!twin || same_processor(*twin, hardware()));
    }
}

LATHE_ON_ALL_DEVICES(RealHardware);

} // namespace
} // namespace lathe
