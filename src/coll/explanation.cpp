#include "coll/explanation.hpp"

#include <fmt/format.h>

#include "device/explanation.hpp"

namespace methane::coll {

void explain(device::Explanation& explanation, const device::Team& team, Form form, const CallSummary& call) {
    std::vector<std::string> arguments;
    if (call.root == root_here || call.root == proc_null) {
        arguments.emplace_back(call.root == root_here ? "MPI_ROOT" : "root MPI_PROC_NULL");
    } else if (call.root != CallSummary::no_root) {
        arguments.push_back(fmt::format("root {}", call.root));
    }
    if (call.op) arguments.emplace_back(call.op->is_user_defined() ? "a user's op" : call.op->name());
    if (call.bytes >= 0) arguments.push_back(fmt::format("{} bytes", call.bytes));
    const std::string name = fmt::format("{}{}{}", form == Form::nonblocking ? "i" : "",
                                         name_of(call.collective), form == Form::persistent ? "_init" : "");
    explanation.collective(team, name, fmt::to_string(fmt::join(arguments, ", ")));
}

}  // namespace methane::coll
