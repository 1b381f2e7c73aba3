import numpy as np
import pytest
from sklearn.metrics import log_loss
from sklearn.utils import estimator_checks as checks

import pawlak
from pawlak.sklearn import RuleClassifier, TreeClassifier
from tests.models import model_oracle as oracle
from tests.models.test_compact import customers, in_sqlite, records


def x_and_y(frame):
    return frame.iloc[:, :-1], frame.y.mask(frame.calls == 0, "odd")


@pytest.fixture(scope="module")
def fitted():
    return RuleClassifier(n_rules=150).fit(*x_and_y(customers(300)))


@checks.parametrize_with_checks([RuleClassifier(n_rules=60)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_matching_rules_add_up_to_log_odds(fitted):
    new, rules = x_and_y(customers(40, seed=1))[0], list(fitted.rules_)
    answers = fitted.predict(new), fitted.predict_proba(new), fitted.rules_.reasons(new)
    for row, label, chances, reasons in zip(records(new), *answers, strict=True):
        matched = [rule for rule in rules if oracle.matching(rule.conditions, [row])]
        odds = np.exp([sum(r.vote for r in matched if r.decision == c) for c in fitted.classes_])
        assert chances == pytest.approx(odds / odds.sum())
        assert label == fitted.classes_[odds.argmax()]
        assert reasons == [rule for rule in matched if rule.decision == label][:3]
    votes = [rule.vote for rule in rules if rule.conditions]
    assert votes == sorted(votes, reverse=True)


def test_counts_are_those_of_the_matching_rows(fitted):
    x, y = x_and_y(customers(300))
    rows = records(x)
    for rule in fitted.rules_:
        labels = y.iloc[oracle.matching(rule.conditions, rows)]
        assert rule.counts == labels.value_counts().to_dict()


def test_the_ensemble_and_its_parts_are_saved_and_give_sql(fitted, tmp_path):
    new = customers(100, seed=1)
    for model in (fitted.rules_, fitted.rules_[:10]):
        model.save(tmp_path / "m.json")
        loaded = pawlak.load(tmp_path / "m.json")
        assert loaded.predict_proba(new) == pytest.approx(model.predict_proba(new))
        assert loaded.predict(new).tolist() == in_sqlite(model, new) == model.predict(new).tolist()


def test_it_comes_near_the_best_possible():
    old, new = customers(2000), customers(3000, seed=1)
    model = RuleClassifier().fit(old.iloc[:, :-1], old.y)
    # With 5% of the labels flipped, the truth is right on 95% and has a log loss of 0.199.
    assert model.score(new.iloc[:, :-1], new.y) > 0.935
    assert log_loss(new.y, model.predict_proba(new.iloc[:, :-1])) < 0.25


def test_limits_and_seeds():
    def rules(**options):
        return list(RuleClassifier(n_rules=40, **options).fit(*x_and_y(customers(200))).rules_)

    limited = [r for r in rules(max_length=2, min_support=9, min_confidence=0.7) if r.conditions]
    assert limited
    assert all(len(r.conditions) <= 2 and r.correct >= 9 and r.confidence >= 0.7 for r in limited)
    assert rules(random_state=3, n_jobs=-1) == rules(seed=3, threads=1) != rules()
    assert len(rules(max_length=0)) == 3
    for bad in ({"n_jobs": 0}, {"method": "bagging"}, {"random_state": -1}):
        with pytest.raises(pawlak.PawlakError):
            rules(**bad)


@pytest.mark.parametrize(
    "model",
    [RuleClassifier(n_rules=200), RuleClassifier(method="compact"), TreeClassifier(random_state=0)],
)
def test_importances_find_the_column_of_noise(model):
    frame = customers()
    shares = model.fit(frame.iloc[:, :-1], frame.y).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert shares[3] < 0.1 < shares[:3].min()
