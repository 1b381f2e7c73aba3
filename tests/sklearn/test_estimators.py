import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks as checks

import pawlak
from benchmarks import accuracy
from pawlak.sklearn import Discretizer, ReductSelector, RuleClassifier, TreeClassifier
from tests.models import model_oracle as oracle
from tests.samples import PUBLIC_DATA, needs_public_data, random_sample

TRANSFORMERS = [Discretizer, ReductSelector]
CLASSIFIERS = [RuleClassifier, TreeClassifier]


def mixed(n_rows=120):
    rng = np.random.default_rng(0)
    columns = {
        "colour": [["red", "blue", None][n] for n in rng.integers(0, 3, n_rows)],
        "size": [None if n < 0.1 else n for n in rng.random(n_rows).tolist()],
        "code": (2**60 + rng.integers(0, 3, n_rows)).tolist(),
    }
    pairs = zip(columns["colour"], columns["size"], strict=True)
    return columns, ["cat" if c == "red" and (s or 0) > 0.5 else "dog" for c, s in pairs]


@checks.parametrize_with_checks(
    [Discretizer(), ReductSelector(), RuleClassifier(n_covers=3), TreeClassifier()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", TRANSFORMERS + CLASSIFIERS)
def test_the_checks_on_names_and_output_that_are_not_generated(kind):
    checks.check_dataframe_column_names_consistency(kind.__name__, kind())
    for check in (
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_get_feature_names_out_error,
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
        checks.check_set_output_transform_polars,
    ) * (kind in TRANSFORMERS):
        with pytest.warns() if "transform_p" in check.__name__ else np.errstate():
            check(kind.__name__, kind())


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_frames_with_text_and_gaps_go_through_a_pipeline(kind, frame, tmp_path):
    columns, y = mixed()
    x = frame(columns)
    pipeline = make_pipeline(ReductSelector(require=["code"]), kind(n_bins=200)).fit(x, y)
    assert pickle.loads(pickle.dumps(pipeline)).predict(x).tolist() == y
    assert list(pipeline[0].transform(x).dtypes) == list(x.dtypes)
    pipeline[-1].model_.save(tmp_path / "m.json")
    assert pawlak.load(tmp_path / "m.json").predict(x).tolist() == y


def test_grid_search_with_several_jobs():
    columns, y = mixed()
    pipeline = make_pipeline(Discretizer().set_output(transform="pandas"), RuleClassifier())
    grid = {"ruleclassifier__n_covers": [None, 2]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(pd.DataFrame(columns), y)
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_probabilities_follow_classes(kind):
    y = np.random.default_rng(0).permutation(300)
    x = [[f"v{label}"] for label in y] * 3
    model = kind().fit(x, np.tile(y, 3))
    assert model.classes_[model.predict_proba(x[:300]).argmax(axis=1)].tolist() == y.tolist()


def test_matching_rules_vote_by_their_counts():
    sample, new = random_sample(80, [3] * 4, 3), random_sample(60, [4] * 4, 1, seed=1)
    as_text = [[list(map(str, row)) for row in each.rows] for each in (sample, new)]
    model = RuleClassifier(n_covers=4).fit(as_text[0], sample.decisions)
    answers = zip(
        as_text[1], model.predict(as_text[1]), model.predict_proba(as_text[1]), strict=True
    )
    for cells, label, chances in answers:
        row = {f"x{place}": cell for place, cell in enumerate(cells)}
        matched = [rule for rule in model.rules_ if oracle.matching(rule.conditions, [row])]
        votes = np.array([sum(rule.counts.get(c, 0) for rule in matched) for c in range(3)])
        votes = votes if matched else np.bincount(sample.decisions)
        assert chances == pytest.approx(votes / votes.sum())
        assert label == votes.argmax()
        why = model.rules_.explain({name: [cell] for name, cell in row.items()})[0]
        assert why == next((rule for rule in matched if label in rule.counts), None)


def test_the_discretizer_codes_new_and_missing_values():
    fitted = Discretizer().fit([[1, "a"], [2, "b"], [3, "a"], [4, "b"]], list("ppqq"))
    new = [[-100, "b"], [2.5, "a"], [2.5000001, "z"], [None, "a"]]
    assert fitted.transform(new).tolist() == [[0, 1], [0, 0], [1, -1], [2, 0]]
    assert Discretizer(n_bins=2).fit([[1], [2], [3], [4]]).cuts_ == {"x0": (2.5,)}
    assert Discretizer(cuts={0: [1]}).fit([[1], [2]]).cuts_ == {"x0": (1,)}


def test_the_selector_takes_the_options_of_reduct():
    x = np.array(random_sample(200, [2] * 12, 1).rows)
    x[:, 11], y = x[:, 0], x[:, 0] ^ x[:, 1]

    def kept(**options):
        return ReductSelector(**options).fit(x, y).get_support(indices=True).tolist()

    assert kept(costs={0: 5}) == kept(method="ordered") == [1, 11]
    assert kept(method="shortest", time_limit=5, exclude=[11], require="x3") == [0, 1, 3]
    assert kept(epsilon=0.01, measure="entropy", exclude=[11]) == [0, 1]
    assert kept(epsilon="auto", random_state=3, exclude=[0], require=[1]) == [1, 11]
    assert 11 not in kept(exclude=[11])
    with pytest.raises(pawlak.PawlakError, match="ranking_share"):
        kept(ranking_share=2)


def planted(n_rows=400, n_columns=8):
    x = np.random.default_rng(0).random((n_rows, n_columns))
    return x, 3 * x[:, 5] + 2 * x[:, 2]


def test_the_selector_keeps_what_select_finds_for_classes_and_amounts():
    x, amount = planted()
    for y in (amount > 2.5, amount, (amount * 10_000).astype(int)):
        fitted = ReductSelector().fit(x, y)
        assert [each.attribute for each in fitted.selected_] == ["x5", "x2"]
        assert fitted.transform(x).tolist() == x[:, [2, 5]].tolist()
    assert ReductSelector(1).fit(x, amount).reduct_ == ("x5",)
    assert ReductSelector(k=4).fit(x, amount).get_support().sum() == 4
    with pytest.raises(pawlak.PawlakError, match="epsilon asks for a reduct"):
        ReductSelector(k=2, epsilon=0.1).fit(x, amount > 2)


def test_importances_steer_scikit_learns_selectors():
    x, amount = planted()
    for outer in (RFE(ReductSelector(), n_features_to_select=2), SelectFromModel(ReductSelector())):
        assert outer.fit(x, amount > 2.5).get_support(indices=True).tolist() == [2, 5]


@pytest.mark.parametrize("n_rows", [300, 20_000])
def test_the_selector_takes_sparse_matrices(n_rows):
    x = sparse.random_array((n_rows, 30), density=0.2, format="csr", random_state=0)
    y = (x[:, [4, 9]].toarray() > 0).any(axis=1)
    kept = ReductSelector(random_state=np.random.RandomState(0), n_jobs=None).fit_transform(x, y)
    assert sparse.issparse(kept)
    assert np.array_equal(kept.toarray(), x[:, [4, 9]].toarray())


@pytest.mark.parametrize("options", [{}, {"epsilon": "auto"}, {"exclude": [0, 1, 2, 3, 4, 5, 6]}])
def test_a_pipeline_is_never_handed_zero_columns(options):
    x, _ = planted(60)
    for y in (np.arange(60) % 2, np.zeros(60)):
        fitted = ReductSelector(**options).fit(x, y)
        assert fitted.selected_ == ()
        assert fitted.transform(x).shape[1] > 0


def test_a_scikit_learn_tree_can_follow_the_transformers():
    columns, y = mixed()
    steps = (ReductSelector(), Discretizer(), DecisionTreeClassifier())
    assert make_pipeline(*steps).fit(pd.DataFrame(columns), y).score(pd.DataFrame(columns), y) == 1


@needs_public_data
def test_the_defaults_hold_up_on_public_tables():
    models, scores = (accuracy.their_tree(), RuleClassifier(), TreeClassifier()), []
    for name in ("vote", "lymphography", "breast-cancer", "spect"):
        x, y = accuracy.load(PUBLIC_DATA / "tables", name, nominal=True)
        scores.append([accuracy.accuracy(model, x, y) for model in models])
    theirs, rules, tree = np.mean(scores, axis=0)
    assert rules >= theirs + 1
    assert tree >= theirs - 1


def test_the_selector_refuses_k_where_missing_cells_are_unknown():
    with pytest.raises(ValueError, match="missing=any asks for a reduct"):
        ReductSelector(k=1, missing="any").fit([["a"], [None]], [0, 1])


@pytest.mark.parametrize("options", [{"missing": "any"}, {"relation": "neighborhood"}])
def test_the_selector_keeps_a_column_where_the_reduct_is_empty(options):
    selector = ReductSelector(**options).fit([[1.5, None], [1.5, None]], [0, 1])
    assert selector.get_support().sum() == 1


def test_the_selector_says_when_nothing_beats_chance(caplog):
    random = np.random.default_rng(0)
    ReductSelector().fit(random.integers(0, 3, (100, 6)), random.integers(0, 2, 100))
    assert "No column does better than chance" in caplog.text
