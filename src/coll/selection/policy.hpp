#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "base/collective_settings.hpp"
#include "coll/collectives.hpp"
#include "coll/selection/module.hpp"
#include "coll/selection/tuning_file.hpp"

namespace methane::coll {

// Who asks for an algorithm, strongest first.
enum class Origin { setting, hint, check, tuning_file, rule_set, crossover, module, generic };

struct Candidate {
    Rule rule;
    const Choice* choice;
    Origin origin;
    const Module* module = nullptr;  // whose rule it is
    int line = 0;                    // in the tuning file
};

// The settings, the tuning file and a communicator's hints, checked and turned into candidates.
class Policy {
public:
    // Reads the settings and the tuning file anew. Throws if they are wrong.
    static void load(ThreadLevel level);
    // That of a communicator without hints.
    static const Policy& of_process();

    // This one, with more hints on top.
    std::shared_ptr<const Policy> with(const Hints& hints) const;

    const CollectiveSettings& values() const { return values_; }
    // Those of one origin and module are in their order of precedence.
    const std::vector<Candidate>& candidates(Collective collective) const {
        return candidates_[static_cast<int>(collective)];
    }
    std::optional<int> bid(const Module& module, const Shape& ranks) const;
    // Whether its module supports the thread level.
    bool allows(const Algorithm& algorithm) const {
        return restricted_ ? allows(module_of(algorithm)) : true;
    }
    // Equal in two processes that would choose alike.
    std::string fingerprint() const;
    // Zero only without hints. Their order and letter case do not count.
    std::uint16_t hints_hash() const;

    using Tuning = std::shared_ptr<const std::vector<TunedRule>>;
    Policy(ThreadLevel level, Tuning tuning, Hints hints);

private:
    bool allows(const Module& module) const { return module.supports(level_); }
    void add(Collective collective, Rules rules, Origin origin, const Module* module = nullptr);
    void add_named(Collective collective, const Setting& setting, Origin origin);
    void add_tuned();
    void add_crossovers();

    ThreadLevel level_;
    Tuning tuning_;
    Hints hints_;
    SettingList list_;
    CollectiveSettings values_{list_};
    const Module* named_module_ = nullptr;
    bool restricted_ = false;  // some module does not support the thread level
    std::array<std::vector<Candidate>, collective_count> candidates_;
};

}  // namespace methane::coll
