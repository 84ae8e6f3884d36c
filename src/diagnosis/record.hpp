// Structs as one line of words, for sending to another process of the same build.
//
// A struct takes part by listing its members: `void fields(auto& visit) { visit(rank, host); }`.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/constants.hpp"

namespace methane::diagnosis {

class RecordWriter {
public:
    template <typename... Values>
    void operator()(Values&... values) {
        (write(values), ...);
    }

    std::string line;

private:
    void write_number(Count number);
    void write(std::string& text);

    template <typename Item>
    void write(std::vector<Item>& items) {
        write_number(std::ssize(items));
        for (Item& item : items) write(item);
    }

    template <typename Value>
    void write(Value& value) {
        if constexpr (std::is_class_v<Value>) {
            value.fields(*this);
        } else {
            write_number(static_cast<Count>(value));
        }
    }
};

// Throws if the line is cut short, or has a word where a number belongs.
class RecordReader {
public:
    explicit RecordReader(std::string_view line) : rest_(line) {}

    template <typename... Values>
    void operator()(Values&... values) {
        (read(values), ...);
    }

private:
    std::string_view next_word();
    Count read_number();
    void read(std::string& text);

    template <typename Item>
    void read(std::vector<Item>& items) {
        items.clear();
        for (Count left = read_number(); left > 0; --left) read(items.emplace_back());
    }

    template <typename Value>
    void read(Value& value) {
        if constexpr (std::is_class_v<Value>) {
            value.fields(*this);
        } else {
            value = static_cast<Value>(read_number());
        }
    }

    std::string_view rest_;
};

template <typename Record>
std::string encode(Record record) {
    RecordWriter writer;
    writer(record);
    return std::move(writer.line);
}

template <typename Record>
Record decode(std::string_view line) {
    Record record{};
    RecordReader reader(line);
    reader(record);
    return record;
}

}  // namespace methane::diagnosis
