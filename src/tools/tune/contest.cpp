#include "tools/tune/contest.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace methane::tune {
namespace {

constexpr int heats = 5, duels = 2, samples_per_duel = 9;
constexpr double least_gain = 1.05;
constexpr double hopeless = 2;  // times the leader's, from the second heat on
// A sample is long enough for the clock and the barrier not to count, and short enough to dodge preemption.
constexpr double longest_sample = 2e-3;
constexpr int most_calls = 1000;

class Samples {
public:
    void add(double seconds) {
        sorted_.insert(std::lower_bound(sorted_.begin(), sorted_.end(), seconds), seconds);
    }
    bool empty() const { return sorted_.empty(); }
    // Between two samples it takes the lower, since noise only adds time.
    double quartile(int which) const { return sorted_[(sorted_.size() - 1) * which / 4]; }
    double median() const { return quartile(2); }

private:
    std::vector<double> sorted_;
};

class Contest {
public:
    Contest(Point& point, Stopwatch& stopwatch, Deadlines deadlines)
        : point_(point), stopwatch_(stopwatch), deadlines_(deadlines) {}

    void hold(const std::vector<const coll::Choice*>& candidates) {
        const Timing trial = stopwatch_.time(nullptr, 1);
        std::vector<const coll::Choice*> field = {trial.choice};
        std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(field),
                     [&](const coll::Choice* choice) { return choice != trial.choice; });
        fit_samples(field.size() * heats + 2 * duels * samples_per_duel, trial.seconds);
        run_heats(field);
        point_.usual = point_.tuned = point_.candidates.front();
        const Timing best = *std::min_element(point_.candidates.begin(), point_.candidates.end(),
                                              [](Timing a, Timing b) { return a.seconds < b.seconds; });
        if (best.seconds * least_gain < point_.usual.seconds) confirm(best.choice);
    }

private:
    // A lone call is timed badly, so a second trial corrects the first.
    void fit_samples(std::size_t samples, double seconds_per_call) {
        const double length =
            std::min((deadlines_.of_point - stopwatch_.now()) / double(2 * samples), longest_sample);
        const auto calls_of = [&](double seconds) {
            return int(std::clamp<double>(length / seconds, 1, most_calls));
        };
        calls_ = calls_of(seconds_per_call);
        if (seconds_per_call < longest_sample) calls_ = calls_of(stopwatch_.time(nullptr, calls_).seconds);
    }

    // Each heat times all that are still in the running, so that a slow spell hits them alike.
    void run_heats(const std::vector<const coll::Choice*>& field) {
        const double deadline = stopwatch_.now() + 0.75 * (deadlines_.of_point - stopwatch_.now());
        std::vector<Samples> samples(field.size());
        for (int heat = 0; heat < heats; ++heat) {
            const double limit = heat < 2 ? HUGE_VAL : hopeless * lowest_median(samples);
            for (std::size_t index = 0; index < field.size(); ++index) {
                const bool is_default = index == 0;
                if (heat > 0 && (samples[index].empty() || (!is_default && samples[index].median() > limit)))
                    continue;
                if (stopwatch_.now() >= deadline && (heat > 0 || !is_default)) {
                    point_.untimed += heat == 0;
                    continue;
                }
                const Timing timing = stopwatch_.time(field[index], calls_);
                if (timing.choice == field[index]) samples[index].add(timing.seconds);
            }
        }
        for (std::size_t index = 0; index < field.size(); ++index) {
            if (!samples[index].empty()) point_.candidates.push_back({field[index], samples[index].median()});
        }
    }

    static double lowest_median(const std::vector<Samples>& all) {
        double lowest = HUGE_VAL;
        for (const Samples& samples : all) {
            if (!samples.empty()) lowest = std::min(lowest, samples.median());
        }
        return lowest;
    }

    // The heats favour whoever was lucky, so only fresh samples count here.
    void confirm(const coll::Choice* challenger) {
        Samples usual, other;
        for (int duel = 0; duel < duels; ++duel) {
            usual = other = {};
            for (int sample = 0; sample < samples_per_duel; ++sample) {
                if (stopwatch_.now() >= deadlines_.of_run) {
                    ++point_.untimed;
                    return;
                }
                usual.add(stopwatch_.time(point_.usual.choice, calls_).seconds);
                other.add(stopwatch_.time(challenger, calls_).seconds);
            }
            point_.usual.seconds = point_.tuned.seconds = usual.median();
            if (other.median() * least_gain >= usual.median() || other.quartile(3) >= usual.quartile(1))
                return;
        }
        point_.tuned = {challenger, other.median()};
    }

    Point& point_;
    Stopwatch& stopwatch_;
    Deadlines deadlines_;
    int calls_ = 1;  // in one sample
};

}  // namespace

void hold_contest(Point& point, const std::vector<const coll::Choice*>& candidates, Stopwatch& stopwatch,
                  Deadlines deadlines) {
    Contest(point, stopwatch, deadlines).hold(candidates);
}

}  // namespace methane::tune
