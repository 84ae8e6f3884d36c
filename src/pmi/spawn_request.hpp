// What a job asks its launcher to start, and how that request is written for each kind of launcher.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace methane::pmi {

using Dictionary = std::map<std::string, std::string>;

struct SpawnRequest {
    // Its ranks follow those of the commands before it, and its place in the list is their MPI_APPNUM.
    struct Command {
        std::vector<std::string> words;  // the program, then its arguments
        int ranks = 1;
        Dictionary info;         // MPI's info keys, such as "wdir" and "host"
        Dictionary environment;  // on top of what the launcher gives

        bool operator==(const Command&) const = default;
    };

    std::vector<Command> commands;
    Dictionary values;  // published in the new job before it starts

    bool operator==(const SpawnRequest&) const = default;

    // One word, for Methane's mpiexec. decode() throws on a word that encode() did not make.
    std::string encode() const;
    static SpawnRequest decode(std::string_view word);

    // The lines of PMI-1's "mcmd=spawn" for one command. `values` must be plain words.
    std::string standard_form(std::size_t command) const;
};

}  // namespace methane::pmi
