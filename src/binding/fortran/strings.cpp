#include "binding/fortran/strings.hpp"

#include <algorithm>
#include <string_view>

#include "binding/fortran/sentinels.hpp"

namespace methane::fortran {

std::string without_trailing_blanks(const char* text, int length) {
    const std::string_view all(text, length);
    return std::string(all.substr(0, all.find_last_not_of(' ') + 1));
}

std::string without_blanks(const char* text, int length) {
    std::string kept = without_trailing_blanks(text, length);
    kept.erase(0, kept.find_first_not_of(' '));
    return kept;
}

OutString::OutString(char* text, int length, int room) : text_(text), length_(length), written_(room, ' ') {}

OutString::~OutString() {
    const std::size_t end = written_.find('\0');
    if (end == std::string::npos) return;
    std::fill_n(text_, length_, ' ');
    written_.copy(text_, std::min<std::size_t>(end, length_));
}

StringSize::StringSize(int* size, int declared_length, const int& code, const int* found)
    : size_(size),
      c_size_(*size > 0 ? std::min(*size, declared_length) + 1 : *size),
      code_(code),
      found_(found) {}

StringSize::~StringSize() {
    if (code_ == MPI_SUCCESS && (!found_ || *found_)) *size_ = c_size_ - 1;
}

SpawnStrings::SpawnStrings(int root, int comm) {
    int rank = 0;
    is_root_ = comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

void SpawnStrings::List::read_until_blank(const char* first, int length, int stride) {
    for (const char* text = first;; text += static_cast<std::ptrdiff_t>(length) * stride) {
        std::string word = without_blanks(text, length);
        if (word.empty()) return;
        words.push_back(std::move(word));
    }
}

char** SpawnStrings::List::terminated() {
    pointers.resize(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](std::string& word) { return word.data(); });
    return pointers.data();
}

char** SpawnStrings::commands(const char* strings, int length, int count) {
    if (!is_root_) return nullptr;
    List& list = lists_.emplace_back();
    for (int i = 0; i < count; ++i, strings += length) list.words.push_back(without_blanks(strings, length));
    return list.terminated();
}

char** SpawnStrings::arguments(const char* strings, int length) {
    if (!is_root_ || strings == &common::characters.argv_null || strings == &f08::argv_null)
        return MPI_ARGV_NULL;
    List& list = lists_.emplace_back();
    list.read_until_blank(strings, length, 1);
    return list.terminated();
}

char*** SpawnStrings::argument_lists(const char* strings, int length, int count) {
    if (!is_root_ || strings == &common::characters.argvs_null || strings == &f08::argvs_null)
        return MPI_ARGVS_NULL;
    lists_.resize(std::max(count, 0));
    for (List& list : lists_) {
        list.read_until_blank(strings, length, count);
        list_pointers_.push_back(list.terminated());
        strings += length;
    }
    return list_pointers_.data();
}

}  // namespace methane::fortran
