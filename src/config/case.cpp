#include "config/case.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

using Kind = Value::Kind;

/// Keys may be typed in any letter case.
void lower_keys(Value& table) {
    std::set<std::string> seen;
    for (auto& item : table.items) {
        item.name = lower_case(item.name);
        if (!seen.insert(item.name).second) throw InputError("{}: \"{}\" is given twice", item.origin, item.name);
    }
}

Value& member_or_new(Value& table, const std::string& name, Kind kind, const std::string& origin) {
    if (Value* found = table.find(name)) return *found;
    Value fresh;
    fresh.kind = kind;
    fresh.origin = origin;
    return table.set(name, fresh);
}

std::vector<std::string> member_names(const Value& table) {
    std::vector<std::string> names;
    names.reserve(table.items.size());
    for (const auto& item : table.items) names.push_back(item.name);
    return names;
}

template <class Step>
void collect_error(std::vector<std::string>& errors, Step step) {
    try {
        step();
    } catch (const InputError& error) {
        if (std::ranges::count(errors, error.what()) == 0) errors.emplace_back(error.what());
    }
}

void throw_if_any(const std::vector<std::string>& errors) {
    if (!errors.empty()) throw InputError("{}", fmt::join(errors, "\n"));
}

}  // namespace

CaseSource CaseSource::from_file(const std::filesystem::path& path, std::vector<std::string> overrides) {
    return {read_text(path), path.string(), path.parent_path(), std::move(overrides)};
}

Case::Case(CaseSource source, const SchemaOfSolver& schema_of)
    : source_(std::move(source)), root_(parse_document(source_.text, source_.name)) {
    lower_keys(root_);
    const Value* solver = root_.find("solver");
    if (solver == nullptr || !solver->is(Kind::text))
        throw InputError("{}: the case must start with a line such as: solver = \"amr\"",
                         solver != nullptr ? solver->origin : source_.name + ":1");
    try {
        schema_ = schema_of(lower_case(solver->text));
    } catch (const InputError& error) {
        throw InputError("{}: {}", solver->origin, error.what());
    }
    for (auto& member : root_.items) normalise(member);
    for (const auto& assignment : source_.overrides) apply_override(assignment);

    std::vector<std::string> errors;
    for (const auto& constant : member_or_new(root_, "constants", Kind::table, source_.name).items) {
        std::vector<std::string> pending;
        collect_error(errors, [&] { resolve_constant(constant, pending); });
    }
    throw_if_any(errors);
    throw_if_any(find_errors());
    // So that a checkpoint tells a key that was left out from one that its release did not have.
    for (const Key& key : schema_.keys)
        if (key.fixed && key.fallback.empty() && !schema_.repeated.contains(key.table()))
            fixed_values_[key.path] = "nothing";
}

/// Leaves a repeated table as a list of tables, and any other as one table.
void Case::normalise(Value& member) const {
    const bool is_known = !member.name.empty() && !schema_.names_in(member.name).empty();
    if (!is_known && member.name != "constants") return;
    if (!schema_.repeated.contains(member.name)) {
        if (!member.is(Kind::table)) throw InputError("{}: write this as a table, [{}]", member.origin, member.name);
        if (is_known) lower_keys(member);
        return;
    }
    if (member.is(Kind::table)) {
        member.items = {Value(member)};
        member.kind = Kind::list;
    }
    const auto is_table = [](const Value& entry) { return entry.is(Kind::table); };
    if (!member.is(Kind::list) || !std::ranges::all_of(member.items, is_table))
        throw InputError("{}: write this as a table, [[{}]]", member.origin, member.name);
    for (auto& entry : member.items) lower_keys(entry);
}

void Case::apply_override(const std::string& assignment) {
    const std::string origin = "--set " + assignment;
    const auto equals = assignment.find('=');
    auto parts = split(trimmed(assignment.substr(0, equals)), '.');
    if (equals == std::string::npos || parts.empty()) throw InputError("{}: write it as table.key=value", origin);
    Value value = parse_value(trimmed(assignment.substr(equals + 1)), origin);
    parts[0] = lower_case(parts[0]);

    if (parts[0] == "solver") throw InputError("{}: the solver is chosen in the case file", origin);
    if (parts.size() == 1) {
        normalise(root_.set(parts[0], value));
    } else if (parts[0] == "constants" && parts.size() == 2) {
        Value& constants = member_or_new(root_, "constants", Kind::table, origin);
        if (constants.find(parts[1]) == nullptr)
            throw InputError("{}: the case declares no constant \"{}\"{}", origin, parts[1],
                             suggestion_or_list(parts[1], member_names(constants)));
        constants.set(parts[1], value);
    } else {
        entry_to_override(parts, origin).set(lower_case(parts.back()), value);
    }
}

/// The table that `table.key`, `table.name.key` or `table.number.key` reaches.
Value& Case::entry_to_override(const std::vector<std::string>& parts, const std::string& origin) {
    const bool repeated = schema_.repeated.contains(parts[0]);
    if (parts.size() > (repeated ? 3 : 2)) throw InputError("{}: unknown key \"{}\"", origin, fmt::join(parts, "."));
    Value& member = member_or_new(root_, parts[0], repeated ? Kind::list : Kind::table, origin);
    if (!repeated) return member;
    if (parts.size() == 2) {
        if (member.items.size() > 1)
            throw InputError("{0}: there are several [[{1}]]; write {1}.NAME.{2}", origin, parts[0], parts[1]);
        if (member.items.empty()) member.items.emplace_back().origin = origin;
        return member.items.front();
    }
    std::vector<std::string> names;
    for (auto& entry : member.items) {
        const Value* name = entry.find("name");
        const auto number = std::to_string(names.size());
        names.push_back(name != nullptr ? name->text : number);
        if (parts[1] == names.back() || parts[1] == number) return entry;
    }
    throw InputError("{}: there is no [[{}]] \"{}\"{}", origin, parts[0], parts[1],
                     suggestion_or_list(parts[1], names));
}

