#include "pmi/wire_client.hpp"

#include <sys/socket.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "base/host.hpp"
#include "base/log.hpp"
#include "base/socket_peer.hpp"
#include "pmi/doors.hpp"
#include "pmi/escapes.hpp"
#include "pmi/stage.hpp"
#include "pmi/wire.hpp"

namespace methane::pmi {
namespace {

// Slurm's stream is corrupted by a line of over 1024 bytes, so a value travels in chunks, each under a key of
// its own. A chunk's first character says whether another follows.
constexpr std::size_t bytes_per_chunk = 400;
constexpr char more_follow = '+', last_chunk = '.';
constexpr std::size_t longest_key = 40;  // with the rank and the chunk's number, under the launchers' 64
constexpr std::size_t longest_sentence = 8192;
constexpr std::size_t longest_foreign_line = 1000;
constexpr int parent_rank = -1;  // the owner of the values that came with the request to spawn this job

std::string chunk_key(int rank, std::string_view key, int chunk) {
    if (key.size() > longest_key || key.find_first_of(" =\n") != std::string_view::npos)
        throw Error(ErrorClass::intern, "the PMI key \"{}\" is not a word of up to {} characters", key,
                    longest_key);
    return fmt::format("{}.{}.{}", key, rank, chunk);
}

Dictionary chunks_of(int rank, std::string_view key, std::string_view value) {
    Dictionary chunks;
    for (int chunk = 0; chunk == 0 || !value.empty(); ++chunk) {
        const std::string_view bytes = value.substr(0, bytes_per_chunk);
        value.remove_prefix(bytes.size());
        chunks[chunk_key(rank, key, chunk)] = (value.empty() ? last_chunk : more_follow) + to_hex(bytes);
    }
    return chunks;
}

[[noreturn]] void throw_launcher_gone() {
    throw Error(ErrorClass::other, "the connection to the launcher is lost");
}

bool launcher_says_spawned() {
    const char* const flag = std::getenv("PMI_SPAWNED");
    return flag && std::string_view(flag) == "1";
}

// For a value that a job which this rank starts must not inherit.
std::string take_variable(const char* name) {
    const char* const text = std::getenv(name);
    std::string value = text ? text : "";
    if (text) unsetenv(name);
    return value;
}

class WireClient final : public Client {
public:
    WireClient(Descriptor socket, int rank, int size)
        : channel_(std::move(socket)), rank_(rank), size_(size) {
        const Message greeting = greet();
        launcher_is_ours_ = greeting.find("launcher") == own_launcher;
        parent_watches_ = !launcher_is_ours_ && stage_left_on(descriptor());
        tell_parent(Stage::initialized);
        job_name_ = request("cmd=get_my_kvsname", "my_kvsname").text("kvsname");
    }

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    std::string job_name() const override { return job_name_; }
    int descriptor() const override { return channel_.descriptor(); }
    int launcher_pid() const override { return creator_of(descriptor()).value_or(0); }

    Placement placement() override {
        if (auto given = Placement::parse(given_mapping_)) return *given;
        if (auto known = Placement::parse(look_up("PMI_process_mapping").value_or(""))) return *known;
        return placement_by_host_name();
    }

    int application_number() override {
        if (const char* const number = std::getenv(application_variable)) return std::atoi(number);
        return std::max(0, request("cmd=get_appnum", "appnum").number("appnum"));
    }

    std::optional<int> universe_size() override {
        const int size = request("cmd=get_universe_size", "universe_size").number("size");
        return size > 0 ? std::optional(size) : std::nullopt;
    }

    void put(std::string_view key, std::string_view value) override {
        for (const auto& [name, chunk] : chunks_of(rank_, key, value))
            request(fmt::format("cmd=put kvsname={} key={} value={}", job_name_, name, chunk), "put_result");
        const std::lock_guard lock(mutex_);
        own_values_[std::string(key)] = value;
    }

    std::string get(int rank, std::string_view key) override {
        if (rank == rank_) {
            const std::lock_guard lock(mutex_);
            if (const auto own = own_values_.find(key); own != own_values_.end()) return own->second;
        }
        std::string value;
        for (int chunk = 0;; ++chunk) {
            const std::string text = look_up(chunk_key(rank, key, chunk)).value_or("");
            if (text.empty() && look_up(chunk_key(rank, absence_key, 0)))
                throw Error(ErrorClass::other, "rank {} exited without calling MPI_Init", rank);
            if (text.empty()) throw Error(ErrorClass::other, "rank {} has not published \"{}\"", rank, key);
            value += from_hex(text.substr(1));
            if (text.front() == last_chunk) return value;
        }
    }

