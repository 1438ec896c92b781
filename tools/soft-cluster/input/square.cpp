#include "input/square.hpp"

#include <algorithm>
#include <cmath>
#include <soft_clustering/dissimilarity/inputs.hpp>
#include <soft_clustering/dissimilarity/matrix_check.hpp>
#include <soft_clustering/preparation/similarity.hpp>

#include "input/cells.hpp"
#include "input/limits.hpp"
#include "input/numbers_source.hpp"

namespace tool {
namespace {

// The cell that holds the pair (i, j), or where the file leaves that out, (j, i).
ObjectPair cell_of(const Dataset& data, std::size_t i, std::size_t j) {
  const auto [low, high] = std::minmax(i, j);
  if (data.form == Form::condensed) return {sc::condensed_index(data.n_objects, low, high), 0};
  if (data.form == Form::lower) return {high, low};
  if (data.form == Form::upper) return {low, high};
  return std::isnan(data.values(i, j)) ? ObjectPair(j, i) : ObjectPair(i, j);
}

double given(const Dataset& data, std::size_t i, std::size_t j) {
  if (data.form == Form::condensed && i == j) return 0;
  const auto [row, column] = cell_of(data, i, j);
  const double d = data.values(row, column);
  if (data.form != Form::averaged || std::isnan(data.values(column, row))) return d;
  return d / 2 + data.values(column, row) / 2;
}

// Any n x n values, for the library to judge.
class MatrixView : public sc::MatrixSource<double> {
 public:
  using Entry = std::function<double(std::size_t, std::size_t)>;
  MatrixView(std::size_t n, Entry entry) : n_(n), entry_(std::move(entry)) {}

  sc::Index rows() const override { return n_; }
  sc::Index cols() const override { return n_; }
  void copy_block(sc::Index row, sc::Index col, Block out) const override {
    for (sc::Index c = 0; c < out.cols(); ++c) {
      for (sc::Index r = 0; r < out.rows(); ++r) out(r, c) = entry_(row + r, col + c);
    }
  }

 private:
  sc::Index n_;
  Entry entry_;
};

struct Contents {
  double lowest = HUGE_VAL, highest = -HUGE_VAL;  // of the finite values
  bool lower_is_filled = false, upper_is_filled = false, has_gaps = false, has_infinity = false;

