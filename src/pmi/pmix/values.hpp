// Owners for libpmix's structures.
#pragma once

#include <pmix.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace methane::pmi::pmix {

inline bool succeeded(pmix_status_t status) {
    return status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED;
}

inline void check(pmix_status_t status, std::string_view action, ErrorClass error_class = ErrorClass::other) {
    if (!succeeded(status)) throw Error(error_class, "PMIx cannot {}: {}", action, PMIx_Error_string(status));
}

struct Free {
    void operator()(void* memory) const noexcept { std::free(memory); }
};

struct ReleaseValue {
    void operator()(pmix_value_t* value) const noexcept {
        PMIx_Value_destruct(value);
        std::free(value);
    }
};
using Value = std::unique_ptr<pmix_value_t, ReleaseValue>;

// The options of a call.
class Directives {
public:
    Directives() = default;
    Directives(const Directives&) = delete;
    Directives& operator=(const Directives&) = delete;
    ~Directives() {
        for (pmix_info_t& entry : entries_) PMIx_Value_destruct(&entry.value);
    }

    void add(const char* key, bool value) { load(key, &value, PMIX_BOOL); }
    void add(const char* key, int value) { load(key, &value, PMIX_INT); }
    void add(const char* key, const std::string& value) { load(key, value.c_str(), PMIX_STRING); }

    pmix_info_t* data() { return entries_.empty() ? nullptr : entries_.data(); }
    std::size_t size() const { return entries_.size(); }

private:
    void load(const char* key, const void* value, pmix_data_type_t type) {
        check(PMIx_Info_load(&entries_.emplace_back(), key, value, type), "store an option");
    }

    std::vector<pmix_info_t> entries_;
};

// A list of strings as main() gets them.
class Strings {
public:
    explicit Strings(std::vector<std::string> strings) : strings_(std::move(strings)) {}

    char** data() {
        pointers_.assign(strings_.size() + 1, nullptr);
        for (std::size_t index = 0; index < strings_.size(); ++index)
            pointers_[index] = strings_[index].data();
        return pointers_.data();
    }

private:
    std::vector<std::string> strings_;
    std::vector<char*> pointers_;
};

}  // namespace methane::pmi::pmix
