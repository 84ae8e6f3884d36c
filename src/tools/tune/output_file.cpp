#include "tools/tune/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "base/descriptor.hpp"

namespace methane::tune {

OutputFile::OutputFile(const std::string& path) : action_("write " + path) {
    if (path.empty()) throw Error(ErrorClass::arg, "the name of an output file is empty");
    std::error_code failure;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path), failure);
    if (failure) throw_system_error(action_, failure.value());
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
        if (!S_ISREG(old.st_mode))
            throw Error(ErrorClass::arg, "cannot {}: it is not a regular file", action_);
        check_system(::access(target_.c_str(), W_OK), action_);
    }
    write_draft("");
    discard_draft();
}

void OutputFile::write_draft(std::string_view text) {
    const std::string draft = fmt::format("{}.{}.new", target_, ::getpid());
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), action_);
    draft_ = draft;
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0)
        ::fchmod(file.get(), old.st_mode & ACCESSPERMS);
    file.write_all(text, action_);
    check_system(::fsync(file.get()), action_);
}

void OutputFile::replace() {
    check_system(std::rename(draft_.c_str(), target_.c_str()), action_);
    draft_.clear();
}

void OutputFile::discard_draft() {
    if (!draft_.empty()) ::unlink(std::exchange(draft_, "").c_str());
}

}  // namespace methane::tune
