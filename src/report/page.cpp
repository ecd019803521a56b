#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace flumen::report {
namespace {

using drawing::escaped;

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 sans-serif; color: #111; background: #fff; margin: 1.5em auto; padding: 0 1em; max-width: 1640px }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
h2 { font-size: 1.15em; border-bottom: 1px solid #ccc; margin-top: 1.4em }
svg { max-width: 100%; height: auto; vertical-align: top; margin: 0 8px 8px 0 }
table { display: inline-table; vertical-align: top; margin-right: 3em }
th { text-align: left; font-weight: normal; color: #555; padding-right: 1.2em }
.bar { display: inline-block; height: 0.8em; background: #0072b2; margin-right: 0.5em }
details { margin-top: 1.4em }
pre { overflow-x: auto }
</style>
)";

}  // namespace

void Page::append(const std::string& html) {
    if (!heading_.empty()) body_ += "<h2>" + escaped(std::exchange(heading_, "")) + "</h2>\n";
    body_ += html;
}

void Page::note(const std::string& text) { append("<p>" + escaped(text) + "</p>\n"); }

void Page::add(const drawing::Figure& figure) {
    if (figure.map && std::ranges::none_of(figure.map->values, [](double value) { return std::abs(value) > 0; }))
        return;
    if (figure.map || !figure.curves.empty() || !figure.overlays.empty()) append(figure.to_svg());
}

void Page::facts(const std::vector<std::pair<std::string, std::string>>& rows) {
    std::string html;
    for (const auto& [name, value] : rows) html += fmt::format("<tr><th>{}<td>{}\n", escaped(name), escaped(value));
    if (!rows.empty()) append("<table>\n" + html + "</table>\n");
}

void Page::bars(std::vector<std::pair<std::string, double>> rows, const std::string& unit) {
    std::ranges::stable_sort(rows, std::greater(), &std::pair<std::string, double>::second);
    std::string html;
    for (const auto& [name, value] : rows)
        html += fmt::format("<tr><th>{}<td><span class=\"bar\" style=\"width: {:.0f}px\"></span>{:.3g} {}\n",
                            escaped(name), value > 0 ? 400 * value / rows.front().second : 0, value, escaped(unit));
    if (!rows.empty()) append("<table>\n" + html + "</table>\n");
}

void Page::listing(const std::string& name, const std::string& text) {
    append(fmt::format("<details><summary>{}</summary><pre>{}</pre></details>\n", escaped(name), escaped(text)));
}

std::string Page::to_html() const {
    return fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n{2}</html>\n", head, escaped(title_), body_);
}

}  // namespace flumen::report
