#include "cli/looking.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/run.hpp"
#include "config/text.hpp"
#include "io/files.hpp"

namespace flumen::cli {
namespace {

namespace fs = std::filesystem;

std::optional<std::int64_t> whole_number(const char* option, const std::string& text, double most) {
    if (text.empty()) return std::nullopt;
    const double number = config::to_number(text).value_or(-1);
    if (!(number >= 0 && number <= most) || number != std::floor(number))
        throw InputError("{} {}: write a whole number from 0 to {:g}", option, text, most);
    return static_cast<std::int64_t>(number);
}

std::string suffix_of(const std::string& path) { return config::lower_case(fs::path(path).extension().string()); }

void require_folder_of(const fs::path& path) {
    if (!fs::is_directory(fs::absolute(path).parent_path()))
        throw InputError("{}: cannot be written: there is no folder {}", path.string(), path.parent_path().string());
}

}  // namespace

void Source::add_to(const Command& command, const std::string& fields_help) {
    command.required("PATH", path, "A run folder, or a .vtkhdf snapshot");
    command.option("FIELD", fields, fields_help);
    command.option("--at,--region", places, "A place or a range along an axis: z=0.5, x=0:1");
    command.option("--level", level, "The level of detail; 0 is the coarsest");
    command.option("--step", step, "The step of the snapshot. Default: the last");
    command.option("--output", output, "The name of the run's [[output]]. Default: the first");
}

std::unique_ptr<analysis::Snapshot> Source::open() const {
    if (!fs::is_regular_file(path))
        return analysis::Snapshot::open(analysis::Run(path).snapshot(output, whole_number("--step", step, 1e15)));
    if (!step.empty() || !output.empty()) throw InputError("{}: --step and --output need a run folder", path);
    return analysis::Snapshot::open(path);
}

analysis::Selection Source::selection() const {
    analysis::Selection chosen;
    if (const auto number = whole_number("--level", level, 30)) chosen.level = static_cast<int>(*number);
    for (const auto& place : places) chosen.add(place);
    return chosen;
}

analysis::Names Source::fields_of(const analysis::Snapshot& snapshot) const {
    analysis::Names names;
    for (const auto& typed : fields)
        if (const auto& name = snapshot.field(typed).name; std::ranges::count(names, name) == 0) names.push_back(name);
    if (snapshot.field_names().empty()) throw InputError("{}: holds no field", snapshot.path().string());
    return names.empty() ? snapshot.field_names() : names;
}

void Target::add_to(const Command& command, const std::string& default_help) {
    command.option("-o,--out", path, "A file that ends in .png, .svg, .csv or .h5. Default: " + default_help);
    command.flag("--force", force, "Replace a .csv or .h5 file");
    command.flag("--log", logarithmic, "A logarithmic scale, or such bins");
    command.flag("--linear", linear, "A linear one");
    command.option("--range", range, "Its ends, as lower:upper");
}

bool Target::is_picture() const {
    const std::string suffix = suffix_of(path);
    if (suffix == ".png" || suffix == ".svg") return true;
    if (path.empty() || suffix == ".csv" || suffix == ".h5" || suffix == ".hdf5") return false;
    throw InputError("{}: the name must end in .png, .svg, .csv or .h5", path);
}

void Target::styled(drawing::Style& style) const {
    if (logarithmic && linear) throw InputError("choose --log or --linear");
    if (logarithmic || linear) style.logarithmic = logarithmic;
    if (range.empty()) return;
    style.range = analysis::Range::parse(range);
    if (style.range->lower == style.range->upper) throw InputError("--range {}: write it as lower:upper", range);
}

void Target::refuse_style() const {
    if (logarithmic || linear || !range.empty())
        throw InputError("--log, --linear and --range are for pictures and bins, and this has neither");
}

void Target::write(const drawing::Figure& figure) const {
    write_picture(path, suffix_of(path) == ".png" ? figure.to_png() : figure.to_svg());
}

void Target::write(const analysis::Snapshot& source, const std::function<void(analysis::Sink&)>& fill) const {
    if (fs::exists(path) && !force) throw InputError("{}: exists; add --force to replace it", path);
    if (!path.empty()) require_folder_of(path);
    const fs::path unfinished = path.empty() ? fs::path() : io::partial(path);
    try {
        const auto sink = path.empty() || suffix_of(path) == ".csv" ? analysis::csv_sink(unfinished)
                                                                    : analysis::hdf5_sink(unfinished, source);
        fill(*sink);
        sink->finish();
    } catch (...) {
        fs::remove(unfinished);
        throw;
    }
    if (path.empty()) return;
    io::flush_to_disk(unfinished);
    io::move_into_place(path);
    fmt::print("Wrote {}\n", path);
}

void write_picture(const fs::path& path, const std::string& content) {
    require_folder_of(path);
    io::replace_file(path, content);
    fmt::print("Wrote {}\n", path.string());
}

}  // namespace flumen::cli
