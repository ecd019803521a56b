#include "solvers/xmhd/mesh/recipe.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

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

/// The mean of a polygon along itself, with Gaussian weights of this width.
std::vector<Xz> rounded(const tokamak::Polygon& polygon, double width) {
    constexpr int count = 1024;
    constexpr int reach = 64;
    std::vector<Xz> points;
    for (int n = 0; n < count; ++n) {
        Xz sum;
        double weights = 0;
        for (int k = -reach; k <= reach; ++k) {
            const double distance = 4.0 * k / reach;
            const double turns = 1.0 * n / count + distance * width / polygon.perimeter();
            const auto point = polygon.at((turns - std::floor(turns)) * polygon.perimeter());
            sum = sum + Xz{point.r, point.z} * std::exp(-distance * distance / 2);
            weights += std::exp(-distance * distance / 2);
        }
        points.push_back(sum * (1 / weights));
    }
    return points;
}

/// As if the plasma were a disc.
double wall_thinness_of(const Mesh& mesh) {
    std::array<double, zone_names.size()> areas{};
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const auto [a, b, c] = mesh.corners(triangle);
        areas[mesh.zone(triangle)] += cross(b - a, c - a);
    }
    return areas[Vertex::conductor] > 0 ? 2 * areas[Vertex::plasma] / areas[Vertex::conductor] : 0;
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
        {.path = "mesh.rounding",
         .help = "Takes the contour as a polygon, and rounds its corners over this length.",
         .unit = "L0",
         .range = config::positive},
        {.path = "mesh.surface",
         .help = "Or the surface of equilibrium.file with this normalised flux.",
         .fallback = "0.98",
         .range = {.least = 0.05, .most = 1}},
        {.path = "mesh.thickness",
         .help = "Makes such a wall a resistive conductor, so thick, with a vacuum beyond it.",
         .unit = "L0",
         .range = config::positive},
        {.path = "mesh.outer_wall",
         .type = Type::field,
         .help = "The perfect conductor round that vacuum, written as mesh.wall is.",
         .unit = "L0",
         .shape = Shape::list,
         .variables = {"angle"}},
        {.path = "mesh.outer_rings",
         .type = Type::integer,
         .help = "The rings in the conductor, and in the vacuum.",
         .fallback = "[1, 5]",
         .shape = Shape::list,
         .range = {1, 1000}},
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
         .help = "The side of Gmsh's triangles. psi_n is the normalised flux of equilibrium.file, q its safety "
                 "factor, and outside the distance beyond the wall.",
         .unit = "L0",
         .variables = {"x", "z", "outside", "psi_n", "q"}},
        {.path = "mesh.file",
         .type = Type::file,
         .help = "Or a whole mesh, in Gmsh's ASCII format, with smooth walls. It may have physical surfaces named "
                 "conductor and vacuum."},
        {.path = "mesh.refine",
         .help = "With --from, takes that run's mesh, and cuts this share of its triangles: those where the second "
                 "derivatives of its fields jump most.",
         .range = {.least = 0, .most = 1, .open_below = true}},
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
    if (mesh.has("refine")) share_to_refine_ = mesh.number("refine");
    if (mesh.has("file")) {
        shape_key_ = size_key_ = "file";
        const auto [name, text] = mesh.file("file");
        const Mesh given = read_gmsh(text, name);
        for (const Vertex& vertex : given.vertices())
            ++(vertex.zone == Vertex::plasma ? vertex_count_ : outside_count_);
        wall_thinness_ = wall_thinness_of(given);
        build_ = [given](const comm::Communicator*) { return Mesh(given); };
    } else if (mesh.has("wall") || mesh.has("contour") || (file != nullptr && !mesh.has("lower"))) {
        const Contour wall = read_wall();
        if (mesh.has("thickness")) read_surroundings(wall);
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
    vertex_count_ = (cells[0] + (periodic[0] ? 0.0 : 1.0)) * (cells[1] + (periodic[1] ? 0 : 1));
    std::array<std::vector<double>, 2> lines;
    for (int axis = 0; axis < 2; ++axis) {
        const std::string key = axis == 0 ? "spacing_x" : "spacing_z";
        const auto spacing = keys_.field(key);
        lines[axis] = graded_by(key, lower[axis], upper[axis], cells[axis], [&](double at) { return spacing(&at); });
    }
    build_ = [=](const comm::Communicator*) { return rectangle_mesh(lines[0], lines[1], periodic); };
}

std::vector<Xz> MeshRecipe::read_curve(const std::string& key) const {
    const auto curve = keys_.fields(key);
    if (curve.size() != 2) keys_.refuse(key, "must be two formulas, for x and z");
    const auto at = [&](double angle) { return Xz{curve[0](&angle), curve[1](&angle)}; };
    std::vector<Xz> points(4096);
    for (std::size_t n = 0; n < points.size(); ++n) points[n] = at(two_pi * static_cast<double>(n) / 4096);
    if ((at(two_pi) - at(0)).length() > 1e-6 * (at(2) - at(0)).length())
        keys_.refuse(key, "must close: it does not end where it began");
    return points;
}

