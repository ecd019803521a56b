#include "solvers/xmhd/import/conversion.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "config/text.hpp"

namespace flumen::xmhd {

Conversion::Conversion(const std::filesystem::path& file, std::string file_prefix)
    : input(config::NamelistFile(config::read_text(file), file.string()).required("inputnl")),
      folder(file.parent_path()),
      prefix(std::move(file_prefix)),
      field_unit(input.number("b0_norm", 1e4) / 1e4),
      length_unit(input.number("l0_norm", 100) / 100),
      units{input.number("n0_norm", 1e14) * 1e6, input.number("ion_mass", 1)},
      fields(choice("numvar", {3, 1, 2})),
      is_torus(choice("itor", {0, 1}) == 1),
      is_linear(choice("linear", {0, 1}) == 1),
      is_3d(input.number("nplanes", 1) > 1),
      has_zones(choice("imulti_region", {0, 1}) == 1),
      has_density(choice("idens", {0, 1}) == 1),
      has_electron_pressure(choice("ipres", {0, 1}) == 1),
      electron_share(1 - input.number("pi0", 0.005) / input.number("p0", 0.01)) {
    for (const char* key : {"b0_norm", "l0_norm", "n0_norm", "ion_mass", "p0"})
        if (!(input.number(key, 1) > 0)) input.refuse(key, "must be positive");
    if (has_electron_pressure && fields != 3) input.refuse("ipres", "needs numvar = 3 here");
    add_line(fmt::format("# Imported from M3D-C1's {:?}.", file.filename().string()), "");
    set("solver", "\"xmhd\"", "");
}

void Conversion::add_line(const std::string& line, const std::string& from) {
    result.text += line + "\n";
    result.origins.push_back(input.place(from));
}

void Conversion::table(const std::string& heading) {
    add_line("", "");
    add_line(heading, "");
}

void Conversion::carry(const std::string& key, const std::string& from, double factor, double fallback) {
    if (const double value = factor * input.number(from, fallback); value != 0) set(key, value, from);
}

std::string Conversion::add_file(const std::string& name, std::string content) {
    result.side_files[prefix + name] = std::move(content);
    return fmt::format("{:?}", prefix + name);
}

int Conversion::choice(const std::string& key, const std::vector<int>& values) {
    const auto found = std::ranges::find(values, input.number(key, values[0]));
    if (found == values.end())
        input.refuse(
            key, fmt::format("is not supported, and would change the physics; xmhd has {}", fmt::join(values, ", ")));
    return *found;
}

std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, std::size_t least) {
    std::vector<std::vector<double>> rows;
    int number = 0;
    for (std::string line : config::lines_of(config::read_text(file))) {
        ++number;
        std::ranges::replace(line, ',', ' ');
        std::istringstream words(line);
        std::vector<double> row;
        for (std::string word; words >> word && config::fortran_number(word);)
            row.push_back(*config::fortran_number(word));
        const std::string rest = config::trimmed(line);
        if (row.empty() && (rows.empty() || rest.empty() || rest[0] == '#' || rest[0] == '!')) continue;
        if (row.size() < least || !std::ranges::all_of(row, [](double value) { return std::isfinite(value); }))
            throw InputError("{}:{}: expected {} number(s)", file.string(), number, least);
        rows.push_back(row);
    }
    if (rows.empty()) throw InputError("{}: there are no rows of numbers", file.string());
    return rows;
}

}  // namespace flumen::xmhd
