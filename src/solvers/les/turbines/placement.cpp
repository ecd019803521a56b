#include "solvers/les/turbines/placement.hpp"

#include <map>

#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace {

std::vector<Real3> read_layout(const config::Section& group, Real3 box) {
    const auto layout = group.text("layout");
    const auto counts = group.numbers("count", 2, "along x and y");
    if (counts[0] * counts[1] > most_turbines)
        group.refuse("count", fmt::format("makes more than the limit of {} turbines", most_turbines));
    const double height = group.number("height"), stagger = layout == "aligned" ? 0 : group.number("stagger");
    std::vector<Real3> positions;
    for (int i = 0; i < counts[0]; ++i)
        for (int j = 0; j < counts[1]; ++j) {
            const double row = j + 0.5 + (layout == "staggered" ? i * stagger : 0);
            const int parity = layout == "chequerboard" ? i + j : i;
            const double scale = layout == "staggered" ? 1 : 1 + (parity % 2 == 0 ? -stagger : stagger);
            positions.push_back(
                {(i + 0.5) * box[0] / counts[0], std::fmod(row, counts[1]) * box[1] / counts[1], height * scale});
        }
    return positions;
}

template <class T>
std::vector<T> one_for_each(std::vector<T> values, std::size_t count, const config::Section& group,
                            const std::string& key) {
    if (values.size() == 1) values.resize(count, T(values.front()));
    if (values.size() != count)
        group.refuse(
            key, fmt::format("has {} values for {} turbines; give one for all, or one for each", values.size(), count));
    return values;
}

}  // namespace

std::vector<config::Key> placement_keys(const std::string& table, const std::string& unit, const std::string& height) {
    using config::Shape;
    using config::Type;
    return {
        {.path = table + ".name",
         .type = Type::name,
         .help = "Starts the names of columns and results; several turbines are numbered from 1.",
         .required = true,
         .fixed = true},
        {.path = table + ".at",
         .help = "The position of a single turbine; z is " + height + ". Give this, a layout or a file.",
         .unit = unit,
         .shape = Shape::list,
         .fixed = true},
        {.path = table + ".layout",
         .type = Type::choice,
         .help = "An even array over the whole box, numbered along y first.",
         .choices = {"aligned", "staggered", "alternate_heights", "chequerboard"},
         .fixed = true},
        {.path = table + ".count",
         .type = Type::integer,
         .help = "Of a layout: its turbines along x and y.",
         .shape = Shape::list,
         .range = {.least = 1},
         .fixed = true},
        {.path = table + ".height", .help = "Of a layout: z.", .unit = unit, .range = {.least = 0}, .fixed = true},
        {.path = table + ".stagger",
         .help = "staggered: each row is moved along y by this many spacings more. The others: heights are scaled by 1 "
                 "∓ this.",
         .fallback = "0.5",
         .fixed = true},
        {.path = table + ".file",
         .type = Type::file,
         .help = "A table with columns x, y and z. A column named after a key that takes a list gives that key too.",
         .fixed = true},
    };
}

std::vector<double> Placement::numbers(const config::Section& group, const std::string& key) const {
    if (file && file->has(key) && !group.has(key)) return file->column(key);
    return one_for_each(group.numbers(key), names.size(), group, key);
}

std::vector<config::Formula> Placement::formulas(const config::Section& group, const std::string& key) const {
    if (!file || !file->has(key) || group.has(key)) return one_for_each(group.fields(key), names.size(), group, key);
    const auto values = file->column(key);
    return std::vector<config::Formula>(values.begin(), values.end());
}

Placement read_placement(const config::Section& group, Real3 box, std::set<std::string>& taken) {
    if (int{group.has("at")} + int{group.has("layout")} + int{group.has("file")} != 1)
        group.refuse("at", "or layout or file must place the turbines: exactly one of the three");
    Placement placement;
    auto& positions = placement.positions;
    if (group.has("at")) positions = {read_point(group, "at")};
    if (group.has("layout")) positions = read_layout(group, box);
    if (group.has("file")) {
        const auto [name, content] = group.file("file");
        const auto& table = placement.file.emplace(content, name, config::Table::Rows::list);
        const auto x = table.column("x"), y = table.column("y"), z = table.column("z");
        for (std::size_t n = 0; n < x.size(); ++n) positions.push_back({x[n], y[n], z[n]});
    }
    for (std::size_t n = 0; n < positions.size(); ++n) {
        const std::string name =
            positions.size() == 1 ? group.text("name") : fmt::format("{}_{}", group.text("name"), n + 1);
        if (!taken.insert(name).second) group.refuse("name", fmt::format("gives \"{}\" to a second turbine", name));
        if (taken.size() > most_turbines)
            group.refuse("name", fmt::format("makes more than the limit of {} turbines", most_turbines));
        placement.names.push_back(name);
        if (group.has("layout")) continue;
        for (int axis = 0; axis < 3; ++axis)
            if (!(positions[n][axis] >= 0 && positions[n][axis] <= box[axis]))
                throw InputError("{}: the turbine at {} = {} is outside the box, which ends at {}",
                                 placement.file ? placement.file->place(n) : group.place("at"), "xyz"[axis],
                                 positions[n][axis], box[axis]);
    }
    return placement;
}

Range Reach::cells(const Grid& grid) const {
    const auto cell = [&](double z) { return static_cast<int>(std::floor(z / grid.dz)); };
    return Range{cell(centre[2] - radius) - 1, cell(centre[2] + radius) + 2}.within(grid.all_cells());
}

void Reach::require_room(const Grid& grid, const config::Section& group, const std::string& key,
                         const std::string& name) const {
    if (!(2 * radius < std::min(grid.lx, grid.ly)))
        group.refuse(
            key, fmt::format("spreads the force of {} over {:.0f}% of the box's width, so it would meet itself", name,
                             200 * radius / std::min(grid.lx, grid.ly)));
    if (!(centre[2] > 0 && centre[2] < grid.lz))
        group.refuse("name", fmt::format("puts the hub of {} outside the box", name));
}

void Footprint::build(const Grid& grid, const std::vector<Reach>& reaches) {
    std::map<std::pair<int, int>, std::vector<int>> lists;
    for (int turbine = 0; turbine < std::ssize(reaches); ++turbine) {
        const auto& [centre, radius] = reaches[turbine];
        const auto first = [&](int axis, double spacing) {
            return static_cast<int>(std::ceil((centre[axis] - radius) / spacing));
        };
        for (int j = first(1, grid.dy); j * grid.dy <= centre[1] + radius; ++j)
            for (int i = first(0, grid.dx); i * grid.dx <= centre[0] + radius; ++i)
                if (std::hypot(i * grid.dx - centre[0], j * grid.dy - centre[1]) <= radius)
                    lists[{wrapped(j, grid.ny), wrapped(i, grid.nx)}].push_back(turbine);
    }
    std::vector<Column> columns;
    std::vector<int> turbines;
    for (const auto& [place, list] : lists) {
        const auto first = static_cast<int>(turbines.size());
        turbines.insert(turbines.end(), list.begin(), list.end());
        columns.push_back({place.second, place.first, first, static_cast<int>(turbines.size())});
    }
    columns_.upload(columns);
    turbines_.upload(turbines);
}

}  // namespace flumen::les
