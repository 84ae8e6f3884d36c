// The program times libmpi through MPI alone. Its own copy of the core only names algorithms and writes
// rules.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/settings.hpp"
#include "base/text.hpp"
#include "coll/plugins.hpp"
#include "coll/selection/catalog.hpp"
#include "config.h"
#include "tools/options.hpp"
#include "tools/tune/output_file.hpp"
#include "tools/tune/progress_bar.hpp"
#include "tools/tune/report.hpp"
#include "tools/tune/survey.hpp"
#include "tools/tune/workload.hpp"

namespace methane::tune {
namespace {

constexpr std::string_view usage = R"(Usage: mpiexec -n N methane-tune [OPTION...]

Times the collective algorithms on these ranks, and writes rules for those that beat the defaults. Start it as
you start your program, on an idle machine. Then run the program with METHANE_TUNING_FILE set to the file.

)";

struct Request {
    std::vector<coll::Collective> collectives = tunable_collectives();
    std::vector<Count> sizes = {8, 64, 512, 4 * kibibyte, 32 * kibibyte, 256 * kibibyte, 2 * mebibyte};
    Count seconds = 45;
    std::string output = "methane-tuning.json";
    std::optional<std::string> report;
    bool progress = true, help = false, version = false;

    std::string report_path() const {
        return report.value_or(output.substr(0, output.size() - (output.ends_with(".json") ? 5 : 0)) +
                               ".html");
    }
};

coll::Collective tunable_named(std::string_view name) {
    const coll::Collective collective = coll::parse_collective(name);
    std::vector<std::string_view> names;
    for (const coll::Collective tunable : tunable_collectives()) {
        if (tunable == collective) return collective;
        names.push_back(name_of(tunable));
    }
    throw Error(ErrorClass::arg, "{} cannot be tuned, since selection does not know its size; these can: {}",
                name, fmt::format("{}", fmt::join(names, ", ")));
}

Count size_named(std::string_view text) { return tools::value_of(text, Number{1, largest_buffer}); }

template <typename Item>
std::vector<Item> list_of(std::string_view text, Item (*parse)(std::string_view)) {
    std::vector<Item> items;
    for (const std::string_view item : split_list(text, ',')) items.push_back(parse(item));
    if (items.empty()) throw Error(ErrorClass::arg, "the list is empty");
    return items;
}

std::vector<tools::Option> options_for(Request& request) {
    using Value = std::string_view;
    return {
        {"collectives", "LIST", "As in bcast,allreduce (barrier, and all whose size selection knows)",
         [&](Value text) { request.collectives = list_of(text, tunable_named); }},
        {"sizes", "LIST", "Bytes of the vector, or of one block (8,64,512,4K,32K,256K,2M)",
         [&](Value text) { request.sizes = list_of(text, size_named); }},
        {"seconds", "N", "The time after which no more is measured (45)",
         [&](Value text) {
             request.seconds = tools::value_of(text, Number{1, 86400});
         }},
        {"output", "FILE", "The tuning file (methane-tuning.json)",
         [&](Value text) { request.output = text; }},
        {"report", "FILE", "The HTML report (the tuning file's name, with .html)",
         [&](Value text) { request.report = text; }},
        {"no-progress", "", "Draw no progress bar on the terminal", [&](Value) { request.progress = false; }},
        {"version", "", "Show the version", [&](Value) { request.version = true; }},
        {"help", "", "Show this text", [&](Value) { request.help = true; }},
    };
}

// The gain is over the defaults, and a setting would overrule the info key.
void forget_choices_in_environment() {
    for (const Setting* setting : settings().all()) {
        const bool chooses =
            setting->name().starts_with("METHANE_COLL_") || setting == &settings().tuning_file;
        if (chooses && setting != &settings().collective_plugins) ::unsetenv(setting->name().c_str());
    }
}

void complain(const std::exception& error) { std::fprintf(stderr, "methane-tune: %s\n", error.what()); }

// Runs a step that may fail on some ranks, and tells all whether it did. The lowest of those says why.
bool all_succeed(int rank, const std::function<void()>& step) {
    std::optional<std::runtime_error> failure;
    try {
        step();
    } catch (const std::exception& error) {
        failure.emplace(error.what());
    }
    int first_to_fail = failure ? rank : INT32_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first_to_fail, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (failure && first_to_fail == rank) complain(*failure);
    return first_to_fail == INT32_MAX;
}

// Only rank 0 has them.
class Outputs {
public:
    explicit Outputs(const Request& request) : rules_(request.output), report_(request.report_path()) {
        if (rules_.target() == report_.target())
            throw Error(ErrorClass::arg, "the tuning file and the report cannot both be {}", request.output);
    }

