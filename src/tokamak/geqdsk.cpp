#include "tokamak/geqdsk.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>
#include <utility>

#include "config/error.hpp"
#include "config/fortran_text.hpp"
#include "config/text.hpp"

namespace flumen::tokamak {
namespace {

constexpr int least_points = 4;  // that a cubic needs
constexpr int most_points = 9999;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::optional<double> finite_number(std::string_view word) {
    const auto number = config::fortran_number(std::string(word));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

class Numbers {
public:
    Numbers(std::string_view text, std::size_t start, std::string name)
        : text_(text), rest_(text.substr(start)), name_(std::move(name)) {}

    /// Writers add remarks and namelists at the end. Stars stand for a number that was too wide.
    bool has_more() const {
        auto rest = rest_;
        const auto word = config::take_fortran_word(rest);
        return word.starts_with('*') || (!word.empty() && is_digit(word[0])) ||
               config::fortran_number(std::string(word));
    }

    double next(std::string_view what) {
        word_ = config::take_fortran_word(rest_);
        const auto number = finite_number(word_);
        if (!number) refuse(what);
        return *number;
    }

    std::vector<double> next(int count, std::string_view what) {
        std::vector<double> values;
        while (std::ssize(values) < count) values.push_back(next(what));
        return values;
    }

    int next_count(std::string_view what) {
        const double count = next(what);
        if (!std::ranges::all_of(word_, is_digit) || count > 1e7) refuse(what);
        return static_cast<int>(count);
    }

    std::vector<Point> next_points(int count, std::string_view what) {
        std::vector<Point> points;
        while (std::ssize(points) < count) points.push_back({next(what), next(what)});
        return points;
    }

private:
    [[noreturn]] void refuse(std::string_view what) const {
        const auto before = text_.substr(0, text_.size() - std::max<std::size_t>(rest_.size(), 1));
        const auto line = 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
        if (word_.empty()) throw InputError("{}:{}: the G-EQDSK file ends within {}", name_, line, what);
        throw InputError("{}:{}: expected {} of a G-EQDSK file, but found \"{}\"", name_, line, what,
                         word_.substr(0, 24));
    }

    std::string_view text_;
    std::string_view rest_;
    std::string_view word_;  // the last that was taken
    std::string name_;
};

/// The line above the first that holds only numbers, with decimal points. Any above that are titles.
std::string_view find_header(std::string_view text) {
    std::string_view first;
    std::string_view above;
    for (int lines = 0; lines < 100; ++lines) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        const auto line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(line.size());
        auto rest = line;
        std::string_view word;
        while (finite_number(word = config::take_fortran_word(rest))) continue;
        if (lines > 0 && word.empty() && line.find('.') != std::string_view::npos) return above;
        if (lines == 0) first = line;
        above = line;
    }
    return first;
}

void read_header(const std::string& header, const std::string& file_name, Geqdsk& file) {
    std::vector<std::string> words{"", ""};
    std::istringstream stream(header);
    for (std::string word; stream >> word;) words.push_back(word);
    // In the fixed format, a size of four digits touches the number before it.
    if (words.back().size() > 4 && header.size() >= 8)
        words = {config::trimmed(header.substr(header.size() - 8, 4)), header.substr(header.size() - 4)};
    else if (std::string& before = words[words.size() - 2]; before.size() > 4)
        before.erase(0, before.size() - 4);
    const auto size = [&](const std::string& word) {
        const double points = config::to_number(word).value_or(0);
        if (!(points >= least_points && points <= most_points) || !std::ranges::all_of(word, is_digit))
            throw InputError("{}:1: not a G-EQDSK file: its first line must end with two grid sizes, from {} to {}",
                             file_name, least_points, most_points);
        return static_cast<int>(points);
    };
    file.columns = size(words[words.size() - 2]);
    file.rows = size(words.back());
    file.title = config::trimmed(header.substr(0, 48));
}

void write_block(std::string& text, const std::vector<double>& values) {
    for (std::size_t n = 0; n < values.size(); ++n) {
        const double value = std::abs(values[n]) < 1e-99 ? 0 : values[n];  // or it would be too wide
        text += fmt::format("{:16.9E}{}", value, n % 5 == 4 || n + 1 == values.size() ? "\n" : "");
    }
}

}  // namespace

Geqdsk Geqdsk::read(std::string_view text, const std::string& file_name) {
    Geqdsk file;
    const std::string_view header = find_header(text);
    read_header(config::trimmed(header), file_name, file);

    Numbers numbers(text, header.end() - text.begin(), file_name);
    const auto scalars = numbers.next(20, "the 20 numbers of the header");
    if (!(scalars[0] > 0 && scalars[1] > 0 && scalars[3] >= 0))
        throw InputError("{}:2: the grid's width and height must be positive, and its inner radius not negative",
                         file_name);
    file.lower = {scalars[3], scalars[4] - scalars[1] / 2};
    file.upper = file.lower + Point{scalars[0], scalars[1]};
    file.reference_radius = scalars[2];
    file.axis = {scalars[5], scalars[6]};
    file.psi_axis = scalars[7];
    file.psi_boundary = scalars[8];
    file.reference_field = scalars[9];
    file.current = scalars[10];

    file.f = numbers.next(file.columns, "the values of F");
    file.pressure = numbers.next(file.columns, "the pressures");
    file.ff_prime = numbers.next(file.columns, "the values of FF'");
    file.pressure_prime = numbers.next(file.columns, "the values of p'");
    file.psi = numbers.next(file.columns * file.rows, "the values of psi");
    file.q = numbers.next(file.columns, "the values of q");
    if (!numbers.has_more()) return file;
    const int boundary_points = numbers.next_count("the count of the boundary's points");
    const int wall_points = numbers.next_count("the count of the wall's points");
    file.boundary = numbers.next_points(boundary_points, "the boundary's points");
    file.wall = numbers.next_points(wall_points, "the wall's points");
    return file;
}

std::string Geqdsk::to_text() const {
    std::string text = fmt::format("{:<48.48}{:4}{:4}{:4}\n", title, 0, columns, rows);
    write_block(text, {upper.r - lower.r, upper.z - lower.z, reference_radius, lower.r, (lower.z + upper.z) / 2});
    write_block(text, {axis.r, axis.z, psi_axis, psi_boundary, reference_field});
    write_block(text, {current, psi_axis, 0, axis.r, 0, axis.z, 0, psi_boundary, 0, 0});
    for (const auto* block : {&f, &pressure, &ff_prime, &pressure_prime, &psi, &q}) write_block(text, *block);
    text += fmt::format("{:5}{:5}\n", boundary.size(), wall.size());
    for (const auto* contour : {&boundary, &wall}) {
        std::vector<double> pairs;
        for (const Point point : *contour) pairs.insert(pairs.end(), {point.r, point.z});
        write_block(text, pairs);
    }
    return text;
}

}  // namespace flumen::tokamak
