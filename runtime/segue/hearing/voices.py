"""Which notes are the melody, in a part that plays several at once.

A first listen judges each note among its neighbours. Later ones follow only the notes still in question, and learn
from the last how this player's melody goes: its range, touch and note lengths, and what was made of like notes
elsewhere in the song. That tells a verse from an introduction or a fill.
"""

import numpy as np

from segue.arrays import Array, median
from segue.hearing.network import run_network
from segue.hearing.notes import TOGETHER, Notes
from segue.hearing.quantize import QUARTER, SIXTEENTH, off_grid

NEIGHBOURS = np.r_[-12:0, 1:13]
NOTES_AT_ONCE = 4096  # more than most songs have; bounds memory
REPEATS_TRIED, REPEATS_KEPT = 10, 3
PASSAGE = 24  # notes
LATER_LISTENS = 3
POSSIBLE = 0.03  # the chance from which a note gets them
LIKELY = 0.35  # the chance from which a note counts as melody


def melody_chances(part: Notes) -> Array:
    """Of each note. Where notes are struck together, only the likeliest has any."""
    chances = np.zeros(len(part))
    for section in np.array_split(reading_order(part), -(-len(part) // NOTES_AT_ONCE)):
        voices = Voices(part[section])
        heard = chances_from("melody", voices.features)
        possible = heard > POSSIBLE
        for _ in range(LATER_LISTENS if heard.max() > LIKELY else 0):  # or they would talk chords into a tune
            heard[possible] = chances_from("melody_again", voices.features_given(heard, possible))
        chances[section] = heard
    return chances * part.best_of_each_strike(chances)


def reading_order(part: Notes) -> Array:
    """By strike, then from low to high, then from short to long."""
    return np.lexsort((part.velocity, part.end, part.pitch, part.strikes()))


def chances_from(network: str, features: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(run_network(network, features)[:, 0] / 2, dtype=float))


class Voices:
    """How each note of a part, which is in reading order, stands among the others."""

    def __init__(self, part: Notes) -> None:
        self.part, self.rows, self.length = part, np.arange(len(part)), part.end - part.start
        near = self.rows[:, None] + NEIGHBOURS
        self.near = np.clip(near, 0, len(part) - 1)
        self.real = near == self.near
        self.above, self.later, self.louder, self.outlasts = (
            (column[self.near] - column[:, None]).astype(np.float32)
            for column in (part.pitch, part.start, part.velocity / 20, part.end)
        )
        self.together = self.real & (abs(self.later) <= TOGETHER)
        self.before, self.after = self.real & (self.later < -TOGETHER), self.real & (self.later > TOGETHER)
        self.held_over = self.before & (self.outlasts + self.length[:, None] > TOGETHER)
        self.during = self.after & (self.later < self.length[:, None] - TOGETHER)
        self.steps = np.round((part.start - median(part.start % SIXTEENTH)) / SIXTEENTH).astype(int)
        self.kinds = self._kinds()
        self.features = np.array(self._by_itself() + self._among_neighbours() + self._in_the_song(), np.float32).T

    def _kinds(self) -> list[Array]:
        """Ways to sort the notes so that those of one voice tend to fall together."""
        pitch, velocity = self.part.pitch, self.part.velocity
        length, lateness = np.round(self.length * 40), np.round(self.part.start * 40) % (40 * SIXTEENTH)
        about_as_loud, about_as_long = velocity // 8, np.round(3 * np.log1p(self.length))
        keys = (
            *(velocity, length, lateness, pitch, velocity // 5, self.steps % 4),
            *(length * 128 + pitch, (length * 128 + pitch) * 128 + velocity, self.steps % 16 * 128 + pitch),
            *(about_as_loud * 128 + pitch // 4, about_as_loud * 128 + about_as_long),
        )
        return [np.unique(key, return_inverse=True)[1] for key in keys]

    def _by_itself(self) -> list[Array]:
        pitch, velocity = self.part.pitch, self.part.velocity
        return [
            (pitch - 66) / 12,
            (pitch - median(pitch)) / 12,
            _span(self.length),
            (velocity - median(velocity)) / 20,
            (velocity - median(velocity)) / (np.std(velocity) + 2),
            np.full(len(pitch), velocity.min() < velocity.max()),
        ]

    def _among_neighbours(self) -> list[Array]:
        above, louder, together = self.above, self.louder, self.together
        columns = [
            (above * self.real).mean(axis=1) / 12,
            *(louder.mean(axis=1), louder.max(axis=1)),
            *((together & (above == interval)).any(axis=1) for interval in (-12, 0, 12)),
            *((louder * together).min(axis=1), (louder * together).max(axis=1)),
            _span(np.where(together, abs(self.later), 9).min(axis=1) * 10),
        ]
        for group in (together | self.held_over, together, together & (abs(self.outlasts) <= TOGETHER), self.during):
            for side in (above, -above):
                there = group & (side > 0)
                columns += [np.sqrt(there.sum(axis=1)), np.where(there, np.minimum(side, 24), 24).min(axis=1) / 12]
        # The notes that would come before and after this one in its own voice, and simply next in time.
        for leap_cost in (2.0, 0.01):
            columns += self._previous_and_next(-abs(self.later) - leap_cost * abs(above))
        return columns

    def _previous_and_next(self, fitness: Array) -> list[Array]:
        """How this note follows the fittest neighbour before it, and leads to the fittest after."""
        columns = []
        for side in (self.before, self.after):
            at = self.rows, np.where(side, fitness, -np.inf).argmax(axis=1)
            leap, wait, louder = self.above[at], self.later[at], self.louder[at]
            gap = wait - self.length if side is self.after else -self.outlasts[at] - self.length
            facts = np.clip(leap, -18, 18) / 6, abs(leap) <= 2, leap == 0, _span(abs(wait)), _span(gap), louder
            columns += [side[at], *(side[at] * fact for fact in (*facts, np.sqrt(abs(louder))))]
        return columns

    def _in_the_song(self) -> list[Array]:
        part = self.part
        twins, alike = self._repeats(np.ones(len(part)))
        twin, repeated = twins[0], twins[0] >= 0
        return [
            *(np.log(np.bincount(kind)[kind]) / 3 for kind in self.kinds),
            *(*(twins >= 0), *alike),
            repeated * _span(10 * abs(self.length - self.length[twin])),
            repeated * _span(abs(part.velocity - part.velocity[twin])),
            np.full(len(part), np.log(len(part)) / 4),
            *(_span((part.start - part.start[0]) / 8), _span((part.start[-1] - part.start) / 8)),
        ]

    def _repeats(self, weights: Array) -> tuple[Array, Array]:
        """Each note's twin (or -1) in the passages most like its own, and how alike those passages are."""
        steps, pitch = self.steps, self.part.pitch
        order = np.lexsort((steps, steps % 8, pitch))
        one, other = order[:, None], order[np.minimum(self.rows[:, None] + np.arange(1, 25), len(order) - 1)]
        lags = steps[other] - steps[one]
        matched = (pitch[one] == pitch[other]) & (lags % 8 == 0) & (lags >= 32)
        votes = np.bincount(lags[matched] // 8, (weights[one] * weights[other])[matched], REPEATS_TRIED)
        best = np.argsort(-votes, kind="stable")[:REPEATS_TRIED]
        places = steps * 128 + pitch
        by_place = np.argsort(places, kind="stable")
        wanted = places + np.r_[best, -best][:, None] * 8 * 128
        found = by_place[np.minimum(np.searchsorted(places[by_place], wanted), len(places) - 1)]
        twins = np.where((places[found] == wanted) & np.tile(votes[best] > 0, 2)[:, None], found, -1)
        alike = _nearby((twins >= 0) * weights, 24) / (_nearby(weights, 24) + 1e-3)
        kept = np.argsort(-alike, axis=0, kind="stable")[:REPEATS_KEPT]
        return np.take_along_axis(twins, kept, 0), np.take_along_axis(alike, kept, 0)

    def features_given(self, chances: Array, possible: Array) -> Array:
        """The `possible` notes' features again, with what the other notes' chances of being melody say of each."""
        part, sure, near = self.part, chances**2 + 1e-6, chances[self.near]
        columns = [chances, *(_nearby(chances, reach) / reach for reach in (4, 12, 40, 100))]
        for kind in self.kinds:
            share = (np.bincount(kind, chances)[kind] - chances + chances.mean()) / np.bincount(kind)[kind]
            columns += [2 * np.sqrt(abs(share))]
        twins, alike = self._repeats(chances)
        elsewhere = (twins >= 0) * chances[twins]
        columns += [*elsewhere, *alike, (elsewhere * alike**3).sum(axis=0) / ((alike**3).sum(axis=0) + 0.01)]
        for trait, unit in ((part.pitch, 4), (part.velocity, 6), (np.log1p(self.length), 0.5)):
            apart = trait - np.average(trait, weights=sure)
            spread = np.sqrt(np.average(apart**2, weights=sure)) + unit / 5
            columns += [np.arcsinh(apart / spread), np.log1p(abs(apart) / spread)]
            for reach in (8, 32):
                local = (_nearby(apart * sure, reach) - apart * sure) / (_nearby(sure, reach) - sure + 0.05)
                columns += [np.arcsinh((apart - local) / unit), np.log1p(abs(apart - local) / spread)]
        columns += [(near * rivals).max(axis=1) for rivals in (self.together, self.held_over, self.during)]
        fitness = near * np.exp(-abs(self.later) / (2 * QUARTER))
        for side in (self.before, self.after):
            columns += [(fitness * side).max(axis=1), (fitness * (side & (abs(self.above) <= 2))).max(axis=1)]
        columns += self._previous_and_next(fitness)
        line = self._in_the_line(chances[possible], possible)
        return np.hstack(
            [self.features[possible], np.transpose(columns)[possible], np.transpose(line)], dtype=np.float32
        )

    def _in_the_line(self, chances: Array, possible: Array) -> list[Array]:
        """How each possible note joins the likely ones, and how notes that do the same fare in other passages."""
        part, length = self.part[possible], self.length[possible]
        line = part[chances >= min(LIKELY, chances.max())]
        previous = line[np.maximum(np.searchsorted(line.start, part.start - TOGETHER) - 1, 0)]
        following = line[np.minimum(np.searchsorted(line.start, part.start + TOGETHER), len(line) - 1)]
        wait, louder = np.clip(following.start - part.start, 0, 4 * QUARTER), part.velocity - previous.velocity
        gap, value = wait - length, np.round(wait / SIXTEENTH)
        kinds = (
            *(kind[possible] for kind in self.kinds),
            *(
                value * 256 + np.round(2 * length).clip(0, 200),
                value * 16 + np.round(6 * length / (wait + 0.1)).clip(0, 9),
            ),
            *(
                np.round(np.log2(1 + abs(louder))),
                np.round(4 * gap).clip(-8, 8),
                self.steps[possible] % 16 * 32 + value,
            ),
            *(part.pitch * 128 + previous.pitch, (part.pitch * 128 + following.pitch) * 32 + value),
        )
        columns = [gap.clip(-6, 6) / 3, abs(gap) < 0.1, abs(off_grid(length, SIXTEENTH)) < 0.1, louder == 0]
        for kind in kinds:
            sung, played = _elsewhere(kind, chances)
            columns += [np.log1p(sung) / 2, (2 * sung - played) / (played + 1)]
        return columns


def _elsewhere(kind: Array, chances: Array) -> Array:
    """For each note, the summed chances and the count of its kind, outside its passage and the two beside that."""
    passage = np.arange(len(kind)) // PASSAGE + 1
    places = kind.astype(int) * (passage[-1] + 2) + passage
    order = np.argsort(places)
    running = np.cumsum(np.pad([chances[order], np.ones(len(kind))], ((0, 0), (1, 0))), axis=1)
    cuts = np.searchsorted(
        places[order], [places - passage, places - 1, places + 2, places - passage + passage[-1] + 2]
    )
    first, near, far, last = running[:, cuts].swapaxes(0, 1)
    return np.asarray(near - first + last - far)


def _span(pulses: Array) -> Array:
    return np.asarray(np.sign(pulses) * np.log1p(np.minimum(abs(pulses), 8 * QUARTER) / 2) / 2)


def _nearby(amounts: Array, reach: int) -> Array:
    """Sums over `reach` notes on either side, along the last axis."""
    running, rows = np.cumsum(np.insert(amounts, 0, 0, axis=-1), axis=-1), np.arange(amounts.shape[-1])
    return np.asarray(running[..., np.minimum(rows + reach + 1, len(rows))] - running[..., np.maximum(rows - reach, 0)])
