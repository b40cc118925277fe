"""Everything that has changed between a stored solve and today's study."""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from coolfront.data.observation import Observation
from coolfront.data.records import Records, Vouch
from coolfront.errors import InputError, at_entry
from coolfront.problem.quantities import are_equal
from coolfront.problem.service import Scenario
from coolfront.problem.space import Design
from coolfront.problem.units import Quantity
from coolfront.sources.stored.setup import Setup
from coolfront.sources.tracking.digests import are_alike
from coolfront.sources.tracking.version import OwnFiles, Version, digests_of
from coolfront.wording import amount, counted

_MOST_FILES = 20


@dataclass(frozen=True)
class Change:
    """One reason why a solve does not hold. The user may vouch for any but a `final` one.

    `then` is the version, the digest or the value that the solve last held for. `vouch` is what
    has to be stored for it to hold today.
    """

    text: str
    kind: Literal["code", "data", "constant", "final"] = "final"
    name: str = ""
    then: Version | Quantity | str | None = None
    vouch: Vouch | None = None


class Changes:
    """Judges stored solves. It reads the solver's files once, so a later edit needs a new one."""

    def __init__(self, setup: Setup, records: Records) -> None:
        self.setup, self._simulator, self._records = setup, setup.simulator, records
        self.solves = [solve for solve in records.observations if solve.source == setup.source]
        self.vouches: defaultdict[int, list[Vouch]] = defaultdict(list)  # by solve, latest last
        self._kept: defaultdict[int, set[str]] = defaultdict(set)
        for key, vouches in records.vouches.items():
            self.vouches[key] = [vouch for vouch in vouches if vouch.kind != "setup"]
            self._kept[key] = {vouch.fingerprint for vouch in vouches if vouch.kind == "setup"}

    def of(
        self, solve: Observation, setup: Setup, design: Design, apart_from: Collection[str] = ()
    ) -> list[Change]:
        """Why the solve is not one of this design, at the setup's scenario; empty if it is."""
        constants = self._in_constants(solve, setup, design, apart_from)
        was_kept = bool(constants) and self._was_kept(solve, setup)
        waived = {c.name: c.vouch for c in constants if was_kept or self._is_vouched(solve, c)}
        today = {n: Quantity(*v.value) for n, v in waived.items() if v and v.value}
        in_solver = self.in_solver(solve, self.setup.version({**solve.inputs, **today}))
        return in_solver + [change for change in constants if change.name not in waived]

    def in_solver(self, solve: Observation, now: Version | None = None) -> list[Change]:
        """In its code, and in the data that it reads."""
        code = self.in_code(solve, now := now or self.setup.version(solve.inputs))
        # A solve that has not ended is filed under the data that it turns out to find.
        return code + ([] if solve.status == "pending" else self._in_data(solve, now, bool(code)))

    def in_code(self, solve: Observation, now: Version | None = None) -> list[Change]:
        now = now or self.setup.version(solve.inputs)
        versions = self._versions(solve)
        for version in versions:
            if (reason := self._simulator.outdated(version.call, solve.inputs)) is not None:
                return [Change(reason.rstrip("."))] if reason else []
        own = self.own.names(now)
        found = [version.code_changes(now, own) for version in versions]
        if not all(found):
            return []
        text = ", ".join(found[-1][:_MOST_FILES])
        if (more := len(found[-1]) - _MOST_FILES) > 0:
            text += f", and so have {counted(more, 'other file')}"
        return [Change(text, "code", "", versions[-1], Vouch("code", fingerprint=now.fingerprint))]

    def version_of(self, solve: Observation) -> Version:
        """The solver that made the solve."""
        for vouch in self.implied(solve) + self.vouches[solve.id]:
            if vouch.kind == "version":
                return Version.read(vouch.fingerprint)
        return Version.read(solve.fingerprint)

    def is_by_todays_solver(self, solve: Observation) -> bool:
        now = self.setup.version(solve.inputs)
        changes = self.version_of(solve).code_changes(now, self.own.names(now))
        return self._simulator.is_automatic and not changes

    def is_untouched(self, solve: Observation) -> bool:
        """Whether not even a comment in the solver's code was edited since the solve."""
        return self.version_of(solve).code_digest == self.setup.version(solve.inputs).code_digest

    def recency(self, solve: Observation) -> tuple[int, int]:
        """Solves sort by when they were last known to hold."""
        times = ((v.after, v.order) for v in self.vouches[solve.id] if v.kind != "edited")
        return max([(solve.id, 0), *times])

    def implied(self, solve: Observation) -> list[Vouch]:
        """A vouch that lists the files behind a short fingerprint, while today's still match it.

        A short one is a single digest of all the code. It misses the data, and counts comments.
        """
        is_told = any(vouch.kind in ("version", "code") for vouch in self.vouches[solve.id])
        if is_told or Version.read(solve.fingerprint).has_files:
            return []
        is_own = solve.fingerprint in self._short
        if solve.fingerprint == self.setup.version({}).fingerprint:
            return []
        if not (is_own or self._short_keys & self._kept.get(solve.id, set())):
            return []
        now = self.setup.version(solve.inputs)
        fingerprint = replace(now, written=now.outputs).fingerprint
        return [Vouch("version" if is_own else "code", fingerprint=fingerprint)]

    def implied_for_constants(
        self, solve: Observation, setup: Setup, design: Design
    ) -> list[Vouch]:
        """The same for the constants of a solve that was kept under a short fingerprint."""
        if not self._was_kept(solve, setup):
            return []
        changes = self._in_constants(solve, setup, design, ())
        return [c.vouch for c in changes if c.vouch and not self._is_vouched(solve, c)]

    @cached_property
    def own(self) -> OwnFiles:
        watched = [s for s in self.solves if s.status == "done" and s.folder]
        texts = [s.fingerprint for s in self.solves if s.status != "done"]
        texts += [v.fingerprint for vouches in self.vouches.values() for v in vouches]
        solved = [Version.read(solve.fingerprint) for solve in watched]
        return OwnFiles(solved, map(Version.read, texts), self._records.is_dispatching)

    @cached_property
    def unrecorded_edits(self) -> list[Vouch]:
        """Of the files that the solver reads and writes, since it last left them."""
        if (handover := self._records.handover).is_with_solver:
            return []
        left = {n: found for n, found in handover.left.items() if n in self.own.inputs}
        today = digests_of({name: self._simulator.directory / name for name in left})
        return [
            Vouch("edited", name, [left[name], found])
            for name, found in today.items()
            if not are_alike(left[name], found)
        ]

    @cached_property
    def _short(self) -> set[str]:
        short = (s for s in self.solves if not Version.read(s.fingerprint).has_files)
        cases = {s.fingerprint: self._records.directory / s.folder for s in short if s.folder}
        return self._simulator.short_fingerprints(cases.values())

    @cached_property
    def _short_keys(self) -> set[str]:
        setups = map(self.setup.at, self.setup.problem.scenarios)
        shorts = self._short if any(self._kept.values()) else ()
        return {setup.key_under(short) for setup in setups for short in shorts}

    def _was_kept(self, solve: Observation, setup: Setup) -> bool:
        if not (keys := self._kept.get(solve.id)):
            return False
        drawn = setup.at(Scenario(setup.scenario.condition))
        codes = {solve.fingerprint, *self._short}
        return not keys.isdisjoint(map(drawn.key_under, codes))

    def _versions(self, solve: Observation) -> list[Version]:
        """Those for which the solve holds, the latest last."""
        vouches = self.implied(solve) + self.vouches[solve.id]
        kept = [Version.read(vouch.fingerprint) for vouch in vouches if vouch.kind == "code"]
        return [self.version_of(solve), *kept]

    def _in_data(self, solve: Observation, now: Version, has_other_code: bool) -> list[Change]:
        then, own = self.version_of(solve), self.own.names(now)
        vouches = self.implied(solve) + self.vouches[solve.id]
        # The files that the solver came to use, or ceased to, by a change that was vouched for.
        kept = (vouch for vouch in vouches if vouch.kind in ("code", "constant"))
        later = [Version.read(vouch.fingerprint).data for vouch in kept]
        known = {name: found for data in (*later, then.data) for name, found in data.items()}
        changes = []
        for name in sorted({*known, *now.data}):
            vouched = [v.value for v in vouches if (v.kind, v.name) == ("data", name)]
            if name in own:
                if name in now.data or not self._is_there(name):
                    changes += self._in_own_input(solve, name, [known.get(name, ""), *vouched])
                continue
            is_steady = name in known and name not in then.changed
            held = [known[name], *vouched] if is_steady else vouched
            today = now.data.get(name, "")
            if any(are_alike(self.own.states_like(name, today), found) for found in held):
                continue
            if today and name in known:
                is_back = name in then.changed and are_alike(today, known[name])
                text = "was edited while the solver ran" if is_back else "has changed"
            elif today:
                homes = {PurePosixPath(other).parent for other in own - set(now.outputs)}
                is_output = name in now.outputs or PurePosixPath(name).parent in homes
                if has_other_code or is_output or today in known.values():
                    continue
                text = "was added"
            else:
                is_unused = has_other_code or (later and name not in later[-1])
                if is_unused or name in then.outputs or self._is_there(name):
                    continue
                text = "was removed"
            last = vouched[-1] if vouched else known.get(name, "")
            changes.append(Change(f"{name} {text}", "data", name, last, Vouch("data", name, today)))
        return changes

    def _in_own_input(self, solve: Observation, name: str, held: list[str]) -> list[Change]:
        """In a file that the solver also writes: a change, unless the latest edit is `held`."""
        changes: list[Change] = []
        for vouch in self.vouches[solve.id] + self.unrecorded_edits:
            if (vouch.kind, vouch.name) == ("edited", name):
                left, found = vouch.value
                then = changes[0].then if changes else left
                needed = Vouch("data", name, found)
                change = Change(f"{name} has changed", "data", name, then, needed)
                changes = [] if any(are_alike(found, other) for other in held) else [change]
        return changes

    def _is_there(self, name: str) -> bool:
        return bool(digests_of({name: self._simulator.directory / name}))

    def _in_constants(
        self, solve: Observation, setup: Setup, design: Design, apart_from: Collection[str]
    ) -> list[Change]:
        given = setup.problem.inputs(design, setup.scenario)
        variables = self._records.trials[solve.trial].variables
        if solve.setup == setup.key and variables.keys() == design.keys():
            return []
        then, now = setup.resolve(solve.inputs, design), setup.resolve(given, design)
        changes = []
        for name in sorted({*then, *now} - {*design, *apart_from}):
            if self._are_equal(name, then.get(name), now.get(name)):
                continue
            kept = [v for v in self.vouches[solve.id] if (v.kind, v.name) == ("constant", name)]
            last = _quantity(kept[-1]) if kept else then.get(name)
            text = _constant_text(name, last, now.get(name), given.get(name))
            vouch = Vouch("constant", name, now.get(name), setup.version(given).fingerprint)
            changes.append(Change(text, "constant", name, last, vouch))
        return changes

    def _is_vouched(self, solve: Observation, change: Change) -> bool:
        return change.vouch is not None and any(
            self._are_equal(change.name, _quantity(vouch), _quantity(change.vouch))
            for vouch in self.vouches[solve.id]
            if (vouch.kind, vouch.name) == ("constant", change.name)
        )

    def _are_equal(self, name: str, then: Quantity | None, now: Quantity | None) -> bool:
        if then is None or now is None or then == now:
            return then == now
        constant = self.setup.problem.every_constant.get(name)
        with at_entry("constants", name):
            return are_equal(then, now, constant.difference if constant else None)

    def had_the_same(self, first: Change, second: Change) -> bool:
        """Whether two solves that differ from today in the same thing agree with each other."""
        match first.then, second.then:
            case Version() as one, Version() as other:
                return one.has_the_code_of(other)
            case str(one), str(other):
                return are_alike(one, other)
            case Quantity() as one, Quantity() as other:
                return self._are_equal(first.name, one, other)
        return first.then == second.then


def _quantity(vouch: Vouch) -> Quantity | None:
    return Quantity(*vouch.value) if vouch.value else None


def _constant_text(
    name: str, then: Quantity | None, now: Quantity | None, written: Quantity | None
) -> str:
    # A built-in model's inputs are stored in its own units, and a file as its content.
    def shown(given: Quantity | None) -> str:
        if given and given.is_number:
            is_same_kind = written and written.is_number and given.fits(written.unit)
            unit = written.unit if written and is_same_kind and given.unit else given.unit
            with suppress(InputError):
                given = Quantity(given.to(unit), unit)
            return amount(given.value, given.unit, digits=10)
        return json.dumps(given.value) if given and isinstance(given.value, str | bool) else ""

    old, new = shown(then), shown(now)
    if then is None or now is None:
        return f"{name} was {'added' if now else 'removed'}" + f" ({old or new})" * bool(old or new)
    return f"{name} has another value" + f" ({old} then, {new} now)" * bool(old and new)
