// Fortran's namelists, as other codes take their input. They remember which keys were asked for.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace flumen::config {

/// One group, from `&name` to `/`. Ask for keys in lower case, and for items of a list as `key(1)`, `key(2)` and so on.
/// A key that is given twice has its last value, as in Fortran.
class Namelist {
public:
    const std::string& name() const { return name_; }

    bool has(const std::string& key) const { return items_.contains(address(key)); }
    double number(const std::string& key, double fallback = 0);
    int integer(const std::string& key, int fallback = 0);
    bool logical(const std::string& key, bool fallback = false);
    /// Without its quotes and the blanks at its ends.
    std::string text(const std::string& key, const std::string& fallback = "");
    /// The items from the first to the last that is given; none if the key is absent. A gap is refused.
    std::vector<double> numbers(const std::string& key);
    std::vector<std::string> texts(const std::string& key);

    /// The keys and items that none of the above has read, in the order of the file.
    std::vector<std::string> unread() const;
    /// As typed. The key must be there, and stays unread.
    const std::string& value(const std::string& key) const { return items_.at(address(key)).text; }

    /// "file:line: key", or without the line for one that is absent.
    std::string place(const std::string& key) const;
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

private:
    friend class NamelistFile;

    using Address = std::pair<std::string, int>;
    struct Item {
        std::string text;
        int line;
        bool has_index;
        bool is_read = false;
    };

    Namelist(std::string file_name, std::string name) : file_name_(std::move(file_name)), name_(std::move(name)) {}
    static Address address(const std::string& key);
    std::vector<std::string> item_keys(const std::string& key) const;

    std::string file_name_;
    std::string name_;
    int line_ = 0;
    std::map<Address, Item> items_;
};

/// All the groups of a file. Text between them is a comment. Names of groups are in lower case.
class NamelistFile {
public:
    NamelistFile(const std::string& text, std::string file_name);

    bool has(const std::string& name) const;
    /// The one group of that name, which is empty if the file has none.
    Namelist& group(const std::string& name);
    /// Likewise, but the file must have it.
    Namelist& required(const std::string& name);
    /// In the order of the file. A name may come several times.
    std::deque<Namelist>& groups() { return groups_; }

private:
    class Reader;

    std::string file_name_;
    std::deque<Namelist> groups_;
    std::map<std::string, Namelist> absent_;
};

}  // namespace flumen::config
