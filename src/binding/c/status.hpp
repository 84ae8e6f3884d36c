#pragma once

#include "binding/c/glue/rank.hpp"
#include "binding/c/glue/tag.hpp"
#include "device/request.hpp"

namespace methane::c {

// Both ABIs keep the low 32 bits of the size in one int, and the others in a second, above "cancelled".
#ifdef MPI_ABI_VERSION
inline auto& low_word(auto& status) { return status.MPI_internal[0]; }
inline auto& high_word(auto& status) { return status.MPI_internal[1]; }
#else
inline auto& low_word(auto& status) { return status.count_lo; }
inline auto& high_word(auto& status) { return status.count_hi_and_cancelled; }
#endif

// MPI_ERROR is left alone, as MPI asks of every call that returns a single status.
struct Status {
    using Core = device::Status;

    static Core in(const MPI_Status* status) {
        const Count high = static_cast<std::uint32_t>(high_word(*status)) >> 1;
        return {.source = RankCodec::in(status->MPI_SOURCE),
                .tag = TagCodec::in(status->MPI_TAG),
                .bytes = high << 32 | static_cast<std::uint32_t>(low_word(*status)),
                .cancelled = (high_word(*status) & 1) != 0};
    }

    static void store(const Core& value, MPI_Status* status) {
        low_word(*status) = static_cast<int>(value.bytes);
        high_word(*status) = static_cast<int>(value.bytes >> 32 << 1) | value.cancelled;
        status->MPI_SOURCE = RankCodec::out(value.source);
        status->MPI_TAG = TagCodec::out(value.tag);
    }

    static void require(const MPI_Status* status, const char* name) {
        if (status == MPI_STATUS_IGNORE)
            throw Error(ErrorClass::arg, "the argument {} is MPI_STATUS_IGNORE, but must be a status here",
                        name);
        if (!status) api::throw_null(name);
    }
};

// A status that is stored even when the call fails, since a truncated receive has one too.
class OutStatus {
public:
    OutStatus(MPI_Status* status, const char* name) : status_(status) {
        if (status != MPI_STATUS_IGNORE && !status) api::throw_null(name);
    }
    OutStatus(const OutStatus&) = delete;
    OutStatus& operator=(const OutStatus&) = delete;
    [[gnu::always_inline]] ~OutStatus() {
        if (status_ != MPI_STATUS_IGNORE) Status::store(value_, status_);
    }

    device::Status& value() { return value_; }
    void store() {}

private:
    MPI_Status* status_;
    device::Status value_;
};

// The statuses that a wait or a test fills in, unless they are ignored.
class Statuses {
public:
    Statuses(MPI_Status* statuses, const char* name) : statuses_(statuses), name_(name) {}

    void require(Count length) const {
        if (!ignored()) api::require_array(statuses_, length, name_);
    }
    bool ignored() const { return statuses_ == MPI_STATUSES_IGNORE; }

    void set(int index, const device::Status& value) const {
        if (!ignored()) Status::store(value, statuses_ + index);
    }
    void set_error(int index, int code) const {
        if (!ignored()) statuses_[index].MPI_ERROR = code;
    }

private:
    MPI_Status* statuses_;
    const char* name_;
};

}  // namespace methane::c
