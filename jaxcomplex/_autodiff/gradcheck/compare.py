"""Compares forward mode, reverse mode and finite differences on groups of entries.

A group of inputs moves together, with random weights, and a group of outputs is read as one
randomly weighted sum. A group of one is a plain entry of the Jacobian.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jaxcomplex._autodiff.gradcheck.differences import Slopes, estimate_slopes, ladder
from jaxcomplex._autodiff.gradcheck.flat import FlatFunction

_ONE_BY_ONE = 32  # up to this many entries are checked singly
_OUTPUT_GROUPS = 8  # beyond that; each costs a reverse pass, and a larger one hides more
_RANDOM_DIRECTIONS = 2  # errors that cancel along one are unlikely to cancel along another
_RESIDUE_ULPS = 50  # the most rounding that a chain of a few dozen operations plausibly leaves
_NEARBY = 0.01  # a relative step that gets clear of an output's zero, but not of its scale
_WIDER = 8  # about two rungs; a ladder of steps that starts closer repeats the one before
_SMALL = 1 / 8  # below this, a product of a few inputs can sink into the rounding of 1
_DEPTH_AT_ZERO = 1e-15  # the least length scale looked for; its square is still normal in float32


@dataclass
class Finding:
    """A disagreement. Slopes are pairs: along the real direction, then the imaginary one."""

    kind: str  # "jump", "holomorphic", "slope", or "modes" for reverse against forward mode
    inputs: np.ndarray
    outputs: np.ndarray
    axis: int
    severity: float
    expected: np.ndarray
    tolerance: np.ndarray
    claims: dict[str, np.ndarray]  # by mode
    wrong_mode: str = ""
    jump: complex = 0
    holds_for_groups: bool = False


@dataclass
class _Direction:
    """What each method gives along one direction. `unit` is its length, for a single entry."""

    slopes: Slopes
    claims: dict[str, np.ndarray]
    unit: float


class _Readout:
    """Weighted sums of groups of outputs, and their gradients by reverse mode."""

    def __init__(
        self, function: FlatFunction, outputs: np.ndarray, weights: np.ndarray, strict: bool
    ) -> None:
        """Unless `strict`, a small output is allowed the rounding error of terms near 1."""
        self.strict = strict
        singly = outputs.size <= _ONE_BY_ONE
        self.groups = np.array_split(outputs, outputs.size if singly else _OUTPUT_GROUPS)
        self.weights = np.ones_like(weights) if singly else weights
        self._outputs = outputs
        self._starts = np.cumsum([0] + [group.size for group in self.groups[:-1]])
        size = np.abs(function.centre)
        self.rounding = self._norms(function.eps * size + function.tiny)
        # A small value is often what is left of such terms, as in log(cosh(z)).
        terms = size if strict else np.maximum(size, 1)
        self.residue = self._norms(_RESIDUE_ULPS * function.eps * terms)

        self.cotangents = []
        if function.reverse:
            for group in self.groups:
                seed = np.zeros_like(function.centre)
                seed[group] = self.weights[group]
                # JAX pairs a cotangent c with a tangent t as Re(c t), so -i reads Im t.
                parts = (1, -1j) if function.outputs.is_complex[group].any() else (1,)
                self.cotangents.append([function.reverse(part * seed) for part in parts])

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        return np.add.reduceat((vector * self.weights)[self._outputs], self._starts)

    def _norms(self, errors: np.ndarray) -> np.ndarray:
        return np.hypot.reduceat(np.abs(errors * self.weights)[self._outputs], self._starts)

    def by_reverse_mode(self, tangent: np.ndarray) -> np.ndarray:
        return np.array([complex(*((c @ tangent).real for c in pair)) for pair in self.cotangents])


class Comparison:
    def __init__(self, function: FlatFunction, holomorphic: bool, rtol: float, seed: int) -> None:
        self.function, self.holomorphic, self.rtol = function, holomorphic, rtol
        self.confirmed_a_slope = self.saw_a_slope = False
        self._excused_a_gap = False
        self._seed = seed
        self._random = np.random.default_rng(seed)

        x = function.inputs.values
        self._finite = np.flatnonzero(np.isfinite(x))
        # Steps relative to each component come first: they never cross an axis, where cuts and
        # the edges of domains lie. Wider ones follow if those moved the outputs too little.
        modulus = np.where(np.abs(x) > function.least, np.abs(x), 1.0)
        own = np.abs([x.real, x.imag])
        own = np.where(own > function.least, own, modulus)
        self._scales = [own, np.array([modulus] * 2), np.array([np.maximum(modulus, 1)] * 2)]

        self._input_weights = self._random_weights(x.size)
        nearby = function.value(
            x + np.nan_to_num(_NEARBY * (1 + 1j) * self._input_weights * modulus)
        )
        size = np.fmax(np.abs(function.centre), np.nan_to_num(np.abs(nearby), posinf=0))
        size = np.where(size > function.least, size, 1.0)
        self._output_weights = self._random_weights(size.size) / size

    def _random_weights(self, count: int) -> np.ndarray:
        # Within a factor of 2 of each other, so that no entry is drowned.
        return self._random.uniform(0.5, 1, count) * self._random.choice([-1, 1], count)

    def findings(self) -> list[Finding]:
        return self._plain_findings() or self._findings_behind_small_inputs()

    def _findings_behind_small_inputs(self) -> list[Finding]:
        """Wrong slopes that were put down to cancellation.

        At small inputs, a term of the derivative may be missing from the differences because the
        values lost it to rounding, or because the derivative is wrong. At inputs near 1 only the
        second can happen. So an entry that is wrong there too gets no allowance here.
        """
        x = self.function.inputs.values
        small = (np.abs(x) > self.function.least) & (np.abs(x) < _SMALL)
        if not (self._excused_a_gap and small.any()):
            return []
        # Each keeps its direction. The lengths differ, to avoid ties, and stay inside the unit
        # disc, whose edge ends many domains.
        lengths = np.abs(self._random_weights(x.size)) / 2
        enlarged = self.function.at(np.where(small, x / np.abs(x) * lengths, x))
        suspects = Comparison(enlarged, False, self.rtol, self._seed)._plain_findings()
        return [
            finding
            for suspect in suspects
            if suspect.kind == "slope"
            for finding in self._compare(suspect.inputs, self._readout(suspect.outputs, True))
            if finding.kind == "slope"
        ]

    def _plain_findings(self) -> list[Finding]:
        readout = self._readout(np.arange(self.function.centre.size))
        if self._finite.size <= _ONE_BY_ONE:
            found = [f for i in self._finite for f in self._compare(np.array([i]), readout)]
            return found if readout.groups[0].size == 1 else self._narrow(found)
        for _ in range(_RANDOM_DIRECTIONS):
            if found := self._narrow(self._compare(self._finite, readout)):
                return found
            self._input_weights = self._random_weights(self._input_weights.size)
        return []

    def _readout(self, outputs: np.ndarray, strict: bool = False) -> _Readout:
        return _Readout(self.function, outputs, self._output_weights, strict)

    def _narrow(self, found: list[Finding]) -> list[Finding]:
        """Bisects the worst finding to the fewest entries that still show it."""
        if not found:
            return []
        worst = max(found, key=lambda finding: finding.severity)
        if worst.inputs.size == worst.outputs.size == 1:
            return found
        readout = self._readout(worst.outputs)
        for half in np.array_split(worst.inputs, min(2, worst.inputs.size)):
            if narrower := self._narrow(self._compare(half, readout)):
                return narrower
        # An error that no entry shows is believed only if rounding cannot explain it. A jump is
        # not, because a true one does not shrink with the group.
        return [finding for finding in found if finding.holds_for_groups]

    def _compare(self, inputs: np.ndarray, readout: _Readout) -> list[Finding]:
        axes = (0, 1) if self.function.inputs.is_complex[inputs].any() else (0,)
        own = [self._measure(inputs, axis, self._scales[0], readout) for axis in axes]
        rounds = [own]
        for narrower, scale in zip(self._scales, self._scales[1:], strict=False):
            is_wider = (scale[: len(axes), inputs] > _WIDER * narrower[: len(axes), inputs]).any()
            if is_wider and not all(map(self._is_settled, rounds[-1])):
                rounds.append([self._measure(inputs, axis, scale, readout) for axis in axes])

        found = list(self._jumps(inputs, readout, own))
        if self.holomorphic and len(axes) == 2:
            found += self._cauchy_riemann(inputs, readout)
        for directions in rounds:
            if wrong := list(self._wrong_slopes(inputs, readout, directions, rounds)):
                return found + wrong
        return found

    def _is_settled(self, direction: _Direction) -> bool:
        slopes = direction.slopes
        precise = slopes.resolved & (slopes.tolerance <= self.rtol * np.abs(slopes.value))
        matters = np.any([slopes.moved, *direction.claims.values()], axis=0)
        return bool(precise.any() and precise[matters].all())

    def _measure(
        self, inputs: np.ndarray, axis: int, scale: np.ndarray, readout: _Readout
    ) -> _Direction:
        function, x = self.function, self.function.inputs.values
        single = inputs.size == 1
        if axis:
            inputs = inputs[function.inputs.is_complex[inputs]]
        weights = scale[axis, inputs] * (1 if single else self._input_weights[inputs])

        def change(step: float) -> np.ndarray:
            point = x.copy()  # one component is written, so that the other keeps a zero's sign
            (point.imag if axis else point.real)[inputs] += step * weights
            return readout(function.value(point) - function.centre)

        # An input of 0 says nothing about the function's length scale, so its ladder goes deeper.
        at_zero = single and abs(x[inputs[0]]) < function.least
        # Two ULP is the least step that is sure to move the input.
        steps = ladder(2 * function.eps * (_DEPTH_AT_ZERO if at_zero else 1))
        above, below = (np.array([change(sign * step) for step in steps]) for sign in (1, -1))
        slopes = estimate_slopes(
            steps, above, below, readout.rounding, readout.residue, function.eps
        )

        tangent = np.zeros_like(x)
        tangent[inputs] = weights * (1j if axis else 1)
        claims = {}
        if function.forward:
            claims["forward"] = readout(function.forward(tangent))
        if function.reverse:
            claims["reverse"] = readout.by_reverse_mode(tangent)
        self.saw_a_slope |= any(claim.any() for claim in claims.values())
        self.confirmed_a_slope |= bool(slopes.resolved.any())

        bar = slopes.tolerance + self.rtol * np.abs(slopes.value)
        self._excused_a_gap |= any((np.abs(c - slopes.value) > bar).any() for c in claims.values())

        length = np.abs(weights).max()
        slack = function.tiny * length + max(length, 1) * readout.residue * ~slopes.resolved
        slopes = slopes._replace(tolerance=slopes.tolerance + slack, noise=slopes.noise + slack)
        return _Direction(slopes, claims, weights[0] if single else 1.0)

    def _jumps(
        self, inputs: np.ndarray, readout: _Readout, directions: list[_Direction]
    ) -> Iterator[Finding]:
        for axis, direction in enumerate(directions):
            for row in np.flatnonzero(direction.slopes.jump):
                jump, empty = direction.slopes.jump[row], np.zeros(0)
                outputs = readout.groups[row]
                yield Finding("jump", inputs, outputs, axis, abs(jump), empty, empty, {}, jump=jump)

    def _cauchy_riemann(self, inputs: np.ndarray, readout: _Readout) -> Iterator[Finding]:
        inputs = inputs[self.function.inputs.is_complex[inputs]]
        x, y = (self._measure(inputs, axis, self._scales[1], readout) for axis in (0, 1))
        slopes = np.array([x.slopes.value, y.slopes.value])
        tolerance = x.slopes.tolerance + y.slopes.tolerance + self.rtol * np.abs(slopes).sum(axis=0)
        excess = np.abs(slopes[0] + 1j * slopes[1]) / tolerance
        for row in np.flatnonzero(excess > 1):
            expected, outputs = slopes[:, row] / x.unit, readout.groups[row]
            yield Finding("holomorphic", inputs, outputs, 0, excess[row], expected, np.zeros(0), {})

    def _wrong_slopes(
        self,
        inputs: np.ndarray,
        readout: _Readout,
        directions: list[_Direction],
        rounds: list[list[_Direction]],
    ) -> Iterator[Finding]:
        """Arrays here have a row for each direction and a column for each group of outputs."""
        slopes = Slopes(*map(np.array, zip(*(d.slopes for d in directions), strict=True)))
        claims = {m: np.array([d.claims[m] for d in directions]) for m in directions[0].claims}
        units = np.array([direction.unit for direction in directions])

        # Outputs that stand still are evidence only if no step of any size finds their slope.
        is_first = directions is rounds[0]
        ever_resolved = np.any([[d.slopes.resolved for d in other] for other in rounds], axis=0)
        still_counts = (is_first or readout.strict) & ~ever_resolved
        bars = np.where(slopes.resolved | still_counts, slopes.tolerance, np.inf)
        tests = [("slope", mode, slopes.value, bars) for mode in claims]
        if len(claims) == 2 and is_first:
            tests.append(("modes", "reverse", claims["forward"], slopes.noise))

        reported = np.zeros(len(readout.groups), bool)
        for kind, mode, expected, bar in tests:
            tolerance = bar + self.rtol * np.abs(expected)
            gap = claims[mode] - expected
            # Cancellation can freeze one component of the values while the other moves.
            for part, slope in ((gap.real, expected.real), (gap.imag, expected.imag)):
                is_hidden = np.abs(part) * slopes.step <= readout.residue
                part[(np.abs(slope) <= tolerance) & is_hidden] = 0
            excess = np.abs(gap) / tolerance
            wrong = (excess > 1).any(axis=0) & ~reported
            reported |= wrong
            for row in np.flatnonzero(wrong):
                yield Finding(
                    kind,
                    inputs,
                    readout.groups[row],
                    axis=int(np.nanargmax(excess[:, row])),
                    severity=np.nanmax(excess[:, row]),
                    expected=expected[:, row] / units,
                    tolerance=tolerance[:, row] / units,
                    claims={name: claim[:, row] / units for name, claim in claims.items()},
                    wrong_mode=mode,
                    holds_for_groups=(np.abs(gap) * slopes.step > readout.residue)[:, row].any(),
                )
