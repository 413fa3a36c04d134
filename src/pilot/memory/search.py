"""Find episodes by their words and by their meaning."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pilot.memory.embeddings import Encoder
from pilot.memory.words import keywords_in, storable
from pilot.storage.episodes import Episode, EpisodeStore

MAX_QUERY_LENGTH = 2000
_SHARE_OF_MEANING = 0.75
_LEAST_MEANING = 0.3
_EMBEDDED_AT_ONCE = 200

Scores = tuple[NDArray[np.int64], NDArray[np.float64]]


class Match(Episode):
    score: float
    """From 0 to 1."""


@dataclass(frozen=True)
class _Vectors:
    source: tuple[Path, str]
    last: int
    numbers: NDArray[np.int64]
    matrix: NDArray[np.float32]


# Reading the vectors takes far longer than comparing them, so the last set is kept, and added to.
_kept: list[_Vectors] = []


def search(store: EpisodeStore, text: str, limit: int, encoder: Encoder | None) -> list[Match]:
    """Best first, and of equals the newest."""
    text = storable(text[:MAX_QUERY_LENGTH])
    if not text.strip() or not (total := store.count()):
        return []
    numbers, scores = _by_words(store, text, total)
    if encoder:
        embedded, meanings = _by_meaning(store, text, encoder)
        numbers = np.concatenate([numbers, embedded])
        scores = np.concatenate([scores * (1 - _SHARE_OF_MEANING), meanings * _SHARE_OF_MEANING])
    best = _best(numbers, scores, limit)
    episodes = store.numbered([*best])
    return [Match(**dict(episodes[it]), score=round(min(score, 1), 3)) for it, score in best.items() if it in episodes]


def embed_new(store: EpisodeStore, encoder: Encoder, most: int | None) -> None:
    """A run ends without a vector, so that a replay never waits for the model to load."""
    left = store.count() - len(_vectors(store, encoder).numbers)
    left = left if most is None else min(left, most)
    while left > 0 and (lacking := store.without_vectors(encoder.name, min(left, _EMBEDDED_AT_ONCE))):
        vectors = encoder.encode([it.task for it in lacking.values()]).astype("<f2")
        store.add_vectors(encoder.name, zip(lacking, map(bytes, vectors), strict=True))
        left -= len(lacking)


def _by_words(store: EpisodeStore, text: str, total: int) -> Scores:
    """An episode's number once for each word that it holds, with that word's share of the text by rarity."""
    holders = [np.fromstring(store.holding(word), np.int64, sep=",") for word in keywords_in(text)]
    if not holders:
        return np.zeros(0, np.int64), np.zeros(0)
    weights = np.array([math.log(1 + total / max(len(it), 1)) for it in holders])
    return np.concatenate(holders), np.repeat(weights / weights.sum(), [len(it) for it in holders])


def _by_meaning(store: EpisodeStore, text: str, encoder: Encoder) -> Scores:
    vectors = _vectors(store, encoder)
    if not len(vectors.numbers):
        return vectors.numbers, np.zeros(0)
    # A matrix product would wait for BLAS's threads, which on a busy machine takes ten times as long.
    cosines = np.vecdot(vectors.matrix, encoder.encode([text])[0])
    near = cosines >= _LEAST_MEANING
    return vectors.numbers[near], cosines[near].astype(np.float64)


def _vectors(store: EpisodeStore, encoder: Encoder) -> _Vectors:
    source, (count, last) = (store.home, encoder.name), store.vector_state()
    kept = next((it for it in _kept if it.source == source), None)
    if kept and (len(kept.numbers), kept.last) == (count, last):
        return kept
    added = store.vectors(encoder.name, kept.last, last) if kept else []
    if kept and added and len(kept.numbers) and len(kept.numbers) + len(added) == count:
        numbers, matrix = _arrays(added)
        vectors = _Vectors(source, last, np.concatenate([kept.numbers, numbers]), np.concatenate([kept.matrix, matrix]))
    else:
        vectors = _Vectors(source, last, *_arrays(store.vectors(encoder.name, 0, last)))
    _kept[:] = [vectors]
    return vectors


def _arrays(rows: Sequence[sqlite3.Row]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    values = np.frombuffer(b"".join(vector for _, vector in rows), "<f2").astype(np.float32)
    return np.array([number for number, _ in rows], np.int64), values.reshape(len(rows), -1) if rows else values


def _best(numbers: NDArray[np.int64], scores: NDArray[np.float64], limit: int) -> dict[int, float]:
    if not len(numbers):
        return {}
    newest = int(numbers.max())
    totals = np.bincount(newest - numbers, scores)
    place = -min(limit, len(totals))
    (ages,) = np.nonzero((totals > 0) & (totals >= np.partition(totals, place)[place]))
    return {newest - int(age): float(totals[age]) for age in ages[np.argsort(-totals[ages], kind="stable")[:limit]]}
