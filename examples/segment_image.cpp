// Segments a noisy grey image under a mask, into K classes from dark to bright.
//
//   example_segment_image                      a generated phantom, whose true classes are known
//   example_segment_image IN.pgm K OUT.pgm     pixels of value 0 are outside the mask
//
// The neighbourhood term of Chen and Zhang (2004) adds α g(u) (mean of the neighbours - z)² for
// each pixel. That is plain c-means on (pixel + α mean) / (1 + α), but for a term that is
// the same for all classes.
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>
#include <soft_clustering/cmwf_fuzzy_c_means.hpp>
#include <string>
#include <vector>

namespace sc = soft_clustering;
using Eigen::Index;

namespace {

using Image = Eigen::ArrayXXd;  // width x height; 0 is outside the mask

/// Skips spaces and comments.
std::istream& to_next_word(std::istream& in) {
  while ((in >> std::ws).peek() == '#') {
    while (in && in.peek() != '\n' && in.peek() != '\r') in.get();
  }
  return in;
}

/// The next number of a header, or of a plain PGM's pixels.
int read_number(std::istream& in) {
  int number = -1;
  if (!(in >> to_next_word >> number) || number < 0)
    throw std::runtime_error("the PGM file lacks a number");
  return number;
}

int read_byte(std::istream& in) {
  const int byte = in.get();
  if (!in) throw std::runtime_error("the PGM file ends before its last pixel");
  return byte;
}

Image read_pgm(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  std::string kind(2, ' ');
  in.read(kind.data(), 2);
  if (kind != "P2" && kind != "P5") throw std::runtime_error("cannot read " + path + " as PGM");
  const Index width = read_number(in);
  const Index height = read_number(in);
  const bool two_bytes = read_number(in) > 255;
  in.get();
  std::vector<double> pixels;  // grown as read, so that a false header claims no memory
  while (std::ssize(pixels) < width * height) {
    const int first = kind == "P2" ? read_number(in) : read_byte(in);
    pixels.push_back(kind == "P5" && two_bytes ? 256 * first + read_byte(in) : first);
  }
  if (kind == "P2") to_next_word(in);
  if (in.peek() != EOF) throw std::runtime_error("the PGM file goes on after its last pixel");
  return Image::Map(pixels.data(), width, height);
}

void write_pgm(const std::string& path, const Image& classes, Index k) {
  std::ofstream out(path);
  out << "P2\n" << classes.rows() << ' ' << classes.cols() << '\n' << k << '\n';
  for (const double pixel : classes.reshaped()) out << pixel << '\n';
  if (!out.flush()) throw std::runtime_error("cannot write " + path);
}

/// Rings of the classes 1 to 3.
Image phantom_classes() {
  return Image::NullaryExpr(128, 128, [](Index x, Index y) {
    const double radius = std::hypot(x - 64, 1.2 * (y - 64));
    return radius > 60 ? 0.0 : radius > 48 ? 1.0 : radius > 32 ? 3.0 : 2.0;
  });
}

Image with_noise(const Image& classes) {
  std::mt19937 generator(0);
  std::normal_distribution<double> noise(0, 20);
  return classes.unaryExpr(
      [&](double level) { return level == 0 ? 0 : std::max(1.0, 60 * level + noise(generator)); });
}

/// The class of each pixel, from 1 to K.
Image segment(const Image& image, Index k, double alpha) {
  std::vector<double> blended;
  for (Index y = 0; y < image.cols(); ++y) {
    for (Index x = 0; x < image.rows(); ++x) {
      if (image(x, y) == 0) continue;
      const auto around =
          image(Eigen::seq(std::max<Index>(x - 1, 0), std::min(x + 1, image.rows() - 1)),
                Eigen::seq(std::max<Index>(y - 1, 0), std::min(y + 1, image.cols() - 1)));
      const double mean = around.sum() / static_cast<double>((around > 0).count());
      blended.push_back((image(x, y) + alpha * mean) / (1 + alpha));
    }
  }
  sc::CMWFFuzzyCMeans fcm({.n_clusters = k, .random_state = 0, .order = sc::ClusterOrder::centers});
  fcm.fit(Eigen::VectorXd::Map(blended.data(), std::ssize(blended)));
  Image classes = image;
  Index next = 0;
  for (double& pixel : classes.reshaped()) pixel = pixel == 0 ? 0 : 1 + fcm.labels()[next++];
  return classes;
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr double alpha = 4;  // the neighbours count four times as much as the pixel
  if (argc == 4) {
    const Index k = std::stoi(argv[2]);
    write_pgm(argv[3], segment(read_pgm(argv[1]), k, alpha), k);
    return 0;
  }
  if (argc != 1) throw std::runtime_error("give IN.pgm K OUT.pgm, or nothing for a phantom");
  const Image truth = phantom_classes();
  const Image image = with_noise(truth);
  const auto wrong = [&](double weight) { return (segment(image, 3, weight) != truth).count(); };
  const Index alone = wrong(0);
  const Index with_neighbours = wrong(alpha);
  std::cout << "Of " << (truth > 0).count() << " pixels, " << alone
            << " are wrong by their own grey, and " << with_neighbours
            << " with their neighbours.\n";
  return with_neighbours < alone ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
