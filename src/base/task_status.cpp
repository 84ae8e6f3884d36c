#include "base/task_status.hpp"

#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

namespace methane {

// The file starts "4711 (name) S ...", and the name may hold any character.
std::optional<TaskStatus> read_task(const std::string& folder) {
    constexpr std::size_t state = 0, birth = 19, wait_status = 49;  // counted from the field after the name
    std::string text;
    std::getline(std::ifstream(folder + "/stat"), text, '\0');
    const std::size_t open = text.find('('), close = text.rfind(')');
    if (close == std::string::npos) return std::nullopt;
    std::istringstream rest(text.substr(close + 1));
    const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
    if (fields.size() <= wait_status) return std::nullopt;
    return TaskStatus{text.substr(open + 1, close - open - 1), fields[state].front(), fields[birth],
                      std::stoi(fields[wait_status])};
}

std::vector<int> children_of(int process) {
    const std::string id = std::to_string(process);
    std::ifstream list("/proc/" + id + "/task/" + id + "/children");
    return {std::istream_iterator<int>(list), {}};
}

}  // namespace methane
