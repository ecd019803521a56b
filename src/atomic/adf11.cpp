#include "atomic/adf11.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "atomic/log_axis.hpp"
#include "config/error.hpp"
#include "config/fortran_text.hpp"
#include "config/text.hpp"
#include "numerics/interpolation.hpp"

namespace flumen::atomic {
namespace {

/// The grids, or one stage's values.
struct Block {
    std::size_t line;
    int stage;
    std::vector<double> values{};
};

void read_numbers(std::string_view line, const std::string& place, Block& block) {
    for (std::string_view word; !(word = config::take_fortran_word(line)).empty();) {
        const auto number = config::fortran_number(std::string(word));
        if (!number || !std::isfinite(*number))
            throw InputError("{}: \"{}\" is not a number", place, word.substr(0, 24));
        if (block.stage > 0 && *number > 0) throw InputError("{}: {} is not the logarithm of a rate", place, word);
        block.values.push_back(*number);
    }
}

Position find(const std::vector<double>& grid, double value) {
    const auto [below, weight] = numerics::bracket(grid, value).clamped();
    return {static_cast<int>(below), weight};
}

}  // namespace

Adf11::Adf11(const std::string& text, const std::string& file_name, const Element& element) {
    const auto lines = config::lines_of(text);
    const auto place = [&](std::size_t line) { return fmt::format("{}:{}", file_name, line + 1); };
    std::size_t line = 0;
    int charge = 0;
    std::size_t densities = 0;
    std::size_t temperatures = 0;
    for (int first = 0, last = 0; line < lines.size(); ++line)
        if (std::istringstream(lines[line]) >> charge >> densities >> temperatures >> first >> last) break;
    if (line == lines.size() || std::min(densities, temperatures) < 2 || std::max(densities, temperatures) > 10000)
        throw InputError(
            "{}: is not an ADF11 file, which starts with the nuclear charge, the counts of densities and of "
            "temperatures, and the first and last stage",
            file_name);
    if (charge != element.charge)
        throw InputError("{}: is for the wrong element: its nuclear charge is {}, and that of {} is {}", place(line),
                         charge, element.symbol, element.charge);

    std::vector<Block> blocks{{line, 0}};
    while (++line < lines.size()) {
        const std::string row = config::lower_case(config::trimmed(lines[line]));
        const auto mark = row.find("z1");
        if (mark != std::string::npos && (!row.starts_with('c') || row.starts_with("c--"))) {
            blocks.push_back({line, 0});
            std::istringstream(row.substr(row.find('=', mark) + 1)) >> blocks.back().stage;
        } else if (row.starts_with('c')) {
            if (std::ssize(blocks) > charge && !blocks.back().values.empty()) break;  // the rest is the writer's notes
        } else if (!row.starts_with("--")) {
            read_numbers(row, place(line), blocks.back());
        }
    }
    for (int stage = 0; stage <= charge; ++stage) {
        if (stage == std::ssize(blocks))
            throw InputError("{}: the table is short: it ends before the stage Z1 = {} of {}", place(lines.size() - 1),
                             stage, charge);
        const Block& block = blocks[stage];
        if (block.stage != stage)
            throw InputError("{}: has Z1 = {} where Z1 = {} should follow", place(block.line), block.stage, stage);
        const std::size_t wanted = stage == 0 ? densities + temperatures : densities * temperatures;
        if (block.values.size() != wanted)
            throw InputError("{}: the table is {}: {} values follow, and the header calls for {}{}", place(block.line),
                             block.values.size() < wanted ? "short" : "long", block.values.size(), wanted,
                             block.values.size() < wanted ? "" : ". Files with metastable states cannot be read");
        if (stage > 0) steps_.push_back(block.values);
    }
    const auto middle = blocks[0].values.begin() + static_cast<std::ptrdiff_t>(densities);
    densities_.assign(blocks[0].values.begin(), middle);
    temperatures_.assign(middle, blocks[0].values.end());
    for (const auto* grid : {&densities_, &temperatures_})
        if (std::ranges::adjacent_find(*grid, std::greater_equal{}) != grid->end())
            throw InputError("{}: the densities and temperatures that follow must each rise", place(blocks[0].line));
}

double Adf11::operator()(int step, double temperature, double density) const {
    const Position t = find(temperatures_, std::log10(temperature));
    const Position n = find(densities_, std::log10(density) - 6);
    const auto at = [&](int row) {
        const double* pair = &steps_[step][row * densities_.size() + n.index];
        return n.mix(pair[0], pair[1]);
    };
    return std::pow(10, t.mix(at(t.index), at(t.index + 1)) - 6);
}

bool Adf11::covers(double temperature, double density) const {
    const auto holds = [](const std::vector<double>& grid, double x) { return x >= grid.front() && x <= grid.back(); };
    return holds(temperatures_, std::log10(temperature)) && holds(densities_, std::log10(density) - 6);
}

}  // namespace flumen::atomic
