// What the tests of MPI-IO share.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "support.hpp"

namespace methane::test {

using Bytes = std::vector<unsigned char>;
using Hints = std::vector<std::pair<std::string, std::string>>;

inline int count_in(const MPI_Status& status, MPI_Datatype type) {
    int count = -1;
    EXPECT_SUCCESS(MPI_Get_count(&status, type, &count));
    return count;
}

// Gives each test a folder of its own, in which nothing but the test's file may be left.
class FileTest : public testing::Test {
protected:
    void SetUp() override {
        std::string name = (std::filesystem::temp_directory_path() / "methane-files-XXXXXX").string();
        if (world_rank() == 0) {
            ASSERT_NE(mkdtemp(name.data()), nullptr);
        }
        MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
        folder = name;
        path = folder + "/data";
    }

    void TearDown() override {
        if (HasFailure()) return;
        if (file != MPI_FILE_NULL) {
            EXPECT_SUCCESS(MPI_File_close(&file));
        }
        for (MPI_Datatype& type : types_) MPI_Type_free(&type);
        MPI_Barrier(MPI_COMM_WORLD);
        if (world_rank() != 0) return;
        unlink(path.c_str());
        EXPECT_EQ(rmdir(folder.c_str()), 0);
    }

    int try_open(const std::string& name, int mode, const Hints& hints = {}, MPI_Comm comm = MPI_COMM_WORLD) {
        if (file != MPI_FILE_NULL) {
            EXPECT_SUCCESS(MPI_File_close(&file));
        }
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        for (const auto& [key, value] : hints) MPI_Info_set(info, key.c_str(), value.c_str());
        const int code = MPI_File_open(comm, name.c_str(), mode, info, &file);
        MPI_Info_free(&info);
        return code;
    }
    void open(int mode = MPI_MODE_CREATE | MPI_MODE_RDWR, const Hints& hints = {}) {
        ASSERT_SUCCESS(try_open(path, mode, hints));
    }
    int set_view(MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                 const char* datarep = "native") {
        return MPI_File_set_view(file, displacement, etype, filetype, datarep, MPI_INFO_NULL);
    }

    // Makes a type, which is committed and lasts until the test ends.
    template <typename Constructor, typename... Arguments>
    MPI_Datatype make(Constructor constructor, Arguments... arguments) {
        MPI_Datatype& type = types_.emplace_back();
        EXPECT_SUCCESS(constructor(arguments..., &type));
        MPI_Type_commit(&type);
        return type;
    }
    // One `element` of every `world_size()`, starting with the first.
    MPI_Datatype one_of_each_round(MPI_Datatype element) {
        MPI_Aint lower = 0, extent = 0;
        MPI_Type_get_extent(element, &lower, &extent);
        return make(MPI_Type_create_resized, element, 0, extent * world_size());
    }

    // Collective. Reads the file without MPI.
    template <typename Value = unsigned char>
    std::vector<Value> contents() const {
        MPI_Barrier(MPI_COMM_WORLD);
        std::vector<Value> values(std::filesystem::file_size(path) / sizeof(Value));
        std::ifstream(path).read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(Value));
        MPI_Barrier(MPI_COMM_WORLD);
        return values;
    }
    // Collective. Writes the file without MPI.
    template <typename Value>
    void fill(const std::vector<Value>& values) const {
        MPI_Barrier(MPI_COMM_WORLD);
        if (world_rank() == 0)
            std::ofstream(path).write(reinterpret_cast<const char*>(values.data()),
                                      std::ssize(values) * sizeof(Value));
        MPI_Barrier(MPI_COMM_WORLD);
    }

    std::string folder, path;
    MPI_File file = MPI_FILE_NULL;

private:
    std::vector<MPI_Datatype> types_;
};

}  // namespace methane::test
