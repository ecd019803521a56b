#include <gtest/gtest.h>

#include <numbers>

#include "config/error.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::tokamak {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double major = 3;

/// Circles of radius r about R = 3, with psi = `factor` r^2 / 2 and F = -6, in a square wall that touches r = 0.8.
Geqdsk circles(double factor, double current_sign = 1) {
    Geqdsk file;
    file.columns = 17;
    file.rows = 21;
    file.lower = {2, -1};
    file.upper = {4, 1};
    file.psi_boundary = factor * 0.32;
    file.current = current_sign * 0.64 / (2e-7 * std::sqrt(major * major - 0.64));
    file.f.assign(17, -6);
    file.pressure = file.ff_prime = file.pressure_prime = file.q = std::vector<double>(17, 0.0);
    for (int j = 0; j < 21; ++j)
        for (int i = 0; i < 17; ++i)
            file.psi.push_back(factor * (std::pow(i / 8.0 - 1, 2) + std::pow(j / 10.0 - 1, 2)) / 2);
    file.wall = {{2.2, -0.9}, {2.2, 0.9}, {3.9, 0.9}, {3.9, 0.9}, {3.9, -0.9}};
    return file;
}

template <class Work>
std::string refusal(const Work& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(Equilibrium, HasOneConventionWhateverTheFiles) {
    for (const double factor : {1.0, -1.0, 2 * pi, -2 * pi})
        for (const double sign : {1.0, -1.0}) {
            const Equilibrium equilibrium(Geqdsk::read(circles(factor, sign).to_text(), "g"), "g");
            EXPECT_NEAR(length(equilibrium.axis() - Point{major, 0}), 0, 1e-8);
            EXPECT_TRUE(equilibrium.is_limited());
            EXPECT_NEAR(equilibrium.psi({3.5, 0}).gradient.r, sign * 0.5, 1e-8);
            EXPECT_NEAR(equilibrium.current() / circles(1, sign).current, 1, 1e-3);
            EXPECT_NEAR(equilibrium.q(0.25), 6 / std::sqrt(major * major - 0.16), 1e-7);
            EXPECT_NEAR(equilibrium.volume(0.25), 2 * pi * pi * major * 0.16, 1e-6);
        }
}

TEST(Equilibrium, NamesWhatIsWrong) {
    Geqdsk file = circles(1);
    const Polygon aside({{3.2, 0}, {3.8, 0}, {3.8, 0.5}}, "wall");
    EXPECT_NE(refusal([&] { Equilibrium(file, "g", {aside}); }).find("no closed flux surface"), std::string::npos);
    for (std::size_t n = 0; n < file.psi.size(); ++n) file.psi[n] = static_cast<double>(n);
    EXPECT_NE(refusal([&] { Equilibrium(file, "g"); }).find("no closed flux surface"), std::string::npos);
}

TEST(Geqdsk, ReadsFortransNumbersAndNamesABadLine) {
    std::string text = circles(1).to_text();
    text.replace(text.find("-6.0"), 32, "-0.600000000-100-6.500000000D+00");
    const Geqdsk file = Geqdsk::read(text + "Some trailing words\n", "g");
    EXPECT_EQ(file.f[0], -0.6e-100);
    EXPECT_EQ(file.f[1], -6.5);
    EXPECT_EQ(file.wall.size(), 5);
    EXPECT_EQ(Geqdsk::read("Shot 145419 2100\n\n" + text, "g").psi, file.psi);
    EXPECT_TRUE(refusal([&] {
                    Geqdsk::read(text.substr(0, text.find("    0    5")) + "*****    5", "g");
                }).ends_with("\"*****\""));
    EXPECT_TRUE(Geqdsk::read(text.substr(0, text.find("    0    5")), "g").wall.empty());
    EXPECT_EQ(refusal([&] { Geqdsk::read(text.substr(0, 61 + 81 * 5), "g"); }),
              "g:6: the G-EQDSK file ends within the values of F");
    text.replace(text.find("-6.5"), 16, "             NaN");
    EXPECT_EQ(refusal([&] { Geqdsk::read(text, "g"); }),
              "g:6: expected the values of F of a G-EQDSK file, but found \"NaN\"");
}

TEST(Polygon, ReadsAContourAsPeopleSaveIt) {
    for (const char* text :
         {"1 0\n2 0\n2 1\n1 1\n", "Wall\r\nR,Z\r\n1,0\r\n\r\n1,1\r\n2,1\r\n2,1\r\n2,0\r\n1,0\r\n",
          "4\n1;0 # corner\n2;0\n2;1\n1;1", "Shot 145419\nZ [m],R [m]\n0,1\n0,2\n1,2\n1,1",
          "# zlim rlim\n0 1d0\n0 2\n1 2\n1 1", "tile,Z,R\n7,0,1\n7,0,2\n8,1,2\n8,1,1", "1,0 0\n2,0 0\n2,0 1\n1,0 1"}) {
        const Polygon wall = Polygon::read(text, "wall");
        EXPECT_EQ(wall.points().size(), 4);
        EXPECT_EQ(wall.at(0.5).r, 1.5);
        EXPECT_EQ(wall.crossing({1.5, 0.5}, {3, 0.5}), 1.5);
        EXPECT_TRUE(wall.contains({1.5, 0.5}));
    }
    for (const char* text : {"R,Z\nn/a,0.5\n2,0\n2,1\n1,1", "R,Z\n,0.5\n2,0\n2,1\n1,1", "1 0\n2 0 1\n", "\n1 0 0\n"})
        EXPECT_TRUE(refusal([&] { Polygon::read(text, "wall"); }).starts_with("wall:2: ")) << text;
    EXPECT_EQ(refusal([] { Polygon::read("4\n1 0\n2 0\n2 1\n", "wall"); }), "wall:1: this counts 4 rows, but 3 follow");
}

}  // namespace
}  // namespace flumen::tokamak
