// From a windIO 2 file to a case: a wind farm becomes disks behind a precursor, and a turbine an actuator line.
#include <yaml-cpp/yaml.h>

#include "config/text.hpp"
#include "importing/draft.hpp"
#include "linalg/fft/line_plan.hpp"
#include "numerics/interpolation.hpp"
#include "solvers/les/import/side_files.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;

constexpr double wind_speed = 8;  // m/s, at the hub: windIO's farms and turbines come with no wind

/// A node that knows its file, and follows windIO's !include.
class Node {
public:
    static Node open(const fs::path& file, int depth = 0) {
        if (depth > 16) throw InputError("{}: the files include each other without end", file.string());
        try {
            return {YAML::Load(config::read_text(file)), file, depth};
        } catch (const YAML::Exception& error) {
            throw InputError("{}:{}: is not YAML, which is indented by plain spaces: {}", file.string(),
                             error.mark.line + 1, error.msg);
        }
    }

    std::string place() const { return fmt::format("{}:{}", file_.string(), std::max(0, node_.Mark().line) + 1); }
    bool has(const std::string& key) const { return node_.IsMap() && node_[key].IsDefined(); }
    Node operator[](const std::string& key) const {
        if (!has(key))
            throw InputError("{}: {} is missing here; is the file cut, or older than windIO 2?", place(), key);
        if (std::count_if(node_.begin(), node_.end(), [&](const auto& pair) { return pair.first.Scalar() == key; }) > 1)
            throw InputError("{}: {} is given twice here", place(), key);
        return child(node_[key]);
    }
    /// Anything but a list stands for a list of one.
    std::vector<Node> items() const {
        if (!node_.IsSequence()) return {*this};
        if (node_.size() == 0) throw InputError("{}: the list is empty", place());
        std::vector<Node> all;
        for (const auto& item : node_) all.push_back(child(item));
        return all;
    }
    const std::string& text() const { return node_.Scalar(); }
    double number() const {
        const auto value = config::to_number(text());
        if (!value || !std::isfinite(*value)) throw InputError("{}: expected a number", place());
        return *value;
    }
    double positive() const {
        if (number() <= 0) throw InputError("{}: must be above 0", place());
        return number();
    }
    Numbers numbers() const {
        Numbers values;
        for (const Node& item : items()) values.push_back(item.number());
        return values;
    }

private:
    Node(const YAML::Node& node, fs::path file, int depth) : node_(node), file_(std::move(file)), depth_(depth) {}

    Node child(const YAML::Node& node) const {
        return node.Tag() == "!include" ? open(file_.parent_path() / node.Scalar(), depth_ + 1)
                                        : Node(node, file_, depth_);
    }

    YAML::Node node_;
    fs::path file_;
    int depth_;
};

/// Linear between its points, and constant beyond them.
struct Curve {
    Numbers grid, values;

    explicit Curve(const Node& node, const std::string& name = "values", const std::string& over = "grid")
        : grid(node[over].numbers()), values(node[name].numbers()) {
        if (grid.size() != values.size() || !std::ranges::is_sorted(grid))
            throw InputError("{}: {} needs one value for each point of {}, which must rise", node.place(), name, over);
    }

    double operator()(double x) const {
        return grid.size() == 1 ? values.front() : numerics::bracket(grid, x).clamped().of(values);
    }
};

/// Returns the box, which is at least `size`.
Numbers add_mesh(Draft& draft, const Numbers& size, double cell) {
    Numbers cells, box;
    for (const double length : size) {
        cells.push_back(
            linalg::LinePlan::fast_length(static_cast<int>(std::max(1.0, std::min(1e6, std::ceil(length / cell))))));
        box.push_back(cells.back() * cell);
    }
    draft.table("[mesh]");
    draft.set("cells", cells);
    draft.set("upper", box);
    return box;
}

void add_times(Draft& draft, double length) {
    draft.table("[time]");
    draft.set("end", std::round(4 * length / wind_speed));
    draft.table("[averages]");
    draft.set("start", std::round(2 * length / wind_speed));
}

