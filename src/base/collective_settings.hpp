#pragma once

#include <array>
#include <deque>

#include "base/setting.hpp"

namespace methane {

// clang-format off
inline constexpr std::array<std::string_view, 22> collective_names = {
    "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall",
    "alltoallv", "alltoallw", "reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan",
    "neighbor_allgather", "neighbor_allgatherv", "neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
};
// clang-format on

// The settings that a communicator can also take as info keys, under their names in lower case.
struct CollectiveSettings {
    explicit CollectiveSettings(SettingList& list);

    SettingList& owner;
    std::deque<SettingOf<Text>> algorithms;  // in the order of collective_names
    SettingOf<Text> rules{owner,
                          "METHANE_COLL_RULES",
                          "default",
                          "A set of rules for choosing algorithms, which goes ahead of the modules' own.",
                          {"the name of a rule set"}};
    SettingOf<Text> module{owner,
                           "METHANE_COLL_MODULE",
                           "auto",
                           "The one module of collectives to use besides basic, whatever the others bid.",
                           {"auto or the name of a module"}};
    SettingOf<Text> tuned{owner,
                          "METHANE_COLL_TUNED",
                          "all",
                          "The collectives that follow the tuning file.",
                          {"all, none, or names of collectives separated by commas"}};
    SettingOf<OnOff> associative{
        owner, "METHANE_COLL_ASSOCIATIVE", "on",
        "Let reductions group operands by node. When off, results do not depend on where ranks sit."};
    SettingOf<Number> crossover_ranks{
        owner,
        "METHANE_COLL_CROSSOVER_RANKS",
        "4",
        "Up to this many ranks, the basic module's rooted collectives are linear and not logarithmic.",
        {.most = INT32_MAX}};
    SettingOf<Number> crossover_bytes{
        owner, "METHANE_COLL_CROSSOVER_BYTES", "512",
        "The longest bcast or reduce that the crossover by ranks makes linear."};
    SettingOf<Number> shm_pool{owner,
                               "METHANE_COLL_SHM_POOL",
                               "1M",
                               "The most shared memory that a rank uses for one communicator's collectives.",
                               {.least = 64 * kibibyte, .most = 16 * mebibyte}};
    SettingOf<Number> shm_segments{owner,
                                   "METHANE_COLL_SHM_SEGMENTS",
                                   "8",
                                   "How many of a rank's longest posts that pool holds at once.",
                                   {.least = 4, .most = 64}};
    SettingOf<Number> shm_delay{
        owner, "METHANE_COLL_SHM_DELAY", "4",
        "How many short collectives a communicator runs by messages before it takes shared memory."};
};

}  // namespace methane
