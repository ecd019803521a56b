#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "config/case.hpp"
#include "messages.hpp"

namespace flumen::config {
namespace {

Schema toy_schema(const std::string& solver) {
    return {.solver = solver,
            .keys = {{.path = "a.length", .help = "", .fallback = "2"},
                     {.path = "a.wait", .type = Type::duration, .help = ""},
                     {.path = "a.data", .type = Type::path, .help = "", .fixed = true},
                     label_of("item"),
                     {.path = "item.size", .type = Type::integer, .help = ""}},
            .repeated = {"item"}};
}

CaseSource toy(const std::string& text, std::vector<std::string> overrides = {}) {
    return {"solver = 'toy'\n" + text, "toy.toml", ".", std::move(overrides)};
}

TEST(Case, ConstantsMayComeInAnyOrderAndBeOverridden) {
    Case settings(toy("[constants]\nb = '2 * c'\nc = 3\n[a]\nlength = 'b + 1'", {"constants.c=5"}), toy_schema);
    EXPECT_EQ(settings.table("a").number("length"), 11);
}

TEST(Case, OverridesReachEntriesByNameOrNumber) {
    Case settings(toy("[[item]]\nname = 'p'\n[[item]]\nname = 'q'", {"item.q.size=4", "item.0.size=2^3"}), toy_schema);
    EXPECT_EQ(settings.entries("item")[0].integer("size"), 8);
    EXPECT_EQ(settings.entries("item")[1].integer("size"), 4);
    EXPECT_THROW(Case(toy("[[item]]\n[[item]]", {"item.size=4"}), toy_schema), InputError);
}

TEST(Case, ALabelNeedsNoReaderButMustBeUnique) {
    Case once(toy("[[item]]\nname = 'p'"), toy_schema);
    once.entries("item");
    EXPECT_NO_THROW(once.refuse_unused_keys());
    EXPECT_THROW(Case(toy("[[item]]\nname = 'p'\n[[item]]\nname = 'p'"), toy_schema).entries("item"), InputError);
}

TEST(Case, AFixedPathMayMoveButNotComeOrGo) {
    Case here(toy("a.data = 'here'"), toy_schema);
    Case there(toy("a.data = 'there'"), toy_schema);
    EXPECT_EQ(here.table("a").path("data"), std::filesystem::current_path() / "here");
    there.table("a").path("data");
    EXPECT_EQ(here.fixed_values(), there.fixed_values());
    EXPECT_EQ(Case(toy(""), toy_schema).fixed_values().at("a.data"), "nothing");
}

TEST(Case, ReadsDurations) {
    const std::map<std::string, double> expected{{"90", 90},        {"90s", 90},         {"1.5 H", 5400},
                                                 {"1h30min", 5400}, {"11:30:05", 41405}, {"48:00:00", 172800},
                                                 {"2d", 172800}};
    for (const auto& [text, seconds] : expected)
        EXPECT_EQ(Case(toy("", {"a.wait=" + text}), toy_schema).table("a").number("wait"), seconds) << text;
    for (const std::string text : {"1:30", "h", "-1h", "\"30\""})
        EXPECT_THROW(Case(toy("", {"a.wait=" + text}), toy_schema), InputError) << text;
}

TEST(Case, AKeyThatNothingReadsIsAnError) {
    Case settings(toy("[a]\nlength = 1"), toy_schema);
    EXPECT_THROW(settings.refuse_unused_keys(), InputError);
    settings.table("a").number("length");
    EXPECT_NO_THROW(settings.refuse_unused_keys());
}

std::string repeated(const std::string& text, int count) {
    std::string all;
    for (int n = 0; n < count; ++n) all += fmt::format(fmt::runtime(text), n);
    return all;
}

TEST(Case, RefusesWhatWouldOverflowTheStack) {
    for (const char* level : {"[", "[\"]\",", "[''']'''',", "[ # ]\n", "{{a="})
        EXPECT_TRUE(is_refused([&] { parse_document("x = " + repeated(level, 100000), "c"); }, "more than 100 deep"));
    EXPECT_TRUE(is_refused([] { parse_document(repeated("a.", 100000) + "a = 1", "c"); }, "c:1: this nests more"));
    EXPECT_TRUE(is_refused([] { parse_document(repeated("k{} = 1\n", 3000), "c"); }, "c:2001: a table may hold 2000"));
}

TEST(Case, LimitsCountNeitherCommentsNorTextNorOtherTables) {
    const auto text = repeated("[[a]]\nb = \"\\\"[\" # in [0, 1)\n", 2500) + "c = [" + repeated("{}.5,", 200) + "]";
    EXPECT_EQ(parse_document(text, "c").find("a")->items.size(), 2500);
}

RC_GTEST_PROP(Value, NumbersAndTextSurviveWriting, (double mantissa, std::int8_t exponent)) {
    Value root;
    Value& number = root.set("number", parse_value("0.0", ""));
    number.real = std::ldexp(mantissa, exponent);
    Value& text = root.set("text", parse_value("''", ""));
    text.text = *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127));
    const Value again = parse_document(format_document(root), "again");
    RC_ASSERT(again.find("number")->real == number.real);
    RC_ASSERT(again.find("text")->text == text.text);
}

}  // namespace
}  // namespace flumen::config
