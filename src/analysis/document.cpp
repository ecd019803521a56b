#include "analysis/document.hpp"

#include <nlohmann/json.hpp>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {
namespace {

using Json = nlohmann::ordered_json;
using Kind = config::Value::Kind;

/// Flumen's files nest three deep at most.
config::Value converted(const Json& json, int depth) {
    config::Value value;
    if (json.is_string()) {
        value.kind = Kind::text;
        value.text = json.get<std::string>();
    } else if (json.is_number()) {
        value.kind = Kind::real;
        value.real = json.get<double>();
    } else if (json.is_structured() && depth < 8) {
        value.kind = json.is_array() ? Kind::list : Kind::table;
        for (const auto& [name, item] : json.items()) value.items.emplace_back(converted(item, depth + 1)).name = name;
    }
    return value;
}

/// The names of results may hold dots themselves.
const config::Value* find_in(const config::Value& parent, const std::string& path) {
    int index = 0;
    for (const auto& item : parent.items) {
        const std::string name = parent.is(Kind::list) ? std::to_string(index++) : item.name;
        if (name == path) return &item;
        if (!path.starts_with(name + ".")) continue;
        if (const auto* found = find_in(item, path.substr(name.size() + 1))) return found;
    }
    return nullptr;
}

}  // namespace

Document Document::from_json(const std::string& text, const fs::path& source) {
    const Json json = Json::parse(text, nullptr, false);
    if (!json.is_object()) throw InputError("{}: damaged: not a JSON object", source.string());
    Document document;
    document.root_ = converted(json, 0);
    document.source_ = source.string();
    return document;
}

Document Document::from_toml(const std::string& text, const fs::path& source) {
    Document document;
    document.root_ = config::parse_document(text, source.string());
    document.source_ = source.string();
    // Constants may use later ones, so each pass takes those whose own are known by now.
    const auto take = [&](const std::string& name) {
        const auto number = document.number("constants." + name);
        if (number) document.constants_[name] = *number;
        return number.has_value();
    };
    Names left = document.names("constants");
    while (std::erase_if(left, take) > 0) continue;
    return document;
}

const config::Value* Document::find(const std::string& path) const { return find_in(root_, path); }

std::string Document::text(const std::string& path) const { return has(path) ? find(path)->text : ""; }

std::optional<double> Document::number(const std::string& path) const {
    const config::Value* value = find(path);
    if (value == nullptr) return std::nullopt;
    if (value->is(Kind::integer)) return static_cast<double>(value->integer);
    if (value->is(Kind::real)) return value->real;
    if (!value->is(Kind::text)) return std::nullopt;
    try {
        return config::Formula(value->text, {}, constants_)();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

double Document::required(const std::string& path) const {
    const auto value = number(path);
    if (!value) throw InputError("{}: damaged: it gives no number for {}", source_, path);
    return *value;
}

Names Document::names(const std::string& path) const {
    Names all;
    if (const config::Value* table = find(path))
        for (const auto& item : table->items) all.push_back(item.name);
    return all;
}

int Document::size(const std::string& path) const { return static_cast<int>(names(path).size()); }

}  // namespace flumen::analysis
