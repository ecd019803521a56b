#include "importing/draft.hpp"

#include "config/value.hpp"

namespace flumen::importing {

Draft::Draft(std::string prefix, std::string source, const std::string& title, const std::string& solver)
    : prefix_(std::move(prefix)), source_(std::move(source)) {
    add_line("# " + title);
    set("solver", solver);
}

void Draft::add_line(const std::string& line) {
    result_.text += line + "\n";
    result_.origins.push_back(trail_.empty() ? source_ : fmt::format("{}", fmt::join(trail_, ", ")));
}

void Draft::table(const std::string& heading) {
    add_line("");
    add_line(heading);
}

void Draft::set_toml(const std::string& key, const std::string& toml) {
    add_line(key + " = " + toml);
    trail_.clear();
}

std::string Draft::quoted(const std::string& text) {
    config::Value value;
    value.kind = config::Value::Kind::text;
    value.text = text;
    return value.to_toml();
}

std::string Draft::add_file(const std::string& name, const std::string& header,
                            const std::vector<std::vector<double>>& rows) {
    const std::string path = fmt::format("{}{}.csv", prefix_, name);
    std::string& text = result_.side_files[path] = header + "\n";
    for (const auto& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
    return quoted(path);
}

std::vector<std::string> Draft::add_time_table(const std::string& name, const std::vector<std::string>& columns,
                                               const std::vector<std::vector<double>>& rows, const std::string& of) {
    const std::string file = rows.size() > 1 ? add_file(name, fmt::format("t,{}", fmt::join(columns, ",")), rows) : "";
    std::vector<std::string> values;
    values.reserve(columns.size());
    for (const auto& column : columns)
        values.push_back(file.empty() ? fmt::format("{}", rows[0][values.size() + 1])
                                      : fmt::format(R"({{ file = {}, column = "{}", of = "{}" }})", file, column, of));
    return values;
}

}  // namespace flumen::importing
