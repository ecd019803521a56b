#include "solvers/les/import/dictionary.hpp"

#include <algorithm>

#include "config/fortran_text.hpp"
#include "config/text.hpp"

namespace flumen::les {
namespace {

/// Keeps the line ends.
std::string without_long_comments(std::string text, const std::string& file) {
    for (std::size_t at = 0; (at = text.find_first_of("/!", at)) != std::string::npos; ++at) {
        if (text[at] == '!' || text.compare(at, 2, "//") == 0) {
            at = std::min(text.find_first_of("\r\n", at), text.size()) - 1;
        } else if (text.compare(at, 2, "/*") == 0) {
            const auto end = text.find("*/", at + 2);
            if (end == std::string::npos) throw InputError("{}: a /* comment is never closed; is the file cut?", file);
            for (; at < end + 2; ++at) text[at] = text[at] == '\n' || text[at] == '\r' ? text[at] : ' ';
            --at;
        }
    }
    return text;
}

}  // namespace

Dictionary::Dictionary(const std::filesystem::path& file, Trail& trail, std::string_view known)
    : entries(file.string(), trail) {
    std::string name, name_place;  // a lone word, which a bracket must follow
    std::string open_place;
    Entries* block = &entries;
    std::vector<Row>* list = nullptr;
    int number = 0;
    for (const auto& raw : config::lines_of(without_long_comments(config::read_text(file), file.string()))) {
        const auto place = fmt::format("{}:{}", file.string(), ++number);
        std::string line = config::trimmed(raw.substr(0, std::min(raw.find('!'), raw.find("//"))));
        if (line.ends_with(';')) line = config::trimmed(line.substr(0, line.size() - 1));
        if (line.empty()) continue;
        const auto blank = line.find_first_of(" \t");
        if (line == "}" || line == ")") {
            block = &entries;
            list = nullptr;
            open_place.clear();
        } else if (list != nullptr) {
            std::erase_if(line, [](char c) { return c == '(' || c == ')' || c == '\''; });
            list->push_back({place, config::words_of(line)});
        } else if (line.ends_with('{') || line.ends_with('(')) {
            if (!open_place.empty())
                throw InputError("{}: the block that starts at {} has not been closed", place, open_place);
            if (line.size() > 1) name = config::trimmed(line.substr(0, line.size() - 1));
            open_place = place;
            if (line.ends_with('('))
                list = &lists[config::lower_case(name)];
            else if (config::lower_case(name).starts_with("turbine_"))
                block = &turbines.emplace_back(name, Entries(fmt::format("{}: {}", place, name), trail)).second;
            name.clear();
        } else if (!name.empty()) {
            break;
        } else if (blank == std::string::npos) {
            name = line;
            name_place = place;
        } else {
            block->add_known({line.substr(0, blank), config::trimmed(line.substr(blank)), place}, known);
        }
    }
    if (!name.empty()) throw InputError("{}: {} has no value; is the file cut?", name_place, name);
    if (!open_place.empty()) throw InputError("{}: this block is never closed; is the file cut?", open_place);
}

const std::vector<Dictionary::Row>& Dictionary::list(const std::string& name) const {
    const auto found = lists.find(config::lower_case(name));
    if (found == lists.end() || found->second.empty())
        throw InputError("{}: has no list {}; is the file cut?", entries.place(), name);
    return found->second;
}

}  // namespace flumen::les