    void fence() override {
        // Another thread's request may pick up the reply, and then nothing wakes this one.
        constexpr int recheck_milliseconds = 100;
        start_fence();
        while (!fence_has_passed()) channel_.wait(recheck_milliseconds);
    }

    void start_fence() override {
        const std::lock_guard lock(mutex_);
        send("cmd=barrier_in");
        in_fence_ = true;
    }

    bool fence_has_passed() override {
        const std::lock_guard lock(mutex_);
        if (in_fence_ && receive_reply())
            throw Error(ErrorClass::other, "the launcher sent a reply that nobody asked for");
        return !in_fence_;
    }

    void spawn(const SpawnRequest& wanted) override {
        SpawnRequest request{.commands = wanted.commands, .values = {}};
        for (const auto& [key, value] : wanted.values)
            request.values.merge(chunks_of(parent_rank, key, value));
        const Message reply =
            launcher_is_ours_ ? spawn_in_own_form(request) : spawn_in_standard_form(request);
        if (reply.command() == "spawn_result" && reply.reports_success()) return;
        if (const auto reason = reply.find("reason")) throw Error(ErrorClass::spawn, "{}", from_hex(*reason));
        throw Error(ErrorClass::spawn, "the launcher refused to spawn: \"{}\"", reply.line());
    }
    bool spawns_on_this_machine() const override { return launcher_is_ours_; }
    bool was_spawned() const override { return was_spawned_; }
    std::string value_from_parent(std::string_view key) override { return get(parent_rank, key); }

    bool publish_name(std::string_view service, std::string_view port) override {
        return ask_name_service("publish_name", service, " port=" + escaped(port)).has_value();
    }
    std::optional<std::string> look_up_name(std::string_view service) override {
        const std::optional<Message> reply = ask_name_service("lookup_name", service);
        if (!reply || !reply->find("port")) return std::nullopt;
        return unescaped(reply->text("port"));
    }
    bool unpublish_name(std::string_view service) override {
        return ask_name_service("unpublish_name", service).has_value();
    }

    void warn(std::string_view sentence) override {
        if (launcher_is_ours_) {
            request("cmd=warn text=" + to_hex(sentence.substr(0, longest_sentence)), "warn_result");
        } else if (rank_ == 0) {
            log_line("{}", sentence);
        }
    }

    void finalize() override {
        request("cmd=finalize", "finalize_ack");
        tell_parent(Stage::finalized);
    }
    bool can_rejoin() const override { return launcher_is_ours_; }
    void rejoin() override { greet(); }

    void detach() override {
        if (!launcher_is_ours_) return;
        door_ = from_hex(request("cmd=detach", "detach_result").text("door"));
        channel_ = Channel({});
    }
    void attach() override {
        process_ = getpid();
        if (!launcher_is_ours_) return;
        Descriptor socket = knock(door_);
        if (!socket || !leads_to_own_user(socket))
            throw Error(ErrorClass::other, "mpiexec is gone, or another copy of this rank has resumed");
        channel_ = Channel(std::move(socket));
    }

    bool shows_one_abort() const override { return launcher_is_ours_; }
    bool reports_missing_finalize() const override { return launcher_is_ours_ || parent_watches_; }

    // Takes no lock: the thread that holds it may never come back.
    [[noreturn]] void abort(int exit_code, std::string_view reason) override {
        fcloseall();  // flushes the program's files as exit() would, without running its handlers
        const std::string command = abort_command(exit_code);
        tell_parent(Stage::finalized);  // so that it has nothing to add
        if (!launcher_is_ours_ ||
            !channel_.send(command + " reason=" + to_hex(reason.substr(0, longest_sentence)))) {
            set_log_rank(rank_);
            log_line("{}", reason);
            let_output_drain();
            channel_.send(command);
        }
        channel_.wait_to_be_ended();
        _exit(exit_status_for(exit_code));
    }

private:
    Message greet() { return request("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init"); }

