import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from pla_verified import generators
from pla_verified.estimator import PLAClassifier
from tests.support import CASES


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [PLAClassifier(), PLAClassifier(pocket=True, order="random-mistake", max_updates=300)],
)
def test_it_passes_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_exposes_the_run():
    model = PLAClassifier().fit(CASES["and"]["X"], ["no", "no", "no", "yes"])
    assert (model.intercept_.tolist(), model.coef_.tolist()) == ([-4], [[3, 2]])
    assert model.n_updates_ == model.run_.updates == 18
    assert model.decision_function([[1, 0.1]])[0] == -0.8 and model.predict([[2, 2]])[0] == "yes"


def test_it_works_in_a_pipeline():
    data = generators.semicircles(90, seed=0)
    pipeline = make_pipeline(StandardScaler(), PLAClassifier())
    assert cross_val_score(pipeline, data.X, data.y, cv=3).min() > 0.9


def test_it_warns_when_it_stops_without_separating():
    with pytest.warns(ConvergenceWarning, match="without separating"):
        PLAClassifier(max_updates=50).fit(CASES["xor"]["X"], CASES["xor"]["y"])
