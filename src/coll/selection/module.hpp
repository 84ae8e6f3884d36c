#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "coll/algorithm.hpp"
#include "coll/selection/rule.hpp"

namespace methane::coll {

// A named set of rows, with the rules by which it uses them. What a module keeps for a communicator is a
// ModuleState, made by its first call there and destroyed with the communicator. So a bid prepares nothing,
// and a loser has nothing to free.
struct Module {
    bool supports(ThreadLevel level) const { return least_threads <= level && level <= most_threads; }

    std::string_view name, summary;
    std::string_view version = "1";
    ThreadLevel least_threads = ThreadLevel::single, most_threads = ThreadLevel::multiple;
    bool skips_empty = true;  // whether a bcast or a reduction of nothing may return at once
    bool runs_user_code = false;
    std::vector<Table> tables = {};
    std::vector<Rule> rules = {};
    // From 0 to 100, given the ranks, nodes and facts of a team; or it declines. The rules of higher bidders
    // go first. The rows of a module that declines can still be asked for by name.
    std::function<std::optional<int>(const Shape& ranks)> bid = {};
    std::function<void()> open = {}, close = {};

    // A hook returns 0 if all went well. What the built-in modules keep is saved with the device.
    using Hook = std::function<int()>;
    struct Checkpoints {
        bool are_supported = true;
        std::function<void()> on_interrupt = {};
        Hook on_checkpoint = {}, on_continue = {}, on_restart = {};
    } checkpoints = {};
};

// The first is basic. The list does not change between open() and close().
const std::deque<Module>& modules();
// Throws if the module's name, or that of one of its rows, is taken.
void add_module(Module module);

const Module& module_of(const Algorithm& algorithm);

}  // namespace methane::coll
