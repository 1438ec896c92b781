#include "output/tables.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "input/cells.hpp"
#include "input/records.hpp"

namespace tool {
namespace {

template <class Number>
void append_field(std::string& row, Number value) {
  std::array<char, 32> field;
  field[0] = ',';
  row.append(field.data(), std::to_chars(&field[1], field.data() + field.size(), value).ptr);
}

// The columns of the result, in their order.
class ResultWriter {
 public:
  ResultWriter(const Clustering& result, std::size_t top)
      : result_(result),
        is_ranked_(top > 0),
        clusters_(result.n_clusters()),
        n_shown_(top > 0 ? std::min(top, clusters_.size()) : clusters_.size()) {
    std::iota(clusters_.begin(), clusters_.end(), 0);
    std::copy_if(
        result.details.begin(), result.details.end(), std::back_inserter(details_),
        [&](const ResultColumn& column) { return !is_ranked_ || !column.is_of_clusters(); });
  }

  std::string header() const {
    std::string text = "name,cluster";
    for (std::size_t s = 0; s < n_shown_; ++s) {
      text += (is_ranked_ ? title("cluster", s) : "") + title("membership", s);
    }
    for (const ResultColumn& column : details_) text += ',' + column.name;
    text += ",top_membership,outlier";
    for (const char* name : {"belief", "plausibility"}) {
      for (std::size_t s = 0; result_.beliefs.rows > 0 && s < n_shown_; ++s) text += title(name, s);
    }
    return text + (result_.typicality.rows > 0 ? ",typicality\n" : "\n");
  }

  // All but the name, of an object that has a cluster.
  void append_row(std::size_t i, std::string& text) {
    const Numbers& u = result_.memberships;
    if (is_ranked_) {
      std::partial_sort(
          clusters_.begin(), clusters_.begin() + n_shown_, clusters_.end(),
          [&](auto a, auto b) { return std::pair(-u(i, a), a) < std::pair(-u(i, b), b); });
    }
    append_field(text, result_.labels[i]);
    for (std::size_t s = 0; s < n_shown_; ++s) {
      if (is_ranked_) append_field(text, clusters_[s]);
      append_field(text, u(i, clusters_[s]));
    }
    for (const ResultColumn& column : details_) append_field(text, column[i]);
    append_field(text, result_.top_membership(i));
    text += result_.is_outlier(i) ? ",1" : ",0";
    for (const Numbers* bounds : {&result_.beliefs, &result_.plausibilities}) {
      for (std::size_t s = 0; bounds->rows > 0 && s < n_shown_; ++s)
        append_field(text, (*bounds)(i, clusters_[s]));
    }
    if (result_.typicality.rows > 0) append_field(text, result_.typicality(i, 0));
    text += '\n';
  }

 private:
  std::string title(std::string_view name, std::size_t s) const {
    return is_ranked_ ? concat(",top_", s + 1, '_', name) : concat(',', name, '_', s);
  }

  const Clustering& result_;
  bool is_ranked_;
  std::vector<int> clusters_;  // in the order of the current row
  std::size_t n_shown_;
  std::vector<ResultColumn> details_;
};

void append_features(const Dataset& data, const Numbers& rows, std::size_t i, std::string& text) {
  for (std::size_t j = 0; j < data.columns.size(); ++j) {
    const double x = rows(i, j);
    text += ',';
    if (std::isnan(x)) continue;
    text += data.is_categorical(j) ? csv_field(data.categories[j][static_cast<std::size_t>(x)])
                                   : shortest(x);
  }
}

}  // namespace

std::string csv_field(std::string_view name) {
  const std::size_t first = name.find_first_not_of(" \t\r\n");
  const bool would_run = is_formula(name) && read_cell(name, {}).kind != Cell::number;
  // Spreadsheets also split at semicolons and tabs.
  if (!would_run && name.find_first_of(",;\t\r\n\"") == std::string_view::npos && first == 0) {
    return std::string(name);
  }
  std::string field = would_run ? "\"'" : "\"";
  for (const char c : name) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

void write_result(const Dataset& data, const Clustering& result, std::size_t top,
                  const std::function<void(std::string_view)>& write) {
  constexpr std::size_t block = 1 << 16;
  ResultWriter writer(result, top);
  std::string text = writer.header();
  const std::string blank_row = std::string(std::count(text.begin(), text.end(), ','), ',') + '\n';
  for (std::size_t i = 0; i < data.n_objects; ++i) {
    text += data.names.empty() ? data.name(i) : csv_field(data.names[i]);
    if (result.labels[i] == Clustering::no_cluster) {
      text += blank_row;
    } else {
      writer.append_row(i, text);
    }
    if (text.size() < block) continue;
    write(text);
    text.clear();
  }
  write(text);
}

std::string centers_csv(const Dataset& data, const Clustering& result) {
  const bool has_centers = result.centers.rows > 0;
  std::string text = has_centers ? "cluster" : "cluster,name";
  for (const std::string& column : data.columns) text += ',' + csv_field(column);
  for (std::size_t k = 0; k < result.n_clusters(); ++k) {
    text += concat('\n', k);
    if (has_centers) {
      append_features(data, result.centers, k, text);
    } else if (const auto& typical = result.representatives.at(k); !typical.empty()) {
      text += ',' + csv_field(data.name(typical[0]));
      append_features(data, data.values, typical[0], text);
    } else {
      text.append(1 + data.columns.size(), ',');
    }
  }
  return text + '\n';
}

}  // namespace tool
