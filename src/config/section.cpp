#include "config/section.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "config/case.hpp"
#include "config/error.hpp"
#include "config/table.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

using Kind = Value::Kind;

[[noreturn]] void refuse_value(const Key& key, const Value& value, const std::string& expected) {
    throw InputError("{}: {} must be {}, not {}", value.origin, key.path, expected, value.to_toml());
}

/// The items of a list, or the one value that stands for a list of one.
std::vector<Value*> items_of(Value& value) {
    if (!value.is(Kind::list)) return {&value};
    std::vector<Value*> items;
    items.reserve(value.items.size());
    for (auto& item : value.items) items.push_back(&item);
    return items;
}

/// "90s", "30min", "1h30min", "2d" or "11:30:00".
std::optional<double> to_seconds(const std::string& text) {
    std::string rest = lower_case(trimmed(text));
    if (const auto parts = split(rest, ':'); parts.size() == 3) rest = parts[0] + "h" + parts[1] + "m" + parts[2] + "s";
    static const std::map<std::string, double> units{
        {"ms", 1e-3}, {"s", 1},     {"sec", 1},     {"seconds", 1},  {"m", 60},    {"min", 60},    {"minutes", 60},
        {"h", 3600},  {"hr", 3600}, {"hour", 3600}, {"hours", 3600}, {"d", 86400}, {"day", 86400}, {"days", 86400}};
    double seconds = 0;
    while (!rest.empty()) {
        const auto unit_start = std::min(rest.find_first_not_of("0123456789."), rest.size());
        const auto unit_end = std::min(rest.find_first_of("0123456789.", unit_start), rest.size());
        const auto amount = config::to_number(rest.substr(0, unit_start));
        const auto unit = units.find(trimmed(rest.substr(unit_start, unit_end - unit_start)));
        if (!amount || unit == units.end()) return std::nullopt;
        seconds += *amount * unit->second;
        rest.erase(0, unit_end);
    }
    return seconds;
}

std::string to_text(const Key& key, const Value& value) {
    if (!value.is(Kind::text)) refuse_value(key, value, "a name in quotes");
    if (key.type == Type::text || key.type == Type::file || key.type == Type::path) return value.text;
    if (key.type == Type::name || key.type == Type::label) {
        const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
        if (value.text.empty() || value.text.size() > 64 || !std::ranges::all_of(value.text, is_plain))
            refuse_value(key, value, "up to 64 letters, digits, _ and -");
        return value.text;
    }
    std::string choice = lower_case(trimmed(value.text));
    if (std::ranges::count(key.choices, choice) == 0)
        refuse_value(key, value, fmt::format("one of {}", fmt::join(key.choices, ", ")));
    return choice;
}

}  // namespace

const Key& Section::declaration(const std::string& key) const {
    const Key* found = case_->schema_.find(path_of(key));
    if (found == nullptr) throw RunError("the key {} is read, but was never declared", path_of(key));
    return *found;
}

void Section::set_default(const std::string& key, const std::string& toml) const {
    if (!has(key)) table_->set(key, parse_value(toml, table_->origin));
}

Value& Section::use(const std::string& key) const {
    const Key& declared = declaration(key);
    if (!declared.fallback.empty()) set_default(key, declared.fallback);
    Value* value = table_->find(key);
    if (value == nullptr) refuse(key, "is missing. " + declared.help);
    value->used = true;
    return *value;
}

void Section::remember(const Key& key, const std::string& value) const {
    if (key.fixed)
        case_->fixed_values_[entry_ < 0 ? key.path : fmt::format("{}.{}.{}", name_, entry_, key.name())] = value;
}

std::string Section::place(const std::string& key) const {
    const Value* value = table_->find(key);
    return fmt::format("{}: {}", (value != nullptr ? value : table_)->origin, path_of(key));
}

void Section::refuse(const std::string& key, const std::string& cause) const {
    throw InputError("{} {}", place(key), cause);
}

void Section::check(const Key& key, Value& value) const {
    if (value.is(Kind::list) && key.shape == Shape::single) refuse_value(key, value, "a single value");
    for (Value* item : items_of(value)) {
        if (item->is(Kind::list) && key.shape == Shape::list_of_pairs) {
            if (item->items.size() != 2) refuse_value(key, *item, "one name or a list of two for each axis");
            for (const auto& half : item->items) to_text(key, half);
        } else if (key.type == Type::flag) {
            if (!item->is(Kind::flag)) refuse_value(key, *item, "true or false");
        } else if (key.type == Type::field) {
            to_field(key, *item);
        } else if (key.type == Type::integer || key.type == Type::number || key.type == Type::duration) {
            to_number(key, *item);
        } else {
            to_text(key, *item);
        }
    }
}

Formula Section::to_formula(const Key& key, const Value& value) const {
    if (value.is(Kind::integer)) return Formula(static_cast<double>(value.integer));
    if (value.is(Kind::real)) return Formula(value.real);
    if (!value.is(Kind::text)) refuse_value(key, value, "a number or a formula");
    try {
        return {value.text, key.variables, case_->constants_};
    } catch (const InputError& error) {
        throw InputError("{}: {}: bad formula {}: {}", value.origin, key.path, value.to_toml(), error.what());
    }
}