void MeshRecipe::read_surroundings(const Contour& wall) {
    if (!keys_.has("outer_wall")) keys_.refuse("thickness", "needs mesh.outer_wall, round the vacuum");
    const double thickness = keys_.number("thickness");
    wall_thinness_ = std::sqrt(wall.area() / std::numbers::pi) / thickness;
    const auto points = read_curve("outer_wall");
    try {
        around_ = {thickness, Contour(points, Contour::Pace::by_point)};
    } catch (const InputError& error) {
        throw InputError("{}: {}", keys_.place("outer_wall"), error.what());
    }
    const Xz centre = wall.centroid();
    for (int n = 0; n < 128; ++n) {
        const Vertex inner = wall.wall_vertex(n / 128.0);
        const Xz ray = inner.at + inner.normal * thickness - centre;
        if (!(dot(around_->outer_wall.at(around_->outer_wall.parameter_towards(centre, ray)) - centre, ray) >
              1.001 * dot(ray, ray)))
            keys_.refuse("outer_wall", "must lie outside the conductor, but does not near " + to_string(centre + ray));
    }
}

tokamak::Profile MeshRecipe::safety_factor(double edge, bool is_wanted) const {
    std::vector<double> safety(33);
    for (std::size_t n = 0; n < safety.size() && is_wanted; ++n)
        safety[n] = file_->q(edge * std::pow(std::max(0.02, static_cast<double>(n) / 32), 2));
    return tokamak::Profile(safety);
}

Contour MeshRecipe::read_wall() {
    shape_key_ = keys_.has("wall") ? "wall" : keys_.has("contour") ? "contour" : "surface";
    std::vector<Xz> points;
    if (shape_key_ == "wall") {
        points = read_curve("wall");
    } else if (shape_key_ == "contour") {
        const auto [name, text] = keys_.file("contour");
        const auto polygon = tokamak::Polygon::read(text, name);
        points = keys_.has("rounding") ? rounded(polygon, keys_.number("rounding")) : to_points(polygon.points());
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
    const auto q = safety_factor(wall_level_.value_or(1), spacing.variables_used() > 1);
    const auto radii = graded_by("spacing", 0, 1, rings, [&](double r) { return spacing(std::array{r, q(r)}.data()); });
    const auto counts = ring_counts(radii, sectors);
    vertex_count_ = std::accumulate(counts.begin(), counts.end(), 0.0);
    std::array<int, 2> layers{};
    if (around_) {
        const auto given = keys_.numbers("outer_rings");
        if (given.size() != 2) keys_.refuse("outer_rings", "must be two numbers");
        layers = {static_cast<int>(given[0]), static_cast<int>(given[1])};
        outside_count_ = (given[0] + given[1] + 2) * counts.back();
    }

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
    build_ = [=, sectors = sectors, around = around_](const comm::Communicator*) {
        try {
            return ring_mesh(wall, shape, radii, sectors, around, layers);
        } catch (const InputError& error) {
            throw InputError("{}. Take more vertices on a ring, or mesh.generator = \"gmsh\"", error.what());
        }
    };
}

void MeshRecipe::read_gmsh_sizes(const Contour& wall) {
    size_key_ = "size";
    const auto formula = keys_.field("size");
    if (formula.variables_used() > 3 && file_ == nullptr) keys_.refuse("size", "can use psi_n and q only with a file");
    constexpr double last_level = 0.995;  // q has no limit on a separatrix
    const auto size = [formula, wall, file = file_, keys = keys_,
                       q = safety_factor(last_level, formula.variables_used() > 4)](Xz at) {
        const bool wants_level = formula.variables_used() > 3;
        const double level = wants_level ? file->level({at.x, at.z}).value : 0;
        const Vertex near = formula.variables_used() > 2 ? wall.wall_vertex(wall.parameter_nearest(at)) : Vertex{at};
        const double outside = dot(at - near.at, near.normal) > 0 ? (at - near.at).length() : 0;
        const double safety = q(std::sqrt(std::clamp(level / last_level, 0.0, 1.0)));
        const double value = formula(std::array{at.x, at.z, outside, level, safety}.data());
        if (!(value > 0 && std::isfinite(value)))
            keys.refuse("size", fmt::format("is {} at {}, but must be positive", value, to_string(at)));
        return value;
    };
    const auto count_within = [&](const Contour& curve) {
        const Xz centre = curve.centroid();
        double count = 0;
        for (int ray = 0; ray < 50; ++ray) {
            const Xz end = curve.at(ray / 50.0);
            count += 0.5 * (curve.at((ray + 1) / 50.0) - end).length() / size(end);
            for (int ring = 0; ring < 30; ++ring)
                count += 1.16 * curve.area() / 1500 /
                         std::pow(size(centre + (end - centre) * std::sqrt((ring + 0.5) / 30)), 2);
        }
        return count;
    };
    vertex_count_ = count_within(wall);
    if (around_)
        outside_count_ =
            std::max(0.0, count_within(around_->outer_wall) - vertex_count_) + 12 * std::sqrt(vertex_count_);
    build_ = [=, around = around_](const comm::Communicator* ranks) {
        std::vector walls{wall};
        if (around) walls.insert(walls.end(), {wall.offset(around->thickness), around->outer_wall});
        if (ranks == nullptr) return read_gmsh(run_gmsh(walls, size), "Gmsh's mesh", walls);
        std::string text;
        ranks->on_root([&] { text = run_gmsh(walls, size); });
        return read_gmsh(ranks->broadcast(text), "Gmsh's mesh", walls);
    };
}

}  // namespace flumen::xmhd