void Case::resolve_constant(const Value& constant, std::vector<std::string>& pending) {
    if (constants_.contains(constant.name)) return;
    if (!is_identifier(constant.name))
        throw InputError("{}: the name of constant \"{}\" may hold only letters, digits and _", constant.origin,
                         constant.name);
    if (std::ranges::count(pending, constant.name) != 0)
        throw InputError("{}: constant \"{}\" depends on itself", constant.origin, constant.name);
    pending.push_back(constant.name);
    if (constant.is(Kind::text))
        for (const auto& name : Formula::names_in(constant.text))
            if (const Value* other = root_.find("constants")->find(name)) resolve_constant(*other, pending);
    const Key key{.path = "constants." + constant.name, .help = ""};
    const double number = Section(*this, root_, "constants").to_number(key, constant);
    constants_[constant.name] = number;
}

std::vector<std::string> Case::find_errors() {
    std::vector<std::string> errors;
    auto tables = schema_.tables();
    std::erase(tables, "");
    for (const auto& table : tables)
        if (!schema_.repeated.contains(table)) member_or_new(root_, table, Kind::table, source_.name);
    tables.emplace_back("constants");
    std::ranges::copy(schema_.names_in(""), std::back_inserter(tables));
    for (auto& member : root_.items) {
        if (member.name == "solver" || member.name == "constants") continue;
        if (const Key* key = schema_.find(member.name); key != nullptr && key->table().empty())
            collect_error(errors, [&] { top().check(*key, member); });
        else if (member.name.empty() || schema_.names_in(member.name).empty())
            errors.push_back(fmt::format("{}: unknown key \"{}\"{}", member.origin, member.name,
                                         suggestion_or_list(member.name, tables)));
        else if (member.is(Kind::table))
            find_errors_in(member.name, member, errors);
        else
            for (auto& entry : member.items) find_errors_in(member.name, entry, errors);
    }
    return errors;
}

void Case::find_errors_in(const std::string& table, Value& entry, std::vector<std::string>& errors) {
    const Section section(*this, entry, table);
    for (auto& item : entry.items) {
        if (const Key* key = schema_.find(table + "." + item.name))
            collect_error(errors, [&] { section.check(*key, item); });
        else
            errors.push_back(fmt::format("{}: unknown key \"{}.{}\"{}", item.origin, table, item.name,
                                         suggestion_or_list(item.name, schema_.names_in(table))));
    }
    for (const auto& key : schema_.keys)
        if (key.required && key.table() == table && entry.find(key.name()) == nullptr)
            errors.push_back(fmt::format("{}: {} is missing. {}", entry.origin, key.path, key.help));
}

Section Case::table(const std::string& name) {
    return {*this, member_or_new(root_, name, Kind::table, source_.name), name};
}

std::vector<Section> Case::entries(const std::string& name, bool at_least_one) {
    if (root_.find(name) == nullptr && !at_least_one) return {};
    Value& list = member_or_new(root_, name, Kind::list, source_.name);
    if (list.items.empty() && at_least_one) list.items.emplace_back().origin = source_.name;
    std::vector<Section> sections;
    sections.reserve(list.items.size());
    for (auto& entry : list.items) sections.emplace_back(*this, entry, name, static_cast<int>(sections.size()));
    if (const Key* key = schema_.find(name + ".name"); key != nullptr && key->type == Type::label) {
        std::set<std::string> taken;
        for (const Section& entry : sections)
            if (entry.has("name") && !taken.insert(entry.text("name")).second)
                entry.refuse("name",
                             fmt::format("\"{}\" is used twice; give each entry its own name", entry.text("name")));
    }
    return sections;
}

void Case::refuse_unused_keys() const {
    std::vector<std::string> errors;
    const auto check = [&](const std::string& table, const Value& entry) {
        for (const auto& item : entry.items)
            if (!item.used)
                errors.push_back(fmt::format("{}: {}.{} has no effect with the other settings here; remove it",
                                             item.origin, table, item.name));
    };
    for (const auto& member : root_.items) {
        if (member.is(Kind::list))
            for (const auto& entry : member.items) check(member.name, entry);
        else if (member.name != "constants")
            check(member.name, member);
    }
    throw_if_any(errors);
}

InputFile Case::take_input(Value& name) {
    if (!name.typed_path.empty()) return {name.typed_path, inputs_.at(name.text)};
    const auto path = source_.directory / name.text;
    const std::string content = source_.files.contains(name.text) ? source_.files.at(name.text) : read_text(path);
    std::string copy = "inputs/" + path.filename().string();
    for (int n = 2; inputs_.contains(copy) && inputs_[copy] != content; ++n)
        copy = fmt::format("inputs/{}_{}", n, path.filename().string());
    name.typed_path = std::exchange(name.text, copy);
    inputs_[copy] = content;
    return {name.typed_path, content};
}

}  // namespace flumen::config
