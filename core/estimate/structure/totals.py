"""Find the lines that are the sum or the average of others, and whether they count the gaps.

Numbers decide. A name such as "Total" only lowers the bar, and says where to look for the parts. All but `find_totals`
speaks of rows, and is given the transposed table to find columns.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
from cachetools import LRUCache

from ...caching import cached_property
from ..numerics.arrays import Flags, Floats, Indices, resolution
from ..numerics.effects import rough_fit
from ..numerics.triplets import SIDES, Side, Triplets
from ..observations import Dimension, Observations
from . import candidates
from .candidates import Candidate

MOST_VALUES_FOR_RUNS = 1_000_000  # In a larger table, the order of the lines is not looked at.
_MOST_PARTS_OF_FORMULA = 3  # A line with no telling name that sums so few is a formula, as in budget + variance.
_SUMS = "total|totals|totale|totaal|sub-?totals?|sum|summe|gesamt|insgesamt|razem|ogółem|итого|всего|합계"
_SUMS_UNSPACED = "合计|总计|合計|總計|总和|小计|小計"
_MEANS = "average|avg|mean"
_SAYS_SUM = re.compile(rf"\b(?:{_SUMS})\b|{_SUMS_UNSPACED}", re.IGNORECASE)
_SAYS_MEAN = re.compile(rf"\b(?:{_MEANS})\b|平均", re.IGNORECASE)
_SAYS_DIFFERENCE = re.compile(
    r"\b(?:net|profit|loss|margin|surplus|deficit|balance|variance|change|diff|difference|ebit|ebitda)\b", re.IGNORECASE
)
_WHOLE_YEAR = frozenset(("year", "full year", "full-year", "annual", "ytd", "fy"))  # As after four quarters.
_HINT_WORDS = f"{_SUMS}|{_MEANS}|overall|all(?! other)"
_HINTS = re.compile(rf"\b(?:{_HINT_WORDS})\b|{_SUMS_UNSPACED}|平均")
_MAY_HINT = re.compile(f"{_HINT_WORDS}|{_SUMS_UNSPACED}|平均")  # Several times quicker, as it skips to a first letter.
_NAMES_A_SUM = re.compile(rf"\W*(?:(?:grand|row|column) )?(?:{_SUMS}|合计|总计|合計|總計)\W*(?:\(.*\))?", re.IGNORECASE)
_MOST_NAMED = 0.7  # Of the lines. Totals of two parts or more make up under half.
_UNNAMED = re.compile(r"(?:Row|Column) \d+")
_NUMBER_OR_LETTER = re.compile(r"\d+|^.$")
_MANY_ROWS = 200
_SAMPLED_COLUMNS = 16
_MOST_FAILURES = 10
_MOST_ROUNDING = 0.03  # As a share of a total.
_LEAST_BITS = 12  # Of coincidence, beyond what trying so many candidates would give.


@dataclass(frozen=True, eq=False)
class Total:
    """A line that sums up others of its side. A *crossing* line is one of the other side."""

    side: Side
    line: int
    parts: Indices
    is_mean: bool
    slack: float  # The most by which it is seen to differ from parts that are all known.
    tolerance: float  # The most that rounding could explain.
    contradicted: Indices  # The crossing lines in which it does not add up, and so binds nothing.
    skipping: Indices  # Those with a gap, where it equals what the known parts give,
    exceeding: int  # and the number of those where it does not.
    differences: Indices  # The parts that may be negative, whatever the rest are, such as a profit.
    includes_gaps: bool = True


def find_totals(observations: Observations, assumption: str = "auto") -> list[Total]:
    """The totals of both sides, each after any that is among its parts. `assumption` is `Settings.totals`."""
    cells = observations.triplets()
    found = []
    for side in SIDES:
        as_rows = cells if side == "rows" else cells.transposed()
        absent = observations.absent if side == "rows" else observations.absent[:, ::-1]
        limited = observations.limited[:, SIDES.index(side)]
        totals = _Search(side, as_rows, observations.dimension(side), absent, limited).run()
        if totals:
            includes_gaps = _count_gaps(totals, cells) if assumption == "auto" else assumption == "include-gaps"
            if includes_gaps and assumption == "auto" and cells.values.all():
                # No gap is likely to hold the table's only 0. That total is more likely out of date.
                totals = [
                    each if each.is_mean else replace(each, contradicted=np.union1d(each.contradicted, each.skipping))
                    for each in totals
                ]
            found += [replace(total, includes_gaps=includes_gaps) for total in totals]
    return found


def _count_gaps(totals: list[Total], cells: Triplets) -> bool:
    """Whether totals mostly differ from what the known parts give. Where zeros are common, so are gaps that hold 0."""
    skipping = sum(len(total.skipping) for total in totals)
    exceeding = sum(total.exceeding for total in totals)
    return bool(exceeding >= skipping * (1 - 0.9 * min(2 * (cells.values == 0).mean(), 1)))


class _Search:
    """Finds the innermost totals first. Each then stands for its parts, among the rows that are searched next."""

    def __init__(self, side: Side, cells: Triplets, dimension: Dimension, absent: Indices, limited: Indices) -> None:
        self.side = side
        self.cells = cells
        self.absent = absent
        self.labels = dimension.labels
        rows = cells.rows
        self._may_use_order = len(cells) <= MOST_VALUES_FOR_RUNS
        in_order = dimension.codes if self._may_use_order else np.arange(rows.length)
        self._is_used = rows.count > 0
        self._is_used[limited] = True
        self._rows = in_order[self._is_used[in_order]]
        self._ordinary = dimension.ordinary
        self._may_be_total = ~dimension.ordinary & (rows.count > 0)
        if rows.length > _MANY_ROWS:  # Among many rows with a few values each, some add up by chance.
            self._may_be_total &= 10 * rows.count >= np.count_nonzero(cells.columns.count)
        self.is_named = np.zeros(rows.length, bool)
        hopefuls = np.flatnonzero(self._may_be_total)
        labels = [self.labels[row].lower() for row in hopefuls.tolist()]
        self.is_named[hopefuls] = [
            label in _WHOLE_YEAR or bool(_MAY_HINT.search(label) and _HINTS.search(label)) for label in labels
        ]
        # A word that nearly every label has, as in "Chad | Fertility rate, total", sets no line apart.
        if self.is_named.sum() > max(_MOST_NAMED * self._is_used.sum(), 3):
            self.is_named[hopefuls] = [_NAMES_A_SUM.fullmatch(label) is not None for label in labels]
        # A row with a name and no value may be a part. A spare one is not.
        empty = np.flatnonzero(~self._is_used) if self.is_named.any() else hopefuls[:0]
        self._empty = np.array([row for row in empty if not _UNNAMED.fullmatch(self.labels[row])], np.intp)
        self._found: dict[int, Total] = {}
        self._failures = 0
        self._recent: LRUCache[bytes, _Parts] = LRUCache(4)

    def run(self) -> list[Total]:
        """The totals among the rows."""
        if len(self._rows) < 2:
            return []
        sample = self.cells.fullest_columns(min(max(400_000 // self.cells.rows.length, 3), _SAMPLED_COLUMNS))
        rows = self._rows
        while found := self._round(rows, sample):
            gone = [total.parts if not total.is_mean else [total.line] for total in found]
            rows = rows[~np.isin(rows, np.concatenate(gone))]
        return [*self._missed_subtotals(), *self._found.values(), *self._with_empty_parts()]

    def _round(self, rows: Indices, sample: Floats) -> list[Total]:
        """The subtotals among the `rows`, or failing those the totals."""
        inner = self._convincing(self._inner(rows, sample))
        outer = self._convincing(self._outer(rows, sample))
        # Where some parts are mostly 0 or blank, a total also equals the sum of the rest.
        inner = [each for each in inner if not any(each.yields_to(rival) for rival in outer)]
        return self._accept(inner or outer)

    def _inner(self, rows: Indices, sample: Floats) -> Iterator[Candidate]:
        """Candidates with some of the `rows` as their parts."""
        found = candidates.of_any_few(sample[rows])
        if self._may_use_order:
            found = chain(found, candidates.of_runs(sample[rows]), candidates.beside_names(self._open_names(rows)))
        plain = np.count_nonzero(~self._open_names(rows))
        for head, parts, is_mean in found:
            if 1 < len(parts) < plain or (len(parts) == 1 and self.is_named[rows[head]] and not is_mean):
                yield Candidate(int(rows[head]), rows[parts], is_mean)

    def _outer(self, rows: Indices, sample: Floats) -> Iterator[Candidate]:
        """Candidates with all the other `rows` as their parts, or all that are no totals."""
        named = self._open_names(rows)
        for among in (rows, rows[~named]) if named.any() else (rows,):
            for head, parts, is_mean in candidates.of_all_others(sample[among]):
                yield Candidate(int(among[head]), among[parts], is_mean)
        for head in self._rows[self._open_names(self._rows)]:
            others = rows[rows != head]
            leaves = self._rows[~self.is_named[self._rows] & ~np.isin(self._rows, list(self._found))]
            plain = others[~self._open_names(others)]
            for parts in (plain, others, leaves, np.append(plain, self._empty)):
                if len(parts) > 1:
                    yield Candidate(int(head), parts)
                    yield Candidate(int(head), parts, is_mean=True)
            if self._may_use_order and _NAMES_A_SUM.fullmatch(self.labels[head]):
                for left in candidates.rough_subtotals(sample[plain]):
                    if len(left) > 1:
                        yield Candidate(int(head), plain[left])

    def _open_names(self, rows: Indices) -> Flags:
        """Which of the rows have a telling name, and are not yet known to be totals."""
        return self.is_named[rows] & self._may_be_total[rows]

    def _convincing(self, proposed: Iterable[Candidate]) -> list["_Evidence"]:
        passed = []
        seen = set()
        for head, parts, is_mean in proposed:
            parts = np.sort(parts)
            key = (head, parts.tobytes(), is_mean)
            is_worth_testing = self.is_named[head] or self._failures < _MOST_FAILURES
            if self._may_be_total[head] and is_worth_testing and key not in seen:
                seen.add(key)
                candidate = Candidate(head, parts, is_mean)
                if self._has_a_chance(candidate) and (evidence := _Evidence(self, candidate)).convinces():
                    passed.append(evidence)
                else:
                    self._failures += not self.is_named[head]
        return passed

    def _has_a_chance(self, candidate: Candidate) -> bool:
        """False only where the evidence could not convince with the most generous rounding, as for most by far."""
        head, parts, is_mean = candidate
        if self.is_named[head] or len(self.absent) or self._table is None:
            return True
        values, is_known = self._table
        chosen = values[parts]
        known = is_known[parts].sum(0) * is_known[head]
        weight = 1 / np.maximum(known, 1) if is_mean else 1
        size = np.maximum(weight * np.abs(chosen).sum(0), np.abs(values[head]))
        close = 1e-8 + (candidates.CLOSE_TO_MEAN if is_mean else candidates.CLOSE)
        is_near = (np.abs(values[head] - weight * chosen.sum(0)) <= close * size) & (known > 0)
        is_whole = known == len(parts)
        agreeing = np.count_nonzero(is_near)
        adding_up = np.count_nonzero(is_near & is_whole)
        against = np.count_nonzero(is_whole) - adding_up
        unexplained = np.count_nonzero(known) - agreeing - against
        is_consistent = adding_up >= 2 or agreeing > unexplained or self.is_large_sum(candidate)
        return bool(is_consistent and agreeing and agreeing >= 4 * against)

    def parts(self, rows: Indices) -> "_Parts":
        """Those rows together. The same ones are often tried as a sum and as an average, and under several heads."""
        key = rows.tobytes()
        if key not in self._recent:
            self._recent[key] = _Parts(self.cells, rows, self.absent)
        return self._recent[key]

    def is_large_sum(self, candidate: Candidate) -> bool:
        """Whether it is a sum of half of the rows or more."""
        return not candidate.is_mean and len(candidate.parts) >= max(4, len(self.labels) / 2)

    @cached_property
    def _table(self) -> tuple[Floats, Flags] | None:
        """The values with 0 for gaps, and which are known; None for a table that is too large or too empty to hold."""
        if math.prod(self.cells.shape) > min(20 * len(self.cells), 2 * MOST_VALUES_FOR_RUNS):
            return None
        table = self.cells.to_dense()
        is_known = ~np.isnan(table)
        return np.where(is_known, table, 0), is_known

    @cached_property
    def label_patterns(self) -> list[str]:
        """The labels with their numbers masked."""
        return [_NUMBER_OR_LETTER.sub("#", label) for label in self.labels]

    def _accept(self, passed: list["_Evidence"]) -> list[Total]:
        """Take the best supported ones that do not get in each other's way."""
        accepted = []
        taken = np.zeros(len(self.labels), bool)
        for evidence in sorted(passed, key=_Evidence.rank):
            total = evidence.total()
            if self._may_be_total[total.line] and not taken[total.line] and not taken[total.parts].any():
                taken[total.line] = True
                taken[total.parts] = not total.is_mean
                self._may_be_total[total.line] = False
                self._may_be_total[total.parts] &= self.is_named[total.parts]
                self._found[total.line] = total
                accepted.append(total)
        return accepted

    def _missed_subtotals(self) -> list[Total]:
        """The parts of a named total that sum up the rows beside them which no total covers.

        Being such a part is as good a hint as a name.
        """
        sums = [total for total in self._found.values() if not total.is_mean]
        named = [total.parts for total in sums if self.is_named[total.line]]
        if not named or not self._may_use_order:
            return []
        is_placed = np.isin(self._rows, np.concatenate([list(self._found), *(total.parts for total in sums)]))
        hopefuls = np.setdiff1d(np.concatenate(named), [*self._found, *np.flatnonzero(self._ordinary)])
        passed = []
        edges = np.concatenate([[-1], np.flatnonzero(is_placed), [len(self._rows)]])
        for before, after in pairwise(edges):
            parts = np.sort(self._rows[before + 1 : after])
            if len(parts) > 1:
                beside = self._rows[[place for place in (before, after) if 0 <= place < len(self._rows)]]
                for head in np.intersect1d(beside, hopefuls):
                    evidence = _Evidence(self, Candidate(int(head), parts), is_hinted=True)
                    if evidence.convinces():
                        passed.append(evidence)
        missed: list[Total] = []
        for total in (evidence.total() for evidence in sorted(passed, key=_Evidence.rank)):
            if not any(total.line == other.line or total.parts[0] == other.parts[0] for other in missed):
                missed.append(total)
        return missed

    def _with_empty_parts(self) -> list[Total]:
        """A row called "Total" that always exceeds the rest, beside rows that have a name and no value."""
        named = np.flatnonzero(self.is_named & self._may_be_total)
        if self._found or len(named) != 1 or not _NAMES_A_SUM.fullmatch(self.labels[named[0]]):
            return []
        empty = self._empty
        parts = self._rows[self._rows != named[0]]
        if not len(empty) or len(parts) < 2:
            return []
        evidence = _Evidence(self, Candidate(int(named[0]), np.union1d(parts, empty)))
        return [evidence.total()] if evidence.leaves_room_for(len(empty)) else []


