#include "tokamak/geqdsk.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::tokamak {
namespace {

constexpr int least_points = 4;  // that a cubic needs
constexpr int most_points = 9999;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_sign(char c) { return c == '-' || c == '+'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == ','; }

/// Reads numbers as Fortran writes them: they may touch at a minus sign, and an exponent of three digits has no E.
class Numbers {
public:
    Numbers(std::string_view text, std::size_t start, std::string name)
        : text_(text), at_(start), name_(std::move(name)) {}

    bool has_more() {
        while (is_blank(peek())) ++at_;
        return is_digit(peek()) || ((is_sign(peek()) || peek() == '.') && (is_digit(peek(1)) || peek(1) == '.'));
    }

    double next(std::string_view what) {
        if (!has_more()) refuse(what);
        const std::size_t start = at_;
        std::string word(1, text_[at_++]);
        while (is_digit(peek()) || peek() == '.') word += text_[at_++];
        const bool has_letter = std::string_view("EeDd").find(peek()) != std::string_view::npos;
        const bool lost_letter = is_sign(peek()) && is_digit(peek(1)) && is_digit(peek(2)) && is_digit(peek(3)) &&
                                 !is_digit(peek(4)) && peek(4) != '.';
        if (has_letter || lost_letter) {
            at_ += has_letter ? 1 : 0;
            word += 'e';
            if (is_sign(peek())) word += text_[at_++];
            while (is_digit(peek())) word += text_[at_++];
        }
        const auto number = config::to_number(word);
        if (number && (peek() == '\0' || is_blank(peek()) || is_sign(peek()))) return *number;
        at_ = start;
        refuse(what);
    }

    std::vector<double> next(int count, std::string_view what) {
        std::vector<double> values;
        while (std::ssize(values) < count) values.push_back(next(what));
        return values;
    }

    int next_count(std::string_view what) {
        has_more();
        const std::size_t start = at_;
        const double count = next(what);
        const bool is_whole = std::ranges::all_of(text_.substr(start, at_ - start), is_digit);
        if (is_whole && count <= 1e7) return static_cast<int>(count);
        at_ = start;
        refuse(what);
    }

    std::vector<Point> next_points(int count, std::string_view what) {
        std::vector<Point> points;
        while (std::ssize(points) < count) points.push_back({next(what), next(what)});
        return points;
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

    [[noreturn]] void refuse(std::string_view what) const {
        const auto before = text_.substr(0, std::min(at_, text_.size() - 1));
        const auto line = 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
        if (at_ >= text_.size()) throw InputError("{}:{}: the G-EQDSK file ends within {}", name_, line, what);
        const auto rest = text_.substr(at_, 24);
        throw InputError("{}:{}: expected {} of a G-EQDSK file, but found \"{}\"", name_, line, what,
                         rest.substr(0, std::min(rest.find_first_of(" \r\n"), rest.find('-', 1))));
    }

    std::string_view text_;
    std::size_t at_;
    std::string name_;
};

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
    const std::size_t header_end = std::min(text.find_first_of("\r\n", text.find_first_not_of(" \t\r\n")), text.size());
    read_header(config::trimmed(text.substr(0, header_end)), file_name, file);

    Numbers numbers(text, header_end, file_name);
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
