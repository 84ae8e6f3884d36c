// FUZZ_TARGET names the target, and the last argument is a folder for its corpus. Without it, lists the
// targets.
#include <cstdint>
#include <fstream>

#include "base/error.hpp"
#include "fuzz/target.hpp"

namespace {

void (*run)(std::string_view input);

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    using namespace methane::fuzz;
    std::vector<Target> targets = text_targets();
    for (const Target& target : wire_targets()) targets.push_back(target);
    targets.push_back(datatype_target());

    const char* const wanted = std::getenv("FUZZ_TARGET");
    for (const Target& target : targets) {
        if (!wanted) std::puts(std::string(target.name).c_str());
        if (!wanted || target.name != wanted) continue;
        run = target.run;
        for (int number = 0; const std::string& seed : target.seeds) {
            run(seed);  // a seed that is refused would leave the parser's depths untried
            std::ofstream(fmt::format("{}/seed{}", (*argv)[*argc - 1], number++)) << seed;
        }
        return 0;
    }
    if (wanted) std::fprintf(stderr, "there is no target %s\n", wanted);
    std::exit(wanted ? EXIT_FAILURE : EXIT_SUCCESS);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    try {
        run({reinterpret_cast<const char*>(bytes), size});
    } catch (const methane::Error& refusal) {
        methane::fuzz::require(*refusal.what() != '\0', "a refusal has a sentence");
    }
    return 0;
}
