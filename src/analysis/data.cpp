#include "analysis/data.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {

std::string Quantity::label() const {
    return unit.empty() || unit == "1" || unit == name ? name : name + " [" + unit + "]";
}

Range Range::parse(const std::string& text) {
    const auto end = [&](const std::string& part, double open) {
        const std::string word = config::trimmed(part);
        const double number = word.empty() ? open : config::to_number(word).value_or(missing);
        if (std::isnan(number) || (std::isinf(number) && number != open))
            throw InputError("\"{}\": write a number, or a range as lower:upper", text);
        return number;
    };
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) return {end(text, missing), end(text, missing)};
    const Range range{end(text.substr(0, colon), -HUGE_VAL), end(text.substr(colon + 1), HUGE_VAL)};
    if (range.lower > range.upper) throw InputError("\"{}\": the lower end comes first", text);
    return range;
}

bool Table::has(const std::string& name) const { return std::ranges::count(columns, name, &Column::name) > 0; }

const Column& Table::operator[](const std::string& name) const {
    Names known;
    for (const Column& column : columns) {
        if (column.name == name) return column;
        known.push_back(column.name);
    }
    throw InputError("there is no column \"{}\"{}", name, config::suggestion_or_list(name, known));
}

Table Table::read(const fs::path& csv) {
    std::ifstream file(csv);
    if (!file) throw InputError("{}: cannot be read: {}", csv.string(), std::generic_category().message(errno));
    Table table;
    std::string line;
    for (int number = 1; std::getline(file, line) && !file.eof(); ++number) {
        const Names cells = config::split(config::trimmed(line), ',');
        if (cells.empty()) continue;
        if (table.columns.empty()) {
            for (const auto& name : cells) table.columns.push_back({{name}});
            continue;
        }
        if (cells.size() != table.columns.size())
            throw InputError("{}:{}: {} cells under a header of {}", csv.string(), number, cells.size(),
                             table.columns.size());
        for (std::size_t n = 0; n < cells.size(); ++n) {
            Column& column = table.columns[n];
            const auto value = config::to_number(cells[n]);
            if (!column.texts.empty() || (!value && !cells[n].empty())) {
                column.texts.resize(column.values.size());
                column.texts.push_back(cells[n]);
            }
            column.values.push_back(value.value_or(missing));
        }
    }
    return table;
}

Column Axis::centres() const {
    Column column{{name, unit}, Values(count)};
    for (std::int64_t cell = 0; cell < count; ++cell) column.values[cell] = centre(cell);
    return column;
}

std::string Raster::squeeze() {
    std::string place;
    for (const Axis& axis : axes)
        if (axis.count == 1)
            place += fmt::format("{}{} = {:.4g}", place.empty() ? "" : ", ", axis.name, axis.centre(0));
    std::erase_if(axes, [](const Axis& axis) { return axis.count == 1; });
    return place;
}

Table Raster::to_table() const {
    Table table;
    std::int64_t stride = 1;
    for (const Axis& axis : axes) {
        Values places(values.size());
        for (std::int64_t n = 0; n < std::ssize(values); ++n) places[n] = axis.centre(n / stride % axis.count);
        table.columns.push_back({{axis.name, axis.unit}, std::move(places)});
        stride *= axis.count;
    }
    table.columns.push_back({{name, unit}, values});
    return table;
}

}  // namespace flumen::analysis
