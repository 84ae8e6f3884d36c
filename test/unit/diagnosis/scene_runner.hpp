#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <string>
#include <vector>

#include "support/shell.hpp"

namespace methane::test {

// In the script, $scenes is the program. Its errors lose what differs from run to run: addresses, process
// ids, waiting times and the host's name.
inline Outcome run_scene(const std::string& script) {
    return run_shell("scenes=test/unit/diagnosis/scenes; export DONE=$SCRATCH/done; ulimit -c 0\n{ " +
                     script + R"sh(
        } 2>$SCRATCH/errors
        status=$?
        sed -E "s/scenes\+0x[0-9a-f]+/SITE/; s/\([0-9]+ s; /(/; s/process [0-9]+/process P/; s/on $(uname -n)\b/on HOST/" \
            $SCRATCH/errors >&2
        exit $status)sh");
}

// These jobs mostly sleep, so they run side by side.
inline std::vector<Outcome> run_scenes(const std::vector<std::string>& scripts) {
    std::vector<std::future<Outcome>> running;
    running.reserve(scripts.size());
    for (const std::string& script : scripts)
        running.push_back(std::async(std::launch::async, run_scene, script));
    std::vector<Outcome> outcomes;
    outcomes.reserve(scripts.size());
    for (auto& job : running) outcomes.push_back(job.get());
    return outcomes;
}

}  // namespace methane::test
