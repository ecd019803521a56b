// LESGO's actuator lines: turbineArrayProperties, a file for each type of turbine, and the polars in AeroData/.
#include "config/text.hpp"
#include "solvers/les/import/dictionary.hpp"
#include "solvers/les/import/parts.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<double>;

constexpr std::string_view array_keys =
    "numberofturbines outputinterval updateinterval turbinetype baselocation numbladepoints epsilon sampling "
    "rotationdir azimuth rotspeed "
    "pitch nacyaw fluiddensity numannulussections annulussectionangle nacelleflag nacellecd nacelleepsilon tsr "
    "tipalmcorrection "
    "rootalmcorrection optimalepsilonchord";
constexpr std::string_view type_keys =
    "version format class object numbl tiprad hubrad undsling overhang towerht twr2shft shfttilt precone gbratio "
    "geniner hubiner bladeiner "
    "torquecontrollertype cutingenspeed ratedgenspeed region2startgenspeed region2endgenspeed cutingentorque "
    "ratedgentorque ratelimitgentorque "
    "kgen torquecontrollerrelax yawcontrollertype yawcontrollerfile pitchcontrollertype pitchcontrolanglemax "
    "pitchcontrolanglemin "
    "pitchcontrolanglek pitchcontrolkp0 pitchcontrolki0 pitchcontrolstartpitch pitchcontrolendpitch "
    "pitchcontrolstartspeed "
    "pitchcontrolendspeed ratelimitpitch";

/// The place of a word among the choices, which are in lower case.
int choose(Entries& entries, const std::string& key, const std::vector<std::string>& choices) {
    const std::string word = config::lower_case(entries.text(key, choices.front()));
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end())
        entries.refuse(key, fmt::format("must be one of {}, not {}", fmt::join(choices, ", "), word));
    return static_cast<int>(found - choices.begin());
}

/// Safe in the name of a file or a column.
std::string plain(std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    return name;
}

/// What a type's file says about the turbines that use it.
struct TypeSettings {
    bool follows_wind = false;
    std::optional<std::string> yaw;
};

void import_blade(const Dictionary& type, const std::string& name, const std::vector<fs::path>& folders, Draft& draft) {
    std::vector<std::string> polars;
    for (const auto& row : type.list("Airfoils"))
        for (const auto& airfoil : row.words) {
            const auto file = find_beside(folders, "AeroData/" + airfoil + ".dat");
            if (std::error_code ignored; !fs::exists(file, ignored))
                throw InputError("{}: the polar of {} is missing: there is no {}", row.place, airfoil, file.string());
            auto rows = read_rows(file, Table::Rows::rising, {3, 4});
            if (rows.front()[0] > -180 || rows.back()[0] < 180)
                throw InputError("{}: runs from {} to {} degrees, and must cover -180 to 180; is the file cut?",
                                 file.string(), rows.front()[0], rows.back()[0]);
            for (auto& numbers : rows) numbers.resize(4);
            polars.push_back(draft.add_file("polar_" + plain(airfoil), "angle,lift,drag,moment", rows));
        }
    draft.set_toml("polar_files", fmt::format("[{}]", fmt::join(polars, ", ")));

    std::vector<Numbers> rows;
    for (const auto& [place, words] : type.list("BladeData")) {
        Numbers& row = rows.emplace_back();
        for (const auto& word : words) row.push_back(config::fortran_number(word).value_or(std::nan("")));
        if ((row.size() != 4 && row.size() != 8) ||
            std::ranges::any_of(row, [](double x) { return !std::isfinite(x); }))
            throw InputError("{}: expected four numbers: radius, chord, twist and airfoil", place);
        if (row.size() != rows.front().size())
            throw InputError("{}: has {} numbers, where the rows above have {}", place, row.size(),
                             rows.front().size());
        if (row[3] < 0 || row[3] >= static_cast<double>(polars.size()))
            throw InputError("{}: there is no polar for airfoil {}; the {} listed count from 0", place, row[3],
                             polars.size());
    }
    const std::string more =
        !rows.empty() && rows[0].size() == 8 ? ",flap_stiffness,edge_stiffness,torsion_stiffness,mass" : "";
    draft.set_toml("blade_file", draft.add_file("blade_" + plain(name), "radius,chord,twist,airfoil" + more, rows));
}

