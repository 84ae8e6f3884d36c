#include <fmt/format.h>

#include <algorithm>

#include "base/checking.hpp"
#include "base/settings.hpp"
#include "coll/agreement/auditor.hpp"
#include "coll/collectives.hpp"
#include "coll/selection/policy.hpp"
#include "pmi/client.hpp"

namespace methane::coll {
namespace {

constexpr std::string_view fingerprint_key = "collectives";

std::string settings_in_force() {
    std::vector<std::string> changed;
    for (const Setting* setting : settings().all()) {
        const bool matters = setting->name().starts_with("METHANE_COLL_") ||
                             setting == &settings().tuning_file || setting == &settings().check;
        if (matters && !setting->is_default()) changed.push_back(setting->name() + "=" + setting->text());
    }
    return changed.empty() ? "the defaults" : fmt::format("{}", fmt::join(changed, " "));
}

}  // namespace

void open(ThreadLevel level) {
    is_checking = *settings().check;
    device::set_audit(Auditor::audit);
    Policy::load(level);
    for (const Module& module : modules()) {
        if (module.open) module.open();
    }
    // It rides on the fence with which the device starts.
    pmi::Client& launcher = pmi::client();
    if (launcher.rank() == 0 && launcher.size() > 1)
        launcher.put(fingerprint_key, Policy::of_process().fingerprint() + " " + settings_in_force());
}

void check_agreement() {
    pmi::Client& launcher = pmi::client();
    if (launcher.rank() == 0) return;
    const std::string theirs = launcher.get(0, fingerprint_key);
    const std::size_t space = theirs.find(' ');
    if (theirs.substr(0, space) == Policy::of_process().fingerprint()) return;
    throw Error(
        ErrorClass::not_same,
        "ranks would choose different collective algorithms: this one has {}, and rank 0 has {}; give "
        "every rank the same settings, plug-ins and contents of the tuning file",
        settings_in_force(), theirs.substr(space + 1));
}

ThreadLevel highest_thread_level(ThreadLevel level) {
    ThreadLevel highest = ThreadLevel::multiple;
    for (const Module& module : modules()) {
        if (module.supports(level)) highest = std::min(highest, module.most_threads);
    }
    return highest;
}

void close() {
    Auditor::remove_all();
    for (const Module& module : modules()) {
        if (module.close) module.close();
    }
    pool.clear();
}

}  // namespace methane::coll
