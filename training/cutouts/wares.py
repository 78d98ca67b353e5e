"""The outlines of things that shops sell. Each draws one with a `Pen`."""

import numpy as np

from training.cutouts.pen import between, box, curve, oval


def lump(pen, rng):
    squareness, wobble = rng.choice([2, 2, 3, 8]), rng.choice([0, 0.03, 0.12])
    pen.fill(oval(0, rng.uniform(0.5, 1, 2), squareness, wobble, rng))
    for _ in range(rng.choice([0, 0, 1, 3])):
        if rng.random() < 0.6:
            pen.part()
        pen.fill(oval(rng.uniform(-0.7, 0.7, 2), rng.uniform(0.1, 0.5, 2), 2, wobble, rng))
    for _ in range(rng.choice([0, 0, 0, 1, 2, 5])):
        radii = between(rng, 0.04, 0.3) * rng.uniform(0.6, 1.4, 2)
        pen.punch(oval(rng.uniform(-0.5, 0.5, 2), radii, squareness, wobble, rng))


def ring(pen, rng):
    radii, hole = [1, rng.choice([1, rng.uniform(0.5, 1)])], between(rng, 0.12, 0.88)
    squareness, wobble = rng.choice([2, 2, 2, 2, 5]), rng.choice([0, 0.01, 0.025])
    pen.fill(oval(0, radii, squareness, wobble, rng))
    if rng.random() < 0.5:
        pen.part()
        pen.fill(oval(0, np.multiply(radii, 0.92), squareness, 2 * wobble, rng))
    pen.punch(oval(rng.normal(0, 0.02, 2), np.multiply(radii, hole), squareness, 4 * wobble, rng))


def vessel(pen, rng):
    """A mug, jug, vase or bottle. Its mouth is a part of it, and its handle's gap is not."""
    heights = np.linspace(-1, 1, 40) * rng.uniform(0.55, 1)
    widths = curve(*rng.uniform(0.1, 0.8, (rng.choice([2, 4, 6]), 2)))[:, 0] + 0.08
    if rng.random() < 0.25:
        widths[:] = widths[0]
    for way in ((), (1,), (1,), (-1,), (1, -1))[rng.integers(5)]:
        top, bottom = rng.integers(2, 12), rng.integers(22, 36)
        ends = [[way * widths[at], heights[at]] for at in (top, bottom)]
        bulge = np.array([way * rng.uniform(0.3, 0.75), 0])
        pen.line(curve(ends[0], *(ends + bulge), ends[1]), between(rng, 0.03, 0.16))
    if rng.random() < 0.25:
        pen.part()
    pen.fill(np.r_[np.c_[widths, heights], np.c_[-widths, heights][::-1]])
    tilt = rng.uniform(0.02, 0.45)
    for end in (0, -1):
        pen.fill(oval([0, heights[end]], widths[end] * np.array([1, tilt])))
    pen.part()
    pen.fill(oval([0, heights[0]], 0.9 * widths[0] * np.array([1, tilt])))


def bag(pen, rng):
    top, upper, lower = rng.uniform(-0.4, 0.2), *rng.uniform(0.5, 1, 2)
    width, rise = between(rng, 0.012, 0.1), rng.uniform(0.6, 1.3)
    for shift in rng.normal(0, 0.07, (rng.integers(1, 3), 2)):
        ends = np.array([[-upper, 0], [upper, 0]]) * rng.uniform(0.4, 0.95) + [0, top + 0.05]
        pen.line(curve(ends[0], *(ends + shift - [0, rise]), ends[1]), width)
    pen.part()
    pen.fill([[-upper, top], [upper, top], [lower, 1], [-lower, 1]])


def furniture(pen, rng):
    """A table, stool or chair, with rungs and spindles."""
    half, seat, deep = rng.uniform(0.35, 0.9), rng.uniform(-0.3, 0.2), rng.uniform(0.03, 0.2)
    width, splay = between(rng, 0.012, 0.1), rng.uniform(1, 1.3)
    for x, floor in ((0.9, 1), (rng.uniform(0.4, 0.8), rng.uniform(0.7, 0.9))):
        for way in (-half, half):
            pen.line([[way * x, seat], [way * x * splay, floor]], width)
    for y in rng.uniform(0.4, 0.8, rng.integers(3)):
        pen.line([[-0.93 * half, y], [0.93 * half, y]], width * rng.uniform(0.4, 1))
    if rng.random() < 0.7:
        thin = width * rng.uniform(0.4, 1)
        for x in np.linspace(-0.8, 0.8, rng.integers(2, 9)) * half:
            pen.line([[x, seat], [x * rng.normal(1, 0.01), -0.95]], thin)
        for y in rng.uniform(-0.8, seat, rng.choice([0, 0, 2])):
            pen.line([[-0.8 * half, y], [0.8 * half, y]], width)
        pen.fill(box(-0.85 * half, -1, 0.85 * half, rng.uniform(-0.95, -0.6)))
    if rng.random() < 0.5:
        pen.part()
    pen.fill(oval([0, seat], [half, deep], rng.choice([2, 4, 12])))