TypeSettings import_type(const std::string& name, const std::vector<fs::path>& folders, Draft& draft) {
    Dictionary file(find_beside(folders, name), draft.trail(), type_keys);
    Entries& type = file.entries;
    draft.table("[[rotor]]");
    draft.set("name", plain(name));
    draft.set("blades", type.number("numbl"));
    draft.set("hub_radius", type.number("hubrad"));
    draft.set("tip_radius", type.number("tiprad"));
    draft.set("hub_height", type.number("towerht") + type.number("twr2shft", 0));
    draft.set("overhang", type.number("overhang") + type.number("undsling", 0));
    draft.set("tilt", type.number("shfttilt", 0));
    draft.set("precone", type.number("precone", 0));
    import_blade(file, name, folders, draft);

    const int control = choose(type, "torquecontrollertype", {"none", "fiveregion", "fixedtsr"});
    draft.set("speed_control", std::array{"fixed", "five_region", "tip_speed_ratio"}[control]);
    const bool has_pitch = choose(type, "pitchcontrollertype", {"none", "gainscheduledpi"}) == 1;
    if (control == 1 || has_pitch) {
        draft.set("gear_ratio", type.number("gbratio"));
        draft.set("generator_speeds", Numbers{type.number("cutingenspeed"), type.number("region2startgenspeed"),
                                              type.number("region2endgenspeed"), type.number("ratedgenspeed")});
    }
    if (control == 1) {
        const double inertia = type.number("numbl") * type.number("bladeiner") + type.number("hubiner") +
                               std::pow(type.number("gbratio"), 2) * type.number("geniner");
        draft.set("inertia", inertia / type.number("torquecontrollerrelax", 1));
        draft.set("generator_torques", Numbers{type.number("cutingentorque"), type.number("ratedgentorque")});
        draft.set("torque_constant", type.number("kgen"));
        draft.set("torque_rate_limit", type.number("ratelimitgentorque"));
    }
    if (has_pitch) {
        draft.set("pitch_gains", Numbers{type.number("pitchcontrolkp0"), type.number("pitchcontrolki0")});
        draft.set("pitch_limits", Numbers{type.number("pitchcontrolanglemin"), type.number("pitchcontrolanglemax")});
        draft.set("pitch_knee", type.number("pitchcontrolanglek"));
    }
    TypeSettings settings{control == 2, {}};
    if (choose(type, "yawcontrollertype", {"none", "timeyawtable"}) == 1)
        settings.yaw = draft.add_time_table(
            "yaw_" + plain(name), {"yaw"},
            read_rows(find_beside(folders, type.text("yawcontrollerfile")), Table::Rows::rising, {2, 2}))[0];
    type.report_unread(draft.result().notes);
    return settings;
}

void import_turbine(const std::string& name, Entries& turbine, const TypeSettings& type, Entries& array,
                    Conversion& conversion) {
    Draft& draft = conversion.draft;
    draft.table("[[lines]]");
    draft.set("name", config::lower_case(plain(name)));
    draft.set("rotor", plain(turbine.text("turbinetype")));
    draft.set("at", turbine.numbers("baselocation"));
    draft.set("points", turbine.number("numbladepoints"));
    draft.set("width", turbine.number("epsilon"));
    draft.set("sampling", choose(turbine, "sampling", {"atpoint", "spalart"}) == 0 ? "point" : "kernel");
    draft.set("clockwise", choose(turbine, "rotationdir", {"cw", "ccw"}) == 0);
    draft.set("azimuth", turbine.number("azimuth", 0));
    draft.set("speed", turbine.number("rotspeed"));
    draft.set("pitch", turbine.number("pitch", 0));
    type.yaw ? draft.set_toml("yaw", *type.yaw) : draft.set("yaw", turbine.number("nacyaw", 0));
    if (type.follows_wind) draft.set("tip_speed_ratio", turbine.number("tsr"));
    if (const double sectors = turbine.number("numannulussections", 1); sectors != 1) {
        draft.set("sectors", sectors);
        draft.set("sector_angle", turbine.number("annulussectionangle"));
    }
    if (turbine.logical("nacelleflag") && turbine.number("nacellecd", 0) != 0) {
        draft.set("nacelle_drag", turbine.number("nacellecd"));
        if (turbine.has("nacelleepsilon")) draft.set("nacelle_width", turbine.number("nacelleepsilon"));
    }
    draft.set("tip_correction", turbine.logical("tipalmcorrection"));
    if (turbine.logical("tipalmcorrection")) draft.set("optimal_width", turbine.number("optimalepsilonchord", 0.25));
    draft.set("interval", array.number("updateinterval", 1));
    const double density = turbine.number("fluiddensity");
    if (density != conversion.density.value_or(density))
        turbine.refuse("fluiddensity", "differs from an earlier turbine's, and the fluid has one density");
    conversion.density = density;
    turbine.report_unread(draft.result().notes);
}

}  // namespace

bool import_lines(Conversion& conversion) {
    const fs::path folder = conversion.conf.folder();
    const fs::path file = find_beside({folder, folder / "inputATM"}, "turbineArrayProperties");
    if (!fs::exists(file)) return false;
    Draft& draft = conversion.draft;
    Dictionary array(file, draft.trail(), array_keys);
    if (!array.entries.has("numberofturbines")) array.entries.refuse("numberOfTurbines", "is missing");
    const int count = array.entries.whole("numberofturbines", 0, 10000, 0);
    if (count > std::ssize(array.turbines))
        array.entries.refuse("numberofturbines",
                             fmt::format("is {}, and the file has {}; is it cut?", count, array.turbines.size()));
    draft.note(fmt::format("{}: {} of its {} turbines are taken, as numberOfTurbines says", file.string(), count,
                           array.turbines.size()));

    std::map<std::string, TypeSettings> types;
    for (auto& [name, turbine] : std::span(array.turbines).first(count)) {
        const std::string type = turbine.text("turbinetype");
        if (!types.contains(type)) types[type] = import_type(type, {folder / "inputATM", folder}, draft);
        import_turbine(name, turbine, types.at(type), array.entries, conversion);
    }
    array.entries.report_unread(draft.result().notes);
    return count > 0;
}

}  // namespace flumen::les
