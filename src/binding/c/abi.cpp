// MPICH's ABI: its error codes, its limits and its exported data.
#include "binding/abi.hpp"

#include <array>
#include <mutex>

#include "binding/c/glue/darg.hpp"
#include "binding/c/glue/distribution.hpp"
#include "binding/c/glue/error_class.hpp"
#include "binding/c/glue/index.hpp"
#include "binding/c/glue/order.hpp"
#include "binding/c/glue/rank.hpp"
#include "binding/c/glue/tag.hpp"
#include "binding/c/glue/window_flavor.hpp"

namespace methane::abi {
namespace {

// A code is a serial number above its class, which MPICH's users find in the low 7 bits.
constexpr int serial_shift = 8;
constexpr int last_serial = (MPI_ERR_LASTCODE >> serial_shift) - 1;

// The sentences of the latest errors. Errors are rare, so it always takes its lock.
class RecentErrors {
public:
    int add(int class_value, std::string sentence) {
        const std::lock_guard hold(lock_);
        serial_ = serial_ % last_serial + 1;
        highest_serial_ = std::max(highest_serial_, serial_);
        const int code = serial_ << serial_shift | class_value;
        entry_of(code) = {code, std::move(sentence)};
        return code;
    }
    std::optional<std::string> sentence(int code) {
        const std::lock_guard hold(lock_);
        const Entry& entry = entry_of(code);
        return entry.code == code ? std::optional(entry.sentence) : std::nullopt;
    }
    bool has_issued(int serial) {
        const std::lock_guard hold(lock_);
        return serial <= highest_serial_;
    }

private:
    struct Entry {
        int code = 0;
        std::string sentence;
    };
    Entry& entry_of(int code) { return entries_[(code >> serial_shift) % entries_.size()]; }

    std::mutex lock_;
    int serial_ = 0, highest_serial_ = 0;
    std::array<Entry, 1024> entries_;
};

RecentErrors& recent_errors() {
    static auto* const errors = new RecentErrors;
    return *errors;
}

}  // namespace

int error_value(ErrorClass error_class) { return c::ErrorClassCodec::out(error_class); }

int error_code(const Error& error) {
    return recent_errors().add(error_value(error.error_class()), error.what());
}

std::optional<ErrorClass> error_class(int code) {
    const int serial = code >> serial_shift;
    const int class_value = code & ((1 << serial_shift) - 1);
    if (code < 0 || (serial > 0 && (class_value == MPI_SUCCESS || !recent_errors().has_issued(serial))))
        return std::nullopt;
    return c::ErrorClassCodec::find(class_value);
}

std::optional<std::string> error_sentence(int code) {
    return code >> serial_shift > 0 ? recent_errors().sentence(code) : std::nullopt;
}

int last_error_code() { return MPI_ERR_LASTCODE; }
int rank_value(int rank) { return c::RankCodec::out(rank); }
int tag_value(int tag) { return c::TagCodec::out(tag); }
int order_value(ArrayOrder order) { return c::OrderCodec::out(order); }
int distribution_value(Distribution distribution) { return c::DistributionCodec::out(distribution); }
int distribution_argument_value(int argument) { return c::DargCodec::out(argument); }
int index_value(int index) { return c::IndexCodec::out(index); }
int flavor_value(rma::Flavor flavor) { return c::WindowFlavorCodec::out(flavor); }
int unified_model_value() { return MPI_WIN_UNIFIED; }

const Limits& limits() {
    static constexpr Limits values{.error_string = MPI_MAX_ERROR_STRING,
                                   .info_key = MPI_MAX_INFO_KEY,
                                   .info_value = MPI_MAX_INFO_VAL,
                                   .object_name = MPI_MAX_OBJECT_NAME};
    return values;
}

}  // namespace methane::abi

// Only the addresses of these objects matter.
namespace {
MPI_Fint fortran_ignore[2][MPI_F_STATUS_SIZE];
MPI_F08_status f08_ignore[2];
}  // namespace
struct MPIR_T_pvar_handle_s {};
static MPIR_T_pvar_handle_s all_handles;

int* const MPI_UNWEIGHTED = methane::api::unweighted;
int* const MPI_WEIGHTS_EMPTY = methane::api::weights_empty;
MPI_Fint* MPI_F_STATUS_IGNORE = fortran_ignore[0];
MPI_Fint* MPI_F_STATUSES_IGNORE = fortran_ignore[1];
MPI_F08_status* MPI_F08_STATUS_IGNORE = &f08_ignore[0];
MPI_F08_status* MPI_F08_STATUSES_IGNORE = &f08_ignore[1];
MPIR_T_pvar_handle_s* const MPI_T_PVAR_ALL_HANDLES = &all_handles;

int MPIR_Dup_fn(MPI_Comm, int, void*, void* value, void* copy, int* flag) {
    *static_cast<void**>(copy) = value;
    *flag = 1;
    return MPI_SUCCESS;
}