def wheels(pen, rng):
    """One wheel or two, as of a bicycle or spectacles."""
    centres, radius = ([[0, 0]], 1) if rng.random() < 0.4 else ([[-0.57, 0.2], [0.57, 0.2]], 0.42)
    spokes, thin, thick = (
        rng.choice([0, 3, 5, 12]),
        between(rng, 0.006, 0.05),
        between(rng, 0.02, 0.14),
    )
    for centre in centres:
        rim = oval(centre, radius, 2 if spokes else rng.uniform(2, 4))
        pen.line(rim, thick, closed=True)
        for end in rim[:: len(rim) // spokes] if spokes else ():
            pen.line([centre, end], thin)
    pen.part()
    joints = np.r_[centres, rng.uniform([-0.6, -0.7], [0.6, 0.2], (3, 2))]
    for _ in range(6 * (len(centres) - 1)):
        pen.line(rng.choice(joints, 2, replace=False), thick * rng.uniform(0.4, 1))


def rack(pen, rng):
    """A basket, ladder or shelf."""
    (half, high), taper, width = (
        rng.uniform(0.4, 1, 2),
        rng.uniform(0.7, 1),
        between(rng, 0.01, 0.08),
    )
    for x in np.linspace(-half, half, rng.integers(2, 10)):
        pen.line([[x, -high], [x * taper, high]], width)
    for y in np.linspace(-1, 1, rng.integers(2, 8)):
        reach = half * np.interp(y, [-1, 1], [1, taper])
        pen.line([[-reach, y * high], [reach, y * high]], width * rng.uniform(1, 2))


def package(pen, rng):
    """A box, book, card or screen: solid, whatever is printed on it."""
    half, high = rng.permutation([rng.uniform(0.45, 1), 0.95])
    if rng.random() < 0.45:
        back = rng.uniform([0.05, -0.25], [0.3, 0])
        for edge in ([[half, -high], [half, high]], [[-half, -high], [half, -high]]):
            pen.fill(np.r_[edge, (edge + back)[::-1]])
            pen.part()
    is_round = rng.random() < 0.25
    pen.fill(oval(0, [half, high], 14) if is_round else box(-half, -high, half, high))


def plant(pen, rng):
    width, size, slim = between(rng, 0.005, 0.03), between(rng, 0.08, 0.4), between(rng, 0.08, 0.6)
    for _ in range(rng.integers(3, 22)):
        stem = curve([0, 0.5], rng.uniform([-0.4, -0.6], [0.4, 0.2]), rng.uniform(-1, [1, 0.3]))
        pen.line(stem, width)
        for root in stem[[-1, *rng.integers(10, 40, rng.integers(5))]]:
            along = rng.normal([0, -0.3], 0.7) * size
            across = along[::-1] * [slim, -slim]
            halves = [curve(root, root + along / 2 + way * across, root + along) for way in (1, -1)]
            pen.fill(np.r_[halves[0], halves[1][::-1]])
    pen.part()
    half = rng.uniform(0.15, 0.45)
    pen.fill([[-half, 0.4], [half, 0.4], [0.75 * half, 1], [-0.75 * half, 1]])


def gadget(pen, rng):
    """Bodies joined by cables or arms: a lamp, headphones, scissors."""
    ends = rng.uniform(-0.75, 0.75, (rng.integers(2, 4), 2))
    for end in ends[1:]:
        bends = rng.uniform(-1.2, 1.2, (rng.integers(4), 2))
        pen.line(curve(ends[0], *bends, end), between(rng, 0.01, 0.13))
    if rng.random() < 0.6:
        pen.part()
    for end in ends:
        outline = oval(end, rng.uniform(0.12, 0.4, 2), rng.choice([2, 6]))
        if rng.random() < 0.3:
            pen.line(outline, between(rng, 0.03, 0.1), closed=True)
        else:
            pen.fill(outline)


WARES = {
    lump: 0.14,
    ring: 0.15,
    vessel: 0.12,
    bag: 0.06,
    furniture: 0.09,
    wheels: 0.04,
    rack: 0.03,
    package: 0.24,
    plant: 0.09,
    gadget: 0.04,
}
