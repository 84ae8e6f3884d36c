#include "tools/mpiexec/pmi_server.hpp"

#include <sys/socket.h>

#include "base/constants.hpp"

namespace methane::mpiexec {
namespace {

constexpr std::size_t most_stored_bytes = 1024 * mebibyte;

}  // namespace

PmiServer::PmiServer(int size, int universe_size, Listener& listener)
    : size_(size), universe_size_(universe_size), listener_(listener) {
    values_["PMI_process_mapping"] = fmt::format("(vector,(0,1,{}))", size);
}

Descriptor PmiServer::add_rank(int application_number) {
    constexpr std::string_view action = "make a socket for a rank";
    int ends[2];
    check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), action);
    ranks_.push_back({.channel = pmi::Channel({ends[0], action}), .application_number = application_number});
    return {ends[1], action};
}

void PmiServer::advance(Poller& poller) {
    for (int number = 0; number < std::ssize(ranks_); ++number)
        if (const auto& channel = ranks_[number].channel)
            poller.when_readable(channel->descriptor(), [this, number] { serve(number); });
}

void PmiServer::on_exit(int rank) {
    serve(rank);
    ranks_[rank].channel.reset();
    if (!first_to_exit_) first_to_exit_ = rank;
}

std::optional<int> PmiServer::rank_missed_in_fence() const {
    return ranks_in_fence_ > 0 ? first_to_exit_ : std::nullopt;
}

void PmiServer::serve(int number) {
    std::optional<pmi::Channel>& channel = ranks_[number].channel;
    if (!channel) return;
    try {
        while (const std::optional<pmi::Message> request = channel->receive()) {
            const std::string reply = answer(number, *request);
            if (!reply.empty() && !channel->send(reply)) return channel.reset();
        }
        if (channel->has_hung_up()) channel.reset();
    } catch (const Error& error) {
        channel.reset();
        listener_.on_protocol_error(number, error.what());
    }
}

std::string PmiServer::answer(int number, const pmi::Message& request) {
    if (request.find("mcmd") == "spawn") throw Error(ErrorClass::spawn, "spawning is not supported");
    Rank& rank = ranks_[number];
    const std::string_view command = request.command();
    if (command == "get") return get(request);
    if (command == "put") return put(request);
    if (command == "get_maxes") return "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024";
    if (command == "get_my_kvsname") return "cmd=my_kvsname kvsname=" + job_name_;
    if (command == "get_appnum") return fmt::format("cmd=appnum appnum={}", rank.application_number);
    if (command == "get_universe_size") return fmt::format("cmd=universe_size size={}", universe_size_);
    if (command == "init") {
        // A script may run several programs, but only one after the other.
        if (std::exchange(rank.stage, Stage::initialized) == Stage::initialized)
            throw Error(ErrorClass::other,
                        "a second program called MPI_Init before the first called MPI_Finalize");
        return fmt::format("cmd=response_to_init pmi_version=1 pmi_subversion=1 rc={} launcher={}",
                           request.number("pmi_version") == 1 ? 0 : -1, pmi::own_launcher);
    }
    if (command == "finalize") {
        rank.stage = Stage::finalized;
        return "cmd=finalize_ack";
    }
    if (command == "warn") {
        listener_.on_warning(pmi::from_hex(request.text("text")));
        return "cmd=warn_result rc=0";
    }
    if (command == "barrier_in") {
        enter_fence(rank);
    } else if (command == "abort") {
        listener_.on_abort(number, request.number("exitcode"),
                           pmi::from_hex(request.find("reason").value_or("")));
    } else {
        throw Error(ErrorClass::other, "the command \"{:.100}\" is not supported", command);
    }
    return {};
}

std::string PmiServer::put(const pmi::Message& request) {
    const std::string_view key = request.text("key"), value = request.text("value");
    const auto [entry, is_new] = values_.try_emplace(std::string(key));
    stored_bytes_ += (is_new ? key.size() : 0) + value.size() - entry->second.size();
    if (stored_bytes_ > most_stored_bytes)
        throw Error(ErrorClass::no_mem, "the job has published more than {} bytes", most_stored_bytes);
    entry->second = value;
    return "cmd=put_result rc=0 msg=success";
}

std::string PmiServer::get(const pmi::Message& request) const {
    const auto entry = values_.find(std::string(request.text("key")));
    if (entry == values_.end()) return "cmd=get_result rc=-1 msg=key_not_found value=unknown";
    return "cmd=get_result rc=0 msg=success value=" + entry->second;
}

void PmiServer::enter_fence(Rank& rank) {
    if (std::exchange(rank.in_fence, true)) throw Error(ErrorClass::other, "it entered one fence twice");
    if (++ranks_in_fence_ < size_) return;
    ranks_in_fence_ = 0;
    for (Rank& waiting : ranks_) {
        waiting.in_fence = false;
        if (waiting.channel) waiting.channel->send("cmd=barrier_out");
    }
}

}  // namespace methane::mpiexec
