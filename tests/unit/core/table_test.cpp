#include "config/table.hpp"

#include <map>

#include "messages.hpp"

namespace flumen::config {
namespace {

using Rows = std::vector<std::vector<double>>;

Rows unnamed(const std::string& text, Table::Width width = {2}) {
    return Table(text, "t", Table::Rows::rising, width).rows();
}

TEST(Table, ReadsRowsWithNoHeaderHoweverTheyWereSaved) {
    for (const char* text :
         {"0 1.5\n2 -3e-120", "0,1.5\r2, -3d-120\r", "0;1,5\r\n;\r\n2;-3E-120", "0 1,5\n2 -3,0-120\nEOT\n",
          "\"r\",\"p\"\n\"0\",\"1.5\"\n\"2\",\"-3e-120\"", "\t0\t\t1.5\n2\t-3e-120 ! the edge\n% the end",
          "Shot 145419\n0 1.5\n2 -3e-120", "2\n0 1.5 # the axis\n# 1 0\n2 -3e-120", "0,1.5\n2 -3e-120\n2 -3e-120",
          ",r,p\n0,0,1.5\n1,2,-3e-120", "Made up\n0.5 is not a row here\n0 1.5\n2 -3e-120"})
        EXPECT_EQ(unnamed(text), (Rows{{0, 1.5}, {2, -3e-120}})) << text;
    EXPECT_EQ(unnamed("2 coils in all\n1,25\n2", {1, 1}), (Rows{{1.25}, {2}}));
}

TEST(Table, NeverTakesADamagedFirstRowForATitle) {
    for (const std::string cell : {"n/a", "#DIV/0!", "#N/A", "", "−0.5", "about 0", "not yet measured", "****", "nan"})
        for (const std::string& row : {cell + ",1.5", "0," + cell})
            EXPECT_TRUE(is_refused([&] { unnamed("r,p\n" + row + "\n1,2\n2,3"); }, "t:2: \"" + cell + "\" in column"));
    EXPECT_TRUE(is_refused([] { unnamed("0.5\n1 2\n2 3"); }, "t:1: 1 cells, but line 2 has 2"));
}

TEST(Table, RefusesWhatIsAmbiguous) {
    const std::map<std::string, std::string> causes{
        {"0\t1,200\n1\t900", "t:1: \"1,200\" may have a decimal comma"},
        {"0,\"1,200\"\n1,900", "t:1: \"1,200\" may have a decimal comma"},
        {"0.25;900\n0.5;1.200", "t:2: \"1.200\" may have a decimal point"},
        {"0;1,5\n1;1.2345", "t:2: \"1.2345\" and the rows above differ in their decimal mark"},
        {"0,5;2.500,25\n1;1,5", "t:1: \"2.500,25\" in column 2 is not a number"},
        {"0 1 2\n1 2", "t:2: 2 cells, but line 1 has 3"},
        {"1 1\n0 2", "t:2: the first column must rise"},
        {"0 1\n1 +-2", "t:2: \"+-2\" in column 2"}};
    for (const auto& cause : causes) EXPECT_TRUE(is_refused([&] { unnamed(cause.first); }, cause.second));
    EXPECT_TRUE(is_refused([] { unnamed("13,4275\n14,5", {1, 2}); }, "t:1: this may be two numbers, or one"));
    EXPECT_EQ(unnamed("0.25;1.000\n0.5;1.200"), (Rows{{0.25, 1}, {0.5, 1.2}}));
}

TEST(Table, FindsColumnsByNameAmongText) {
    Table table("Farm 2 of 3\nname,Y,x,note\nturbine #1,5,20,\n\"T2, east\",6,10,new\n", "t", Table::Rows::list);
    table.order_by("X");
    EXPECT_EQ(table.column("y"), (std::vector<double>{6, 5}));
    EXPECT_EQ(table.place(0), "t:4");
    EXPECT_TRUE(is_refused([&] { table.column("name"); }, "t:3: \"turbine #1\" in column \"name\" is not a number"));
}

}  // namespace
}  // namespace flumen::config
