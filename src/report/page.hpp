// An HTML page that needs no other file. All that it is given stays text.
#pragma once

#include "drawing/figure.hpp"

namespace flumen::report {

class Page {
public:
    explicit Page(std::string title) : title_(std::move(title)) {}

    /// It appears only if something follows it.
    void heading(const std::string& text) { heading_ = text; }
    void note(const std::string& text);
    /// One with nothing to draw is left out.
    void add(const drawing::Figure& figure);
    void facts(const std::vector<std::pair<std::string, std::string>>& rows);
    void bars(std::vector<std::pair<std::string, double>> rows, const std::string& unit);
    /// Folded away under its name.
    void listing(const std::string& name, const std::string& text);

    std::string to_html() const;

private:
    void append(const std::string& html);

    std::string title_;
    std::string heading_;
    std::string body_;
};

}  // namespace flumen::report
