// LESGO's level set: phi.out, or trees.conf, whose branches become a table of prisms.
#include "config/text.hpp"
#include "solvers/les/import/parts.hpp"
#include "solvers/les/lesgo/planes.hpp"
#include "solvers/les/turbines/vectors.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Rows = std::vector<std::vector<double>>;

constexpr std::size_t most_branches = 100'000;

struct Branch {
    Real3 root;
    std::array<Real3, 3> axes;  // the last along it
    double length, width;
};

/// The axes of a branch along `direction`, twisted by so many degrees.
std::array<Real3, 3> axes_along(const Real3& direction, const std::array<Real3, 3>& parent, double twist) {
    const Real3 normal = cross(direction, parent[2]);
    const Real3 x = inner(normal, normal) < 1e-24 ? parent[0] : unit_along(normal), y = cross(direction, x);
    const double cosine = std::cos(degree * twist), sine = std::sin(degree * twist);
    return {plus(scaled(cosine, x), scaled(sine, y)), plus(scaled(cosine, y), scaled(-sine, x)), direction};
}

/// The first `count` of a key's numbers, as Fortran would take them.
std::vector<double> first_numbers(Entries& tree, const std::string& key, std::size_t count) {
    auto values = tree.numbers(key);
    if (values.size() < count) tree.refuse(key, fmt::format("needs {} numbers", count));
    values.resize(count);
    return values;
}

Real3 direction_from(Entries& tree, const std::string& key, const std::vector<double>& values, int first) {
    const Real3 direction = unit_along({values[first], values[first + 1], values[first + 2]});
    if (!std::isfinite(direction[0])) tree.refuse(key, "holds a direction of no length");
    return direction;
}

/// As LESGO's level set, it has only the generations up to max_res_gen.
void add_tree(Entries& tree, Rows& rows) {
    const int children = tree.whole("n_sub_branch", 0, 100, 0);
    const int generations = std::min(tree.whole("n_gen", 0, 100, 0), tree.whole("max_res_gen", 0, 100, 0));
    const double taper = tree.number("taper", 0);
    const auto root = first_numbers(tree, "x0", 3);
    const Real3 up = tree.has("trunk_dir") ? direction_from(tree, "trunk_dir", first_numbers(tree, "trunk_dir", 3), 0)
                                           : Real3{0, 0, 1};
    std::vector<Branch> branches{{{root[0], root[1], root[2]},
                                  axes_along(up, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, tree.number("trunk_twist", 0)),
                                  tree.number("l", 1),
                                  tree.number("d", 0.1)}};
    const std::size_t count = generations > 0 ? children : 0;
    const auto list = [&](const char* key, std::size_t size) {
        return size > 0 ? first_numbers(tree, key, size) : std::vector<double>{};
    };
    const auto directions = list("rel_dir", 3 * count), heights = list("root_height", count),
               twists = tree.has("twist") ? list("twist", count) : std::vector<double>(count);
    const double ratio = tree.number("ratio", 1);
    for (int generation = 0; !branches.empty(); ++generation) {
        std::vector<Branch> next;
        for (const auto& [base, axes, length, width] : branches) {
            rows.push_back({base[0], base[1], base[2], axes[2][0], axes[2][1], axes[2][2], axes[0][0], axes[0][1],
                            axes[0][2], length, width, taper});
            if (rows.size() + next.size() > most_branches)
                tree.refuse("n_gen", fmt::format("makes more than the limit of {} branches", most_branches));
            for (int n = 0; n < children && generation < generations; ++n) {
                const Real3 own = direction_from(tree, "rel_dir", directions, 3 * n);
                const Real3 aside = plus(scaled(own[0], axes[0]), scaled(own[1], axes[1])),
                            direction = plus(aside, scaled(own[2], axes[2]));
                const double height = heights[n];
                // It starts on its parent's surface.
                const Real3 outward =
                    height == 1 ? direction : (inner(aside, aside) < 1e-24 ? Real3{} : unit_along(aside));
                next.push_back({plus(plus(base, scaled(height * length, axes[2])),
                                     scaled(width * (1 - taper * height) / 2, outward)),
                                axes_along(direction, axes, twists[n]), ratio * length, ratio * width});
            }
        }
        branches = std::move(next);
    }
}

Rows read_trees(const fs::path& file, Trail& trail) {
    Rows rows;
    Entries top(file.string(), trail);
    std::optional<Entries> tree;
    int trees = 0, number = 0;
    for (const std::string& text : config::lines_of(config::read_text(file))) {
        const auto place = fmt::format("{}:{}", file.string(), ++number);
        const std::string line = config::trimmed(text.substr(0, text.find('#')));
        const auto equals = line.find('=');
        if (line.empty()) continue;
        if (line == "}" && tree) {
            add_tree(*tree, rows);
            tree.reset();
            ++trees;
            continue;
        }
        if (equals == std::string::npos) throw InputError("{}: expected key = value", place);
        const std::string key = config::trimmed(line.substr(0, equals)),
                          value = config::trimmed(line.substr(equals + 1));
        if (tree)
            tree->add_known(
                {key, value, place},
                "n_gen n_sub_branch l d x0 taper ratio rel_dir root_height twist trunk_twist trunk_dir max_res_gen");
        else if (config::lower_case(key) == "tree" && value == "{")
            tree.emplace(place, trail);
        else
            top.add_known({key, value, place}, "n_tree");
    }
    if (tree || top.number("n_tree") != trees)
        top.refuse("n_tree", fmt::format("does not match the file's {} whole trees; is it cut?", trees));
    return rows;
}

}  // namespace

void import_solid(Conversion& conversion, bool has_cubic_cells) {
    Conf& conf = conversion.conf;
    Draft& draft = conversion.draft;
    // LESGO's files hold this block whether or not it was built with it. It needs cubic cells and a geometry.
    if (!conf.has("level_set") || !has_cubic_cells) return;
    Entries& block = conf["level_set"];
    const fs::path level_set = fs::absolute(conf.folder() / "phi.out");
    const bool has_trees = fs::exists(conf.folder() / "trees.conf") && block.logical("use_trees");
    if (!has_trees && !fs::exists(lesgo_pieces(level_set).front())) return;
    for (const char* key : {"vel_bc", "use_log_profile", "use_enforce_un", "use_extrap_tau_log", "use_modify_dutdn"})
        if (block.logical(key))
            block.refuse(key, "asks for a variant of the immersed boundary that Flumen does not have");
    for (const char* key : {"use_smooth_tau", "use_extrap_tau_simple", "lag_dyn_modify_beta"})
        if (!block.logical(key, true)) block.refuse(key, "cannot be switched off");
    draft.note(block.place() + ": the immersed boundary is on. If LESGO ran without it, delete this block.");
    const Rows prisms = has_trees ? read_trees(conf.folder() / "trees.conf", draft.trail()) : Rows{};
    draft.table("[solid]");
    if (has_trees)
        draft.set_toml(
            "prisms",
            draft.add_file("trees", "x,y,z,axis_x,axis_y,axis_z,side_x,side_y,side_z,length,width,taper", prisms));
    else
        draft.set("lesgo_file", level_set.string());
    if (conf["model"].logical("sgs", true)) draft.set("roughness", block.number("zo_level_set", 1e-4));
}

}  // namespace flumen::les
