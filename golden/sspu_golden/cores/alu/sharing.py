"""`add`, `sub`, `mul` and `convert` as members: zero points, signedness and gains are settings."""

import itertools
from collections.abc import Sequence
from fractions import Fraction

from sspu_golden.formats import Float
from sspu_golden.sharing import Column, Contents, Geometry, MisfitError, Sharing, TableShape
from sspu_golden.sharing.codes import code_columns, code_settings, steps_span

from .base import Rescaling
from .convert import Convert
from .gain import floor_log2
from .ideal import Ideal, IntegerSpan, magnitude, product_span
from .plan import (
    GOOD_ERROR,
    MOST_ERROR,
    AluPlan,
    Term,
    bits_to_reach,
    check_plan,
    cut_for,
    dsp_blocks,
    sum_error,
)

SETTINGS = "settings"
_ROOM_BITS = 2
"""A loadable core takes ratios between formats from a quarter to four times its members'."""


class AluGeometry(Geometry, frozen=True):
    """Between fixed formats, every context has the cuts, clamps and shift of `gains`.

    Its gain for term i is the setting `factor{i}`, with the sign and the low zeros of the one in
    `gains`, which no factor exceeds. With a float at an end, there are no `gains`.
    """

    KIND = "gains"

    gains: AluPlan


def _is_fixed(spec: Rescaling) -> bool:
    return len(spec.fixed_ends) == len(spec.ends)


def term_spans(spec: Rescaling, operand_spans: Sequence[IntegerSpan]) -> list[IntegerSpan]:
    return [product_span(*operand_spans)] if spec.multiplies else list(operand_spans)


def _spans(spec: Rescaling, settings: TableShape) -> list[IntegerSpan]:
    return term_spans(spec, [steps_span(settings, n, f.bits) for n, f in spec.operands.items()])


def _ends(spec: Rescaling) -> dict[str, list[int]]:
    each = (code_settings(name, fmt) for name, fmt in spec.fixed_ends.items())
    return {name: value for settings in each for name, value in settings.items()}


def _planned_like(model: AluPlan, spec: Rescaling) -> AluPlan:
    """The nearest gains, with the cuts, clamps and shift of `model`."""
    pairs = zip(model.terms, spec.ideal.moderated().ratios, strict=True)
    terms = (Term(round(ratio * (1 << model.shift + t.cut)), t.cut, t.bits) for t, ratio in pairs)
    return AluPlan(tuple(terms), model.shift)


def _gains(geometry: AluGeometry, member: Rescaling) -> AluPlan:
    """A member on integers has no plan, as its gains are exact."""
    return member.plan if member.needs_plan else _planned_like(geometry.gains, member)


def _largest(plans: Sequence[AluPlan]) -> AluPlan:
    """Each term's largest gain, with only the low zeros that all have."""
    terms = []
    for alike in zip(*(plan.terms for plan in plans), strict=True):
        gain = max((term.gain for term in alike), key=abs)
        lift = min((term.lift for term in alike if term.gain), default=0)
        size = abs(gain) | 1 << lift if gain else 0
        terms.append(Term(size if gain > 0 else -size, alike[0].cut, alike[0].bits))
    return AluPlan(tuple(terms), plans[0].shift)


def _narrowing(ideals: Sequence[Ideal], index: int, span: IntegerSpan, *, exact: bool) -> Term:
    """The cut and the clamp of one term that suit every member."""
    cuts = (cut_for(ideal.ratios[index]) for ideal in ideals if ideal.ratios[index])
    cut = 0 if exact else min([*cuts, magnitude(span).bit_length() - 1])
    bits = max(bits_to_reach(ideal, index, cut) for ideal in ideals)
    return Term(0, cut, bits if bits < (magnitude(span) >> cut).bit_length() else None)


def _common_gains(members: Sequence[Rescaling], spans: Sequence[IntegerSpan]) -> AluPlan:
    ideals = [member.ideal.moderated() for member in members]
    exact = [member.ideal.is_binary for member in members]
    terms = tuple(_narrowing(ideals, i, span, exact=any(exact)) for i, span in enumerate(spans))
    errors: dict[AluPlan, Fraction] = {}
    for shift in itertools.count():
        plans = [_planned_like(AluPlan(terms, shift), member) for member in members]
        each = list(map(sum_error, plans, ideals))
        if max(each) <= MOST_ERROR and not any(itertools.compress(each, exact)):
            errors[_largest(plans)] = max(each)
            if max(each) <= GOOD_ERROR:
                break
    return min(errors, key=lambda plan: (dsp_blocks(plan, spans, members[0].fpga), errors[plan]))


