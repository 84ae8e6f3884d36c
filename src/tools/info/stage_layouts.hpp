// A row says which collectives its stages are. This adds where each runs, and on how many bytes.
#pragma once

#include <array>

#include "coll/algorithm.hpp"

namespace methane::info {

enum class Place { same_ranks, node, later_node, across };

std::string_view name_of(Place place);

// In terms of the call's bytes, or of one segment's if the row is pipelined.
enum class Size {
    same,
    times_ranks,
    times_members,
    times_mean_members,
    times_nodes,
    over_ranks,
    over_members,
    over_ways,
    one_byte
};

struct StageLayout {
    Place place = Place::same_ranks;
    Size size = Size::same;
};

// In the order of the row's stages. Unless it is listed here, a stage has the call's ranks and bytes.
std::array<StageLayout, coll::most_stages> layouts_of(coll::Collective collective,
                                                      const coll::Algorithm& algorithm);

}  // namespace methane::info
