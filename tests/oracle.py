"""The slow, obvious twin of the engine: enumeration of the full joint in fractions."""

import itertools
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random

import numpy as np
from hypothesis import strategies as st

import symbn
from symbn.model.meaning import resolve
from symbn.notation import terms as t
from symbn.notation.parser import parse_term


class UndefinedError(Exception):
    pass


@dataclass
class Oracle:
    """`tables[v][parents' states]` is a row. `draws[v]` is an intervention distribution."""

    states: dict
    parents: dict
    tables: dict
    draws: dict
    joints: dict = field(default_factory=dict, repr=False)

    def network(self, entry=lambda variable, setting, row: row):
        arrays = {}
        for name, parents in self.parents.items():
            rows = [entry(name, setting, row) for setting, row in self.tables[name].items()]
            key = f"{name} | {', '.join(parents)}" if parents else name
            arrays[key] = np.array(rows, dtype=object).reshape([len(self.states[v]) for v in (*parents, name)])
        return symbn.Network(arrays, states=self.states, interventions=self.draws)

    def with_tables_of(self, net):
        tables = {}
        for name in self.states:
            rows = net.cpt(name).to_numpy().reshape(-1, len(self.states[name]))
            tables[name] = dict(zip(self.tables[name], ([fraction(x) for x in row] for row in rows), strict=True))
        return replace(self, tables=tables, joints={})

    def entry(self, name, world):
        return self.tables[name][tuple(world[p] for p in self.parents[name])][self.states[name].index(world[name])]

    def joint(self, done, drawn):
        """Every world with its weight. A variable that is done has weight 1 in each state."""

        def factor(name, world):
            if name in drawn:
                return self.draws[name][self.states[name].index(world[name])]
            return 1 if name in done else self.entry(name, world)

        if (done, drawn) not in self.joints:
            worlds = [dict(zip(self.states, each, strict=True)) for each in itertools.product(*self.states.values())]
            self.joints[done, drawn] = [(w, math.prod(factor(name, w) for name in self.states)) for w in worlds]
        return self.joints[done, drawn]

    def probability(self, targets, given=(), done=(), drawn=()):
        """Targets and evidence are pairs of a variable and its allowed states."""
        joint = self.joint(frozenset(done), frozenset(drawn))

        def mass(events):
            return sum(weight for world, weight in joint if all(world[name] in states for name, states in events))

        if not mass(given):
            raise UndefinedError
        return Fraction(mass([*targets, *given]), mass(given))

    def value(self, term, at=None, read_tables=False):
        at = at or {}

        def inner(part, at=at):
            return self.value(part, at, read_tables)

        def pairs(events):
            return [(e.variable, at[e.state] if isinstance(e.state, t.Index) else e.state) for e in events]

        match term:
            case t.Number(value):
                return value
            case t.Parameter(entry):
                return inner(resolve(self.network()._model, parse_term(entry)))
            case t.Factor(definition, events):
                return inner(
                    definition.body, {i: state for i, (_, state) in zip(definition.indices, pairs(events), strict=True)}
                )
            case t.Add(parts):
                return sum(map(inner, parts))
            case t.Mul(parts):
                return math.prod(map(inner, parts))
            case t.Neg(part):
                return -inner(part)
            case t.Pow(base, exponent):
                return inner(base) ** inner(exponent)
            case t.Div(above, below):
                if not inner(below):
                    raise UndefinedError
                return inner(above) / inner(below)
            case t.Sum(indices, body):
                return sum(inner(body, at | each) for each in self.assignments(indices))
        name, events = term.targets[0].variable, pairs(term.events)
        is_entry = len(term.targets) == 1 and sorted(t.variables(term.given)) == sorted(self.parents[name])
        if read_tables and is_entry and all(len(s) == 1 for _, s in events) and not any(e.do for e in term.events):
            return self.entry(name, {variable: state for variable, (state,) in events})
        done, drawn = t.variables(term.actions), t.variables(term.drawn)
        return self.probability(pairs(term.targets), pairs(term.given), done, drawn)

    def assignments(self, indices):
        for states in itertools.product(*(self.states[index.variable] for index in indices)):
            yield {index: (state,) for index, state in zip(indices, states, strict=True)}


def fraction(rational):
    assert rational.is_Rational
    return Fraction(int(rational.p), int(rational.q))


def random_row(random, size, zeros):
    weights = [0 if zeros and random.random() < 0.3 else random.randint(1, 9) for _ in range(size)]
    weights[random.randrange(size)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def random_oracle(random, size, zeros, kinds=(("0", "1"), ("yes", "no"), ("a", "b", "c"), ("0", "1"))):
    names = random.sample("ABCDEFGHJKLM"[:size], size)
    states = {name: random.choice(kinds) for name in sorted(names)}
    density = random.choice([0.3, 0.5, 0.8])
    parents = {name: [p for p in names[:k] if random.random() < density][-3:] for k, name in enumerate(names)}
    parents = {name: tuple(random.sample(parents[name], len(parents[name]))) for name in states}
    return with_random_tables(random, states, parents, zeros)


def with_random_tables(random, states, parents, zeros):
    tables = {
        name: {
            setting: random_row(random, len(states[name]), zeros)
            for setting in itertools.product(*(states[parent] for parent in parents[name]))
        }
        for name in states
    }
    return Oracle(states, parents, tables, {name: random_row(random, len(states[name]), zeros) for name in states})


def random_prob(random, oracle, fancy=True):
    """A probability with fixed states. If `fancy`, it may have sets, interventions and repeated variables."""
    names = random.sample(list(oracle.states), random.randint(1, len(oracle.states)))
    split = random.randint(1, min(3, len(names)))
    events = []
    for position, name in enumerate(names):
        states = oracle.states[name]
        do = fancy and random.random() < (0.25 if position >= split else 0.05)
        count = 2 if fancy and not do and len(states) > 2 and random.random() < 0.3 else 1
        events.append(t.Event(name, tuple(sorted(random.sample(states, count), key=states.index)), do))
    sides = [events[:split], events[split:]]
    if fancy and random.random() < 0.15:
        name = random.choice(names)
        random.choice(sides).append(t.Event(name, (random.choice(oracle.states[name]),)))
    return t.Prob(*map(tuple, sides))


randoms = st.integers(0, 2**32).map(Random)
