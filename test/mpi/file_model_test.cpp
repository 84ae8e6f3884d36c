// Random views, buffers, hints and calls, against a file that is an array of bytes. Every rank draws the same
// numbers, so each knows what all the others do.
#include <algorithm>
#include <cstring>
#include <random>

#include "files.hpp"

namespace methane::test {
namespace {

using Word = std::uint16_t;  // the etype
constexpr Word untouched = 0xeeee;

// One rank's blocks in a tile of the file, in words.
struct Blocks {
    std::vector<int> starts, lengths;

    std::vector<int> places() const {
        std::vector<int> all;
        for (std::size_t block = 0; block < starts.size(); ++block)
            for (int word = 0; word < lengths[block]; ++word) all.push_back(starts[block] + word);
        return all;
    }
};

struct Trial {
    int displacement, tile;  // in bytes, and in words
    bool is_external32, is_collective;
    std::vector<Blocks> blocks;

    // Calls visit(index, byte) for each word of a rank's access.
    template <typename Visit>
    void for_each_word(int rank, int offset, int count, const Visit& visit) const {
        const std::vector<int> places = blocks[rank].places();
        const int size = static_cast<int>(places.size());
        for (int index = 0; index < count; ++index)
            visit(index, displacement + 2 * (static_cast<std::size_t>((offset + index) / size) * tile +
                                             places[(offset + index) % size]));
    }
    int low_byte() const { return is_external32 ? 1 : 0; }
};

class FileModel : public FileTest {
protected:
    int below(int limit) { return static_cast<int>(random_() % limit); }
    template <typename Value>
    Value one_of(std::initializer_list<Value> values) {
        return values.begin()[below(static_cast<int>(values.size()))];
    }

    void run(unsigned seed, int file_words, std::initializer_list<const char*> buffer_sizes) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        random_.seed(seed);
        model_.resize(below(2) ? below(2 * file_words) : 0);
        for (std::size_t byte = 0; byte < model_.size(); ++byte) model_[byte] = byte % 251 + 1;
        fill(model_);
        Hints hints = {{"cb_buffer_size", one_of(buffer_sizes)},
                       {"cb_nodes", std::to_string(1 + below(world_size()))}};
        for (const char* key : {"romio_cb_read", "romio_cb_write", "romio_ds_read", "romio_ds_write"})
            hints.emplace_back(key, one_of({"automatic", "automatic", "enable", "enable", "disable"}));
        open(MPI_MODE_RDWR, hints);
        ASSERT_SUCCESS(MPI_File_set_atomicity(file, below(8) == 0));
        for (int round = 0; round < 2 && !HasFailure(); ++round) {
            write(draw_trial(file_words), file_words);
            read(draw_trial(file_words), file_words);
        }
        ASSERT_SUCCESS(MPI_File_close(&file));
    }

private:
    // Deals a tile's blocks to the ranks, and leaves some to nobody. A rank may get none.
    Trial draw_trial(int file_words) {
        Trial trial{below(100), 0, below(4) == 0, below(3) != 0, std::vector<Blocks>(world_size())};
        const int longest = std::min(one_of({1, 3, 40, 700, 5000, 400000}), file_words / 8);
        const int blocks = 1 + below(one_of({4, 20, 300}));
        const bool is_regular = below(2), has_gaps = below(2);
        for (int block = 0; block < blocks && trial.tile < file_words; ++block) {
            const int length = is_regular ? longest : 1 + below(longest), owners = world_size() + has_gaps;
            const int owner = is_regular ? block % owners : below(owners);
            if (owner < world_size()) {
                trial.blocks[owner].starts.push_back(trial.tile);
                trial.blocks[owner].lengths.push_back(length);
            }
            trial.tile += length;
        }
        const Blocks& own = trial.blocks[world_rank()];
        const MPI_Datatype indexed = make(MPI_Type_indexed, static_cast<int>(own.starts.size()),
                                          own.lengths.data(), own.starts.data(), MPI_UINT16_T);
        const MPI_Datatype tile = make(MPI_Type_create_resized, indexed, 0, 2 * trial.tile);
        EXPECT_SUCCESS(set_view(trial.displacement, MPI_UINT16_T,
                                make(MPI_Type_contiguous, 1 + below(3), tile),
                                trial.is_external32 ? "external32" : "native"));
        return trial;
    }

    struct Part {
        int offset, count;
    };
    std::vector<Part> draw_parts(const Trial& trial, int file_words) {
        std::vector<Part> parts;
        parts.reserve(world_size());
        const bool takes_all = below(3) == 0;
        for (const Blocks& blocks : trial.blocks) {
            const int visible =
                static_cast<int>(blocks.places().size()) * std::max(file_words / trial.tile, 1);
            const int offset = takes_all ? 0 : below(visible / 4 + 1);
            parts.push_back({offset, takes_all ? visible : below(visible - offset + 1)});
        }
        return parts;
    }