double Section::to_number(const Key& key, const Value& value) const {
    const bool has_units = key.type == Type::duration && value.is(Kind::text);
    const auto number = has_units ? to_seconds(value.text) : to_formula(key, value)();
    if (!number) refuse_value(key, value, R"(a duration such as "90s", "30min" or "11h")");
    if (!std::isfinite(*number)) refuse_value(key, value, "finite");
    if (key.type == Type::integer && (*number != std::floor(*number) || std::abs(*number) > 0x1p53))
        refuse_value(key, value, "a whole number");
    if (!key.range.holds(*number)) refuse_value(key, value, key.range.describe());
    return *number;
}

Formula Section::to_field(const Key& key, Value& value) const {
    if (!value.is(Kind::table)) return to_formula(key, value);
    Value* file = value.find("file");
    const Value* column = value.find("column");
    const Value* of = value.find("of");
    const auto known = 1U + static_cast<unsigned>(column != nullptr) + static_cast<unsigned>(of != nullptr);
    if (file == nullptr || !file->is(Kind::text) || value.items.size() != known ||
        (column != nullptr && !column->is(Kind::text)))
        refuse_value(key, value, R"(a number, a formula or { file = "...", column = "...", of = "..." })");

    try {
        const auto [typed_name, content] = case_->take_input(*file);
        Table table(content, typed_name, Table::Rows::list);
        const auto& names = table.names();
        const auto is_variable = [&](const auto& name) {
            return std::ranges::count(key.variables, lower_case(name)) > 0;
        };
        auto along = of == nullptr ? std::ranges::find_if(names, is_variable) : names.begin();
        if (along == names.end())
            throw InputError(R"(the first column of {} is "{}"; say what that is with of = "formula of {}")",
                             typed_name, names.front(), fmt::join(key.variables, ", "));
        if (of != nullptr && lower_case(*along) == lower_case(column != nullptr ? column->text : key.name())) {
            if (names.size() != 2)
                throw InputError(R"("{}" is the first column of {}, where "of" is looked up)", *along, typed_name);
            ++along;
        }
        const std::string unnamed = names.size() == 2 ? names[along == names.begin() ? 1 : 0] : key.name();
        Formula formula = of != nullptr ? to_formula(key, *of) : Formula(lower_case(*along), key.variables, {});
        table.order_by(*along);
        formula.look_up_in(table.column(*along), table.column(column != nullptr ? column->text : unnamed));
        return formula;
    } catch (const InputError& error) {
        throw InputError("{}: {}: {}", value.origin, key.path, error.what());
    }
}

bool Section::flag(const std::string& key) const {
    const bool value = use(key).flag;
    remember(declaration(key), value ? "true" : "false");
    return value;
}

std::vector<double> Section::numbers(const std::string& key) const {
    std::vector<double> values;
    for (const Value* item : items_of(use(key))) values.push_back(to_number(declaration(key), *item));
    remember(declaration(key), fmt::format("{}", fmt::join(values, ", ")));
    return values;
}

std::vector<std::string> Section::texts(const std::string& key) const {
    std::vector<std::string> values;
    for (const Value* item : items_of(use(key))) values.push_back(to_text(declaration(key), *item));
    remember(declaration(key), fmt::format("{}", fmt::join(values, ", ")));
    return values;
}

std::filesystem::path Section::path(const std::string& key) const {
    // The run's own copy of the case must find it from anywhere. A resumed run may be told that it has moved.
    Value& value = use(key);
    value.text = std::filesystem::absolute(case_->source_.directory / value.text).lexically_normal().string();
    remember(declaration(key), "a path");
    return value.text;
}

std::vector<double> Section::numbers(const std::string& key, std::size_t count, const std::string& which) const {
    auto values = numbers(key);
    if (values.size() != count) refuse(key, fmt::format("needs {} numbers, {}, not {}", count, which, values.size()));
    return values;
}

std::vector<Formula> Section::fields(const std::string& key, std::size_t count, const std::string& which) const {
    auto values = fields(key);
    if (values.size() != count) refuse(key, fmt::format("needs {} values, {}, not {}", count, which, values.size()));
    return values;
}

std::vector<Formula> Section::fields(const std::string& key) const {
    std::vector<Formula> values;
    std::vector<std::string> fingerprints;
    for (Value* item : items_of(use(key)))
        fingerprints.push_back(values.emplace_back(to_field(declaration(key), *item)).fingerprint());
    remember(declaration(key), fmt::format("{}", fmt::join(fingerprints, ", ")));
    return values;
}

std::vector<InputFile> Section::files(const std::string& key) const {
    std::vector<InputFile> values;
    std::vector<std::uint64_t> hashes;
    for (Value* item : items_of(use(key))) {
        try {
            values.push_back(case_->take_input(*item));
        } catch (const InputError& error) {
            throw InputError("{}: {}", place(key), error.what());
        }
        hashes.push_back(XXH3_64bits(values.back().content.data(), values.back().content.size()));
    }
    remember(declaration(key), fmt::format("a file with checksum {:x}", fmt::join(hashes, ", ")));
    return values;
}

std::vector<std::array<std::string, 2>> Section::text_pairs(const std::string& key) const {
    std::vector<std::array<std::string, 2>> pairs;
    for (Value* item : items_of(use(key))) {
        const auto halves = items_of(*item);
        pairs.push_back({to_text(declaration(key), *halves.front()), to_text(declaration(key), *halves.back())});
    }
    remember(declaration(key), fmt::format("{}", pairs));
    return pairs;
}

}  // namespace flumen::config
