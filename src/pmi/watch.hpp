// Ends the job when a rank is lost and the launcher would not notice, or would not act.
//
// A netmod reports only what befalls a connection in use, and TCP retries a cut link for a quarter of an
// hour. So each host's first rank keeps one idle connection to the next host's. Under Slurm, which lets the
// other tasks run on when one dies, each rank also keeps one to the next rank on its host. A thread sleeps on
// them.
#pragma once

#include <future>
#include <list>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "pmi/client.hpp"
#include "pmi/doors.hpp"
#include "pmi/wire.hpp"

namespace methane::pmi {

class Watch {
public:
    // Publishes under `key`, if this rank has anyone to watch. A fence must pass before start().
    Watch(Client& launcher, const Placement& placement, std::string key, int timeout_seconds);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    // Tells the neighbours that this rank's end is no loss.
    ~Watch();

    void start();

private:
    // The caller gives the password that the callee published, and hears its answer. Only then, and on only
    // one of its connections, does it say who it is. So no stranger can end the job, or be taken for a rank.
    struct Link {
        enum class Stage { knocking, awaiting_answer, awaiting_password, awaiting_name, watched };

        Channel channel;
        Stage stage;
        int callee = -1;  // if this rank is the caller
        std::string password = {}, answer = {}, peer = {};
    };

    void call(int rank, std::string_view kind_of_door);
    void run();
    void admit(const Door& door);
    // Returns false if the link is of no more use.
    bool advance(Link& link);
    bool hear(Link& link, const Message& message);
    void begin_watching(Link& link);
    void spread_news_of_cut();
    void report_loss(const Link& link, int error_number);

    Client& launcher_;
    const std::string key_;
    const int timeout_seconds_;  // 0 turns the watch off
    std::optional<int> next_on_host_, next_host_;
    std::string name_, password_, answer_;
    std::vector<Door> doors_;
    std::list<Link> links_;
    int links_missing_ = 0;
    bool knows_of_cut_ = false;
    std::promise<void> all_linked_;
    Descriptor stop_;
    std::thread thread_;
};

}  // namespace methane::pmi
