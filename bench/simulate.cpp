// Prints what each algorithm of a collective would cost on a simulated machine.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/settings.hpp"
#include "coll/selection/catalog.hpp"
#include "coll/selection/selector.hpp"
#include "simulator/problem.hpp"

namespace methane::simulator {
namespace {

constexpr const char* usage = R"(usage: simulate COLLECTIVE RANKS NODES BYTES [ALGORITHM...]

Simulates the named algorithms, or else all that apply, and lists them by time.
BYTES is the vector of a bcast, reduce, allreduce or scan, and otherwise one block.

    simulate allreduce 1024 64 64K
    simulate bcast 256 256 1M circulant:segment=32K binomial:radix=4
)";

// The simulator holds every rank's buffers, and each message that is under way.
constexpr Count most_ranks = 65536, most_memory = 2048 * mebibyte, most_messages = 2'000'000;
constexpr Count most_memory_with_scratch = 3 * most_memory;
constexpr Count word_size = 4;

Count parse_number(std::string_view name, std::string_view text, Number format) {
    if (const std::optional<Count> value = format.parse(text)) return *value;
    throw Error(ErrorClass::arg, "{} cannot be \"{}\"; it takes {}", name, text, format.valid_values());
}

Problem parse_problem(std::span<char*> arguments) {
    const coll::Collective collective = coll::parse_collective(arguments[0]);
    const Count ranks = parse_number("RANKS", arguments[1], {1, most_ranks});
    const Count nodes = parse_number("NODES", arguments[2], {1, ranks});
    const Count bytes = parse_number("BYTES", arguments[3], {0, most_memory / ranks});
    Problem problem{.collective = collective,
                    .placement = place(static_cast<int>(ranks), static_cast<int>(nodes)),
                    .count = (bytes + word_size - 1) / word_size,
                    .operation = Operation::charged_sum};
    if (const Count memory = words_of(problem) * word_size; memory > most_memory) {
        throw Error(ErrorClass::arg, "the ranks' buffers would take {} MiB, and the limit is {}",
                    memory / mebibyte, most_memory / mebibyte);
    }
    return problem;
}

std::vector<const coll::Choice*> choices_for(const coll::Shape& shape, std::span<char*> names) {
    std::vector<const coll::Choice*> choices;
    for (const char* name : names) {
        const coll::Choice& choice = coll::parse_choice(shape.collective, name);
        if (!coll::applies(*choice.algorithm, shape)) {
            throw Error(ErrorClass::arg, "{} does not apply: {}", name,
                        coll::refusal(*choice.algorithm, shape));
        }
        choices.push_back(&choice);
    }
    if (!names.empty()) return choices;
    for (const coll::Algorithm* row : coll::algorithms_of(shape.collective)) {
        if (coll::applies(*row, shape)) choices.push_back(&coll::parse_choice(shape.collective, row->name));
    }
    return choices;
}

void simulate(std::span<char*> arguments) {
    // Some algorithms take far more scratch than the buffers. They should fail, and not exhaust the machine.
    const rlimit limit{most_memory_with_scratch, most_memory_with_scratch};
    check_system(setrlimit(RLIMIT_DATA, &limit), "limit the memory");
    load_settings();
    const Problem problem = parse_problem(arguments);
    const coll::Shape shape = shape_of(problem);
    const coll::Choice* selected = coll::explain(shape).choice;
    std::vector<const coll::Choice*> choices = choices_for(shape, arguments.subspan(4));
    if (std::find(choices.begin(), choices.end(), selected) == choices.end()) choices.push_back(selected);

    std::vector<std::pair<double, std::string>> lines;
    for (const coll::Choice* choice : choices) {
        const std::string name = coll::text_of(*choice) + (choice == selected ? "  (selected)" : "");
        try {
            const Cost cost = solve(problem, choice, {}, most_messages);
            lines.emplace_back(cost.seconds,
                               fmt::format("{:13.1f} {:7} {:10} {:14}  {}", cost.seconds * 1e6, cost.steps,
                                           cost.messages, cost.network_bytes, name));
        } catch (const OverBudget& excess) {
            lines.emplace_back(HUGE_VAL, fmt::format("{:>47}  {}", excess.what(), name));
        } catch (const Error& error) {
            if (error.error_class() != ErrorClass::no_mem) throw;
            lines.emplace_back(HUGE_VAL, fmt::format("{:>47}  {}", "too much memory", name));
        }
    }
    std::sort(lines.begin(), lines.end());
    fmt::print("{:>13} {:>7} {:>10} {:>14}  algorithm\n", "simulated us", "steps", "messages",
               "network bytes");
    for (const auto& [seconds, line] : lines) fmt::print("{}\n", line);
}

}  // namespace
}  // namespace methane::simulator

int main(int count, char** arguments) {
    using namespace methane::simulator;
    if (count < 5) {
        const bool asked = count == 2 && std::string_view(arguments[1]) == "--help";
        fmt::print(asked ? stdout : stderr, "{}", usage);
        return asked ? 0 : 2;
    }
    try {
        simulate({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "simulate: {}\n", error.what());
        return 1;
    }
}