  explicit Contents(const Numbers& values) {
    for (std::size_t i = 0; i < values.rows; ++i) {
      for (std::size_t j = 0; j < values.columns; ++j) {
        const double d = values(i, j);
        has_gaps |= std::isnan(d);
        has_infinity |= std::isinf(d);
        if (std::isfinite(d))
          std::tie(lowest, highest) = std::pair(std::min(lowest, d), std::max(highest, d));
        if (i != j) (i > j ? lower_is_filled : upper_is_filled) |= std::abs(d) > 0;
      }
    }
  }
};

void check_rules(const Dataset& data, bool has_gaps, const Locator& locate) {
  const MatrixView matrix(data.n_objects, [&](std::size_t i, std::size_t j) {
    const double x = given(data, i, j);
    if (!data.similarity_top || std::isinf(x)) return x;
    return i == j ? 0 : sc::dissimilarity_from(x, *data.similarity_top);
  });
  const bool is_as_given = data.form == Form::square && !has_gaps && !data.similarity_top;
  const auto fault = is_as_given ? sc::find_matrix_fault(NumbersSource(data.values))
                                 : sc::find_matrix_fault(matrix, true);
  if (!fault) return;
  const auto place = [&](auto i, auto j) { return std::apply(locate, cell_of(data, i, j)); };
  const auto [kind, i, j, value, mirrored] = *fault;
  switch (kind) {
    case sc::MatrixFault::not_finite:
      throw InputError(place(i, j), ": a dissimilarity cannot be infinite. If that marks an ",
                       "unknown pair, give --missing inf");
    case sc::MatrixFault::negative:
      throw InputError(place(i, j), ": ", value, " is negative, which no dissimilarity is. If it ",
                       "marks an unknown pair, give --missing=", value, ". ", similarity_advice);
    case sc::MatrixFault::diagonal:
      throw InputError(place(i, j), ": the diagonal holds ", value, ", not 0. ", similarity_advice,
                       "; otherwise rows and columns must be in the same order");
    case sc::MatrixFault::asymmetric:
      throw InputError(place(j, i), " holds ", given(data, j, i), ", but ", place(i, j), " holds ",
                       given(data, i, j), ". Give --symmetrize to average the two");
  }
}

}  // namespace

Dataset checked_dissimilarities(const Numbers& values, const Locator& locate,
                                const InputOptions& options) {
  const bool is_condensed = values.columns == 1;
  if (!is_condensed && values.rows != values.columns) {
    throw InputError("a dissimilarity matrix is square, but this is ", values.rows, " x ",
                     values.columns, ". Leave out --precomputed if it holds features");
  }
  Dataset data{.form = options.symmetrize ? Form::averaged : Form::square,
               .n_objects = values.rows,
               .values = values};
  if (is_condensed) {
    data.form = Form::condensed;
    try {
      data.n_objects = sc::condensed_objects(values.rows);
    } catch (const std::invalid_argument& error) {
      throw InputError(error.what());
    }
  }
  matrix_limit.check(data.n_objects);
  const Contents found(values);
  if (!is_condensed && found.lower_is_filled != found.upper_is_filled) {
    data.form = found.lower_is_filled ? Form::lower : Form::upper;
    data.notes.push_back(concat("Mirrored the ", found.lower_is_filled ? "lower" : "upper",
                                " triangle, as the other is empty."));
  }
  if (options.similarity == true) data.similarity_top = std::max(found.highest, 0.0);
  // A condensed triangle has no diagonal, and no second value for a pair.
  if (!is_condensed || found.has_infinity || found.lowest < 0)
    check_rules(data, found.has_gaps, locate);
  // A zero diagonal vouches for a matrix too small to judge with confidence.
  constexpr std::size_t telling_objects = 10;
  if (is_condensed || values(0, 0) != 0 || data.n_objects >= telling_objects) {
    refuse_similarities(data, options);
  }
  std::size_t n_unknown = 0;
  for (std::size_t i = 0; found.has_gaps && i < data.n_objects; ++i) {
    for (std::size_t j = 0; j < i; ++j) n_unknown += std::isnan(given(data, i, j));
  }
  const double largest = data.similarity_top ? *data.similarity_top - found.lowest : found.highest;
  settle_absent_pairs(data, n_unknown, largest, options);
  return data;
}

void settle_absent_pairs(Dataset& data, std::size_t count, double largest,
                         const InputOptions& options) {
  if (count == 0) return;
  // Programs leave out the similarities that are too low to measure.
  const std::string choice = !options.absent.empty()    ? options.absent
                             : data.similarity_top      ? "far"
                             : data.form != Form::pairs ? "unknown"
                                                        : "";
  if (choice == "unknown") {
    data.n_missing += count;
    return;
  }
  data.absent = read_plain_number(choice).value_or(missing_value);
  if (data.similarity_top) data.absent = sc::dissimilarity_from(data.absent, *data.similarity_top);
  if (choice == "far") data.absent = largest > 0 ? 2 * largest : 1;
  if (!(data.absent >= 0)) {
    throw InputError(
        "the file leaves out ", counted(count, "pair"), " of its ", data.n_objects,
        " objects. Say what that means: --absent unknown, --absent far or --absent NUMBER");
  }
  data.is_graph = choice == "far" && data.form == Form::pairs && data.pairs.size() < count;
  data.notes.push_back(concat("Set ", counted(count, "absent pair"),
                              data.is_graph ? " far apart, as in a graph of neighbours"
                                            : concat(" to the dissimilarity ", data.absent),
                              options.absent.empty() ? "; see --absent." : "."));
}

void refuse_similarities(const Dataset& data, const InputOptions& options) {
  if (options.similarity) return;
  // A sample of a large graph has hardly any pairs, so a list is also judged by shared neighbours.
  if (!sc::looks_like_similarities(*dissimilarity_source(data)) &&
      (data.form != Form::pairs ||
       !sc::looks_like_similarities(NumbersSource(data.listed_pairs()))))
    return;
  throw InputError("objects that are alike have large values here. ", similarity_advice,
                   "; if not, --no-similarity");
}

double Dataset::dissimilarity(std::size_t i, std::size_t j) const {
  if (i == j) return 0;
  if (i > j) std::swap(i, j);
  if (form == Form::pairs) {
    const auto precedes = [=](const ListedPair& p) { return p.i != i ? p.i < i : p.j < j; };
    const auto pair = std::partition_point(pairs.begin(), pairs.end(), precedes);
    return pair != pairs.end() && pair->i == i && pair->j == j ? pair->dissimilarity : absent;
  }
  const double x = given(*this, i, j);
  if (std::isnan(x)) return absent;
  // Below 0 is rounding, as in 1 - cosine.
  return similarity_top ? sc::dissimilarity_from(x, *similarity_top) : std::max(x, 0.0);
}

Numbers Dataset::listed_pairs() const {
  std::vector<Numbers::Entry> entries;
  for (const auto& [i, j, d] : pairs) {
    if (!std::isnan(d)) entries.push_back({i, j, d});
  }
  return Numbers::listed(std::move(entries), n_objects, n_objects);
}

std::unique_ptr<sc::MatrixSource<double>> dissimilarity_source(const Dataset& data) {
  // Flattened, because a call for each pair would take longer than the fit.
  const auto look_up = [&data](sc::Index i, sc::Index j)
                           __attribute__((flatten)) { return data.dissimilarity(i, j); };
  return std::make_unique<sc::Pairwise<decltype(look_up)>>(data.n_objects, look_up, false);
}

}  // namespace tool
