// The mesh and the coils. M3D-C1's meshes are not read, so one is made anew from the files that made them.
#include <algorithm>
#include <regex>

#include "config/text.hpp"
#include "solvers/xmhd/import/conversion.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::xmhd {
namespace {

namespace fs = std::filesystem;

struct Box {
    double x;  // the centre
    double z;
    double width;
    double height;
};

Box box_round(const std::vector<tokamak::Point>& points) {
    const auto [left, right] = std::ranges::minmax(points, {}, &tokamak::Point::r);
    const auto [low, high] = std::ranges::minmax(points, {}, &tokamak::Point::z);
    return {(left.r + right.r) / 2, (low.z + high.z) / 2, right.r - left.r, high.z - low.z};
}

std::string curve(const Box& box, double triangularity) {
    return fmt::format(R"x(["{:.6g} + {:.6g}*cos(angle{})", "{:.6g} + {:.6g}*sin(angle)"])x", box.x, box.width / 2,
                       triangularity == 0 ? "" : fmt::format(" + {}*sin(angle)", triangularity), box.z, box.height / 2);
}

std::optional<fs::path> contour_named(const fs::path& folder, const std::string& name) {
    // The models of DIII-D, say, are named in lower case, and their contour in capitals.
    for (const char* ending : {"", ".pts"})
        for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder))
            if (!entry.is_directory() &&
                config::lower_case(entry.path().filename().string()) == config::lower_case(name) + ending)
                return entry.path();
    return {};
}

/// One region, with a wall from a formula.
void convert_analytic(Conversion& to) {
    if (to.has_zones)
        to.input.refuse("mesh_model",
                        "must be NAME-THICKNESS-WIDTH-HEIGHT.txt for imulti_region = 1, with the wall's "
                        "points in NAME or NAME.pts beside it");
    if (fs::exists(to.folder / "AnalyticModel")) {
        const auto row = read_rows(to.folder / "AnalyticModel", Table::Rows::list, {5})[0];
        to.set("wall", curve({row[0], row[3], 2 * row[1], 2 * row[4]}, row[2]), "mesh_model");
    } else if (to.is_torus) {
        const auto name = (to.folder / "geqdsk").string();
        Box box = box_round(
            tokamak::Equilibrium(tokamak::Geqdsk::read(config::read_text(name), name), name).surface(0.999, 256));
        box.width = std::min(1.12 * box.width, box.x + 0.5 * box.width);
        box.height *= 1.25;
        to.set("wall", curve(box, 0.4), "mesh_model");
        to.note("THE WALL IS A GUESS, round the plasma, since the file AnalyticModel is absent: set mesh.wall.");
    } else {
        to.input.refuse("mesh_model", "names no wall: put its file of points, or AnalyticModel, beside C1input");
    }
    to.set("cells", "[20, 64]", "mesh_model");
}

}  // namespace

void convert_mesh(Conversion& to) {
    Namelist& input = to.input;
    to.table("[mesh]");
    to.set("geometry", to.is_torus ? "\"torus\"" : "\"slab\"", "itor");
    const double periods = input.number("nperiods", 1);
    if (!to.is_torus) to.set("length", fmt::format("\"2*pi*{}\"", input.number("rzero", 1)), "rzero");
    if (to.is_3d) to.carry("planes", "nplanes");
    if (periods != 1 && !(to.is_3d && to.is_torus)) input.refuse("nperiods", "needs a 3D torus here");
    if (periods != 1) to.carry("symmetry", "nperiods");
    to.note("The mesh is made anew. Check its resolution: see mesh.cells or mesh.size.");

    const std::string model = input.text("mesh_model");
    if (model.size() > 255) input.refuse("mesh_model", "is too long for the name of a file");
    std::smatch parts;
    const std::regex pattern(R"((.+)-(\d{1,9}\.?\d{0,9})-(\d{1,9}\.?\d{0,9})-(\d{1,9}\.?\d{0,9})\.txt)");
    const bool has_sizes = std::regex_match(model, parts, pattern);
    const auto file = contour_named(to.folder, has_sizes ? parts[1].str() : model.substr(0, model.find_first_of("-.")));
    if (!file || (to.has_zones && !has_sizes)) return convert_analytic(to);

    const std::string text = config::read_text(*file);
    const Box box = box_round(tokamak::Polygon::read(text, file->string()).points());
    to.set("contour", to.add_file("wall.txt", text), "mesh_model");
    if (to.is_torus) {
        const double side = box.width / 22;
        to.set("rounding", fmt::format("{:.2g}", 0.8 * side), "mesh_model");
        to.set("generator", "\"gmsh\"", "mesh_model");
        to.set("size", fmt::format("\"{:.2g} + 0.4*outside\"", side), "mesh_model");
    } else {
        to.set("cells", "[7, 24]", "mesh_model");
    }
    if (!to.has_zones) return;
    Box outer{box.x, box.z, std::stod(parts[3]), std::stod(parts[4])};
    if (outer.width == 0) outer.width = to.is_torus ? std::min(3 * box.width, 1.8 * box.x) : 3 * box.width;
    if (outer.height == 0) outer.height = 3 * box.height;
    to.set("thickness", std::stod(parts[2]), "mesh_model");
    to.set("outer_wall", curve(outer, 0), "mesh_model");
    if (!to.is_torus) to.set("outer_rings", "[1, 3]", "mesh_model");
}

