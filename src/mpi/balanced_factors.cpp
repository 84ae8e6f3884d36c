#include "mpi/balanced_factors.hpp"

#include <algorithm>
#include <climits>

#include "base/constants.hpp"

namespace methane {
namespace {

// Falling, with repeats.
std::vector<int> prime_factors(int number) {
    std::vector<int> primes;
    for (int candidate = 2; candidate <= number / candidate; ++candidate) {
        for (; number % candidate == 0; number /= candidate) primes.push_back(candidate);
    }
    if (number > 1) primes.push_back(number);
    std::reverse(primes.begin(), primes.end());
    return primes;
}

// Rising. An int has at most 1600.
std::vector<int> divisors_of(int number) {
    std::vector<int> divisors;
    for (int candidate = 1; candidate <= number / candidate; ++candidate) {
        if (number % candidate != 0) continue;
        divisors.push_back(candidate);
        if (candidate != number / candidate) divisors.push_back(number / candidate);
    }
    std::sort(divisors.begin(), divisors.end());
    return divisors;
}

// Stops growing once it is beyond any int.
Count power(int base, int exponent) {
    Count result = 1;
    for (; exponent > 0 && result <= INT_MAX; --exponent) result *= base;
    return result;
}

int spread(const std::vector<int>& factors) { return factors.front() - factors.back(); }

bool is_better(const std::vector<int>& one, const std::vector<int>& other) {
    if (spread(one) != spread(other)) return spread(one) < spread(other);
    return std::lexicographical_compare(other.rbegin(), other.rend(), one.rbegin(), one.rend());
}

// Walks the falling factorizations in dictionary order, and skips those that cannot beat the best so far.
class Search {
public:
    Search(int number, int count, std::vector<int> primes)
        : primes_(std::move(primes)), divisors_(divisors_of(number)) {
        extend(number, count);
    }

    const std::vector<int>& best() const { return best_; }

private:
    // Tries the ways to split `rest` into `count` more factors.
    void extend(int rest, int count) {
        if (count == 0) {
            if (best_.empty() || is_better(chosen_, best_)) best_ = chosen_;
            return;
        }
        const int ceiling = chosen_.empty() ? rest : std::min(rest, chosen_.back());
        // The next factor is the largest of those left, so it is at least their mean, and any prime in them.
        const int largest_prime = largest_prime_in(rest);
        auto factor = std::partition_point(divisors_.begin(), divisors_.end(), [&](int divisor) {
            return divisor < largest_prime || power(divisor, count) < rest;
        });
        for (; factor != divisors_.end() && *factor <= ceiling; ++factor) {
            if (rest % *factor != 0) continue;
            chosen_.push_back(*factor);
            if (could_beat_best(rest / *factor, count - 1)) extend(rest / *factor, count - 1);
            chosen_.pop_back();
        }
    }

    bool could_beat_best(int rest, int count) const {
        if (best_.empty()) return true;
        const int least_factor = std::max(1, chosen_.front() - spread(best_));
        return chosen_.back() >= least_factor && power(least_factor, count) <= rest;
    }

    int largest_prime_in(int rest) const {
        const auto found =
            std::find_if(primes_.begin(), primes_.end(), [&](int prime) { return rest % prime == 0; });
        return found == primes_.end() ? 1 : *found;
    }

    std::vector<int> primes_, divisors_, chosen_, best_;
};

}  // namespace

std::vector<int> balanced_factors(int number, int count) {
    std::vector<int> primes = prime_factors(number);
    if (count < std::ssize(primes)) return Search(number, count, std::move(primes)).best();
    primes.resize(count, 1);
    return primes;
}

}  // namespace methane
