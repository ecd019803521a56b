#include "analysis/reductions.hpp"
#include "cli/looking.hpp"
#include "report/pictures.hpp"

namespace flumen::cli {

void add_slice(CLI::App& program) {
    static Source source;
    static Target target;
    static bool outline = false;
    const Command command(program, "slice", "Draw or save a plane or a line of a snapshot");
    source.add_to(command, "Default: the first in a picture, and otherwise all");
    target.add_to(command, "<field>_<step>.png");
    command.flag("--outline", outline, "Draw the blocks or the mesh too");
    command.does([] {
        const auto snapshot = source.open();
        const auto fields = source.fields_of(*snapshot);
        if (target.path.empty())
            target.path = fmt::format("{}_{:08}.png", fields.front(), snapshot->description().step);
        if (!target.is_picture()) {
            target.refuse_style();
            if (outline) throw InputError("--outline is for pictures");
            const auto cut = analysis::slice_of(*snapshot, source.selection());
            target.write(*snapshot, [&](analysis::Sink& sink) { export_resampled(*snapshot, fields, cut, sink); });
            return finished;
        }
        if (source.fields.size() > 1) throw InputError("a picture shows one field");
        auto figure = report::slice_figure(*snapshot, fields.front(), source.selection(), outline);
        if (outline && !figure.map) throw InputError("--outline is for planes, and this is a line");
        target.styled(figure.map ? figure.colours : figure.y);
        target.write(figure);
        return finished;
    });
}

}  // namespace flumen::cli
