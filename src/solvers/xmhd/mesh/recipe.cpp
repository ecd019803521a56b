#include "solvers/xmhd/mesh/recipe.hpp"

#include <algorithm>
#include <numbers>

#include "config/error.hpp"
#include "solvers/xmhd/mesh/gmsh.hpp"
#include "solvers/xmhd/mesh/structured.hpp"

namespace flumen::xmhd {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

std::vector<Xz> to_points(const std::vector<tokamak::Point>& points) {
    std::vector<Xz> converted;
    converted.reserve(points.size());
    for (const auto& [r, z] : points) converted.push_back({r, z});
    return converted;
}

}  // namespace

std::vector<config::Key> MeshRecipe::keys() {
    using config::Shape;
    using config::Type;
    const auto spacing = [](const std::string& path, const std::string& help, std::vector<std::string> variables) {
        return config::Key{
            .path = path, .type = Type::field, .help = help, .fallback = "1", .variables = std::move(variables)};
    };
    std::vector<config::Key> all{
        {.path = "mesh.geometry",
         .type = Type::choice,
         .help =
             "In a torus x is the major radius; a slab, or a cylinder, is straight and periodic along phi. Default: "
             "a torus if there is an equilibrium.file, else a slab.",
         .choices = {"slab", "torus"}},
        {.path = "mesh.length",
         .help = "The period of a slab along phi.",
         .fallback = "1",
         .unit = "L0",
         .range = config::positive},
        {.path = "mesh.planes",
         .type = Type::integer,
         .help = "Makes a nonlinear run 3D, with cubics along phi between so many planes.",
         .range = {3, 512}},
        {.path = "mesh.symmetry",
         .type = Type::integer,
         .help = "In a 3D torus, the planes span one of so many equal parts.",
         .fallback = "1",
         .range = {1, 1000}},
        {.path = "mesh.lower", .help = "A rectangle's lower corner, [x, z].", .unit = "L0", .shape = Shape::list},
        {.path = "mesh.upper", .help = "Its upper corner.", .unit = "L0", .shape = Shape::list},
        {.path = "mesh.periodic",
         .type = Type::choice,
         .help = "The axes along which a rectangle has no walls.",
         .fallback = "[]",
         .shape = Shape::list,
         .choices = {"x", "z"}},
        spacing("mesh.spacing_x", "The relative width of a rectangle's cells.", {"x"}),
        spacing("mesh.spacing_z", "Their relative height.", {"z"}),
        {.path = "mesh.wall",
         .type = Type::field,
         .help = "A smooth wall, as [x, z], for an angle from 0 to 2 pi.",
         .unit = "L0",
         .shape = Shape::list,
         .variables = {"angle"}},
        {.path = "mesh.contour", .type = Type::file, .help = "Or the spline through the rows of x and z in this file."},
        {.path = "mesh.surface",
         .help = "Or the surface of equilibrium.file with this normalised flux.",
         .fallback = "0.98",
         .range = {.least = 0.05, .most = 1}},
        {.path = "mesh.generator",
         .type = Type::choice,
         .help = "What fills such a wall: rings, if all of it can be seen from its centre, or the program Gmsh.",
         .fallback = "\"rings\"",
         .choices = {"rings", "gmsh"}},
        {.path = "mesh.cells",
         .type = Type::integer,
         .help = "Along x and z; or the number of rings, and the most vertices on one.",
         .shape = Shape::list,
         .range = {1, 1e5}},
        spacing("mesh.spacing",
                "The relative distance between rings. r runs from 0 to 1. On flux surfaces it goes as the root of the "
                "flux, and q is the safety factor.",
                {"r", "q"}),
        {.path = "mesh.size",
         .type = Type::field,
         .help = "The side of Gmsh's triangles. psi_n is the normalised flux of equilibrium.file.",
         .unit = "L0",
         .variables = {"x", "z", "psi_n"}},
        {.path = "mesh.file",
         .type = Type::file,
         .help = "Or a whole mesh, in Gmsh's ASCII format, with a smooth wall."},
    };
    for (auto& key : all) key.fixed = true;
    return all;
}

