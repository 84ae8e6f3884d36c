#pragma once

#include <string>
#include <string_view>

namespace methane::tune {

// A file that is replaced whole or not at all: the text goes to a draft beside it, which is then renamed.
class OutputFile {
public:
    // Throws if the file could not be replaced, and leaves no trace. Symbolic links are followed.
    explicit OutputFile(const std::string& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile() { discard_draft(); }

    const std::string& target() const { return target_; }
    void write_draft(std::string_view text);
    void replace();

private:
    void discard_draft();

    std::string action_;  // for errors
    std::string target_, draft_;
};

}  // namespace methane::tune
