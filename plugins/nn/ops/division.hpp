// The host's side of parts.h: how a kernel that holds lines in registers shares them out.
#pragma once

#include <lathe/authoring/shape_rules.hpp>
#include <lathe/compute/backend.hpp>

namespace lathe::nn {

/// What a file's kernels do with their lines.
struct LineUse {
    std::size_t tensors = 1; ///< How many an item holds its part of.
    bool scattered = false;  ///< They find their elements themselves, so with no packs and no clusters.
};

class Division {
public:
    /// Offers the knobs GROUP and PER_ITEM. Where the lines allow it, also PACKED, which moves 16 bytes at once.
    Division(const Backend& backend, ElementType type, const authoring::Lines& lines, LineUse use = {});

    /// Whether a group or a cluster holds a whole line.
    [[nodiscard]] bool is_whole() const { return pieces_ == 1; }
    [[nodiscard]] bool has_clusters() const { return cluster_ > 1; }
    [[nodiscard]] std::size_t piece_length() const { return lanes_ * per_item_; }
    /// How much of a piece one group holds.
    [[nodiscard]] std::size_t group_length() const { return piece_length() / cluster_; }

    /// With all that parts.h needs defined.
    [[nodiscard]] Program program(const Backend& backend, const std::string& file) const;
    /// Room for the four numbers of each line, or of each piece.
    [[nodiscard]] Buffer line_summaries(const Backend& backend) const;
    [[nodiscard]] Buffer piece_summaries(const Backend& backend) const;

    /// For a kernel whose parameters end in DIVISION.
    void launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const;
    /// For one whose `seats`, a number from seats_for(), take the lines in turns.
    void launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments, std::size_t seats) const;
    /// So many that each takes at most `turns` whole lines.
    [[nodiscard]] std::size_t seats_for(std::size_t turns) const;
    /// For one that combines each line's pieces, and whose parameters end in lines, lanes and pieces.
    void launch_combining(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const;

private:
    [[nodiscard]] std::size_t group_lines() const { return cluster_ > 1 ? 1 : group_ / lanes_; }

    ElementType type_;
    authoring::Lines lines_;
    std::size_t units_;
    bool is_fitted_; ///< Whether the program is built for this length. A CPU's compiler is too slow for that.
    std::size_t group_ = 0;
    std::size_t per_item_ = 0; ///< Elements that an item holds in registers.
    std::size_t pack_ = 1;     ///< Of those, how many are neighbours that it moves at once.
    std::size_t cluster_ = 1;  ///< Groups that hold a line together.
    std::size_t lanes_ = 0;    ///< Items that share a piece of a line.
    std::size_t pieces_ = 0;   ///< For each line.
};

} // namespace lathe::nn
