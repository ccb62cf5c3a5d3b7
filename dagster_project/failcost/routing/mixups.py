"""Which intents the first stage confuses on test, and which read alike before there is any model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from failcost.routing.intents import BLANK, RIGHT, Intents
from failcost.routing.study import RoutingStudy
from failcost.stats.bands import Floats, Ints, ratio
from failcost.workspace.warehouse import Connection

MAX_SIMILAR_PAIRS = 100_000
_BLOCK = 1024
_COMMON_SHARE = 0.04  # of intents; for n-grams in more of them, a dense product beats a sparse one


def _confusions(study: RoutingStudy, system: int) -> tuple[Ints, Ints, Ints]:
    """The true intent, the wrong first choice and the count of each pair."""
    split, size = study.test_messages.split, len(study.intents.names)
    wrong = (split.kind[system] != RIGHT) & (split.predicted[system] != BLANK)
    pairs, counts = np.unique(split.true[wrong] * np.int64(size) + split.predicted[system, wrong], return_counts=True)
    return pairs // size, pairs % size, counts


def mixups(study: RoutingStudy) -> pd.DataFrame:
    intents, scenarios, parts = study.intents, len(study.scenarios), []
    for system, name in enumerate(study.systems):
        true, predicted, counts = _confusions(study, system)
        severity = study.severity[:, intents.kind(true, predicted)]
        cost = np.round(counts * severity, 6)
        of_pair = {
            "true_intent": intents.names[true],
            "predicted_intent": intents.names[predicted],
            "count": counts,
            "same_team": intents.in_scope[true] & (intents.team[true] == intents.team[predicted]),
            "at_risk": intents.at_risk[true],
            "out_of_scope": ~intents.in_scope[true],
        }
        of_scenario = {
            "severity": severity,
            "cost": cost,
            "share_of_cost": ratio(cost, cost.sum(axis=1, keepdims=True)),
            "rank": np.argsort(-cost, kind="stable").argsort() + 1,
        }
        columns = {column: np.tile(values, scenarios) for column, values in of_pair.items()}
        columns |= {column: values.ravel() for column, values in of_scenario.items()}
        parts.append(pd.DataFrame({**columns, "system": name, "scenario": np.repeat(study.scenarios, len(true))}))
    return pd.concat(parts)


@dataclass(frozen=True)
class SimilarPairs:
    """Pairs of intent codes, the most alike first."""

    one: Ints
    other: Ints
    similarity: Floats


def _products(vectors: "sparse.csc_array[np.float64]") -> Floats:
    """Each row times each other row."""
    size = vectors.shape[0]
    is_common = np.diff(vectors.indptr) > _COMMON_SHARE * size
    common, rare = vectors[:, is_common], vectors[:, ~is_common].tocsr()
    products = np.vstack([(rare[start : start + _BLOCK] @ rare.T).toarray() for start in range(0, size, _BLOCK)])
    for start in range(0, common.shape[1], _BLOCK):
        block = common[:, start : start + _BLOCK].toarray()
        products += block @ block.T
    return products


def similar_pairs(connection: Connection, examples_query: str) -> SimilarPairs | None:
    """By the cosine of the intents' mean TF-IDF vectors. None without examples of two intents."""
    examples = connection.execute(
        f"select distinct code, text from ({examples_query}) join intent_codes using (intent) order by all"
    ).fetchnumpy()
    codes, intent = np.unique(np.asarray(examples["code"], np.int64), return_inverse=True)
    if len(codes) < 2:
        return None
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    members = sparse.csr_array((np.ones(len(intent)), (intent, np.arange(len(intent)))))
    sums = []
    for analyzer, lengths in (("word", (1, 2)), ("char_wb", (2, 5))):
        vectorizer = TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, sublinear_tf=True)
        if any(map(vectorizer.build_analyzer(), examples["text"])):  # emoji alone make no word
            sums.append(members @ vectorizer.fit_transform(examples["text"]))
    cosines = _products(sparse.csc_array(normalize(sparse.hstack(sums))))
    one, other = np.triu_indices(len(codes), 1)
    similarity = np.round(cosines[one, other], 12)
    top = np.argsort(-similarity, kind="stable")[:MAX_SIMILAR_PAIRS]
    return SimilarPairs(codes[one[top]], codes[other[top]], similarity[top])


def similar_intents(pairs: SimilarPairs, intents: Intents, study: RoutingStudy | None) -> pd.DataFrame:
    """With a study, each pair also gets the baseline's errors between its two intents."""
    one, other = pairs.one, pairs.other
    frame = pd.DataFrame(
        {
            "rank": np.arange(len(one)) + 1,
            "intent": intents.names[one],
            "other_intent": intents.names[other],
            "similarity": pairs.similarity,
            "same_team": intents.team[one] == intents.team[other],
            "at_risk": intents.at_risk[one] | intents.at_risk[other],
        }
    )
    if study is None:
        return frame
    true, predicted, counts = _confusions(study, study.baseline)
    confused = sparse.csr_array((counts, (true, predicted)), shape=(len(intents.names),) * 2)
    errors = (confused + confused.T)[one, other]
    return frame.assign(errors=errors, share_of_errors_covered=ratio(np.cumsum(errors), counts.sum()))
