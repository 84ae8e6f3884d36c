#include "coll/checkpoint.hpp"

#include "coll/selection/module.hpp"

namespace methane::coll {
namespace {

// Every module is called, whatever the earlier ones answer.
std::string run_hooks(Module::Hook Module::Checkpoints::*hook, std::string_view name) {
    std::string failure;
    for (const Module& module : modules()) {
        const Module::Hook& function = module.checkpoints.*hook;
        const int code = function ? function() : 0;
        if (code != 0 && failure.empty())
            failure = fmt::format("the {} hook of the collective module \"{}\" returned {}", name,
                                  module.name, code);
    }
    return failure;
}

}  // namespace

std::string module_without_checkpoints() {
    for (const Module& module : modules()) {
        if (!module.checkpoints.are_supported)
            return fmt::format("the collective module \"{}\" does not support checkpoints", module.name);
    }
    return {};
}

void interrupt_modules() {
    for (const Module& module : modules()) {
        if (module.checkpoints.on_interrupt) module.checkpoints.on_interrupt();
    }
}

std::string checkpoint_modules() { return run_hooks(&Module::Checkpoints::on_checkpoint, "checkpoint"); }
std::string continue_modules() { return run_hooks(&Module::Checkpoints::on_continue, "continue"); }
std::string restart_modules() { return run_hooks(&Module::Checkpoints::on_restart, "restart"); }

}  // namespace methane::coll
