#include "samples.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>

#include <fmt/format.h>

#include <clocale>
#include <map>
#include <sstream>

namespace lathe {
namespace {

namespace fs = std::filesystem;

TEST(Exchange, NumPySafetensorsAndPillowAgreeBothWays) {
    const fs::path peers = install_directory() / "peers";
    const ProgramOutput installed = run_program({"bash", test::test_file("core/formats/peers"), peers});
    if (!installed.status.succeeded()) {
        GTEST_SKIP() << "NumPy, safetensors and Pillow could not be installed: " << installed.text;
    }
    const ScratchDirectory folder;
    const auto python = [&](const std::string& verb) {
        return run_program({peers / "bin/python", test::test_file("core/formats/exchange.py"), verb, folder.path()});
    };
    const ProgramOutput written = python("write");
    ASSERT_TRUE(written.status.succeeded()) << written.text;

    const fs::path ours = folder.path() / "ours";
    std::istringstream cases{test::text_of(folder.path() / "cases.txt")};
    std::map<fs::path, TensorFile> files;
    std::vector<NamedTensor> all;
    for (std::string address, spec, elements;
         std::getline(cases, address, '\t') && std::getline(cases, spec, '\t') && std::getline(cases, elements);) {
        TensorAddress parts = TensorAddress::parse(folder.path() / address);
        const TensorFile& file = files.try_emplace(parts.file, parts.file, parts.take_options({})).first->second;
        const HostTensor tensor = file.read(parts.name);
        EXPECT_EQ(to_string(file.entries()[file.find(parts.name)].spec), spec) << address;
        EXPECT_EQ(to_string(tensor.spec()), spec) << address;
        const auto* const bytes = reinterpret_cast<const unsigned char*>(tensor.bytes().data());
        EXPECT_EQ(fmt::format("{:02x}", fmt::join(bytes, bytes + tensor.bytes().size(), "")), elements) << address;

        const std::string name = std::to_string(all.size());
        all.push_back({name, tensor});
        write_tensor(ours / (name + ".npy"), tensor);
        const TensorFormat& format = file.format();
        if (format.writable && (format.kind == TensorFormat::Kind::image || format.kind == TensorFormat::Kind::table)) {
            write_tensor(ours / fmt::format("{}.own{}", name, format.extensions[0]), tensor);
        }
    }
    ASSERT_GT(all.size(), 1400U);
    write_tensors(ours / "all.npz", all);
    write_tensors(ours / "all.safetensors", all);
    EXPECT_EQ(python("check").text, fmt::format("{} tensors agree\n", all.size()));
}

TEST(Exchange, AGermanLocaleChangesNothing) {
    const ScratchDirectory folder;
    const ProgramOutput made = run_program({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder.path() / "de_DE"});
    if (!made.status.succeeded()) {
        GTEST_SKIP() << "the German locale could not be made: " << made.text;
    }
    setenv("LOCPATH", folder.path().c_str(), 1);
    ASSERT_NE(std::setlocale(LC_ALL, "de_DE"), nullptr);
    unsetenv("LOCPATH");
    EXPECT_EQ(std::to_string(1.5), "1,500000");

    const std::vector<double> values{1.5, -1234.25, 1e-7, 0};
    EXPECT_EQ(test::values_of(parse_table("1.5\t-1,234.25\n1e-7\t1.5e-400")), values);
    EXPECT_EQ(test::values_of(parse_table("1,5;-1.234,25\n1,0E-07;0")), values);
    const HostTensor tensor = HostTensor::from<double>({2, 2}, values);
    EXPECT_EQ(test::encoded("a.csv", tensor), "1.5,-1234.25\n1e-07,0.0\n");
    const HostTensor wide = test::any_tensor({ElementType::u8, {1, 2000}}, 1);
    for (const char* name : {"a.npy", "a.npz", "a.safetensors", "a.png", "a.tif"}) {
        EXPECT_EQ(test::decoded(name, test::encoded(name, wide)).spec(), wide.spec()) << name;
    }
    ReadOptions options;
    options.set("empty", "0.5");
    EXPECT_EQ(options.empty, 0.5);
    std::setlocale(LC_ALL, "C");
}

} // namespace
} // namespace lathe