class _Parts:
    """Some rows, summed up by column."""

    def __init__(self, table: Triplets, rows: Indices, absent: Indices) -> None:
        self.cells = cells = table.in_rows(rows)
        is_part = np.zeros(table.rows.length, bool)
        is_part[rows] = True
        self.existing = len(rows) - np.bincount(absent[is_part[absent[:, 0]], 1], minlength=table.columns.length)
        self.is_signed = bool((cells.values < 0).any())
        self.sums = cells.columns.sum(cells.values)
        self.sizes = cells.columns.sum(np.abs(cells.values)) if self.is_signed else self.sums
        self.nonzero = cells.columns.count if cells.values.all() else cells.columns.sum(cells.values != 0)
        self.step = resolution(cells.values)

    @cached_property
    def rough_fit(self) -> tuple[Floats, Floats, Floats, float]:
        return rough_fit(self.cells)


class _Evidence:
    """What the columns in which a candidate's head is known say about it. Arrays have one entry for each of those."""

    def __init__(self, search: _Search, candidate: Candidate, is_hinted: bool = False) -> None:
        self._search = search
        self._candidate = candidate
        self._is_named = is_hinted or bool(search.is_named[candidate.head])
        rows = search.cells.rows
        own = rows.order[rows.starts[candidate.head] : rows.starts[candidate.head + 1]]
        self._summed = summed = search.parts(candidate.parts)
        self._parts = parts = summed.cells
        self._columns = columns = search.cells.columns.index[own]
        self._heads = search.cells.values[own]
        self._known = known = parts.columns.count[columns]
        self._existing = summed.existing[columns]
        self._is_whole = (known == self._existing) & (known > 0)
        self._sums = summed.sums[columns]
        self._sizes = summed.sizes[columns]

        weight = 1 / np.maximum(known, 1) if candidate.is_mean else 1
        self._misfits = np.abs(self._heads - weight * self._sums)
        size = np.maximum(weight * self._sizes, np.abs(self._heads))
        self._exact = 1e-9 * size
        self._step = resolution(self._heads)
        rounding = self._step / 2 + summed.step * weight * np.minimum(known / 2, np.sqrt(known))
        close = candidates.CLOSE_TO_MEAN if candidate.is_mean else candidates.CLOSE
        self._rounding = np.minimum(rounding, (_MOST_ROUNDING if self._is_named else close) * size) + self._exact
        self._any_rounding = np.minimum(rounding, _MOST_ROUNDING * np.maximum(size, size.mean())) + self._exact
        allowed = (
            np.maximum(self._rounding, 0.005 * size) if self._is_named and not candidate.is_mean else self._rounding
        )
        self._adds_up = self._is_whole & (self._misfits <= allowed)
        own_rounding = self._step / 2 * candidate.is_mean + self._exact
        is_exact = self._adds_up.any() and (self._misfits <= own_rounding)[self._adds_up].all()
        near = np.minimum(own_rounding, self._rounding) if is_exact else self._rounding
        self._skips = ~self._is_whole & (known > 0) & (self._misfits <= near)

        # A column of zeros says nothing, and nor does an unnamed row that merely repeats one value.
        nonzero = summed.nonzero[columns]
        self._agrees = (self._adds_up | self._skips) & (nonzero > (not self._is_named))
        self._is_open = ~self._is_whole & ~self._skips & (known > 0)
        self._is_signed = summed.is_signed
        total = self._heads * (self._existing if candidate.is_mean else 1)
        self._remainders = total - self._sums
        falls_short = self._is_open & (self._remainders < -self._rounding * self._existing) & (not self._is_signed)
        self._against = int(((self._is_whole & ~self._adds_up) | falls_short).sum())

    def convinces(self) -> bool:
        """Whether the head is to be taken as the total of the parts."""
        agreeing = int(self._agrees.sum())
        part_count = len(self._candidate.parts)
        if part_count == 1:  # A group of one, whose subtotal repeats it.
            return agreeing > 1 and not self._against and self._search.is_named.sum() > 1
        if self._is_named:
            # A row of totals often holds an average under some of its columns.
            is_enough = agreeing > self._against or (not self._candidate.is_mean and 2 * agreeing >= self._against)
            is_consistent = self._adds_up.any() or 2 * agreeing > self._is_open.sum()
            if agreeing > 1 and is_enough and is_consistent:
                return True
            is_exact = agreeing == 1 and self._known[self._agrees][0] > 1 and self._bits() >= _LEAST_BITS / 3
            if is_exact and not self._against and self._is_open.sum() < 3:
                return True
            says_so = _SAYS_MEAN if self._candidate.is_mean else _SAYS_SUM
            is_plain = is_exact or bool(says_so.search(self._search.labels[self._candidate.head]))
            # Values of either sign can add up to almost anything.
            has_enough = self._is_open.sum() > 4 * self._against + 2 * self._is_signed
            return bool(is_plain and has_enough) and self._error < (3 if is_exact else 1)
        if not agreeing or 4 * self._against > agreeing or (self._candidate.is_mean and self._is_one_of_a_kind()):
            return False
        is_large_sum = self._search.is_large_sum(self._candidate)
        if is_large_sum and ((self._agrees & (self._known >= 4)).sum() >= 3 and self._adds_up.sum() >= 3):
            return True
        if agreeing == 1:
            return is_large_sum and self._is_open.sum() >= 3 and self._bits() >= _LEAST_BITS and self._error < 1
        # Whole columns that add up leave the others free. Without them, a total that skips gaps must mostly do so.
        is_consistent = self._adds_up.sum() >= 2 or agreeing > self._is_open.sum()
        return bool(is_consistent and self._bits() >= _LEAST_BITS + 2 * np.log2(len(self._search.labels)))

    def leaves_room_for(self, empty_count: int) -> bool:
        """Whether the head exceeds the known parts, by about as much as some more rows like them would hold."""
        if self._is_signed or self._against or self._is_open.sum() < max(2, 0.9 * len(self._heads)):
            return False
        largest = np.zeros(self._parts.shape[1])
        np.maximum.at(largest, self._parts.columns.index, self._parts.values)
        room = 2 * largest[self._columns] * np.maximum(self._existing - self._known, empty_count)
        return bool(np.mean(self._remainders <= room) >= 0.9)

    def rank(self) -> tuple[int, bool, float, int, int]:
        """Sorts the better supported first."""
        error = 0 if self._agrees.any() else self._error
        lead = self._against - int(self._agrees.sum())
        return lead, not self._is_named, error, -len(self._candidate.parts), self._candidate.head

    def yields_to(self, rival: "_Evidence") -> bool:
        """Whether the rival explains the same head at least as well."""
        return self._candidate.head == rival._candidate.head and rival.rank() <= self.rank()

    def total(self) -> Total:
        """The candidate as a total."""
        is_unchecked_mean = self._candidate.is_mean and self._adds_up.sum() < 3
        # An unnamed row must come very close to be taken as a total. Once it is, rounding does not contradict it.
        holds = self._adds_up | (self._is_whole & (self._misfits <= self._any_rounding))
        slack = float(self._misfits.max(where=holds & (self._misfits > self._exact), initial=0))
        return Total(
            side=self._search.side,
            line=self._candidate.head,
            parts=self._candidate.parts,
            is_mean=self._candidate.is_mean,
            slack=max(slack, self._step / 2 * bool(is_unchecked_mean)),
            tolerance=max(slack, float(np.median(self._rounding))),
            contradicted=self._columns[self._is_whole & ~holds],
            skipping=self._columns[self._skips],
            exceeding=int(self._is_open.sum()),
            differences=self._differences(),
        )

    def _differences(self) -> Indices:
        parts = self._candidate.parts
        if self._is_named or len(parts) > _MOST_PARTS_OF_FORMULA:
            return parts[:0]
        says_so = [_SAYS_DIFFERENCE.search(self._search.labels[part]) is not None for part in parts]
        return parts[(self._parts.rows.sum(self._parts.values < 0)[parts] > 0) | says_so]

    @cached_property
    def _error(self) -> float:
        """How far what the head leaves for the gaps is from a rough guess at them. Up to 1 is to be expected."""
        parts = self._parts
        rows, slopes, offsets, misfit = self._summed.rough_fit
        missing = self._existing - self._known
        levels = rows[self._candidate.parts].sum() - parts.columns.sum(rows[parts.rows.index])[self._columns]
        expected = levels * slopes[self._columns] + missing * offsets[self._columns]
        # A guess is further off at a gap than at the cells it was fitted to.
        spare = max(int(len(parts) - np.count_nonzero(parts.rows.count) - np.count_nonzero(parts.columns.count)), 1)
        misfit = min(2 * misfit * len(parts) / spare + 0.02, 1)
        sizes = np.abs(parts.values).mean() * missing if self._is_signed else np.abs(expected)
        allowed = misfit * sizes * np.sqrt(1 / np.maximum(missing, 1) + 1 / np.maximum(self._known, 1))
        allowed += self._rounding * np.maximum(self._known, 1)
        # Many a line is near the average of the others, but few are near their sum.
        if self._is_named and not self._candidate.is_mean:
            allowed = 2 * allowed + 0.05 * self._sizes
        return float(np.median((np.abs(self._remainders - expected) / (allowed + 1e-300))[self._is_open]))

    def _is_one_of_a_kind(self) -> bool:
        """Whether its label is like the others', as the middle one of five years is, which may well be their mean."""
        patterns = self._search.label_patterns
        return len(self._candidate.parts) < 3 or patterns.count(patterns[self._candidate.head]) > 1

    def _bits(self) -> float:
        """How great a coincidence the agreement would be, in bits.

        A head that keeps in step with one part agrees everywhere if it does once, so further columns count only as
        far as it does not.
        """
        chosen = np.flatnonzero(self._agrees)[:_SAMPLED_COLUMNS]
        heads = self._heads[chosen]
        precision = np.maximum(self._misfits[chosen], np.maximum(self._step / 2, self._exact[chosen]))
        if len(chosen) == 1:
            return float(np.log2(max(abs(heads[0]) / precision[0], 1)))
        cells = self._parts.take(np.isin(self._parts.columns.index, self._columns[chosen]))
        spread = float(np.abs(heads).mean())
        for row in np.argsort(-cells.rows.sum(np.abs(cells.values)))[:4]:
            part = cells.in_rows(np.array([row]))
            beside = heads[np.searchsorted(self._columns[chosen], part.columns.index)]
            if len(part) > 1 and part.values.any():
                by_ratio = beside - part.values * (beside @ part.values) / (part.values @ part.values)
                spread = min(spread, float(by_ratio.std(ddof=1)), float((beside - part.values).std(ddof=1)))
        scales = np.minimum(np.abs(heads), 2 * spread)
        scales[0] = np.abs(heads[0])
        return float(np.log2(np.maximum(scales / precision, 1)).sum())
