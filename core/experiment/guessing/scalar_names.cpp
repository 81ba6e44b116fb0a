#include "scalar_names.hpp"

#include "words.hpp"

#include <lathe/base/text.hpp>

namespace lathe::guessing {

bool names_a_size(const std::string& name) {
    const std::string text = lower_case(name);
    return is_any(text, {"n", "m", "k", "w", "h", "d", "nx", "ny", "nz", "ni", "nj", "nk", "nnz"}) ||
           text.starts_with("n_") || names_a_pitch(name) ||
           contains_any(text, {"size", "count", "num", "len", "width", "height", "depth", "rows", "cols", "columns",
                               "dim", "elem", "total"});
}

bool names_a_pitch(const std::string& name) {
    const std::string text = lower_case(name);
    return (text.starts_with("ld") && text.size() <= 4) || contains_any(text, {"pitch", "stride"});
}

bool names_bins(const std::string& name) {
    return contains_any(lower_case(name), {"bins", "bucket", "bin_count"});
}

std::optional<int> fixed_integer(const std::string& name) {
    if (names_bins(name)) {
        return 256;
    }
    const std::string text = lower_case(name);
    if (contains_any(text, {"offset", "start", "begin", "first"}) || is_any(text, {"base", "off"})) {
        return 0;
    }
    if (contains_any(text, {"filter", "kernel", "mask", "window", "ksize", "taps"}) ||
        is_any(text, {"kw", "kh", "fw", "fh"})) {
        return 5;
    }
    if (contains_any(text, {"radius", "halo"}) || is_any(text, {"r", "rad"})) {
        return 2;
    }
    if (contains_any(text, {"chan", "batch", "heads"})) {
        return text.find("chan") != std::string::npos ? 3 : 4;
    }
    if (contains_any(text, {"iter", "steps", "repeat", "rounds"})) {
        return 64;
    }
    if (text.starts_with("inc") || contains_any(text, {"seed", "pad", "dilation", "shift"})) {
        return 1;
    }
    return std::nullopt;
}

double usual_float(const std::string& name) {
    const std::string text = lower_case(name);
    if (contains_any(text, {"eps", "tol", "soften"})) {
        return 1e-5;
    }
    if (is_any(text, {"dt", "dx", "dy", "dz", "lr"}) || contains_any(text, {"delta", "step", "rate"})) {
        return 0.01;
    }
    if (contains_any(text, {"min", "low"})) {
        return -0.5;
    }
    return contains_any(text, {"beta", "thresh", "prob", "max", "high", "decay", "momentum"}) ? 0.5 : 2.0;
}

} // namespace lathe::guessing
