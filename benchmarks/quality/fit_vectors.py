"""Fits the bundled word vectors (data/vectors). Run `fit` afterwards: its weights rest on them.

    uv run --group vectors python -m benchmarks.quality.fit_vectors

Each term starts where a pretrained encoder puts its commonest spelling. Training then draws every
question in rewrites/ towards the terms that its answer would have, and away from other questions'.
No labelled set is read, so the ranker and the gate can learn from those how far to trust a vector.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log1p
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.quality.score import SETS, split_of, subject
from opora.layers.core.words import fold, piece_terms, split_identifier, stem
from opora.layers.search.term_vectors import FOLDER, SCALE, TermVectors
from opora.queries.retrieval.question.keywords import find_keywords
from opora.queries.retrieval.question.meaning import term_shares
from opora.queries.text.vocabulary import BUNDLED

REWRITES = Path(__file__).with_name("rewrites")
ENCODER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 192
# The encoder's first components tell how common a word is, and not what it means.
SKIPPED_COMPONENTS = 2
MIN_REPOSITORIES, MIN_USES = 4, 2
LINES_OF_A_PASSAGE, MAX_FILE_BYTES = 30, 100_000
EPOCHS, BATCH, RATE, SHARPNESS, DROPPED = 16, 512, 0.3, 10, 0.3

Rewrite = tuple[str, list[str]]


def read_rewrites() -> Iterator[Rewrite]:
    for file in sorted(REWRITES.glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            if line and line[0] != "#":
                question, _, terms = line.partition(" | ")
                yield question, terms.split()


class Usage:
    """How the applications of the training sets use each English term."""

    def __init__(self) -> None:
        self.spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self.repositories: Counter[str] = Counter()
        self._shares: dict[str, float] = defaultdict(float)
        folders = [f.parent for f in SETS.glob("*/answers.jsonl") if split_of(f.parent) != "test"]
        for folder in sorted(folders):
            passages = list(self._passages(subject(folder)))
            for term, count in Counter(term for terms in passages for term in terms).items():
                self.repositories[term] += 1
                self._shares[term] += count / len(passages) / len(folders)

    def rarity(self, term: str) -> float:
        return log1p(1 / (self._shares[term] + 0.002))

    def _passages(self, root: Path) -> Iterator[set[str]]:
        for file in sorted(root.rglob("*")):
            if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
                continue
            # What is not ASCII is mostly a picture or a translation.
            lines = [line.decode() for line in file.read_bytes().splitlines() if line.isascii()]
            for start in range(0, len(lines), LINES_OF_A_PASSAGE):
                text = " ".join(line[:200] for line in lines[start : start + LINES_OF_A_PASSAGE])
                yield {term for word in set(split_identifier(text)) for term in self.note(word)}

    def note(self, word: str) -> list[str]:
        terms = piece_terms(word)
        if len(terms) == 1:
            self.spellings[terms[0]][word.lower()] += 1
        return terms


def choose_terms(
    usage: Usage, rewrites: Sequence[Rewrite]
) -> tuple[dict[str, str], dict[str, str]]:
    """Each with a way to write it: the English words, and then the Russian ones and phrases."""
    listed = " ".join(f.read_text("utf-8") for f in sorted(BUNDLED.glob("[gt]*/*.txt")))
    asked = Counter(fold(k.word) for question, _ in rewrites for k in find_keywords(question))
    words = [
        *re.findall(r"\w+", fold(listed)),
        *(w for _, terms in rewrites for w in terms),
        *asked,
    ]
    english = {t for word in words if word.isascii() and " " not in word for t in usage.note(word)}
    english |= {t for t, n in usage.repositories.items() if n >= MIN_REPOSITORIES and t.isalpha()}
    spelt = {
        t: usage.spellings[t].most_common(1)[0][0] for t in sorted(english) if usage.spellings[t]
    }

    uses = Counter(" ".join(piece_terms(word)) for word in asked.elements())
    others = {" ".join(piece_terms(w)): w for w in sorted(asked) if " " in w or not w.isascii()}
    others = {term: word for term, word in others.items() if uses[term] >= MIN_USES}
    others |= {
        stem(w): w for w in sorted(set(re.findall("[а-я]+", fold(listed)))) if find_keywords(w)
    }
    return spelt, {term: word for term, word in others.items() if term and term not in spelt}


def encode(words: Sequence[str]) -> np.ndarray:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json")).compile()
    model = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    by_length = defaultdict(list)
    for row, word in enumerate(words):
        tokens = [token for token in tokenizer.encode(word).ids if token]
        by_length[len(tokens)].append((row, tokens))
    encoded = {}
    for own in by_length.values():
        for start in range(0, len(own), BATCH):
            rows, ids = map(np.array, zip(*own[start : start + BATCH], strict=True))
            given = {"input_ids": ids, "attention_mask": ids**0, "token_type_ids": ids * 0}
            encoded.update(zip(rows, model.run(None, given)[0].mean(axis=1), strict=True))
    return np.array([encoded[row] for row in range(len(words))])


def reduced(vectors: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    _, spreads, components = np.linalg.svd(centred, full_matrices=False)
    kept = slice(SKIPPED_COMPONENTS, SKIPPED_COMPONENTS + DIMENSIONS)
    evened = centred @ components[kept].T / spreads[kept] ** 0.3
    return evened / np.linalg.norm(evened, axis=1, keepdims=True)


def bags(weights: Sequence[Mapping[str, float]], rows: Mapping[str, int]) -> csr_array:
    cells = [
        (w, at, rows[t]) for at, own in enumerate(weights) for t, w in own.items() if t in rows
    ]
    values, owners, columns = zip(*cells, strict=True)
    return csr_array((values, (owners, columns)), (len(weights), len(rows)), np.float32)


def question_shares(question: str, rows: Mapping[str, int]) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for keyword in find_keywords(question):
        for term, share in term_shares(keyword.word, rows).items():
            shares[term] += share
    return shares


def train(vectors: np.ndarray, questions: csr_array, answers: csr_array) -> None:
    """Gradient descent on telling each pair from the others of its batch, by their cosine."""
    random = np.random.default_rng(0)

    def thinned(bag: csr_array, dropped: float) -> csr_array:
        bag = bag / (np.sqrt((bag * bag).sum(axis=1))[:, None] + 1e-6)
        bag.data *= random.random(len(bag.data)) > dropped
        return bag

    for _ in range(EPOCHS):
        order = random.permutation(questions.shape[0])
        for batch in np.array_split(order, len(order) // BATCH):
            sides = thinned(questions[batch], DROPPED / 2), thinned(answers[batch], DROPPED)
            sums = [side @ vectors for side in sides]
            lengths = [np.linalg.norm(each, axis=1, keepdims=True) + 0.1 for each in sums]
            asked, said = (each / length for each, length in zip(sums, lengths, strict=True))
            odds = np.exp(SHARPNESS * asked @ said.T)
            errors = (odds / odds.sum(axis=0) + odds / odds.sum(axis=1)[:, None]) / 2
            errors -= np.eye(len(batch))
            slopes = errors @ said, errors.T @ asked
            for side, unit, slope, length in zip(
                sides, (asked, said), slopes, lengths, strict=True
            ):
                across = slope - unit * (slope * unit).sum(axis=1, keepdims=True)
                vectors -= RATE * (side.T @ (across / length))


def fit(usage: Usage, rewrites: Sequence[Rewrite]) -> TermVectors:
    english, others = choose_terms(usage, rewrites)
    rows = {term: row for row, term in enumerate(english)}
    vectors = reduced(encode(list(english.values())))
    rarities = np.array(list(map(usage.rarity, english)))
    # A Russian word or a phrase starts among its translations, and is as rare as they are.
    translations = bags([term_shares(word, rows) for word in others.values()], rows)
    vectors = np.concatenate([vectors, translations @ vectors], dtype=np.float32)
    rarities = np.concatenate([rarities, np.maximum(translations @ rarities, 1)])
    rows = {term: row for row, term in enumerate([*english, *others])}

    questions = bags([question_shares(question, rows) for question, _ in rewrites], rows)
    terms = [piece_terms(" ".join(words)) for _, words in rewrites]
    train(vectors, questions, bags([{t: usage.rarity(t) for t in own} for own in terms], rows))
    scaled = np.rint(vectors * (SCALE / 8 / vectors.std())).clip(-SCALE, SCALE)
    return TermVectors(rows, scaled.astype(np.int8), np.rint(2 * rarities).astype(np.int8))


if __name__ == "__main__":
    fit(Usage(), list(read_rewrites())).write(FOLDER)
