#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>

namespace lathe {
namespace {

TEST(GuessedKernels, RunWithinTheirBuffers) {
    Engine engine;
    Project project = Project::open(test::test_file("core/experiment/kernels/idioms.cl"));
    const std::string bare = project.text;
    for (const char* kernel :
         {"saxpy",     "add",        "transpose", "gemm", "tiled",  "stencil", "convolve", "reduce",
          "histogram", "bucket",     "scatter",   "spmv", "nbody",  "gray",    "lengths",  "row_sums",
          "wide_copy", "mandelbrot", "bitonic",   "heat", "levels", "halve",   "life"}) {
        project.text = set_value(bare, {"step", 0U, "kernel"}, toml_string(kernel));
        const lathe::Run run = engine.run({.project = project});
        EXPECT_EQ(run.status, Status::unchecked) << run.message << "\n" << run.experiment_text;
        EXPECT_FALSE(needs_guess(parse_experiment(run.experiment_text, "e").steps[0].keys)) << kernel;
    }
}

TEST(GuessedKernels, HaveShapesThatAChecksOpAccepts) {
    Engine engine;
    Project project = Project::open(test::test_file("core/experiment/kernels/idioms.cl"));
    project.text = set_value(project.text, {"step", 0U, "kernel"}, "'tiled'");
    project.text = append_table(engine.run({.project = project}).experiment_text, "check",
                                {{"tensor", "'C'"}, {"equals", "'A @ B'"}});
    const lathe::Run run =
        engine.run({.project = project, .choices = {.values = {{"M", "32"}, {"N", "48"}, {"K", "80"}}}});
    EXPECT_EQ(run.status, Status::correct) << run.message;
}

} // namespace
} // namespace lathe