    // All that is likely to fail comes before the first file is replaced.
    void write(const Results& results) {
        rules_.write_draft(tuning_text(rules_for(results)));
        report_.write_draft(html_report(results));
        tools::print(summary(results));
        report_.replace();
        rules_.replace();
        std::printf("Report: %s\nTo use the rules, set METHANE_TUNING_FILE=%s\n", report_.target().c_str(),
                    rules_.target().c_str());
    }

private:
    OutputFile rules_, report_;
};

std::vector<Point> plan(const Request& request, const Setup& setup) {
    if (setup.ranks < 2)
        throw Error(ErrorClass::arg,
                    "one rank has nothing to tune; run mpiexec -n N methane-tune, with N of 2 or more");
    std::vector<Point> points = points_for(request.collectives, request.sizes, setup.ranks);
    if (points.empty())
        throw Error(ErrorClass::arg, "on {} ranks each of these sizes needs a buffer above the limit of {}",
                    setup.ranks, size_text(largest_buffer));
    return points;
}

Results measure(const Request& request, const Setup& setup, const std::vector<Point>& points, bool speaks) {
    if (speaks)
        tools::print(fmt::format("Timing {} with {}, for up to {} s.\n", counted(points.size(), "case"),
                                 setup_text(setup), request.seconds));
    const ProgressBar bar(speaks && request.progress);
    return survey(setup, points, double(request.seconds), [&](const Point& next, double share_done) {
        bar.show(share_done, fmt::format("{} {}", name_of(next.collective), size_text(next.bytes)));
    });
}

bool tune(int argc, char** argv) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Request request;
    const std::vector<tools::Option> options = options_for(request);
    const auto read_arguments = [&] {
        const std::vector<std::string> words = tools::read_options(argc, argv, options);
        if (!words.empty())
            throw Error(ErrorClass::arg, "{} is not an option; --help lists them", words.front());
    };
    if (!all_succeed(rank, read_arguments)) return false;
    if (request.help || request.version) {
        if (rank == 0)
            tools::print(request.help ? std::string(usage) + tools::help_for(options)
                                      : "methane-tune (" PACKAGE_NAME ") " PACKAGE_VERSION "\n");
        return true;
    }

    load_settings();
    coll::load_plugins();
    const Setup setup = find_setup();
    std::vector<Point> points;
    std::optional<Outputs> outputs;
    const auto prepare = [&] {
        points = plan(request, setup);
        if (rank == 0) outputs.emplace(request);
    };
    if (!all_succeed(rank, prepare)) return false;

    const Results results = measure(request, setup, points, rank == 0);
    return all_succeed(rank, [&] {
        if (outputs) outputs->write(results);
    });
}

}  // namespace
}  // namespace methane::tune

int main(int argc, char** argv) try {
    methane::tune::forget_choices_in_environment();
    MPI_Init(&argc, &argv);
    const bool succeeded = methane::tune::tune(argc, argv);
    MPI_Finalize();
    return succeeded ? 0 : 1;
} catch (const std::exception& error) {
    methane::tune::complain(error);
    return MPI_Abort(MPI_COMM_WORLD, 1);
}
