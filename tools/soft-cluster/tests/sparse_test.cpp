// Sparse tables and graphs of neighbours.
#include "messages.hpp"
#include "workspace.hpp"

namespace {

// Three groups of n objects, which take turns. Each line is made of an object and one of its 8
// steps.
std::string market_of(int n, int columns, const auto& entry) {
  std::string text = tool::concat("%%MatrixMarket matrix coordinate real general\n", 3 * n, ' ',
                                  columns, ' ', 3 * n * 8, '\n');
  for (int i = 0; i < 3 * n; ++i) {
    for (int step = 1; step <= 8; ++step) text += tool::concat(i + 1, ' ', entry(i, step), '\n');
  }
  return text;
}

std::string groups_in_turn(int n) {
  std::string text;
  for (int i = 0; i < n; ++i) text += "a\nb\nc\n";
  return text;
}

}  // namespace

TEST_CASE_METHOD(Workspace, "a Matrix Market table stays sparse") {
  write("words.mtx", market_of(500, 900'000, [](int i, int step) {
          return tool::concat(1 + i % 3 * 300'000 + (i / 3 * step + step * step) % 23, ' ',
                              1 + i * step % 101 / 100.0);
        }));
  write("labels.txt", groups_in_turn(500));
  const std::string judged = " --labels-file labels.txt --json";
  CHECK(number_in(succeeds("evclus words.mtx -k 3 --metric cosine --save m.json" + judged),
                  "ari") == 1);
  CHECK(number_in(succeeds("predict m.json words.mtx" + judged), "ari") == 1);
  CHECK(read("m.json").size() < 2'000'000);
  CHECK(number_in(succeeds("fcm words.mtx -k 3 --metric cosine" + judged), "ari") == 1);
}

TEST_CASE_METHOD(Workspace, "a list of near neighbours is a graph") {
  // Three rings, each of more objects than a fit would take as landmarks.
  constexpr int n = 4000;
  write("rings.mtx", market_of(n, 3 * n, [](int i, int step) {
          return tool::concat(1 + (i + 3 * step) % (3 * n), ' ', step);
        }));
  write("labels.txt", groups_in_turn(n));
  const std::string judged = " --labels-file labels.txt --json";
  const std::string fit = "evclus rings.mtx --precomputed -k 3 --absent ";
  CHECK(number_in(succeeds(fit + "far --save m.json" + judged), "ari") == 1);
  CHECK(number_in(succeeds("predict m.json rings.mtx" + judged), "ari") == 1);
  fails(fit + "unknown", "--absent far");
}
