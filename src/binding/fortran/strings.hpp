// A Fortran string has a length and is padded with blanks; C's ends with a null character.
#pragma once

#include <string>
#include <vector>

namespace methane::fortran {

std::string without_trailing_blanks(const char* text, int length);
// Without blanks at either end.
std::string without_blanks(const char* text, int length);

// Room for C's result. If C writes none, the Fortran string stays as it is.
class OutString {
public:
    OutString(char* text, int length, int room);
    ~OutString();
    operator char*() { return written_.data(); }

private:
    char* text_;
    int length_;
    std::string written_;
};

// The room for a string on entry, and the string's length on return. C counts the null character in both.
class StringSize {
public:
    // If the call clears `found`, the size stays as it is.
    StringSize(int* size, int declared_length, const int& code, const int* found = nullptr);
    ~StringSize();
    operator int*() { return &c_size_; }

private:
    int* size_;
    int c_size_;
    const int& code_;
    const int* found_;
};

// One array of strings of a spawn. Only the root's are read, since the others' need not end anywhere.
class SpawnStrings {
public:
    SpawnStrings(int root, int comm);

    char** commands(const char* strings, int length, int count);
    // A blank string ends the list.
    char** arguments(const char* strings, int length);
    // A row of the array for each command.
    char*** argument_lists(const char* strings, int length, int count);

private:
    struct List {
        std::vector<std::string> words;
        std::vector<char*> pointers;

        void read_until_blank(const char* first, int length, int stride);
        char** terminated();
    };

    bool is_root_ = false;
    std::vector<List> lists_;
    std::vector<char**> list_pointers_;
};

}  // namespace methane::fortran
