// Dissimilarities as three columns: two objects and their dissimilarity.
#include <algorithm>
#include <cmath>
#include <soft_clustering/dissimilarity/matrix_check.hpp>
#include <unordered_map>
#include <utility>

#include "input/readers.hpp"
#include "input/roles.hpp"
#include "input/square.hpp"

namespace tool {
namespace {

using Tolerance = soft_clustering::DissimilarityTolerance;

// Objects in the order in which they first appear.
struct Objects {
  std::vector<std::string> names;
  std::unordered_map<std::string_view, std::size_t> places;

  std::size_t find(const Record& record, std::size_t j) {
    const auto [entry, is_new] = places.try_emplace(record[j], names.size());
    if (!is_new) return entry->second;
    const double value = read_cell(record[j], {}).value;
    if (record[j].empty() || value - std::floor(value) > 0) {
      throw InputError(Example{record.at(j), record[j]}, " is no name or number of an object. ",
                       "Pairs are read in the order of --columns FROM,TO,VALUE");
    }
    names.push_back(record.name(j));
    return entry->second;
  }
};

// Sorts objects whose names are all whole numbers.
void sort_if_numbered(std::vector<std::string>& names, std::vector<Entry>& entries) {
  if (!std::all_of(names.begin(), names.end(), read_count)) return;
  const auto precedes = [](const std::string& a, const std::string& b) {
    return std::pair(read_count(a), a) < std::pair(read_count(b), b);
  };
  std::vector<std::string> sorted = names;
  std::sort(sorted.begin(), sorted.end(), precedes);
  std::vector<std::size_t> place;
  for (const std::string& name : std::exchange(names, sorted))
    place.push_back(std::lower_bound(names.begin(), names.end(), name, precedes) - names.begin());
  for (Entry& e : entries) std::tie(e.i, e.j) = std::pair(place[e.i], place[e.j]);
}

void refuse_similarity_title(const std::string& title) {
  const std::string name = lower_case(title);
  const auto says = [&](const char* word) { return name.find(word) != name.npos; };
  if (says("dis") || name.starts_with('1')) return;  // dissimilarity, 1 - identity
  if (says("simil") || says("ident") || says("corr") || says("affin") || says("kinship") ||
      is_among(name, {"ani", "sim", "dst", "pi_hat"})) {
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
    entries.push_back(
        {{objects.find(record, used[0]), objects.find(record, used[1]), read_number(cell)},
         cell.at});
  }
  read_number.check_marks(text.separator);
  return entries;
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
    if (d < 0)
      throw InputError(entry.at, ": ", d, " is negative, which no dissimilarity is. ",
                       similarity_advice);
    if (entry.i == entry.j) {
      if (!(d > Tolerance::diagonal * largest)) continue;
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
    } else if (!std::isnan(d) && Tolerance::disagreement(d, kept) > Tolerance::noise * largest) {
      throw InputError(entry.at, " gives another value for the pair of ", kept_at,
                       ". Give --symmetrize to average them");
    }
  }
  return pairs;
}

}  // namespace

// PLINK's header; two names before a number; or too long for a matrix of its width, even below a
// title and a header.
bool is_pair_list(const Text& text) {
  const std::vector<Record> sample = sample_records(text);
  const auto is_name = [](std::string_view cell) { return cell != "-" && is_word(cell); };
  if (sample.empty()) return false;
  const Record& last = sample.back();
  if (is_among(sample[0][0], {"FID1", "#FID1", "#IID1"})) return true;
  if (last.filled() == 3 && is_name(last[0]) && is_name(last[1]) &&
      read_cell(last[2], {}).is_numeric())
    return true;
  const auto has_three = [](const Record& record) { return record.filled() == 3; };
  const auto has_more = [](const Record& record) { return record.filled() > 3; };
  return std::count_if(sample.begin(), sample.end(), has_three) > 4 &&
         std::none_of(sample.begin() + 2, sample.end(), has_more);
}

Dataset read_pairs(const Text& text, const InputOptions& options) {
  Objects objects;
  std::vector<Entry> entries = read_entries(text, options, objects);
  sort_if_numbered(objects.names, entries);
  Dataset data = checked_pairs(std::move(entries), objects.names.size(), options);
  data.names = std::move(objects.names);
  return data;
}

Dataset checked_pairs(std::vector<Entry> entries, std::size_t n, const InputOptions& options) {
  const auto largest_value = [&] {
    double largest = 0;
    for (const Entry& entry : entries) largest = std::max(largest, entry.dissimilarity);
    return largest;
  };
  const auto top = options.similarity == true ? std::optional(largest_value()) : std::nullopt;
  // Similarities of an object to itself, and the missing, say nothing.
  if (top)
    std::erase_if(entries, [](auto& e) { return e.i == e.j || std::isnan(e.dissimilarity); });
  for (Entry& e : entries) {
    if (e.i > e.j) std::swap(e.i, e.j);
    if (top) e.dissimilarity = soft_clustering::dissimilarity_from(e.dissimilarity, *top);
  }
  const double largest = largest_value();
  if (n < 2) throw InputError("the list has no pair of different objects");
  Dataset data{.form = Form::pairs,
               .n_objects = n,
               .pairs = distinct_pairs(std::move(entries), largest, options.symmetrize),
               .similarity_top = top};
  for (const ListedPair& pair : data.pairs) data.n_missing += std::isnan(pair.dissimilarity);
  refuse_similarities(data, options);
  settle_absent_pairs(data, n * (n - 1) / 2 - data.pairs.size(), largest, options);
  return data;
}

}  // namespace tool
