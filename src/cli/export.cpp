#include "analysis/reductions.hpp"
#include "cli/looking.hpp"
#include "config/text.hpp"
#include "report/pictures.hpp"

namespace flumen::cli {
namespace {

using analysis::Names;
using analysis::Sink;
using analysis::Snapshot;

struct Options {
    Source source;
    Target target;
    bool resample = false;
    std::string project;
    std::string profile;
    bool histogram = false;
    int bins = 0;
    std::string centre;

    bool has_bins() const { return histogram || !profile.empty(); }
};

analysis::Binning binning_of(const Options& given) {
    drawing::Style style;
    given.target.styled(style);
    analysis::Binning binning{{}, style.range, style.logarithmic.value_or(false)};
    if (given.bins > 0) binning.count = given.bins;
    for (const auto& word : config::split(given.centre, ',')) {
        const auto number = config::to_number(config::trimmed(word));
        if (!number) throw InputError("--centre {}: write numbers with commas between", given.centre);
        binning.centre.push_back(*number);
    }
    return binning;
}

void export_bins(const Options& given, const Snapshot& snapshot, const Names& fields) {
    const auto selection = given.source.selection();
    const auto table = given.histogram ? histogram(snapshot, fields.front(), selection, binning_of(given))
                                       : profile(snapshot, fields, selection, given.profile, binning_of(given));
    if (!given.target.is_picture()) return given.target.write(snapshot, [&](Sink& sink) { sink.append(table); });
    const std::string shown = given.histogram ? "volume" : fields.front();
    const std::string subject = given.histogram ? "histogram" : "mean " + shown;
    auto figure =
        report::curves(subject + ", " + report::time_of(snapshot), table, table.columns[0].name, shown, {shown});
    figure.x.logarithmic = given.target.logarithmic;
    figure.y.logarithmic = given.histogram;
    figure.curves.front().kind = table.has("cells") ? drawing::Curve::Kind::dots : drawing::Curve::Kind::line;
    given.target.write(figure);
}

void export_projection(const Options& given, const Snapshot& snapshot, const Names& fields) {
    auto selection = given.source.selection();
    if (given.target.is_picture()) selection = fitted(snapshot, selection, 1024, snapshot.axis(given.project));
    std::vector<analysis::Raster> rasters;
    for (const auto& field : fields) rasters.push_back(projection(snapshot, field, selection, given.project));
    if (!given.target.is_picture()) return given.target.write(snapshot, [&](Sink& sink) { sink.append(rasters); });
    const auto subject = fmt::format("{} {} {}", fields.front(), snapshot.is_grid() ? "along" : "over", given.project);
    auto figure = report::raster_figure(snapshot, subject, rasters.front());
    given.target.styled(figure.map ? figure.colours : figure.y);
    given.target.write(figure);
}

void export_chosen(const Options& given) {
    const bool projects = !given.project.empty();
    if (given.resample + projects + !given.profile.empty() + given.histogram > 1)
        throw InputError("choose one of --resample, --project, --profile and --histogram");
    if (!given.has_bins() && (given.bins > 0 || !given.centre.empty()))
        throw InputError("--bins and --centre are for --profile and --histogram");
    const bool is_picture = given.target.is_picture();
    if (!given.has_bins() && !is_picture) given.target.refuse_style();

    const auto snapshot = given.source.open();
    Names fields = given.source.fields_of(*snapshot);
    if (is_picture || given.histogram) {
        if (given.source.fields.size() > 1) throw InputError("a picture or a histogram shows one field");
        fields.resize(1);
    }
    if (given.has_bins()) return export_bins(given, *snapshot, fields);
    if (projects) return export_projection(given, *snapshot, fields);
    if (is_picture) throw InputError("a picture needs --project, --profile or --histogram; or use flumen slice");
    given.target.write(*snapshot, [&](Sink& sink) {
        if (given.resample) return export_resampled(*snapshot, fields, given.source.selection(), sink);
        bool is_empty = true;
        snapshot->for_each_batch(fields, given.source.selection(), [&](const analysis::Table& batch) {
            sink.append(batch);
            is_empty = false;
        });
        if (is_empty) throw InputError("{}: has no cell in that region", snapshot->path().string());
    });
}

}  // namespace

void add_export(CLI::App& program) {
    static Options given;
    const Command command(program, "export", "Save a snapshot's cells, or a grid, projection, profile or histogram");
    given.source.add_to(command, "Default: the first in a picture or a histogram, and otherwise all");
    given.target.add_to(command, "CSV on standard output");
    command.flag("--resample", given.resample, "On the regular grid of the level");
    command.option("--project", given.project, "The integral along this axis, or the mean over planes");
    command.option("--profile", given.profile, "Means against an axis, radius, psi or a field");
    command.flag("--histogram", given.histogram, "The volume in each bin of the field");
    command.positive_option("--bins", given.bins, "Default: 64");
    command.option("--centre", given.centre, "Of the radius, as x,y,z. Default: the middle of the region");
    command.does([] {
        export_chosen(given);
        return finished;
    });
}

}  // namespace flumen::cli
