// A rank that speaks to its launcher and has no MPI. Each argument is a step; "N:step" is for rank N alone.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "pmi/client.hpp"

namespace {

using methane::pmi::client;

// Long enough for several chunks, and with every kind of byte. Rank 0's is empty.
std::string value_of(int rank) {
    std::string value;
    for (int index = 0; index < 1000 * rank; ++index) value += static_cast<char>(index + rank);
    return value;
}

void exchange() {
    client().put("value", value_of(client().rank()));
    client().fence();
    int intact = 0;
    for (int rank = 0; rank < client().size(); ++rank)
        intact += client().get(rank, "value") == value_of(rank);
    fmt::print("{} intact\n", intact);
}

void take_step(const std::string& step) {
    const std::string name = step.substr(0, step.find('=')), value = step.substr(step.find('=') + 1);
    if (name == "who") {
        fmt::print("rank {} of {}, application {}, node {}\n", client().rank(), client().size(),
                   client().application_number(), client().placement().node_of(client().rank()));
    }
    if (name == "exchange") exchange();
    if (name == "fence") client().fence();
    if (name == "finalize") client().finalize();
    if (name == "warn") client().warn(value);
    if (name == "abort") client().abort(std::stoi(value), "something went wrong");
    if (name == "say") fmt::print("{}\n", value);
    if (name == "system" && std::system(value.c_str()) != 0) std::exit(1);
    if (name == "exit") std::exit(std::stoi(value));
    if (name == "raise") std::raise(std::stoi(value));
    if (name == "pause") sleep(60);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string mine = std::to_string(client().rank()) + ":";
    for (int index = 1; index < argc; ++index) {
        const std::string step = argv[index];
        take_step(step.starts_with(mine) ? step.substr(mine.size()) : step);
    }
} catch (const std::exception& error) {
    client().abort(1, error.what());
}