def _roomy_gains(members: Sequence[Rescaling], spans: Sequence[IntegerSpan]) -> AluPlan:
    """For any zero points, and ratios near the members'."""
    scales = [Fraction(2) ** power for power in range(-_ROOM_BITS, _ROOM_BITS + 1)]
    limits = -1 << members[0].result.bits, 1 << members[0].result.bits
    near = [
        Ideal(tuple(ratio * scale for ratio in member.ideal.ratios), tuple(spans), limits)
        for member in members
        for scale in scales
    ]
    ideals, reach = [ideal.moderated() for ideal in near], sum(map(magnitude, spans))
    if len(spans) == 1 and (least := min(ideal.ratios[0] for ideal in ideals)):
        reach = min(reach, int(near[0].saturating / least) + 1)
    binary = (ideal.moderated().ratios for ideal in near if ideal.is_binary)
    exact = (ratio.denominator.bit_length() - 1 for ratio in itertools.chain(*binary))
    # A gain is off by half its last place at most.
    shift = max([int(reach / (2 * MOST_ERROR)).bit_length(), *exact])
    terms = []
    for index, own in enumerate(members[0].ideal.ratios):
        largest = max(abs(ideal.ratios[index]) for ideal in ideals) * (1 << shift)
        # A ratio that saturates the result is moderated to a power of two, which may be the next.
        saturates = largest >= 1 << shift + members[0].result.bits - 1
        size = (1 << (int(largest) + 1).bit_length() + saturates) - 1
        terms.append(Term(size if own > 0 else -size))
    return AluPlan(tuple(terms), shift)


def _roomy_gain(members: Sequence[Convert]) -> list[Column]:
    """Of a conversion with a float at one end."""
    result = members[0].result
    reach_bits = result.mantissa + 2 if isinstance(result, Float) else result.bits + 1
    bits, sizes = reach_bits + 3, [floor_log2(member.ratio) for member in members]
    exponent = Column("exponent", min(sizes) - _ROOM_BITS - bits, max(sizes) + _ROOM_BITS + 1)
    return [Column("factor", 1, (1 << bits) - 1), exponent]


class AluSharing(Sharing[Rescaling, AluGeometry]):
    GEOMETRIES = (AluGeometry,)

    def plan(
        self, members: Sequence[Rescaling], contexts: int | None
    ) -> tuple[AluGeometry, list[AluPlan]]:
        first, gains = members[0], AluPlan()
        ends = TableShape.holding(SETTINGS, [_ends(member) for member in members])
        if contexts:
            pairs = (code_columns(name, fmt.bits) for name, fmt in first.fixed_ends.items())
            ends = TableShape(SETTINGS, tuple(itertools.chain(*pairs)))
        if _is_fixed(first):
            gains = (_roomy_gains if contexts else _common_gains)(members, _spans(first, ends))
        bare = AluGeometry((), gains)
        plans = [self.fit(bare, member) for member in members]
        if not contexts:
            planned = map(Rescaling.with_plan, members, plans)
            held = [self.contents(bare, member)[SETTINGS] for member in planned]
            return AluGeometry((TableShape.holding(SETTINGS, held),), gains), plans
        columns = [Column(f"factor{i}", 0, term.factor) for i, term in enumerate(gains.terms)]
        if len(first.fixed_ends) == 1:
            columns = _roomy_gain([member for member in members if isinstance(member, Convert)])
        return AluGeometry((TableShape(SETTINGS, (*ends.columns, *columns)),), gains), plans

    def fit(self, geometry: AluGeometry, spec: Rescaling) -> AluPlan:
        if not _is_fixed(spec):
            return spec.make_plan()
        plan = _planned_like(geometry.gains, spec)
        try:
            check_plan(plan, spec.ideal)
        except ValueError:
            raise MisfitError(
                f"it needs finer gains than those of {plan.shift} fraction bits that there are"
            ) from None
        return plan if spec.needs_plan else AluPlan()

    def contents(self, geometry: AluGeometry, member: Rescaling) -> Contents:
        settings = _ends(member)
        if _is_fixed(member):
            pairs = zip(_gains(geometry, member).terms, geometry.gains.terms, strict=True)
            for index, (own, largest) in enumerate(pairs):
                settings[f"factor{index}"] = [abs(own.gain) >> largest.lift]
        elif isinstance(member, Convert) and member.fixed_ends:
            settings |= {"factor": [member.gain.factor], "exponent": [member.gain.exponent]}
        return {SETTINGS: settings}

    def check(self, geometry: AluGeometry, member: Rescaling) -> None:
        if not _is_fixed(member):
            return
        plan, common = _gains(geometry, member), geometry.gains
        check_plan(plan, member.ideal)
        for index, (own, largest) in enumerate(zip(plan.terms, common.terms, strict=True)):
            same = (own.cut, own.bits, plan.shift) == (largest.cut, largest.bits, common.shift)
            held = geometry.table(SETTINGS)[f"factor{index}"].high <= largest.factor
            signed_alike = own.gain * largest.gain >= 0
            if not (same and held and signed_alike) or own.gain % (1 << largest.lift):
                raise ValueError("a member's gains are not those of its hardware")


SHARING = AluSharing()