MeshRecipe::MeshRecipe(const config::Section& mesh, const tokamak::Equilibrium* file) : keys_(mesh), file_(file) {
    mesh.set_default("geometry", file != nullptr ? "\"torus\"" : "\"slab\"");
    is_torus_ = mesh.text("geometry") == "torus";
    if (file != nullptr && !is_torus_) mesh.refuse("geometry", "must be a torus for an equilibrium.file");
    if (mesh.has("planes")) planes_ = static_cast<int>(mesh.integer("planes"));
    if (is_torus_ && planes_ > 1) symmetry_ = static_cast<int>(mesh.integer("symmetry"));
    period_ = is_torus_ ? two_pi / symmetry_ : mesh.number("length");
    if (mesh.has("file")) {
        shape_key_ = size_key_ = "file";
        const auto [name, text] = mesh.file("file");
        const Mesh given = read_gmsh(text, name);
        vertex_count_ = given.vertex_count();
        build_ = [given](const comm::Communicator*) { return Mesh(given); };
    } else if (mesh.has("wall") || mesh.has("contour") || (file != nullptr && !mesh.has("lower"))) {
        const Contour wall = read_wall();
        mesh.text("generator") == "rings" ? read_rings(wall) : read_gmsh_sizes(wall);
    } else {
        read_rectangle();
    }
}

Mesh MeshRecipe::build(const comm::Communicator* ranks) const {
    Mesh mesh = [&] {
        try {
            return build_(ranks);
        } catch (const InputError& error) {
            throw InputError("{}: {}", keys_.place(shape_key_), error.what());
        }
    }();
    for (const Vertex& vertex : mesh.vertices())
        if (is_torus_ && vertex.at.x <= 0)
            keys_.refuse(shape_key_, fmt::format("reaches {}, but x is the radius of a torus", to_string(vertex.at)));
    return mesh;
}

std::array<int, 2> MeshRecipe::read_cells(std::array<int, 2> least) {
    const auto cells = keys_.numbers("cells");
    if (cells.size() != 2 || cells[0] < least[0] || cells[1] < least[1])
        keys_.refuse("cells", fmt::format("must be two numbers, of at least {} and {}", least[0], least[1]));
    vertex_count_ = (cells[0] + 1) * (cells[1] + 1);
    return {static_cast<int>(cells[0]), static_cast<int>(cells[1])};
}

std::vector<double> MeshRecipe::graded_by(const std::string& key, double lower, double upper, int cells,
                                          const std::function<double(double)>& spacing) const {
    try {
        return graded(lower, upper, cells, spacing);
    } catch (const InputError& error) {
        keys_.refuse(key, error.what());
    }
}

void MeshRecipe::read_rectangle() {
    shape_key_ = "lower";
    const auto lower = keys_.numbers("lower");
    const auto upper = keys_.numbers("upper");
    if (lower.size() != 2) keys_.refuse("lower", "must be two numbers, x and z");
    if (upper.size() != 2 || upper[0] <= lower[0] || upper[1] <= lower[1])
        keys_.refuse("upper", "must be two numbers, each above that of mesh.lower");
    const auto axes = keys_.texts("periodic");
    const std::array periodic{std::ranges::count(axes, "x") > 0, std::ranges::count(axes, "z") > 0};
    if (periodic[0] && is_torus_) keys_.refuse("periodic", "cannot hold x, which is the radius of a torus");
    has_walls_ = !(periodic[0] && periodic[1]);
    is_periodic_ = periodic[0] || periodic[1];
    const auto cells = read_cells({periodic[0] ? 3 : 1, periodic[1] ? 3 : 1});
    std::array<std::vector<double>, 2> lines;
    for (int axis = 0; axis < 2; ++axis) {
        const std::string key = axis == 0 ? "spacing_x" : "spacing_z";
        const auto spacing = keys_.field(key);
        lines[axis] = graded_by(key, lower[axis], upper[axis], cells[axis], [&](double at) { return spacing(&at); });
    }
    build_ = [=](const comm::Communicator*) { return rectangle_mesh(lines[0], lines[1], periodic); };
}