void import_farm(const Node& farm, Draft& draft) {
    if (farm.has("turbine_types"))
        throw InputError("{}: a farm of several types of turbine is not read; import each type's layout",
                         farm["turbine_types"].place());
    const auto layouts = farm["layouts"].items();
    if (layouts.size() > 1) draft.note(layouts[1].place() + ": only the first layout is carried over");
    const Node coordinates = layouts.front()["coordinates"], turbine = farm["turbines"];
    const Numbers x = coordinates["x"].numbers(), y = coordinates["y"].numbers();
    if (x.size() != y.size())
        throw InputError("{}: there are {} values of x and {} of y", coordinates.place(), x.size(), y.size());
    if (coordinates.has("z") && std::ranges::any_of(coordinates["z"].numbers(), [](double z) { return z != 0; }))
        throw InputError("{}: the turbines stand on terrain, which the file does not give", coordinates["z"].place());
    const double diameter = turbine["rotor_diameter"].positive(), hub = turbine["hub_height"].positive();
    const Node curve = turbine["performance"]["Ct_curve"];
    const double thrust = Curve(curve, "Ct_values", "Ct_wind_speeds")(wind_speed);
    if (!(thrust > 0 && thrust <= 1))
        throw InputError("{}: Ct is {} at {} m/s, where momentum theory needs 0 to 1", curve.place(), thrust,
                         wind_speed);

    const auto [left, right] = std::ranges::minmax(x);
    const auto [front, back] = std::ranges::minmax(y);
    constexpr double roughness = 0.03, von_karman = 0.4;
    const Numbers box =
        add_mesh(draft, {(right - left + 15 * diameter) / 0.875, back - front + 10 * diameter, hub + 5 * diameter},
                 diameter / 5);
    draft.table("[bottom]");
    draft.set("roughness", roughness);
    draft.table("[forcing]");
    draft.set("mean", Numbers{std::pow(von_karman * wind_speed / std::log(hub / roughness), 2) / box[2], 0});
    draft.table("[inflow]");
    draft.set("kind", "precursor");

    const double along = 5 * diameter - left, across = (box[1] - front - back) / 2;
    std::vector<Numbers> rows;
    rows.reserve(x.size());
    for (std::size_t n = 0; n < x.size(); ++n) rows.push_back({x[n] + along, y[n] + across, hub});
    draft.table("[[disks]]");
    draft.set("name", "turbine");
    draft.set_toml("file", draft.add_file("layout", "x,y,z", rows));
    draft.set("diameter", diameter);
    draft.set("thrust_coefficient", 4 * thrust / std::pow(1 + std::sqrt(1 - thrust), 2));
    add_times(draft, box[0]);
    draft.note(fmt::format("{}: the layout is moved by ({}, {}) m into the box", coordinates.place(), along, across));
    draft.note(
        fmt::format("{}: the disks keep the Ct of {} m/s, {:.4g}; the power curve and the cut-in and cut-out speeds "
                    "are not carried over",
                    curve.place(), wind_speed, thrust));
    draft.note(
        fmt::format("The file has no wind, so the case has a neutral one along x, of about {} m/s at the hub over a "
                    "roughness of {} m",
                    wind_speed, roughness));
}

/// The first polar of an airfoil, as a file.
std::string add_polar(const Node& turbine, const Node& name, int number, Draft& draft) {
    for (const Node& airfoil : turbine["airfoils"].items()) {
        if (airfoil["name"].text() != name.text()) continue;
        const Node set = airfoil["polars"].items().front()["re_sets"].items().front();
        const Curve lift(set["cl"]), drag(set["cd"]), moment(set["cm"]);
        std::set<double> angles(lift.grid.begin(), lift.grid.end());
        angles.insert(drag.grid.begin(), drag.grid.end());
        std::vector<Numbers> rows;
        rows.reserve(angles.size());
        for (const double angle : angles) rows.push_back({angle, lift(angle), drag(angle), moment(angle)});
        return draft.add_file(fmt::format("polar_{}", number), "angle,lift,drag,moment", rows);
    }
    throw InputError("{}: the file has no airfoil {}; is it cut?", name.place(), name.text());
}

