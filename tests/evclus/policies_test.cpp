// Policies that a user might write.
#include <atomic>
#include <set>

#include "support/evclus.hpp"

namespace {

/// Ξ_AB = 1 - |A ∩ B| / |A ∪ B|, under which Ω is in some conflict with every cluster.
struct JaccardConflict {
  explicit JaccardConflict(const std::vector<sc::FocalSet>& sets) : xi(sets.size(), sets.size()) {
    for (Index e = 0; e < xi.size(); ++e) {
      const sc::FocalSet &a = sets[e % xi.rows()], &b = sets[e / xi.rows()];
      std::set<int> both(a.begin(), a.end());
      both.insert(b.begin(), b.end());
      xi(e) = 2 - static_cast<double>(a.size() + b.size()) / static_cast<double>(both.size());
    }
  }
  MatrixXd operator()(const MatrixXd& masses) const { return masses.lazyProduct(xi); }
  MatrixXd xi;
};

/// The stress by its definition, from a δ of its own. It never asks the library's sums.
struct OwnStress {
  double operator()(sc::Stress& /*stress*/, const JaccardConflict& conflict, const MatrixXd& masses,
                    MatrixXd& gradient) const {
    ++*calls;
    const MatrixXd w = conflict(masses);
    MatrixXd errors = masses.lazyProduct(w.transpose()) - delta;
    errors.diagonal().setZero();
    gradient = 4 / delta.squaredNorm() * errors.lazyProduct(w);
    return errors.squaredNorm() / delta.squaredNorm();
  }

  MatrixXd delta;
  std::atomic<int>* calls;
};

}  // namespace

TEST_CASE("a user's policies decide the fit, and all that is read from it", "[evclus]") {
  const Dataset data = datasets::blobs(60, 2, 3, 0, 5);
  const sc::EVCLUSOptions options{
      .tol = 1e-10, .random_state = 0, .scaling = sc::Scaling::gaussian(6)};
  const MatrixXd delta = oracle::scaled(datasets::distances(data.x, data.x), options.scaling);
  const auto ev = sc::EVCLUS<double, JaccardConflict>(options).fit(data.x);
  const JaccardConflict conflict(ev.partition().focal_sets());
  const MatrixXd kappa = conflict(ev.masses()).lazyProduct(ev.masses().transpose());
  CHECK(gap(ev.masses(), sc::EVCLUS(options).fit(data.x).masses()) > 0.05);
  CHECK(ev.partition().conflict(4, 50) == Approx(kappa(4, 50)));
  CHECK(ev.extend(data.x).conflict(4, 50) == Approx(kappa(4, 50)).margin(0.02));
  for (const sc::ShepardPoint& pair : ev.shepard(data.x, 50))
    REQUIRE(pair.conflict == Approx(kappa(pair.i, pair.j)));

  std::atomic<int> calls = 0;
  const OwnStress policy{delta, &calls};
  MatrixXd gradient;
  sc::detail::DenseStress unused(
      sc::detail::MatrixObjects(sc::detail::StridedSource<double>(delta), false),
      {sc::Scaling::max(), 1}, sc::detail::Threads(1));
  CHECK(ev.stress() == Approx(policy(unused, conflict, ev.masses(), gradient)).epsilon(1e-9));

  const auto own = sc::EVCLUS<double, JaccardConflict, OwnStress>(options, policy).fit(data.x);
  CHECK(gap(own.masses(), ev.masses()) < 1e-3);
  CHECK(calls > own.n_iter());
  STATIC_REQUIRE_FALSE(sc::ConflictPolicy<int>);
}