    // Moves a rank's part by one of the forms, from a buffer that uses each `spacing`th word.
    int move(bool writes, const Trial& trial, Part part, std::vector<Word>& buffer, int spacing) {
        const MPI_Datatype type = make(MPI_Type_create_resized, MPI_UINT16_T, 0, 2 * spacing);
        const bool all = trial.is_collective;
        Word* const data = buffer.data();
        MPI_Status status;
        MPI_Request request = MPI_REQUEST_NULL;
        const auto call = [&](auto write, auto read, auto... arguments) {
            EXPECT_SUCCESS(writes ? write(file, arguments...) : read(file, arguments...));
        };
        EXPECT_SUCCESS(MPI_File_seek(file, part.offset, MPI_SEEK_SET));
        switch (below(all ? 5 : 4)) {
            case 0:
                call(all ? MPI_File_write_all : MPI_File_write, all ? MPI_File_read_all : MPI_File_read, data,
                     part.count, type, &status);
                break;
            case 1:
                call(all ? MPI_File_write_at_all : MPI_File_write_at,
                     all ? MPI_File_read_at_all : MPI_File_read_at, part.offset, data, part.count, type,
                     &status);
                break;
            case 2:
                call(all ? MPI_File_iwrite_all : MPI_File_iwrite, all ? MPI_File_iread_all : MPI_File_iread,
                     data, part.count, type, &request);
                EXPECT_SUCCESS(MPI_Wait(&request, &status));
                break;
            case 3:
                call(all ? MPI_File_iwrite_at_all : MPI_File_iwrite_at,
                     all ? MPI_File_iread_at_all : MPI_File_iread_at, part.offset, data, part.count, type,
                     &request);
                EXPECT_SUCCESS(MPI_Wait(&request, &status));
                break;
            default:
                call(MPI_File_write_all_begin, MPI_File_read_all_begin, data, part.count, type);
                call(MPI_File_write_all_end, MPI_File_read_all_end, data, &status);
        }
        return count_in(status, MPI_BYTE) / 2;
    }

    void write(const Trial& trial, int file_words) {
        const std::vector<Part> parts = draw_parts(trial, file_words);
        const int salt = below(1000), spacing = 1 + below(2);
        const Part own = parts[world_rank()];
        std::vector<Word> buffer(own.count * spacing + 1, untouched);
        for (int rank = 0; rank < world_size(); ++rank) {
            trial.for_each_word(rank, parts[rank].offset, parts[rank].count,
                                [&](int index, std::size_t byte) {
                                    const auto value = static_cast<Word>(index * 31U + rank * 7919U + salt);
                                    if (rank == world_rank()) buffer[index * spacing] = value;
                                    if (model_.size() < byte + 2) model_.resize(byte + 2);
                                    model_[byte + trial.low_byte()] = value & 0xff;
                                    model_[byte + 1 - trial.low_byte()] = value >> 8;
                                });
        }
        EXPECT_EQ(move(true, trial, own, buffer, spacing), own.count);
        ASSERT_TRUE(contents() == model_);
    }

    void read(const Trial& trial, int file_words) {
        const Part own = draw_parts(trial, file_words)[world_rank()];
        const int spacing = 1 + below(2);
        std::vector<Word> buffer(own.count * spacing + 1, untouched), expected = buffer;
        int present = 0;
        trial.for_each_word(world_rank(), own.offset, own.count, [&](int index, std::size_t byte) {
            Word& word = expected[index * spacing];
            if (byte + 1 == model_.size() && !trial.is_external32) word = (untouched & 0xff00) | model_[byte];
            if (byte + 2 > model_.size()) return;
            word = model_[byte + trial.low_byte()] | model_[byte + 1 - trial.low_byte()] << 8;
            ++present;
        });
        EXPECT_EQ(move(false, trial, own, buffer, spacing), present);
        ASSERT_TRUE(buffer == expected);
    }

    std::mt19937 random_;
    Bytes model_;
};

TEST_F(FileModel, ShortFiles) {
    for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed)
        run(seed, 3000, {"100", "1001", "4096", "2M"});
}

TEST_F(FileModel, FilesOfSeveralWindows) {
    for (unsigned seed = 101; seed <= 104 && !HasFailure(); ++seed)
        run(seed, 2500000, {"300001", "2M", "16M"});
}

}  // namespace
}  // namespace methane::test
