#include "config/namelist.hpp"

#include "messages.hpp"

namespace flumen::config {
namespace {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

Namelist group_of(const std::string& body) { return NamelistFile("&a\n" + body + "\n/", "in").required("a"); }

TEST(Namelist, ReadsSeveralGroups) {
    NamelistFile file(
        "Tom's R&D run, x = 3\r\n &MESH N = 16, Step=1.5D-2 ! the step / a comment\r\n /\r\nx = 5\r\n"
        "$species on = .TRUE. off = f $end &one x = 1/ &one x = 2 /",
        "in");
    EXPECT_EQ(file.group("mesh").integer("n"), 16);
    EXPECT_EQ(file.group("mesh").number("step"), 0.015);
    EXPECT_EQ(file.group("mesh").number("x", 7), 7);
    EXPECT_TRUE(file.group("species").logical("on"));
    EXPECT_FALSE(file.group("species").logical("off", true));
    EXPECT_EQ(file.group("absent").text("x", "none"), "none");
    ASSERT_EQ(file.groups().size(), 4);
    EXPECT_EQ(file.groups()[3].number("x"), 2);
    EXPECT_TRUE(is_refused([&] { file.group("one"); }, "in:5: the namelist &one is already on line 5"));
    EXPECT_TRUE(is_refused([&] { file.required("absent"); }, "in: there is no namelist &absent"));
}

TEST(Namelist, ReadsLists) {
    auto input = group_of(
        "x = 1, 3*0.5,\n  2 ! more\n 4\n names = 'it''s', \"a/b!  \", 2*'  ' y(2:3) = 5 6 y( 1 ) = 4\n"
        "z = 1, , 2*, 5 x(2) = 9 s(2) % m = 3 grid(1, 2) = 8 all(:) = T, F");
    EXPECT_EQ(input.numbers("x"), (Numbers{1, 9, 0.5, 0.5, 2, 4}));
    EXPECT_EQ(input.texts("names"), (Texts{"it's", "a/b!", "", ""}));
    EXPECT_EQ(input.numbers("y"), (Numbers{4, 5, 6}));
    EXPECT_EQ(input.numbers("absent"), Numbers{});
    EXPECT_EQ(input.number("z(5)"), 5);
    EXPECT_EQ(input.number("z(3)", -1), -1);
    EXPECT_EQ(input.number("s(2)%m"), 3);
    EXPECT_EQ(input.number("grid(1,2)"), 8);
    EXPECT_FALSE(input.logical("all(2)", true));
    EXPECT_TRUE(is_refused([&] { input.numbers("z"); }, "in:6: z(5) = 5 is given, but item 2 is not"));
}

TEST(Namelist, KnowsWhatWasNeverRead) {
    auto input = group_of("z = 1\n b = 2, 3\n c(1) = 4\n d = 5 d = 6");
    input.number("b(2)");
    EXPECT_EQ(input.value("z"), "1");
    EXPECT_EQ(input.number("d"), 6);
    EXPECT_EQ(input.unread(), (Texts{"z", "b(1)", "c(1)"}));
    EXPECT_EQ(input.place("c(1)"), "in:4: c(1)");
}

TEST(Namelist, NamesWhatIsWrong) {
    const std::map<std::string, std::string> causes{
        {"x = 0,5", "in:2: x(2) = 5 stands after a key that takes one value"},
        {"x = 1.5", "in:2: x = 1.5 is not a whole number"},
        {"x = nan", "in:2: x = nan is not a number"},
        {"x = 5/3", "in:2: a / ends the group, but \"3\" follows it"},
        {"x = 'open", "in:2: the quote is not closed"},
        {"3", "in:2: expected key = value, but found \"3\""},
        {"x(1:2) = 3*1", "in:2: x has more values than its range"},
        {"x(i) = 1", "in:2: x(i) needs an index"},
        {"x = 99999999999*1", "in:2: a file of namelists may hold 100000 values"},
        {"x = 1\n&b", "in:1: the namelist &a has no closing /"}};
    for (const auto& cause : causes) EXPECT_TRUE(is_refused([&] { group_of(cause.first).integer("x"); }, cause.second));
    EXPECT_TRUE(is_refused([] { group_of("x = yes").logical("x"); }, "x = yes is neither .true. nor .false."));
}

}  // namespace
}  // namespace flumen::config
