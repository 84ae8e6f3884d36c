#pragma once

#include <map>
#include <set>
#include <string>

#include "diagnosis/profile.hpp"

namespace methane::diagnosis {

// The profiles of a job's ranks, added up. Its size does not grow with the ranks.
class Summary {
public:
    void add(const RankProfile& rank);
    std::string text() const;

private:
    // Of one time over the ranks.
    struct Spread {
        void add(Nanoseconds time, int rank);

        Nanoseconds total = 0, least = INT64_MAX, most = -1;
        int least_rank = 0, most_rank = 0, ranks = 0;
    };
    struct Call {
        Count calls = 0, bytes = 0;
        Spread time;
    };

    std::string call_table() const;
    std::string size_table() const;
    std::string imbalance() const;

    int ranks_ = 0;
    std::set<std::string> hosts_;
    Spread elapsed_, inside_, outside_;
    std::map<std::string, Call> calls_;
    std::vector<Count> sizes_ = RankProfile().sizes;
    std::map<std::string, NamedCount> paths_, algorithms_;
};

}  // namespace methane::diagnosis
