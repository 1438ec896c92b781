// Dissimilarities as three columns: two objects and their dissimilarity.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "input/limits.hpp"
#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/rows.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

struct Entry : ListedPair {
  Position at{};
};

// Numbers the objects in the order in which they first appear.
class Objects {
 public:
  std::size_t find(const Record& record, std::size_t j) {
    const auto [entry, is_new] = numbers_.try_emplace(record[j], names.size());
    if (is_new) {
      const double value = read_cell(record[j], {}).value;
      if (record[j].empty() || value - std::floor(value) > 0) {
        throw InputError(Example{record.at(j), record[j]},
                         " is no name or number of an object. Pairs are read in the order of "
                         "--columns FROM,TO,VALUE");
      }
      names.push_back(record.fields[j].unescaped());
    }
    return entry->second;
  }

  // Sorts objects whose names are all whole numbers, and returns each one's new place.
  std::vector<std::size_t> sort_if_numbered() {
    std::vector<std::size_t> order(names.size()), place(names.size());
    std::iota(order.begin(), order.end(), 0);
    if (std::all_of(names.begin(), names.end(),
                    [](const auto& name) { return read_count(name); })) {
      std::stable_sort(order.begin(), order.end(),
                       [&](auto a, auto b) { return read_count(names[a]) < read_count(names[b]); });
    }
    std::vector<std::string> sorted;
    for (const std::size_t i : order) {
      place[i] = sorted.size();
      sorted.push_back(std::move(names[i]));
    }
    names = std::move(sorted);
    return place;
  }

  std::vector<std::string> names;

 private:
  std::unordered_map<std::string_view, std::size_t> numbers_;
};

void refuse_similarity_title(const std::string& title) {
  const std::string name = lower_case(title);
  const auto says = [&](const char* word) { return name.find(word) != name.npos; };
  if (says("dis") || name.starts_with('1')) return;  // dissimilarity, 1 - identity
  if (says("simil") || says("ident") || says("corr") || says("affin") || name == "ani" ||
      name == "sim") {
    throw InputError("the values are headed ", in_quotes(title), ". ", similarity_advice,
                     "; if not, --no-similarity");
  }
}

std::vector<Entry> read_entries(const Text& text, InputOptions options, Objects& objects) {
  // The first pair is often 0, 1, 2, which in a table of features could be a header.
  Text top = text;
  if (Record first; !options.header && take_record(top, first) && first.filled() == 3 &&
                    read_cell(first[2], options).kind == Cell::number) {
    options.header = false;
  }
  const Layout layout = find_layout(text, options);
  std::vector<std::size_t> used = requested_roles(layout, options).features;
  if (used.size() == 4 && layout.header.empty() && sample_records(layout.rows)[0].filled() == 3) {
    used.pop_back();  // a separator ends each row
  }
  if (used.size() == 4 && layout.starts_with_row_names()) std::erase(used, 0);
  if (used.size() != 3) {
    throw InputError(Position{layout.rows.line, 1},
                     ": a pair is two objects and their dissimilarity", ", not ",
                     counted(used.size(), "field"), ". Choose three with --columns");
  }
  if (!layout.header.empty() && !options.similarity)
    refuse_similarity_title(layout.header[used[2]]);
  NumberReader read_number(options);
  std::vector<Entry> entries;
  Rows rows(layout, options);
  for (Record record; rows.take(record);) {
    row_limit.check(entries.size() + 1);
    const Example cell{record.at(used[2]), record[used[2]]};
    const Entry entry{
        {objects.find(record, used[0]), objects.find(record, used[1]), read_number(cell)}, cell.at};
    if (entry.dissimilarity < 0 && options.similarity != true) {
      throw InputError(cell, " is negative, which no dissimilarity is. ", similarity_advice);
    }
    entries.push_back(entry);
  }
  read_number.check_marks(text.separator);
  return entries;
}

// Returns the similarity that became 0. Those of an object to itself, and the missing, go.
double to_dissimilarities(std::vector<Entry>& entries) {
  double top = 0;
  for (const Entry& entry : entries) top = std::max(top, entry.dissimilarity);
  std::erase_if(entries, [](const Entry& e) { return e.i == e.j || std::isnan(e.dissimilarity); });
  for (Entry& e : entries)
    e.dissimilarity = soft_clustering::dissimilarity_from(e.dissimilarity, top);
  return top;
}

// Each pair once, in order. A pair listed with a missing value stays, as NaN.
std::vector<ListedPair> distinct_pairs(std::vector<Entry> entries, double largest, bool averages) {
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::pair(a.i, a.j) < std::pair(b.i, b.j);
  });
  std::vector<ListedPair> pairs;
  Position kept_at;
  double count = 0;
  for (const Entry& entry : entries) {
    const double d = entry.dissimilarity;
    if (entry.i == entry.j) {
      if (is_zero_diagonal(d, largest)) continue;
      throw InputError(entry.at, ": an object is ", d, " from itself. ", similarity_advice);
    }
    if (pairs.empty() || pairs.back().i != entry.i || pairs.back().j != entry.j) {
      pairs.push_back({entry.i, entry.j, missing_value});
    }
    double& kept = pairs.back().dissimilarity;
    if (std::isnan(kept)) {
      std::tie(kept, kept_at, count) = std::tuple(d, entry.at, 1);
    } else if (averages && !std::isnan(d)) {
      kept += (d - kept) / ++count;
    } else if (!std::isnan(d) && !agree(d, kept, largest)) {
      throw InputError(entry.at, " gives another value for the pair of ", kept_at,
                       ". Give --symmetrize to average them");
    }
  }
  return pairs;
}

}  // namespace

// Two names before a number; or too long for a matrix of its width, even below a title and a
// header.
bool is_pair_list(const Text& text) {
  const std::vector<Record> sample = sample_records(text);
  const auto is_name = [](std::string_view cell) {
    return cell != "-" && read_cell(cell, {}).kind == Cell::text;
  };
  if (sample.empty()) return false;
  if (const Record& last = sample.back(); is_name(last[0]) && is_name(last[1]) &&
                                          read_cell(last[2], {}).is_numeric() &&
                                          last.filled() == 3) {
    return true;
  }
  const auto has_three = [](const Record& record) { return record.filled() == 3; };
  const auto has_more = [](const Record& record) { return record.filled() > 3; };
  return std::count_if(sample.begin(), sample.end(), has_three) > 4 &&
         std::none_of(sample.begin() + 2, sample.end(), has_more);
}

Dataset read_pairs(const Text& text, const InputOptions& options) {
  Objects objects;
  std::vector<Entry> entries = read_entries(text, options, objects);
  const std::vector<std::size_t> place = objects.sort_if_numbered();
  const auto top =
      options.similarity == true ? std::optional(to_dissimilarities(entries)) : std::nullopt;
  double largest = 0;
  for (Entry& entry : entries) {
    std::tie(entry.i, entry.j) = std::minmax(place[entry.i], place[entry.j]);
    largest = std::max(largest, entry.dissimilarity);
  }
  const std::size_t n = place.size();
  if (n < 2) throw InputError("the list has no pair of different objects");
  Dataset data{.form = Form::pairs,
               .n_objects = n,
               .pairs = distinct_pairs(std::move(entries), largest, options.symmetrize),
               .similarity_top = top,
               .names = std::move(objects.names)};
  for (const ListedPair& pair : data.pairs) data.n_missing += std::isnan(pair.dissimilarity);
  refuse_similarities(data, options);
  settle_absent_pairs(data, n * (n - 1) / 2 - data.pairs.size(), largest, options);
  return data;
}

}  // namespace tool
