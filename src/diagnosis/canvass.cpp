#include "diagnosis/canvass.hpp"

#include <utility>

namespace methane::diagnosis {
namespace {

constexpr Clock::duration between_rounds = 250ms, after_a_busy_rank = 1s;

}  // namespace

Judge::Verdict Canvass::advance(const Snapshot& own) {
    round_.resize(own_.job_size);
    for (; heard_ < own_.job_size; ++heard_) {
        RankAddress address = own_;
        address.rank = (first_ + heard_) % own_.job_size;
        Snapshot& answer = round_[address.rank];
        if (address.rank == own_.rank) {
            answer = own;
        } else {
            if (!question_) question_.emplace(address);
            if (!question_->advance()) return Judge::Verdict::undecided;
            answer = std::move(question_->snapshot());
            question_.reset();
        }
        if (answer.is_stalled) continue;
        first_ = address.rank;
        heard_ = 0;
        judge_.forget();
        pause(after_a_busy_rank);
        return Judge::Verdict::undecided;
    }
    heard_ = 0;
    pause(between_rounds);
    return judge_.hear(round_);
}

}  // namespace methane::diagnosis
