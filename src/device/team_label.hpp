#pragma once

#include <optional>
#include <string>

#include "base/intrusive_list.hpp"
#include "device/context.hpp"
#include "device/process_map.hpp"

namespace methane::device {

class Team;

// Lets reports find a team by its context, and call it what the program calls it.
class TeamLabel : public ListLinks<TeamLabel> {
public:
    explicit TeamLabel(const Team& team);
    TeamLabel(const TeamLabel&) = delete;
    TeamLabel& operator=(const TeamLabel&) = delete;
    ~TeamLabel();

    // `kind` is a literal such as "window". `name` may be empty.
    void set(const char* kind, std::string_view name);

    struct Facts {
        std::string name;  // "MPI_COMM_WORLD", "communicator \"rows\"" or "window 7 (4 ranks)"
        ProcessMap members, peers;
    };
    // Nothing if the team is gone. Linear in the number of teams.
    static std::optional<Facts> find(Context context);

private:
    const Team& team_;
    const char* kind_ = "communicator";
    std::string name_;
};

}  // namespace methane::device