void convert_coils(Conversion& to) {
    Namelist& input = to.input;
    const auto read_pair = [&](const std::string& start) {
        const std::array files{to.folder / (start + "coil.dat"), to.folder / (start + "current.dat")};
        std::array rows{read_rows(files[0], Table::Rows::list, {2, 8}, {"r", "z"}),
                        read_rows(files[1], Table::Rows::list, {1, 2})};
        if (rows[0].size() != rows[1].size())
            throw InputError("{} has {} rows, but {} has {}", files[0].string(), rows[0].size(), files[1].string(),
                             rows[1].size());
        for (auto& list : rows)
            for (auto& row : list) row.resize(8);
        return rows;
    };
    const bool is_free = input.number("iread_eqdsk") == 3 || (to.is_torus && input.number("idevice") == -1);
    if (is_free && input.number("idevice") != -1) input.refuse("idevice", "must be -1, for the coils of coil.dat");
    if (is_free) {
        const auto [coils, currents] = read_pair("");
        for (std::size_t n = 0; n < coils.size(); ++n) {
            const auto& row = coils[n];
            to.table("[[coil]]");
            to.set("at", fmt::format("[{}, {}]", row[0], row[1]), "idevice");
            to.set("size", fmt::format("[{}, {}]", row[2], row[3]), "idevice");
            to.set("skew", fmt::format("[{}, {}]", row[4], row[5] == 0 ? 90 : row[5]), "idevice");
            to.set("filaments", fmt::format("[{}, {}]", std::max(row[6], 1.0), std::max(row[7], 1.0)), "idevice");
            to.set("current", fmt::format("{:.12g}", 1e3 * currents[n][0]), "idevice");
            to.carry("vertical_feedback", fmt::format("gs_vertical_feedback({})", n + 1));
            to.carry("radial_feedback", fmt::format("gs_radial_feedback({})", n + 1));
        }
        to.note("The coils' feedback holds the axis exactly, so only the ratios of the gains count.");
    }

    const int applied = to.choice("irmp", {0, to.is_torus ? 1 : 2});
    if (applied == 1) {
        const auto [arcs, currents] = read_pair("rmp_");
        for (std::size_t n = 0; n < arcs.size(); n += 2) {
            if (n + 1 == arcs.size() || currents[n + 1][0] != -currents[n][0] || currents[n + 1][1] != currents[n][1])
                input.refuse("irmp",
                             fmt::format("needs the rows of rmp_current.dat in opposite pairs, unlike row {}", n + 1));
            to.table("[[frame]]");
            to.set("first", fmt::format("[{}, {}]", arcs[n][0], arcs[n][1]), "irmp");
            to.set("second", fmt::format("[{}, {}]", arcs[n + 1][0], arcs[n + 1][1]), "irmp");
            to.set("current", 1e3 * currents[n][0], "irmp");
            to.set("phase", currents[n][1], "irmp");
        }
    }
    if (applied == 2 || (applied == 1 && to.is_3d)) to.table("[applied]");
    if (applied != 0 && to.is_3d) to.set("n", input.number("ntor"), "ntor");
    if (applied != 2) return;
    to.set("helical_field", input.number("eps", 0.01), "eps");
    to.set("m", input.number("mpol"), "mpol");
    to.set("centre", fmt::format("[{}, {}]", input.number("xzero"), input.number("zzero")), "xzero");
}

}  // namespace flumen::xmhd
