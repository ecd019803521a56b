// LESGO's TURBINES block, and its files in input_turbines/.
#include "solvers/les/import/parts.hpp"

namespace flumen::les {
namespace {

std::filesystem::path side_file(const Conf& conf, const std::string& name) {
    return find_beside({conf.folder() / "input_turbines", conf.folder()}, name);
}

void import_layout(Entries& block, Draft& draft, double length) {
    const int orientation = block.whole("orientation", 1, 5, 1);
    draft.set("layout",
              std::array{"aligned", "staggered", "alternate_heights", "chequerboard", "staggered"}[orientation - 1]);
    draft.set("count", std::vector{block.number("num_x"), block.number("num_y")});
    if (orientation > 1) draft.set("stagger", block.number("stag_perc") / (orientation == 5 ? 1 : 100));
    draft.set("height", block.number("height_all") / length);
    draft.set("diameter", block.number("dia_all") / length);
    draft.set("thickness", block.number("thk_all") / length);
}

void import_list(const Conf& conf, Draft& draft, std::size_t count, double length) {
    const auto file = side_file(conf, "param.dat");
    auto rows = read_rows(file, Table::Rows::list, {8, 8}, {"x", "y"});
    if (rows.size() < count)
        throw InputError("{}: has {} rows, and num_x times num_y is {}; is the file cut?", file.string(), rows.size(),
                         count);
    if (rows.size() > count)
        draft.note(fmt::format("{}: only the first {} rows are taken, as num_x and num_y say", file.string(), count));
    rows.resize(count);
    for (auto& row : rows)
        for (int n = 0; n < 5; ++n) row[n] /= length;
    draft.set_toml("file", draft.add_file("disks", "x,y,z,diameter,thickness,yaw,tilt,thrust_coefficient", rows));
}

void import_schedule(Conversion& conversion, const std::string& key, const std::string& file, std::size_t count) {
    auto rows = read_rows(side_file(conversion.conf, file), Table::Rows::rising, {count + 1});
    for (auto& row : rows) {
        row[0] /= conversion.scales.time();
        row.resize(count + 1);
    }
    std::vector<std::string> columns;
    for (std::size_t n = 1; n <= count; ++n) columns.push_back(fmt::format("disk_{}", n));
    conversion.draft.set_toml(
        key, fmt::format("[{}]", fmt::join(conversion.draft.add_time_table(key, columns, rows), ", ")));
}

}  // namespace

bool import_disks(Conversion& conversion) {
    auto& [conf, draft, scales, box, density] = conversion;
    if (!conf.has("turbines")) return false;
    Entries& block = conf["turbines"];
    const auto count = static_cast<std::size_t>(block.whole("num_x", 0, 10000, 0)) * block.whole("num_y", 0, 10000, 0);
    const bool has_list = block.logical("read_param");
    // LESGO's files hold this block whether or not it was built with it.
    if (count == 0 || (!has_list && block.number("height_all") >= box[2] * scales.length)) {
        draft.note(block.place() + ": left out, since it puts no turbine inside the domain");
        return false;
    }
    draft.note(fmt::format("{}: makes {} disks. If LESGO ran without them, delete this block.", block.place(), count));

    draft.table("[[disks]]");
    draft.set("name", "disk");
    has_list ? import_list(conf, draft, count, scales.length) : import_layout(block, draft, scales.length);
    struct Setting {
        const char *key, *fixed, *varies, *file;
    };
    for (const auto& [key, fixed, varies, file] :
         {Setting{"yaw", "theta1_all", "dyn_theta1", "theta1.dat"},
          Setting{"tilt", "theta2_all", "dyn_theta2", "theta2.dat"},
          Setting{"thrust_coefficient", "ct_prime", "dyn_ct_prime", "Ct_prime.dat"}}) {
        if (block.logical(varies))
            import_schedule(conversion, key, file, count);
        else if (!has_list)
            draft.set(key, block.number(fixed));
    }
    draft.set("averaging_time", std::max(0.0, block.number("t_avg_dim")) / scales.time());
    if (block.logical("use_rotation")) draft.set("tip_speed_ratio", block.number("tip_speed_ratio", 7));
    if (block.has("alpha")) draft.note(block.place("alpha") + " is retired, and taken as both alpha1 and alpha2");
    draft.set("axial_filter", block.number(block.has("alpha") ? "alpha" : "alpha1"));
    draft.set("radial_filter", block.number(block.has("alpha") ? "alpha" : "alpha2"));
    draft.set("cutoff", block.number("filter_cutoff"));
    draft.set("filter_correction", block.logical("adm_correction"));
    return true;
}

}  // namespace flumen::les
