// The ABI's error codes, limits and values, for the functions of namespace api.
#include "binding/api/abi.hpp"

#include <array>
#include <mutex>

#include "base/log.hpp"
#include "binding/c/files.hpp"
#include "binding/c/glue/darg.hpp"
#include "binding/c/glue/distribution.hpp"
#include "binding/c/glue/error_class.hpp"
#include "binding/c/glue/index.hpp"
#include "binding/c/glue/order.hpp"
#include "binding/c/glue/rank.hpp"
#include "binding/c/glue/tag.hpp"
#include "binding/c/glue/window_flavor.hpp"
#include "binding/c/requests.hpp"
#include "binding/c/windows.hpp"
#include "datatype/derived.hpp"

namespace methane::abi {
namespace {

// A code is a serial number above its class, which MPICH's users find in the low 7 bits. The standard ABI has
// only 14 bits for codes, and the classes of MPI_T take up its first serial numbers.
constexpr int serial_shift = c::is_standard_abi ? 6 : 8;
constexpr int first_serial = (MPI_T_ERR_PVAR_NO_ATOMIC >> serial_shift) + 1;
constexpr int last_serial = (MPI_ERR_LASTCODE >> serial_shift) - 1;

// The sentences of the latest errors. Errors are rare, so it always takes its lock.
class RecentErrors {
public:
    int add(int class_value, std::string sentence) {
        const std::lock_guard hold(lock_);
        serial_ = serial_ == last_serial ? first_serial : serial_ + 1;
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
    int serial_ = last_serial, highest_serial_ = 0;
    std::array<Entry, 1024> entries_;
};

RecentErrors& recent_errors() {
    static auto* const errors = new RecentErrors;
    return *errors;
}

}  // namespace

Version version() {
#ifdef MPI_ABI_VERSION
    return {MPI_ABI_VERSION, MPI_ABI_SUBVERSION};
#else
    return {-1, -1};
#endif
}

int error_value(ErrorClass error_class) { return c::ErrorClassCodec::out(error_class); }

int error_code(const Error& error) {
    const int class_value = error_value(error.error_class());
    return class_value >> serial_shift > 0 ? class_value : recent_errors().add(class_value, error.what());
}

std::optional<ErrorClass> error_class(int code) {
    const int serial = code >> serial_shift;
    if (serial < first_serial) return c::ErrorClassCodec::find(code);
    const int class_value = code & ((1 << serial_shift) - 1);
    if (class_value == MPI_SUCCESS || !recent_errors().has_issued(serial)) return std::nullopt;
    return c::ErrorClassCodec::find(class_value);
}

std::optional<std::string> error_sentence(int code) {
    return code >> serial_shift >= first_serial ? recent_errors().sentence(code) : std::nullopt;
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

// MPI 5.0 counts the null character in MPI_MAX_INFO_KEY, and MPICH's ABI is older.
const Limits& limits() {
    static constexpr Limits values{.error_string = MPI_MAX_ERROR_STRING,
                                   .info_key = MPI_MAX_INFO_KEY - (c::is_standard_abi ? 1 : 0),
                                   .info_value = MPI_MAX_INFO_VAL,
                                   .object_name = MPI_MAX_OBJECT_NAME,
                                   .string_tag = MPI_MAX_STRINGTAG_LEN};
    return values;
}

void report_unfreed_objects() {
    // MPI_Comm_get_parent may have given out more handles than the one that was disconnected.
    const auto could_be_freed = [](const RefCounted* object) {
        if (const auto* type = dynamic_cast<const Datatype*>(object)) return !is_elementary(*type);
        const auto* comm = dynamic_cast<const Comm*>(object);
        return !comm || comm->has_team();
    };
    std::string list;
    const auto add = [&](std::size_t count, const char* name, const char* plural_name) {
        if (count > 0) list += fmt::format("{} {}, ", count, count == 1 ? name : plural_name);
    };
    for (const c::HandleTable* table :
         {&c::comm_handles, &c::datatype_handles, &c::errhandler_handles, &c::file_handles, &c::group_handles,
          &c::info_handles, &c::message_handles, &c::op_handles, &c::window_handles})
        add(table->count_held(could_be_freed), table->kind().name, table->kind().plural_name);
    add(c::request_table.count_open(), "request", "requests");
    if (!list.empty()) log_line("left at the end: {}never freed", list);
}

}  // namespace methane::abi
