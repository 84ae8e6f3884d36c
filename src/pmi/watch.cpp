#include "pmi/watch.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <chrono>

#include "base/host.hpp"
#include "base/log.hpp"
#include "base/setting.hpp"
#include "base/signals_blocked.hpp"
#include "pmi/escapes.hpp"
#include "pmi/traces.hpp"

namespace methane::pmi {
namespace {

using namespace std::chrono_literals;

// A rank may die as soon as MPI_Init returns, so that waits for the links; but a firewall may forbid them.
constexpr auto time_to_link = 500ms;
// A launcher that is ending the job kills its ranks one by one, and those deaths are no news.
constexpr int grace_milliseconds = 500;
constexpr std::size_t most_links = 64;

struct Neighbours {
    std::optional<int> on_host, next_host;
};

// Both rings run in the order of the ranks and of the nodes' numbers, and close at their ends.
Neighbours neighbours_of(int rank, int size, const Placement& placement) {
    const int own_node = placement.node_of(rank);
    const auto steps_to = [](int from, int to) { return static_cast<unsigned>(to - from); };
    Neighbours next;
    bool is_first_on_host = true;
    for (int other = 0; other < size; ++other) {
        const int node = placement.node_of(other);
        if (node != own_node) {
            if (!next.next_host ||
                steps_to(own_node, node) < steps_to(own_node, placement.node_of(*next.next_host)))
                next.next_host = other;
        } else if (other != rank) {
            is_first_on_host &= other > rank;
            if (!next.on_host || steps_to(rank, other) < steps_to(rank, *next.on_host)) next.on_host = other;
        }
    }
    if (!is_first_on_host) next.next_host.reset();
    return next;
}

// Open MPI's launcher ends the ranks that it can reach, and then waits for the lost host for as long as TCP
// retries. Its processes serve this job alone, so a detached child ends this host's if it is still there
// later.
void end_launcher_if_it_hangs(const Client& launcher) {
    constexpr int patience_milliseconds = 2000;
    if (!launcher.job_name().starts_with("prterun-")) return;
    const int process = static_cast<int>(syscall(SYS_pidfd_open, launcher.launcher_pid(), 0));
    if (process < 0 || _Fork() != 0) return;
    setsid();
    pollfd has_exited{dup2(process, 0), POLLIN, 0};
    closefrom(1);
    // It takes a second request as an order to wait no longer.
    for (const int signal : {SIGTERM, SIGTERM, SIGKILL})
        if (poll(&has_exited, 1, patience_milliseconds) == 0)
            syscall(SYS_pidfd_send_signal, has_exited.fd, signal, nullptr, 0);
    _exit(0);
}

}  // namespace

Watch::Watch(Client& launcher, const Placement& placement, std::string key, int timeout_seconds)
    : launcher_(launcher), key_(std::move(key)), timeout_seconds_(timeout_seconds) {
    if (timeout_seconds_ == 0) return;
    const Neighbours next = neighbours_of(launcher.rank(), launcher.size(), placement);
    next_host_ = next.next_host;
    if (launcher_leaves_survivors()) next_on_host_ = next.on_host;
    links_missing_ = (next_host_ ? 2 : 0) + (next_on_host_ ? 2 : 0);
    if (links_missing_ == 0) return;

    name_ = escaped(fmt::format("rank {} on {}", launcher.rank(), host_name()));
    password_ = new_job_name();
    answer_ = new_job_name();
    if (next_host_) doors_ = open_network_doors();
    std::string card = fmt::format("name={} password={} answer={} network={}", name_, password_, answer_,
                                   addresses_of(doors_));
    if (next_on_host_) card += " local=" + to_hex(doors_.emplace_back(open_local_door()).address);
    launcher.put(key_, card);
}

Watch::~Watch() {
    if (!thread_.joinable()) return;
    eventfd_write(stop_.get(), 1);
    thread_.join();
    for (const Link& link : links_) link.channel.send("cmd=goodbye");
}

void Watch::start() {
    if (links_missing_ == 0) return;
    if (next_on_host_) call(*next_on_host_, "local");
    if (next_host_) call(*next_host_, "network");
    stop_ = {eventfd(0, EFD_CLOEXEC), "create an event"};
    const std::future<void> linked = all_linked_.get_future();
    {
        const SignalsBlocked blocked;
        thread_ = std::thread(&Watch::run, this);
    }
    if (linked.wait_for(time_to_link) == std::future_status::timeout && verbose())
        log_line("a neighbouring rank does not answer yet; until it does, its loss may go unnoticed");
}

void Watch::call(int rank, std::string_view kind_of_door) {
    const Message card(launcher_.get(rank, key_));
    for (const std::string_view address : split_list(card.text(kind_of_door), ','))
        if (Descriptor socket = knock(from_hex(address)))
            links_.push_back({Channel(std::move(socket)), Link::Stage::knocking, rank,
                              std::string(card.text("password")), std::string(card.text("answer")),
                              unescaped(card.text("name"))});
}

void Watch::run() {
    pthread_setname_np(pthread_self(), "methane-watch");
    for (;;) {
        std::vector<pollfd> events = {{stop_.get(), POLLIN, 0}};
        for (const Link& link : links_) {
            const short awaited = link.stage == Link::Stage::knocking ? POLLOUT : POLLIN;
            events.push_back({link.channel.descriptor(), awaited, 0});
        }
        for (const Door& door : doors_) events.push_back({door.listener.get(), POLLIN, 0});
        poll(events.data(), events.size(), -1);

        auto event = events.begin();
        if (event++->revents != 0) return;
        for (auto link = links_.begin(); link != links_.end();)
            link = event++->revents == 0 || advance(*link) ? std::next(link) : links_.erase(link);
        if (links_missing_ == 0) doors_.clear();
        for (const Door& door : doors_)
            if (event++->revents != 0) admit(door);
    }
}

void Watch::admit(const Door& door) {
    const int socket = accept4(door.listener.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return;
    links_.push_back({Channel({socket, {}}), Link::Stage::awaiting_password});
    if (links_.size() > most_links)
        links_.erase(std::ranges::find(links_, Link::Stage::awaiting_password, &Link::stage));
}

bool Watch::advance(Link& link) try {
    int error_number = 0;
    socklen_t length = sizeof error_number;
    getsockopt(link.channel.descriptor(), SOL_SOCKET, SO_ERROR, &error_number, &length);
    if (link.stage == Link::Stage::knocking) {
        link.stage = Link::Stage::awaiting_answer;
        return error_number == 0 && link.channel.send("cmd=" + link.password);
    }
    while (const std::optional<Message> message = link.channel.receive())
        if (!hear(link, *message)) return false;
    if (link.channel.has_hung_up() && link.stage == Link::Stage::watched) report_loss(link, error_number);
    return !link.channel.has_hung_up();
} catch (const Error&) {  // what a stranger sent is not even a message
    return false;
}

bool Watch::hear(Link& link, const Message& message) {
    const std::string_view word = message.command();
    if (link.stage == Link::Stage::awaiting_password) {
        link.stage = Link::Stage::awaiting_name;
        return word == password_ && link.channel.send("cmd=" + answer_);
    }
    if (link.stage == Link::Stage::awaiting_answer) {
        const bool is_spare = std::ranges::any_of(links_, [&](const Link& other) {
            return other.callee == link.callee && other.stage == Link::Stage::watched;
        });
        if (word != link.answer || is_spare || !link.channel.send("cmd=hello name=" + name_)) return false;
    } else if (word == "hello") {
        link.peer = unescaped(message.text("name"));
    } else if (word == "cut") {
        spread_news_of_cut();
        return true;
    } else {
        return false;  // goodbye
    }
    begin_watching(link);
    return true;
}

void Watch::begin_watching(Link& link) {
    link.stage = Link::Stage::watched;
    break_after_silence(link.channel.descriptor(), timeout_seconds_);
    if (--links_missing_ == 0) all_linked_.set_value();
}

void Watch::spread_news_of_cut() {
    if (std::exchange(knows_of_cut_, true)) return;
    for (const Link& link : links_)
        if (link.stage == Link::Stage::watched) link.channel.send("cmd=cut");
    end_launcher_if_it_hangs(launcher_);
}

void Watch::report_loss(const Link& link, int error_number) {
    const bool has_ended = error_number == 0 || error_number == ECONNRESET;
    if (!has_ended) spread_news_of_cut();
    pollfd stop{stop_.get(), POLLIN, 0};
    if (poll(&stop, 1, grace_milliseconds) > 0) return;
    if (has_ended) launcher_.abort(1, fmt::format("{} has ended without calling MPI_Finalize", link.peer));
    launcher_.abort(1, fmt::format("{} cannot be reached: its host has not answered for {} s "
                                   "(METHANE_LINK_TIMEOUT), so it or the link to it is down",
                                   link.peer, timeout_seconds_));
}

}  // namespace methane::pmi
