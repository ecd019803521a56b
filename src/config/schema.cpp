#include "config/schema.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace flumen::config {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_values(const Key& key) {
    constexpr std::array type_names{"true or false", "integer", "number", "duration", "name", "name", "",
                                    "text",          "file",    "path",   "field"};
    std::string text = type_names.at(static_cast<std::size_t>(key.type));
    if (key.type == Type::choice) text = fmt::format("{}", fmt::join(key.choices, ", "));
    if (key.type == Type::field) text += fmt::format(" of {}", fmt::join(key.variables, ", "));
    if (const auto range = key.range.describe(); !range.empty()) text += ", " + range;
    return key.shape == Shape::single ? text : "list: " + text;
}

std::string describe_default(const Key& key) { return key.required ? "required" : key.fallback; }

std::string heading(const Schema& schema, const std::string& table) {
    if (table.empty()) return "Above the tables";
    return schema.repeated.contains(table) ? "[[" + table + "]]" : "[" + table + "]";
}

Json json_schema_of(const Key& key) {
    Json one;
    switch (key.type) {
        case Type::flag: one["type"] = "boolean"; break;
        case Type::integer: one["type"] = {"integer", "string"}; break;
        case Type::number:
        case Type::duration: one["type"] = {"number", "string"}; break;
        case Type::name:
        case Type::label:
        case Type::text:
        case Type::path:
        case Type::file: one["type"] = "string"; break;
        case Type::choice: one["enum"] = key.choices; break;
        case Type::field: one["type"] = {"number", "string", "object"}; break;
    }
    if (std::isfinite(key.range.least)) one[key.range.open_below ? "exclusiveMinimum" : "minimum"] = key.range.least;
    if (std::isfinite(key.range.most)) one["maximum"] = key.range.most;
    const auto or_list = [](const Json& item) {
        return Json{{"anyOf", {item, Json{{"type", "array"}, {"items", item}}}}};
    };
    Json all = key.shape == Shape::single ? one : or_list(key.shape == Shape::list ? one : or_list(one));
    all["description"] = key.help + (key.unit.empty() ? "" : " Unit: " + key.unit + ".");
    if (!key.fallback.empty()) {
        const Json literal = Json::parse(key.fallback, nullptr, false);
        all["default"] = literal.is_discarded() ? Json(key.fallback) : literal;
    }
    return all;
}

}  // namespace

std::string Range::describe() const {
    const auto lower = fmt::format("{} {}", open_below ? "above" : "at least", least);
    if (std::isfinite(least) && std::isfinite(most)) return fmt::format("{} and at most {}", lower, most);
    if (std::isfinite(most)) return fmt::format("at most {}", most);
    return std::isfinite(least) ? lower : "";
}

const Key* Schema::find(const std::string& path) const {
    const auto found = std::ranges::find(keys, path, &Key::path);
    return found == keys.end() ? nullptr : &*found;
}

std::vector<std::string> Schema::tables() const {
    std::vector<std::string> names;
    for (const auto& key : keys)
        if (std::ranges::count(names, key.table()) == 0) names.push_back(key.table());
    std::ranges::stable_partition(names, &std::string::empty);
    return names;
}

std::vector<std::string> Schema::names_in(const std::string& table) const {
    std::vector<std::string> names;
    for (const auto& key : keys)
        if (key.table() == table) names.push_back(key.name());
    return names;
}

std::string Schema::to_text() const {
    std::string out = fmt::format("solver = \"{}\"\n\n[constants]\n      Names for any formula to use.\n", solver);
    for (const auto& table : tables()) {
        out += "\n" + heading(*this, table) + "\n";
        for (const auto& key : keys) {
            if (key.table() != table) continue;
            out += fmt::format("  {}  ({}{}{}{})\n      {}\n", key.path, describe_values(key),
                               key.unit.empty() ? "" : "; unit: " + key.unit, key.required ? "; required" : "",
                               key.fallback.empty() ? "" : "; default: " + key.fallback, key.help);
        }
    }
    return out;
}

std::string Schema::to_markdown() const {
    std::string out = fmt::format(
        "# Keys of `{0}`\n\nWritten by `flumen keys {0} --markdown`. A resumed run cannot change the keys marked †.\n",
        solver);
    for (const auto& table : tables()) {
        out += fmt::format("\n## {0}{1}{0}\n\n| Key | Values | Unit | Default | Meaning |\n|---|---|---|---|---|\n",
                           table.empty() ? "" : "`", heading(*this, table));
        for (const auto& key : keys)
            if (key.table() == table)
                out += fmt::format("| `{}`{} | {} | {} | {} | {} |\n", key.name(), key.fixed ? " †" : "",
                                   describe_values(key), key.unit, describe_default(key), key.help);
    }
    return out;
}

std::string Schema::to_json_schema() const {
    const Json closed{{"type", "object"}, {"additionalProperties", false}};
    Json root{{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", "Flumen case: " + solver}};
    root.update(closed);
    root["required"] = Json::array({"solver"});
    root["properties"]["solver"]["const"] = solver;
    root["properties"]["constants"] = {{"type", "object"},
                                       {"additionalProperties", Json{{"type", Json::array({"number", "string"})}}}};
    for (const auto& table : tables()) {
        Json entry = closed;
        for (const auto& key : keys) {
            if (key.table() != table) continue;
            entry["properties"][key.name()] = json_schema_of(key);
            if (key.required) entry["required"].push_back(key.name());
        }
        if (table.empty())
            root["properties"].update(entry["properties"]);
        else
            root["properties"][table] =
                repeated.contains(table) ? Json{{"anyOf", {entry, Json{{"type", "array"}, {"items", entry}}}}} : entry;
    }
    return root.dump(2) + "\n";
}

}  // namespace flumen::config
