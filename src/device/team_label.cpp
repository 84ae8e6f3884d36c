#include "device/team_label.hpp"

#include <fmt/core.h>

#include "base/concurrency.hpp"
#include "base/text.hpp"
#include "device/team.hpp"

namespace methane::device {
namespace {

constinit SpinLock lock;  // for the list and the names
constinit IntrusiveList<TeamLabel> labels;

}  // namespace

TeamLabel::TeamLabel(const Team& team) : team_(team) {
    const Guard guard(lock);
    labels.push(*this);
}

TeamLabel::~TeamLabel() {
    const Guard guard(lock);
    labels.remove(*this);
}

void TeamLabel::set(const char* kind, std::string_view name) {
    const Guard guard(lock);
    kind_ = kind;
    name_ = name;
}

std::optional<TeamLabel::Facts> TeamLabel::find(Context context) {
    const Guard guard(lock);
    const TeamLabel* label = labels.oldest();
    while (label && label->team_.context() != context) label = label->newer;
    if (!label) return std::nullopt;

    const Team& team = label->team_;
    Facts facts{label->name_, team.members(), team.peers()};
    if (facts.name.empty()) {
        constexpr std::uint64_t numbers = 100'000;  // enough to tell teams apart; some contexts are hashes
        const int size = team.size() + (team.is_inter() ? team.peers().size() : 0);
        facts.name = fmt::format("{}{} {} ({})", team.is_inter() ? "inter-" : "", label->kind_,
                                 (context.bits >> (Context::lane_bits + Context::stream_bits)) % numbers,
                                 counted(size, "rank"));
    } else if (!facts.name.starts_with("MPI_")) {
        facts.name = fmt::format("{} \"{}\"", label->kind_, label->name_);
    }
    return facts;
}

}  // namespace methane::device
