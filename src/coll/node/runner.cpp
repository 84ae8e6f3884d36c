#include "coll/node/runner.hpp"

#include "coll/selection/policy.hpp"

namespace methane::coll::node {
namespace {

const CollectiveSettings& settings_of(const View& view) { return view.subteam().policy().values(); }

Task wait_for_all(View view, Transfers messages) { co_await view.wait_all(messages); }

}  // namespace

Tenancy& Tenancy::of(const View& view) {
    std::unique_ptr<ModuleState>& state = view.state(StateSlot::shared_memory);
    if (!state) state = std::make_unique<Tenancy>(view);
    return static_cast<Tenancy&>(*state);
}

Tenancy::Tenancy(const View& view) : calls_until_asking_(*settings_of(view).shm_delay) {}

// Asking is a bcast, which pays at once for a call of many bytes or ranks.
bool Tenancy::is_time_to_ask(const Shape& shape) {
    constexpr Count bytes_worth_a_call = 4 * kibibyte, ranks_worth_a_call = 16;
    calls_until_asking_ -= 1 + shape.bytes / bytes_worth_a_call + shape.ranks / ranks_worth_a_call;
    return calls_until_asking_ < 0;
}

Task Tenancy::ask_for_board(View view) {
    constexpr Count most_doublings = 10;
    const CollectiveSettings& settings = settings_of(view);
    const Geometry geometry{view.size(), *settings.shm_pool / pool_chunk * pool_chunk};
    Grant grant;
    if (view.rank() == 0)
        grant = lend_board(*view.call().team(), geometry, view.call().form() == Form::persistent);
    const Bcast announcement{bytes_at(&grant, sizeof grant), 0};
    co_await by_messages(view, announcement);
    if (grant) {
        board_.emplace(view, grant, geometry, static_cast<int>(*settings.shm_segments));
    } else {
        calls_until_asking_ = Count{4} << std::min(++refusals_, most_doublings);
    }
}

Task wait_for(const View& view, Transfers& messages) {
    return messages.empty() ? Task() : wait_for_all(view, std::move(messages));
}

Error wrong_length(int sender, Count sent, Count expected) {
    return Error(sent > expected ? ErrorClass::truncate : ErrorClass::count,
                 "rank {} of this node sent {} bytes where this rank has room for {}", sender, sent,
                 expected);
}

void report_length(Call& call, int sender, Count sent, Count expected) {
    call.fail(wrong_length(sender, sent, expected));
}

}  // namespace methane::coll::node