void add_blade(const Node& turbine, double hub_radius, Draft& draft) {
    const Node blade = turbine["components"]["blade"], shape = blade["outer_shape"];
    std::vector<std::string> polars;
    Numbers stations;
    for (const Node& airfoil : shape["airfoils"].items()) {
        stations.push_back(airfoil["spanwise_position"].number());
        polars.push_back(add_polar(turbine, airfoil["name"], static_cast<int>(polars.size()), draft));
    }
    draft.set_toml("polar_files", fmt::format("[{}]", fmt::join(polars, ", ")));

    std::vector<Curve> structure;
    if (blade.has("structure") && blade["structure"].has("elastic_properties")) {
        const Node elastic = blade["structure"]["elastic_properties"];
        for (const char* name : {"K55", "K44", "K66"}) structure.emplace_back(elastic["stiffness_matrix"], name);
        structure.emplace_back(elastic["inertia_matrix"], "mass");
    }
    const Curve chord(shape["chord"]), twist(shape["twist"]), span(blade["reference_axis"]["z"]);
    std::vector<Numbers> rows;
    for (const double place : chord.grid) {
        const auto nearest =
            std::ranges::min_element(stations, {}, [&](double station) { return std::fabs(station - place); });
        Numbers& row = rows.emplace_back(Numbers{hub_radius + span(place), chord(place), twist(place),
                                                 static_cast<double>(nearest - stations.begin())});
        for (const Curve& property : structure) row.push_back(property(place));
    }
    const std::string more = structure.empty() ? "" : ",flap_stiffness,edge_stiffness,torsion_stiffness,mass";
    draft.set_toml("blade_file", draft.add_file("blade", "radius,chord,twist,airfoil" + more, rows));
}

void import_turbine(const Node& turbine, Draft& draft) {
    const Node assembly = turbine["assembly"], parts = turbine["components"],
               drive = parts["drivetrain"]["outer_shape"];
    const double hub_radius = parts["hub"]["diameter"].positive() / 2, hub = assembly["hub_height"].positive();
    const Node axis = parts["blade"]["reference_axis"]["z"];
    const double radius = hub_radius + Curve(axis)(1);
    if (!(radius > hub_radius)) throw InputError("{}: the blade's length must be above 0", axis.place());
    const double ratio = turbine["control"]["optimal_tsr"].positive();
    const double downwind = config::lower_case(assembly["rotor_orientation"].text()) == "downwind" ? 1 : -1;
    const Numbers box = add_mesh(draft, {16 * radius, 10 * radius, hub + 6 * radius}, radius / 10);
    draft.table("[bottom]");
    draft.set("kind", "free");
    draft.table("[inflow]");
    draft.set("kind", "uniform");
    draft.set("velocity", wind_speed);

    draft.table("[[rotor]]");
    draft.set("name", "rotor");
    draft.set("blades", assembly["number_of_blades"].positive());
    draft.set("hub_radius", hub_radius);
    draft.set("tip_radius", radius);
    const double overhang = drive["overhang"].number(), tilt = drive["uptilt"].number();
    // windIO's hub height is that of the apex, and its overhang is level.
    draft.set("hub_height", hub - overhang * std::tan(tilt * degree));
    draft.set("overhang", downwind * overhang / std::cos(tilt * degree));
    draft.set("tilt", downwind * tilt);
    draft.set("precone", downwind * parts["hub"]["cone_angle"].number());
    add_blade(turbine, hub_radius, draft);
    draft.set("speed_control", "tip_speed_ratio");

    draft.table("[[lines]]");
    draft.set("name", "turbine");
    draft.set("rotor", "rotor");
    draft.set("at", Numbers{5 * radius, box[1] / 2, 0});
    draft.set("speed", ratio * wind_speed / radius * 30 / std::numbers::pi);
    draft.set("tip_speed_ratio", ratio);
    add_times(draft, box[0] / 2);
    draft.note(turbine["control"].place() +
               ": the rotor keeps optimal_tsr, as below the rated wind; the rest of the control is not carried over");
    draft.note(parts.place() +
               ": each station takes the first polar of the nearest airfoil; prebend, sweep, coupled stiffnesses, the "
               "tower and the nacelle are not carried over");
    draft.note(fmt::format("The file has no wind, so the case has a uniform one of {} m/s", wind_speed));
}

class WindIoImporter : public run::Importer {
    bool recognises(const fs::path& file) const override {
        const std::string extension = config::lower_case(file.extension().string());
        return extension == ".yaml" || extension == ".yml";
    }

    run::ImportedCase convert(const fs::path& file, const std::string& prefix) const override {
        Draft draft(prefix, file.string(), "Imported from windIO. The mesh, the wind and the times are suggestions.",
                    "les");
        const Node top = Node::open(file);
        if (top.has("wind_farm")) draft.note(top.place() + ": only wind_farm is carried over");
        if (top.has("components"))
            import_turbine(top, draft);
        else
            import_farm(top.has("wind_farm") ? top["wind_farm"] : top, draft);
        return draft.result();
    }
};

const run::Importers::Entry<WindIoImporter> windio{"windIO.yaml"};

}  // namespace
}  // namespace flumen::les