    void tell_parent(Stage stage) const {
        if (parent_watches_) leave_stage_on(descriptor(), stage);
    }

    Message spawn_in_own_form(const SpawnRequest& request) {
        const std::string line = "cmd=spawn request=" + request.encode();
        if (line.size() > longest_line)
            throw Error(ErrorClass::spawn, "the commands to spawn take more than {} bytes", longest_line);
        return exchange(line);
    }

    // Only the last command is answered.
    Message spawn_in_standard_form(const SpawnRequest& request) {
        std::string lines = request.standard_form(0);
        for (std::size_t index = 1; index < request.commands.size(); ++index)
            lines += '\n' + request.standard_form(index);
        return exchange(lines);
    }

    std::optional<Message> ask_name_service(std::string_view command, std::string_view service,
                                            std::string_view more_fields = {}) {
        const std::string line = fmt::format("cmd={} service={}{}", command, escaped(service), more_fields);
        const std::size_t limit = launcher_is_ours_ ? longest_line : longest_foreign_line;
        if (line.size() > limit)
            throw Error(ErrorClass::service, "the service \"{:.100}\" needs {} bytes; this launcher takes {}",
                        service, line.size(), limit);
        Message reply = exchange(line);
        if (!reply.reports_success() || reply.find("info") == "fail")
            return std::nullopt;  // Slurm sends no rc
        return reply;
    }

    // For a launcher that gives no mapping. Collective, and linear in the job's size.
    Placement placement_by_host_name() {
        put("host", host_name());
        fence();
        std::map<std::string, int> node_by_host;
        std::vector<int> node_by_rank(size_);
        for (int rank = 0; rank < size_; ++rank)
            node_by_rank[rank] =
                node_by_host.try_emplace(get(rank, "host"), node_by_host.size()).first->second;
        return Placement::of_nodes(node_by_rank);
    }

    std::optional<std::string> look_up(std::string_view key) {
        const Message reply = exchange(fmt::format("cmd=get kvsname={} key={}", job_name_, key));
        if (!reply.reports_success()) return std::nullopt;
        return std::string(reply.text("value"));
    }

    Message request(const std::string& line, std::string_view expected_reply) {
        Message reply = exchange(line);
        if (reply.command() != expected_reply || !reply.reports_success())
            throw Error(ErrorClass::other, "the launcher answered \"{:.100}\" with \"{}\"", line,
                        reply.line());
        return reply;
    }

    Message exchange(const std::string& line) {
        const std::lock_guard lock(mutex_);
        send(line);
        for (;;) {
            const bool was_in_fence = in_fence_;
            if (auto reply = receive_reply()) return std::move(*reply);
            // If a fence has just ended, the reply may have been read along with that news.
            if (in_fence_ == was_in_fence) channel_.wait(-1);
        }
    }

    void send(const std::string& line) const {
        if (getpid() != process_)
            throw Error(ErrorClass::other, "a forked child of rank {} cannot act as that rank", rank_);
        if (!channel_.send_patiently(line)) throw_launcher_gone();
    }

    // The end of a fence may come between any request and its reply.
    std::optional<Message> receive_reply() {
        std::optional<Message> message = channel_.receive();
        if (channel_.has_hung_up()) throw_launcher_gone();
        if (!message || message->command() != "barrier_out") return message;
        in_fence_ = false;
        return std::nullopt;
    }

    Channel channel_;
    const int rank_, size_;
    pid_t process_ = getpid();
    const std::string given_mapping_ = take_variable(placement_variable);
    const bool was_spawned_ = launcher_says_spawned();
    std::string job_name_, door_;
    bool launcher_is_ours_ = false, parent_watches_ = false;

    std::mutex mutex_;
    bool in_fence_ = false;
    // Most launchers hide a rank's own values from it until the next fence.
    std::map<std::string, std::string, std::less<>> own_values_;
};

}  // namespace

std::unique_ptr<Client> connect_to_launcher(Descriptor socket, int rank, int size) {
    return std::make_unique<WireClient>(std::move(socket), rank, size);
}

std::optional<int> creator_of(int socket) {
    const std::optional<SocketPeer> creator = peer_of(socket);
    return creator ? std::optional(creator->process) : std::nullopt;
}

}  // namespace methane::pmi
