"""Sequences that are built and taken apart again."""

from builder import Unfit
from computed import axis_form, size_list
from motifs import motif
from motifs.layout import SOME_AXES, lengths_in
from sizes import is_fixed, replaced


def element_at(g, sequence, shapes):
    position = g.randrange(-len(shapes), len(shapes))
    return g.node("SequenceAt", sequence, g.constant(position, "int64"), shape=shapes[position])


@motif()
def built_sequence(g):
    x = g.pick(ranks=SOME_AXES)
    axis = g.randrange(x.rank)
    items = [x, *(g.like(x.dtype, replaced(x.shape, axis, size)) for size in g.sample([1, 2], 2))]
    count = g.randint(1, 3)
    sequence = g.node("SequenceConstruct", *items[:count])
    for item in items[count:]:
        at_front = g.chance(0.2)
        sequence = g.node("SequenceInsert", sequence, item, position=0 if at_front else None)
        if at_front:
            items.insert(0, items.pop(items.index(item)))
    if g.chance(0.2):
        return g.node("SequenceLength", sequence, shape=[], dtype="int64")
    if g.chance(0.5):
        return element_at(g, sequence, [item.shape for item in items])
    shape = replaced(x.shape, axis, x.shape[axis] + 3)
    return g.node("ConcatFromSequence", sequence, shape=shape, axis=axis_form(g, axis, x.rank))


@motif(2)
def split_sequence(g):
    x = g.pick(ranks=SOME_AXES)
    axis = g.randrange(x.rank)
    size, keeps = x.shape[axis], 1
    if g.chance(0.4):
        lengths = lengths_in(g, size)
        operand = size_list(g, lengths)
    elif is_fixed(size):
        operand = g.one_of(None, None, 1, 2, 3)
        lengths = [min(operand or 1, size - start) for start in range(0, size, operand or 1)]
        keeps = 1 if operand else g.randint(0, 1)
    else:
        raise Unfit
    form = axis_form(g, axis, x.rank)
    sequence = g.node("SplitToSequence", x, split=operand, axis=form, keepdims=keeps)
    shapes = [replaced(x.shape, axis, *[length] * keeps) for length in lengths]
    if g.chance(0.3):
        along = axis if g.chance(0.7) or len(set(lengths)) > 1 else g.randrange(x.rank)
        if keeps:
            shape = replaced(shapes[0], along, sum(shape[along] for shape in shapes))
        else:
            shape = (*shapes[0][:along], len(shapes), *shapes[0][along:])
        form = axis_form(g, along, x.rank)
        return g.node("ConcatFromSequence", sequence, shape=shape, axis=form, new_axis=1 - keeps)
    return [element_at(g, sequence, shapes) for _ in range(g.randint(1, 3))]