Contour MeshRecipe::read_wall() {
    shape_key_ = keys_.has("wall") ? "wall" : keys_.has("contour") ? "contour" : "surface";
    std::vector<Xz> points;
    if (shape_key_ == "wall") {
        const auto curve = keys_.fields("wall");
        if (curve.size() != 2) keys_.refuse("wall", "must be two formulas, for x and z");
        const auto at = [&](double angle) { return Xz{curve[0](&angle), curve[1](&angle)}; };
        for (int n = 0; n < 4096; ++n) points.push_back(at(two_pi * n / 4096));
        if ((at(two_pi) - at(0)).length() > 1e-6 * (at(2) - at(0)).length())
            keys_.refuse("wall", "must close: it does not end where it began");
    } else if (shape_key_ == "contour") {
        const auto [name, text] = keys_.file("contour");
        points = to_points(tokamak::Polygon::read(text, name).points());
    } else {
        wall_level_ = keys_.number("surface");
        if (*wall_level_ > 0.999 && !file_->is_limited())
            keys_.refuse("surface", "must be at most 0.999, since the separatrix has a corner");
        points = to_points(file_->surface(*wall_level_, 512));
    }
    try {
        return Contour(points, shape_key_ == "wall" ? Contour::Pace::by_point : Contour::Pace::by_length);
    } catch (const InputError& error) {
        throw InputError("{}: {}", keys_.place(shape_key_), error.what());
    }
}

void MeshRecipe::read_rings(const Contour& wall) {
    const auto [rings, sectors] = read_cells({2, 6});
    const auto spacing = keys_.field("spacing");
    if (spacing.variables_used() > 1 && !wall_level_) keys_.refuse("spacing", "can use q only inside a mesh.surface");
    std::vector<double> safety(33);
    for (std::size_t n = 0; n < safety.size() && spacing.variables_used() > 1; ++n)
        safety[n] = file_->q(*wall_level_ * std::pow(std::max(0.02, static_cast<double>(n) / 32), 2));
    const tokamak::Profile q(safety);
    const auto radii = graded_by("spacing", 0, 1, rings, [&](double r) { return spacing(std::array{r, q(r)}.data()); });

    const Xz centre = wall_level_ ? Xz{file_->axis().r, file_->axis().z} : wall.centroid();
    const RingShape shape = [centre, file = file_, wall_level = wall_level_](double radius, Xz end) {
        double fraction = wall_level ? 0 : radius;
        for (int halvings = 1; wall_level && radius > 0 && halvings < 40; ++halvings) {
            const Xz point = centre + (end - centre) * (fraction + std::ldexp(1, -halvings));
            if (file->level({point.x, point.z}).value < *wall_level * radius * radius)
                fraction += std::ldexp(1, -halvings);
        }
        return centre + (end - centre) * fraction;
    };
    build_ = [=, sectors = sectors](const comm::Communicator*) {
        try {
            return ring_mesh(wall, shape, radii, sectors);
        } catch (const InputError& error) {
            throw InputError("{}. Take more vertices on a ring, or mesh.generator = \"gmsh\"", error.what());
        }
    };
}

void MeshRecipe::read_gmsh_sizes(const Contour& wall) {
    size_key_ = "size";
    const auto formula = keys_.field("size");
    if (formula.variables_used() > 2 && file_ == nullptr) keys_.refuse("size", "can use psi_n only with a file");
    const auto size = [formula, file = file_, keys = keys_](Xz at) {
        const double value =
            formula(std::array{at.x, at.z, file != nullptr ? file->level({at.x, at.z}).value : 0}.data());
        if (!(value > 0 && std::isfinite(value)))
            keys.refuse("size", fmt::format("is {} at {}, but must be positive", value, to_string(at)));
        return value;
    };
    const Xz centre = wall.centroid();
    for (int ray = 0; ray < 50; ++ray)
        for (int ring = 0; ring < 50; ++ring)
            vertex_count_ += 1.16 * wall.area() / 2500 /
                             std::pow(size(centre + (wall.at(ray / 50.0) - centre) * std::sqrt(ring / 49.0)), 2);
    build_ = [=](const comm::Communicator* ranks) {
        if (ranks == nullptr) return read_gmsh(run_gmsh(wall, size), "Gmsh's mesh", &wall);
        std::string text;
        ranks->on_root([&] { text = run_gmsh(wall, size); });
        return read_gmsh(ranks->broadcast(text), "Gmsh's mesh", &wall);
    };
}

}  // namespace flumen::xmhd
