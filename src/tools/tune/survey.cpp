#include "tools/tune/survey.hpp"

#include <algorithm>
#include <set>

#include "base/settings.hpp"
#include "tools/tune/candidates.hpp"
#include "tools/tune/contest.hpp"
#include "tools/tune/workload.hpp"

namespace methane::tune {
namespace {

class JobStopwatch final : public Stopwatch {
public:
    JobStopwatch(const Point& point, double start_of_run)
        : workload_(point.collective, point.bytes), start_of_run_(start_of_run) {}

    Timing time(const coll::Choice* wanted, int calls) override {
        workload_.ask_for(wanted);
        workload_.call(1);  // it makes the choice, and the connections and scratch memory that this needs
        const coll::Choice* ran = &workload_.last_choice();
        if (wanted && ran != wanted) return {ran, 0};

        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        workload_.call(calls);
        const double end = MPI_Wtime();
        std::array slowest = {end - start, end - start_of_run_};
        MPI_Allreduce(MPI_IN_PLACE, slowest.data(), slowest.size(), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        now_ = slowest[1];
        return {ran, std::max(slowest[0], MPI_Wtick()) / calls};
    }

    double now() const override { return now_; }

private:
    Workload workload_;
    double start_of_run_, now_ = 0;
};

}  // namespace

Setup find_setup() {
    Setup setup;
    MPI_Comm_size(MPI_COMM_WORLD, &setup.ranks);
    if (!*settings().shm) return setup;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int rank_in_node = 0;
    MPI_Comm_rank(node, &rank_in_node);
    MPI_Comm_free(&node);
    const int leads = rank_in_node == 0;
    MPI_Allreduce(&leads, &setup.nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return setup;
}

std::vector<Point> points_for(const std::vector<coll::Collective>& collectives,
                              const std::vector<Count>& sizes, int ranks) {
    std::set<std::pair<Count, coll::Collective>> distinct;
    for (const coll::Collective collective : collectives) {
        for (const Count size : sizes) {
            const Count bytes = possible_bytes(collective, ranks, size);
            if (buffer_bytes(collective, ranks, bytes) <= largest_buffer) distinct.emplace(bytes, collective);
        }
    }
    std::vector<Point> points;
    points.reserve(distinct.size());
    for (const auto& [bytes, collective] : distinct) points.push_back({collective, bytes});
    return points;
}

Results survey(const Setup& setup, const std::vector<Point>& points, double seconds,
               const Announce& announce) {
    Results results{setup, {}};
    const double start = MPI_Wtime();
    double now = 0;
    for (Point point : points) {
        if (now >= seconds) break;
        const auto done = double(results.points.size()), all = double(points.size());
        announce(point, std::max(done / all, now / seconds));
        JobStopwatch stopwatch(point, start);
        hold_contest(point, candidates_for(point.collective, setup.ranks, point.bytes), stopwatch,
                     {.of_point = now + (seconds - now) / (all - done), .of_run = seconds});
        now = stopwatch.now();
        results.points.push_back(std::move(point));
    }
    results.skipped = int(points.size() - results.points.size());
    std::stable_sort(results.points.begin(), results.points.end(),
                     [](const Point& a, const Point& b) { return a.collective < b.collective; });
    return results;
}

}  // namespace methane::tune
